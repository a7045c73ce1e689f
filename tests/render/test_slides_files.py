"""The PDF, the web page, the GIF and the folder."""

import base64
import html
import io
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from fontTools.ttLib import TTFont
from PIL import Image, ImageSequence
from pypdf import PdfReader

import netdsl
from netdsl.cli.main import execute
from netdsl.errors import FileError, UsageError
from netdsl.render.slides import slides
from netdsl.render.slides.folder import write_folder

AWKWARD = "</script></template><b>&amp; $x \\N 5%"
SMALL = {"dpi": 20}

# Added to a copy of the page: it works the controls, and leaves what it saw in the document.
ROBOT = """<script>
addEventListener("load", async () => {
  const send = (event) => document.body.dispatchEvent(event);
  const press = (key) => () => send(new KeyboardEvent("keydown", {key, bubbles: true}));
  const click = (clientX) => () => send(new MouseEvent("click", {clientX, bubbles: true}));
  const right = press("ArrowRight"), left = press("ArrowLeft"), seen = [];
  for (const act of [left, right, right, left, click(innerWidth - 9), click(9), press("End"), right]) {
    act();
    seen.push([document.getElementById("place").textContent, document.querySelector("main").textContent]);
  }
  const faces = await Promise.all([...document.fonts].map((face) => face.load()));
  const report = document.body.appendChild(document.createElement("output"));
  report.textContent = JSON.stringify({seen, faces: faces.map((face) => face.status), title: document.title});
});
</script>"""


@pytest.fixture
def model():
    loaded = netdsl.load("backprop-step")
    loaded.graph.graph["title"] = AWKWARD
    return loaded


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_pdf_has_a_page_for_each_frame(model, tmp_path):
    slides(model, tmp_path / "steps.pdf")
    pages = PdfReader(tmp_path / "steps.pdf").pages
    assert [tuple(page.mediabox) for page in pages] == [(0, 0, 960, 540)] * 6
    assert ["0.5744" in page.extract_text() for page in pages[:2]] == [False, True]
    assert AWKWARD in pages[0].extract_text()


@pytest.mark.parametrize("transparent", [False, True])
def test_a_gif_has_every_frame(model, tmp_path, transparent):
    slides(model, tmp_path / "steps.gif", seconds=0.5, transparent=transparent, **SMALL)
    with Image.open(tmp_path / "steps.gif") as gif:
        seen = [
            (one.info["duration"], one.convert("RGBA").getpixel((0, 0)))
            for one in ImageSequence.Iterator(gif)
        ]
    assert [duration for duration, _ in seen] == [500] * 5 + [3000]
    assert all(corner[3] == 0 if transparent else corner == (255,) * 4 for _, corner in seen)


def test_a_web_page_carries_its_fonts_and_fetches_nothing(model, tmp_path):
    slides(model, tmp_path / "steps.html")
    page = (tmp_path / "steps.html").read_text("utf-8")
    assert not re.search(r"""(src|href)=["'](?!#|data:)|url\((?!#|data:)""", page)
    faces = [TTFont(io.BytesIO(base64.b64decode(data))) for data in re.findall(r"base64,([^)]+)", page)]
    assert len(faces) == 3
    assert all(ord(letter) in face.getBestCmap() for face in faces for letter in "net−½₂&")


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_web_page_steps_through_its_frames(model, tmp_path):
    slides(model, tmp_path / "steps.html")
    page = (tmp_path / "steps.html").read_text("utf-8")
    (tmp_path / "driven.html").write_text(page.replace("</body>", ROBOT + "</body>"), "utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --virtual-time-budget=5000 --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [shutil.which("chromium"), *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    run = subprocess.run(
        [*command, (tmp_path / "driven.html").as_uri()], capture_output=True, timeout=120, check=True
    )
    report = json.loads(html.unescape(re.search("<output>(.*)</output>", run.stdout.decode(), re.DOTALL)[1]))
    assert [place for place, _ in report["seen"]] == [f"{n} / 6" for n in (1, 2, 3, 2, 3, 2, 6, 6)]
    assert ["0.6457" in text for _, text in report["seen"][:4]] == [False, False, True, False]
    assert all(AWKWARD in text for _, text in report["seen"])
    assert (report["title"], report["faces"]) == (AWKWARD, ["loaded"] * 3)


def test_a_film_from_the_command_line(tmp_path):
    target = tmp_path / "line.pdf"
    options = [
        "--show",
        "boundary",
        "--frames",
        "2",
        "--range",
        "-3 3",
        "--title",
        "Gerade",
        "--xlabel",
        "Regen",
    ]
    assert execute(["slides", "perceptron-and", "-o", str(target), *options]) == 0
    texts = [page.extract_text() for page in PdfReader(target).pages]
    assert [all(word in text for word in ("Gerade", "Regen", "−2")) for text in texts] == [True, True]


def test_a_shorter_run_leaves_no_stale_frames_and_spares_other_files(model, tmp_path):
    folder = tmp_path / "frames"
    slides(model, folder, **SMALL)
    (folder / "notes.png").write_text("mine")
    slides(netdsl.load("xor-mcp"), folder, format="svg")
    frames = [f"frame-00{n}.svg" for n in range(1, 6)]
    assert sorted(contents(folder)) == [".netdsl-frames", *frames, "notes.png"]
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize("name", ["frame-001.png", "frame-099.png"])
def test_a_frame_that_is_not_ours_is_never_lost(tmp_path, name):
    write_folder(tmp_path, [b"one", b"two"], "png")
    (tmp_path / name).write_text("touched up by hand")
    before = contents(tmp_path)
    with pytest.raises(FileError, match=f"{name} is in the way"):
        write_folder(tmp_path, [b"new"], "png")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("fault", [KeyboardInterrupt, OSError])
def test_a_fault_at_any_move_leaves_the_folder_as_it_was(tmp_path, monkeypatch, fault):
    write_folder(tmp_path, [b"one", b"two", b"three"], "png")
    before, rename = contents(tmp_path), Path.rename
    for failing in range(9):
        calls = iter(range(99))

        def faulty(source, target, calls=calls, failing=failing):
            if next(calls) == failing:
                raise fault
            return rename(source, target)

        monkeypatch.setattr(Path, "rename", faulty)
        with pytest.raises((KeyboardInterrupt, FileError)):
            write_folder(tmp_path, [b"1", b"2"], "png")
        assert contents(tmp_path) == before


def test_a_fault_while_painting_makes_no_folder(tmp_path):
    with pytest.raises(ZeroDivisionError):
        write_folder(tmp_path / "frames", (bytes(1 // n) for n in (1, 0)), "png")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "options", "error", "message"),
    [
        ("steps.odp", {}, UsageError, "folder of pictures"),
        ("steps.pdf", {"format": "png"}, UsageError, "folder"),
        ("frames", {"format": "jpg"}, UsageError, "svg"),
        ("frames", {"format": "tex", "show": "weights"}, UsageError, "plot"),
        ("missing/frames", {}, FileError, "no folder"),
        ("missing/steps.gif", {}, FileError, "no folder"),
    ],
)
def test_places_that_cannot_be_written(model, tmp_path, name, options, error, message):
    with pytest.raises(error, match=message):
        slides(model, tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []
