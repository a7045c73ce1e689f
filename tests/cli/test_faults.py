"""The command as a real process, in surroundings that go wrong."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

import netdsl

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals, limits and devices")

COMMAND = [sys.executable, "-P", "-m", "netdsl"]  # the installed package, and not the checkout


def finish(*arguments, environment=None, **options):
    options = {
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "env": os.environ | (environment or {}),
    } | options
    process = subprocess.run([*COMMAND, *arguments], check=False, **options)
    assert b"Traceback" not in process.stderr
    return process


@on_linux
@pytest.mark.parametrize(("command", "name"), [("train", "t.net"), ("draw", "t.dot")])
def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path, command, name):
    import resource

    (tmp_path / name).write_text("earlier")
    ran = finish(
        command,
        "xor",
        "-o",
        tmp_path / name,
        "--force",
        environment={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)),
    )
    assert ran.returncode == 1 and b"cannot write" in ran.stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: "earlier"}


@on_linux
def test_a_full_disk_behind_standard_output():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        ran = finish("run", "gates", stdout=full)
    assert ran.returncode == 1 and b"No space left" in ran.stderr


@on_linux
def test_a_read_only_folder_is_refused_before_training():
    ran = finish("train", "xor", "--trace", "-o", "/sys/trained.net")
    assert (ran.returncode, ran.stdout) == (1, b"") and b"cannot write /sys/trained.net" in ran.stderr


@pytest.mark.parametrize("arguments", [("run", "gates"), ("train", "xor", "--trace")])
def test_a_closed_pipe_ends_quietly(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    ran = finish(*arguments, stdout=writing)
    os.close(writing)
    assert ran.stderr == b""


def test_a_terminal_without_unicode_gets_the_symbols_spelled_out():
    ran = finish("train", "backprop-step", "--trace", environment={"PYTHONIOENCODING": "ascii"})
    assert ran.returncode == 0 and b"delta" in ran.stdout and b"\\u" not in ran.stdout


@on_linux
def test_files_are_the_same_bytes_under_a_german_locale(tmp_path):
    made = subprocess.run(
        ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], capture_output=True, check=False
    )
    if made.returncode:
        pytest.skip("the sources of the locales are not installed (Debian: locales)")
    (tmp_path / "m.net").write_text(netdsl.examples()["xor"].text + 'title "Größe φ"\n', encoding="utf-8")
    script = (
        "import locale, sys; locale.setlocale(locale.LC_ALL, ''); print(locale.str(0.5));"
        "from netdsl.cli.main import execute;"
        "[execute(line.split()) for line in "
        "('train m.net -o t.net', 'draw t.net -o t.svg', 'draw t.net -o t.tex')]"
    )
    files = {}
    for name, half in (("de_DE", b"0,5"), ("C.UTF-8", b"0.5")):
        environment = os.environ | {"LOCPATH": str(tmp_path), "LC_ALL": name}
        assert subprocess.check_output(
            [sys.executable, "-c", script], env=environment, cwd=tmp_path
        ).startswith(half)
        files[name] = [(tmp_path / f"t.{ending}").read_bytes() for ending in ("net", "svg", "tex")]
    assert files["de_DE"] == files["C.UTF-8"]


@on_linux
def test_ctrl_c_saves_the_weights_so_far(tmp_path):
    arguments = "train", "xor", "--learn", "rprop: epochs 9000", "--trace", "--json", "-o", tmp_path / "t.net"
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stderr.read(50_000)  # by now some epochs are over, and the full pipe holds back the rest
        process.send_signal(signal.SIGINT)
        out, errors = process.communicate()
    (step,) = json.loads(out)["steps"]
    assert (process.returncode, step["stopped"]) == (130, "interrupted") and b"Traceback" not in errors
    assert netdsl.load(tmp_path / "t.net").table().error == pytest.approx(step["sets"]["train"]["error"])


@on_linux
def test_watch_draws_again_and_outlives_a_mistake(tmp_path):
    model, picture = tmp_path / "m.net", tmp_path / "m.dot"
    model.write_text("input x\noutput y: linear\nx -> y")
    with subprocess.Popen(
        [*COMMAND, "draw", model, "-o", picture, "--watch"], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            for awaited, text in (
                ("wrote", "input x\noutput y"),
                ("error", 'title "Second"\n' + model.read_text()),
            ):
                assert any(line.startswith(awaited) for line in process.stderr)
                assert "Second" not in picture.read_text()
                time.sleep(0.05)
                model.write_text(text)
            assert any(line.startswith("wrote") for line in process.stderr)
            assert "Second" in picture.read_text()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130


def test_shell_completion_offers_commands_and_models():
    def offered(words):
        environment = {
            "_NETDSL_COMPLETE": "complete_bash",
            "COMP_WORDS": words,
            "COMP_CWORD": str(words.count(" ")),
        }
        return finish(environment=environment).stdout.decode().split()

    assert offered("netdsl tr") == ["train"]
    assert offered("netdsl train perc") == ["perceptron-and", "perceptron-xor"]
