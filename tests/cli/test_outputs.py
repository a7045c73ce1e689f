"""No command loses a file, or drops an option, without a word."""

import os
import random
import shlex
import stat
from dataclasses import fields
from pathlib import Path

import pytest
import typer

import netdsl as library
from netdsl.cli.main import COMMANDS, application
from netdsl.render.theme import Look

TABLE = "a,b,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n"
MODEL = 'input a, b\noutput y: logistic\na, b -> y\ndata from "{}"\nlearn rprop: epochs 5\n'
FORMAT_1 = """format 1
seed 0

input x[2]
output y: logistic, threshold 2.50895245554405

x -> y: 5.351240672850666 -6.060128685707221

data from xor

# Trained by these steps:
# learn rprop: epochs 1000, max_step 0.5
"""
SNNS = """SNNS network definition file V1.4-3D

no. of units : 2
no. of connections : 1

unit default section :

act | bias | st | subnet | layer | act func | out func
----|------|----|--------|-------|----------|---------
0.0 | 0.0 | h | 0 | 1 | Act_Logistic | Out_Identity
----|------|----|--------|-------|----------|---------

unit definition section :

no. | typeName | unitName | act | bias | st | position | act func | out func | sites
----|----------|----------|-----|------|----|----------|----------|----------|------
1 | | a | 0.0 | 0.0 | i | 1, 1, 0 |||
2 | | y | 0.0 | 0.5 | o | 2, 1, 0 |||
----|----------|----------|-----|------|----|----------|----------|----------|------

connection definition section :

target | site | source:weight
-------|------|--------------
2 | | 1: 2.0
-------|------|--------------
"""


def write(name, text):
    Path(name).write_bytes(text.encode())


def own_model(table="table.txt"):
    write(table, TABLE)
    write("mine.net", MODEL.format(table))


def files():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


def refused(netdsl, line, status=1):
    before, ran = files(), netdsl(line)
    assert (ran.status, ran.out, files()) == (status, "", before), ran.errors
    return ran.errors


def link(name, target, hard=False):
    try:
        (os.link if hard else os.symlink)(target, name)
    except (OSError, NotImplementedError):
        pytest.skip("links cannot be made here")
    if not Path(name).exists():
        pytest.skip("links do not work here")


WRITERS = ["train mine.net --trace", "train xor", "logic 'a and b'", "convert old.snns", "examples xor"]


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize("name", ["mine.net", "table.txt", "sub/../mine.net", "old.snns"])
def test_a_model_replaces_a_persons_file_only_by_force(netdsl, command, name):
    own_model()
    write("old.snns", SNNS)
    Path("sub").mkdir()
    assert "--force" in refused(netdsl, f"{command} -o {name}")
    assert netdsl(f"{command} -o {name} --force").status == 0
    assert len(library.load(Path(name)).graph) > 1 and Path(name).read_text() != MODEL.format("table.txt")


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize("name", ["m.onnx", "m.XLSX", "table.csv", "m.json", "m.svg"])
def test_a_model_does_not_take_the_name_of_another_format(netdsl, command, name):
    own_model("table.csv")
    write("old.snns", SNNS)
    exports = command.startswith("convert") and name == "m.onnx"  # that wants a model, and not SNNS
    assert ".net" in refused(netdsl, f"{command} -o {name} --force", status=1 if exports else 2)


PICTURES = [
    ("draw mine.net", "mine.svg"),
    ("plot error mine.net", "mine-error.svg"),
    ("plot error xor mine.net -o out.svg", "out.svg"),
    ("slides mine.net", "mine-forward.pdf"),
    ("compare xor mine.net --seeds 2 -o out.svg", "out.svg"),
    ("lesion mine.net --repeats 2 -o out.svg", "out.svg"),
]


@pytest.mark.parametrize(("command", "name"), PICTURES)
def test_a_picture_does_not_replace_the_data(netdsl, command, name):
    own_model(table=name)
    assert "needed as input" in refused(netdsl, command)


@pytest.mark.parametrize(("command", "name"), PICTURES)
@pytest.mark.parametrize(
    ("target", "hard"), [("mine.net", False), ("table.txt", False), ("other.net", False), ("table.txt", True)]
)
def test_links_are_seen_through(netdsl, command, name, target, hard):
    own_model()
    write("other.net", MODEL)
    link(name, target, hard)
    assert "--force" in refused(netdsl, command)


def test_a_diagram_does_not_replace_the_lecture_it_is_for(netdsl):
    write("lecture.tex", "\\documentclass{beamer}\n")
    assert "--force" in refused(netdsl, "draw xor -o lecture.tex")
    assert [netdsl("draw xor -o figure.tex").status for _ in range(2)] == [0, 0]


def test_force_lets_a_picture_replace_the_data(netdsl):
    own_model(table="mine.dot")
    refused(netdsl, "draw mine.net -o mine.dot")
    assert netdsl("draw mine.net -o mine.dot --force").status == 0
    assert "digraph" in Path("mine.dot").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", [*WRITERS[:4], "train t.net --learn 'rprop: epochs 2'"])
def test_what_netdsl_wrote_is_replaced_until_it_is_edited(netdsl, command):
    own_model()
    write("old.snns", SNNS)
    library.load("xor").train().model.save("t.net")
    for start, end in (("", "\n"), ("\ufeff", "\r\n"), ("", " \n")):
        write("t.net", start + Path("t.net").read_text(encoding="utf-8").replace("\n", end))
        assert netdsl(f"{command} -o t.net").status == 0
    write("t.net", Path("t.net").read_text(encoding="utf-8") + "# for Monday\n")
    assert "edited" in refused(netdsl, f"{command} -o t.net")


def test_any_changed_character_is_an_edit(netdsl):
    netdsl("train xor -o t.net")
    text, chance = Path("t.net").read_text(encoding="utf-8"), random.Random(0)
    for at in chance.sample(range(len(text)), 25):
        write("t.net", text[:at] + ("8" if text[at] == "7" else "7") + text[at + 1 :])
        refused(netdsl, "logic a -o t.net")


def test_a_trained_file_without_a_checksum_is_replaced_only_by_its_own_training(netdsl):
    write("t.net", FORMAT_1 + "# for Monday\n")
    refused(netdsl, "train t.net --learn rprop -o t.net")
    write("t.net", FORMAT_1.replace("\n", "\r\n"))
    assert "no checksum" in refused(netdsl, "train xor -o t.net")
    assert netdsl("train t.net --learn rprop -o t.net").status == 0


def test_save_refuses_the_models_data_and_other_formats(netdsl):
    own_model()
    model, before = library.load("mine.net").train().model, files()
    with pytest.raises(library.FileError, match="needed as input"):
        model.save(Path("table.txt").absolute())
    with pytest.raises(library.UsageError, match="onnx"):
        model.save("m.onnx")
    assert files() == before
    model.save("mine.net")
    assert library.load("mine.net").is_trained


def test_draw_in_python_refuses_the_models_data(netdsl):
    own_model(table="mine.dot")
    before = files()
    with pytest.raises(library.FileError, match="needed as input"):
        library.load("mine.net").draw("mine.dot")
    assert files() == before


def test_slides_replace_the_models_data_only_by_force(netdsl):
    own_model(table="mine.html")
    before = files()
    with pytest.raises(library.FileError, match="needed as input"):
        library.load("mine.net").slides("mine.html", show="training", frames=2)
    assert files() == before
    assert netdsl("slides mine.net --show training --frames 2 -o mine.html --force").status == 0
    assert "<svg" in Path("mine.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["draw", "slides", "plot", "compare", "lesion"])
def test_each_field_of_a_look_is_an_option_of_each_command_that_draws(name):
    command = typer.main.get_command(application()).commands[name]
    flags = {flag for option in command.params for flag in option.opts}
    assert {f"--{field.name}" for field in fields(Look)} <= flags


def single_options():
    commands = typer.main.get_command(application()).commands
    for name in COMMANDS:
        for option in commands[name].params:
            if option.opts[0].startswith("-") and not (option.multiple or option.is_flag):
                yield name, option.opts[0], option.opts[-1]


def test_no_option_drops_its_first_value(netdsl):
    cases = list(single_options())
    assert ("plot", "--set", "--set") in cases and ("train", "-o", "--output") in cases
    for name, short, long in cases:
        assert "2 times" in refused(netdsl, shlex.join([name, "xor", short, "1", f"{long}=2"]), status=2)


@pytest.mark.parametrize(
    "line",
    [
        "lesion xor --repeats 1 --title Damage",
        "lesion xor --repeats 1 --theme dark",
        "compare xor --seeds 1 --size 4:3",
        "compare xor --seeds 1 --bare",
        "examples xor --show -o copy.net",
        "train xor -o results/",
        "train xor -o -",
        "slides gates -o ''",
        "examples xor -o -",
    ],
)
def test_an_option_that_would_be_ignored_or_misread_is_refused(netdsl, line):
    assert "help:" in refused(netdsl, line, status=2)


@pytest.mark.parametrize("line", ["train xor -o .", "logic a -o .", "check ./", "examples xor -o missing/"])
def test_a_folder_is_called_a_folder(netdsl, line):
    assert "folder" in refused(netdsl, line)


def test_frames_are_drafted_with_ordinary_access(netdsl):
    from netdsl.render.slides.folder import write_folder

    def pictures():
        (draft,) = Path().glob(".netdsl-*")
        modes.append(stat.S_IMODE(draft.stat().st_mode))
        yield b"picture"

    modes = []
    Path("ordinary").mkdir()
    write_folder(Path("frames"), pictures(), "svg")
    assert modes == [stat.S_IMODE(Path("ordinary").stat().st_mode)]


def test_ctrl_c_before_the_first_update_leaves_the_trained_file(netdsl, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    assert netdsl("train xor -o t.net").status == 0
    trained = Path("t.net").read_bytes()
    monkeypatch.setattr("netdsl.engine.epochs.EpochLoop.advance", interrupted)
    ran = netdsl("train xor -o t.net")
    assert ran.status == 130 and "t.net is not written" in ran.errors
    assert Path("t.net").read_bytes() == trained
