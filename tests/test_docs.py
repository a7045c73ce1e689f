"""Runs the manual's examples, page by page, each page in an empty folder.

```net          a model that must load; with title="a.net" it is also saved, with `fragment` only parsed
```csv title=…  a table to save
```console      each `$ netdsl …` is run; the lines under it must appear in order, and `...` skips
```python       is executed, and ```pycon is a doctest
"""

import doctest
import re
import runpy
import shlex
from contextlib import redirect_stderr, redirect_stdout
from io import BytesIO, TextIOWrapper
from pathlib import Path

import pytest

import netdsl
from netdsl import limits
from netdsl.cli.main import COMMANDS, application, execute
from netdsl.language.parser import parse_all
from netdsl.language.syntax import Report, numbered_lines
from netdsl.learning import RULES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(.*?)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def run_console(text):
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        program, *arguments = shlex.split(command, comments=True)
        screen = TextIOWrapper(BytesIO(), encoding="utf-8", newline="\n", write_through=True)
        with redirect_stdout(screen), redirect_stderr(screen):
            status = execute(arguments)
        printed = screen.buffer.getvalue().decode()
        assert program == "netdsl" and (status != 0) == ("error:" in expected), f"{command}\n{printed}"
        remaining = iter(printed.splitlines())
        for line in filter(str.strip, expected.splitlines()):
            pattern = ".*".join(map(re.escape, line.strip().split("...")))
            found = line.strip() == "..." or any(re.fullmatch(pattern, got.strip()) for got in remaining)
            assert found, f"{command}\nlacks: {line}\nin:\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    known, kinds, names = dict(RULES), set(netdsl.KINDS), {"__name__": __name__}
    try:
        for language, about, text in BLOCK.findall(page.read_text(encoding="utf-8")):
            if title := re.search(r'title="(.+?)"', about):
                Path(title[1]).write_text(text, encoding="utf-8")
            if language == "net" and "fragment" in about:
                report = Report()
                parse_all(numbered_lines(text, page.name), report)
                report.finish()
            elif language == "net":
                netdsl.parse(text)
            elif language == "console":
                run_console(text)
            elif language == "python":
                exec(compile(text, page.name, "exec"), names)
            elif language == "pycon":
                test = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
                flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
                assert not doctest.DocTestRunner(optionflags=flags).run(test, clear_globs=False).failed
                names.update(test.globs)
    finally:
        for added in RULES.keys() - known.keys():
            del RULES[added]
        for added in netdsl.KINDS.keys() - kinds:
            del netdsl.KINDS[added]


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")([^)"#:]*)#?([^)":]*)[)"]', re.sub("`[^`\n]*`", "", prose(page)))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_bar_splits_a_cell_of_a_table(page):
    for table in re.findall(r"(?:^\|.*\n)+", prose(page), re.MULTILINE):
        widths = {row.count("|") - row.count(r"\|"): row for row in table.splitlines()}
        assert len(widths) == 1, widths


def test_the_readme_lists_every_page_and_ci_runs_its_test_command():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    (command,) = [line for line in readme.splitlines() if "bin/pytest" in line]
    assert command in (ROOT / ".ci" / "run").read_text()


def test_the_package_docstring():
    assert doctest.testmod(netdsl) == (0, 3)


def test_the_table_of_options_is_current():
    page = runpy.run_path(str(ROOT / "docs" / "options.py"))["page"]()
    assert (ROOT / "docs" / "options.md").read_text(encoding="utf-8") == page, "run docs/options.py"


def test_every_limit_is_stated():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    assert [limit.what for limit in stated if f"| {limit.what} | {limit.most:,} |" not in page] == []


def test_every_flag_is_in_the_manual():
    from typer.main import get_command

    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    commands = get_command(application()).commands
    flags = {
        (name, flag) for name in COMMANDS for option in commands[name].params for flag in option.opts[:1]
    }
    assert sorted((name, flag) for name, flag in flags if flag.startswith("-") and flag not in manual) == []
