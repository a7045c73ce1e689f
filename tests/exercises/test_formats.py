"""The sheets compile, the page marks, and users' text stays text."""

import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

import netdsl
from tests.exercises.models import MODELS
from tests.exercises.student import Student
from tests.made_up import english_in, made_up_language

HOSTILE = r"""title "100% <b>A&B</b> $x_1$ \\input{x} #1 *a*"
notation: rate "<i>$", weight "\\bad", target "t|_"
input größe, in_2
output y: logistic
größe, in_2 -> y
data { 1 0.5 -> 1 }
learn backprop: rate 0.5"""
WIDE = """input x[12]
hidden h[3]: leaky_relu
hidden bell[2]: gaussian
output y: logistic, error cross_entropy
output z: softplus
x -> h -> bell -> y, z
init: choose -0.2 0.1 0.3
data { 1 0 1 0 1 0 1 0 1 0 1 0.5 -> 1 0.5 }
learn backprop: rate 1, decay 0.1"""
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def compiled(folder, text):
    (folder / "exam.tex").write_text(text, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "exam.tex"]
    log = subprocess.run(command, cwd=folder, capture_output=True, timeout=300).stdout.decode(
        errors="replace"
    )
    assert "Output written" in log and not re.search(r"^(!|Overfull)", log, re.M), log[-3000:]
    return subprocess.run(
        ["pdftotext", "exam.pdf", "-"], cwd=folder, capture_output=True, check=True
    ).stdout.decode()


@needs_latex
@pytest.mark.parametrize("solutions", [False, True])
def test_a_document_compiles_with_its_users_text(tmp_path, solutions):
    text = compiled(tmp_path, netdsl.parse(HOSTILE).exercise(variants=2).text(solutions=solutions))
    assert "100% <b>A&B</b> $x_1$" in text and "input{x}" in text


@needs_latex
def test_bare_pieces_of_every_rule_fit_a_narrow_page(tmp_path):
    made = [netdsl.parse(f"language de\n{model}").exercise(updates=2) for model in MODELS.values()]
    made += [netdsl.parse(MODELS["perceptron"]).exercise("table"), netdsl.parse(WIDE).exercise()]
    made += [netdsl.load("xor-mcp").exercise()]
    pieces = "".join(one.text(bare=True, solutions=solved) for one in made for solved in (False, True))
    opening = r"\documentclass{article}\usepackage{amsmath,array,longtable,tikz}\begin{document}"
    assert "0,5" in compiled(tmp_path, f"{opening}\n{pieces}\\end{{document}}").replace(" ", "")


@pytest.mark.parametrize("format", ["tex", "md"])
def test_a_sheet_hides_no_solution(format):
    made = netdsl.load("backprop-step").exercise()
    sheet, solution = made.text(format), made.text(format, solutions=True)
    for answer in made.variants[0].answers:
        if (digits := f"{abs(answer.value):.4f}")[-1] != "0":
            assert digits in solution and digits not in sheet


def test_the_formats_print_the_same_numbers():
    made = netdsl.parse(MODELS["softmax"]).exercise()
    for solved in (False, True):
        tex = re.sub(r"(?s)% Made by netdsl. Needs .*?\\endgroup", "", made.text(solutions=solved))
        numbers = [
            re.findall(r"[\d.]+", " ".join(re.findall(r"\$(.*?)\$", text)))
            for text in (tex, made.text("md", solutions=solved))
        ]
        assert numbers[0] == numbers[1] and len(numbers[0]) > 50


def test_users_text_is_no_markup():
    made = netdsl.parse(HOSTILE).exercise()
    for page in (made.text("html"), MarkdownIt().render(made.text("md"))):
        assert "&lt;b&gt;A&amp;B" in page and "#1 *a*" in page and not re.search("<[bi]>", page)


def test_no_word_bypasses_the_catalogue(tmp_path):
    language = f'language "{made_up_language(tmp_path).language}"\n'
    models = [*MODELS.values(), WIDE, netdsl.load("xor-mcp").text()]
    made = [netdsl.parse(language + re.sub("title .*|format .*", "", model)).exercise() for model in models]
    tanh = netdsl.parse(language + MODELS["rprop"])
    made += [tanh.exercise(learn=rule, updates=2) for rule in ("adam", "quickprop", "supersab")]
    made.append(netdsl.parse(language + MODELS["perceptron"]).exercise("table"))
    for one in made:
        page = re.sub(r"(?s)<(style|script)>.*?</\1>|<[^>]*>|&\w+;", " ", one.text("html"))
        assert english_in(page, own={"map", "bell", "ij", *netdsl.load("xor-mcp").graph}) == set()


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_page_marks_answers(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    made = netdsl.parse(MODELS["logistic"]).exercise(variants=2)
    made.save(tmp_path / "sheet.html")
    rounded = Student(made.text("md").split("\n# ")[2], decimals=3).solve()
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "sheet.html").as_uri())
        page.select_option("select", index=1)
        boxes = page.locator("article:visible input").all()

        def verdicts(texts):
            boxes[0].select_text()
            for _, text in zip(boxes, texts, strict=True):
                page.keyboard.insert_text(text)
                page.keyboard.press("Tab")  # which selects what the next box holds
            return set(
                page.locator("article:visible input").evaluate_all("all => all.map(one => one.className)")
            )

        assert verdicts(f"{value + 0.01:.3f}" for value in rounded) == {"wrong"}
        assert verdicts(f"{value:.3f}x" for value in rounded) == {"unreadable"}
        assert verdicts(f"{value:.3f}" for value in rounded) == {"right"}
        assert verdicts(f"{value:.3f}".replace(".", ",").replace("-", "−") for value in rounded) == {"right"}
        assert page.inner_text("article:visible .score") == f"{len(boxes)} of {len(boxes)} right"
        working = page.locator("article:visible details .line").first
        assert not working.is_visible()
        page.click("article:visible summary")
        assert working.is_visible()
        assert all(url.startswith(("file:", "data:")) for url in requests)
