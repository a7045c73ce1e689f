import io
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter
from pypdf import PdfReader, PdfWriter

import netdsl
from netdsl.render.diagram import diagram
from netdsl.render.diagram.of_model import scene_of
from netdsl.render.notation import marked, plain
from netdsl.render.pictures import picture
from netdsl.render.printers.tikz import latex, tikz_pictures
from netdsl.render.scene import Circle, Scene, Text
from netdsl.render.slides.learning import learning_scenes
from netdsl.render.theme import Look
from netdsl.style import Notation, using
from tests.explain.test_notation import HAN_AND_KAMBER, NOTATIONS, THEIR_NOTATION
from tests.made_up import decimal_commas
from tests.render.diagram_cases import TARGET_NAMES, target, target_scene

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
needs_poppler = pytest.mark.skipif(not shutil.which("pdftoppm"), reason="pdftoppm is not installed")

TYPED = [
    "a<b>c & d|e",
    "\"double\" 'single' `back`",
    r"\N \input{x} \\",
    "50% of $5 #1",
    "</script>",
    "^^41 x_1 ~{y}",
    "a--b---c ,, << >> !` ?`",
]


def compiled(folder, scenes, preamble, page):
    """The PDF, and pdflatex's log."""
    for number, scene in enumerate(scenes):
        (folder / f"p{number}.tex").write_text(tikz_pictures([scene])[0], "utf-8")
    pages = "\n".join(page.replace("PICTURE", rf"\input{{p{number}}}") for number in range(len(scenes)))
    source = rf"{preamble}\usepackage{{tikz}}\begin{{document}}{pages}\end{{document}}"
    (folder / "deck.tex").write_text(source, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "deck.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, timeout=300, check=False)
    assert run.returncode == 0, run.stdout.decode(errors="replace")[-2000:]
    return folder / "deck.pdf", (folder / "deck.log").read_text("latin-1")


def in_beamer(folder, scenes, options="", preamble=""):
    head = rf"\documentclass[{options}]{{beamer}}\setbeamertemplate{{navigation symbols}}{{}}{preamble}"
    return compiled(folder, scenes, head, r"\begin{frame}{T}PICTURE\end{frame}")


def lettered(lines):
    texts = (Text((20, 30 + 40 * n), line, 20, "#000000", anchor="start") for n, line in enumerate(lines))
    return Scene(960, 540, tuple(texts))


def raster(pdf, page=1):
    command = ["pdftoppm", "-png", "-r", "72", "-f", str(page), "-l", str(page), str(pdf)]
    image = Image.open(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))
    return np.asarray(image.convert("RGB").crop((0, 0, 960, 540)).filter(ImageFilter.GaussianBlur(3)), float)


@pytest.mark.parametrize(
    ("written", "set_as"),
    [
        ("`x1`", "$x_{1}$"),
        ("`px[2,3]`", r"$\mathit{px}_{2,3}$"),
        ("`φ2`", r"${\varphi}_{2}$"),
        ("`w y x1`", "$w_{yx_{1}}$"),
        ("`sepal_length`", r"$\mathit{sepal\_length}$"),
    ],
)
def test_names_are_mathematics(written, set_as):
    assert latex(marked(written)) == set_as


@needs_pdflatex
def test_pictures_fit_a_beamer_frame(tmp_path):
    graph = target("xor-shortcut")
    scenes = [diagram(graph, look=Look(size=size), weights="symbols") for size in (None, "4:3", "9:16")]
    scenes += [target_scene("kohonen"), Scene(30_000, 14_000, (Circle((29_000, 7_000), 900, "#FF0000"),))]
    pdf, log = in_beamer(tmp_path, scenes, "aspectratio=169")
    assert len(PdfReader(pdf).pages) == len(scenes)
    assert not re.search("Overfull|Missing character|Font Warning", log)


@needs_pdflatex
@pytest.mark.parametrize("fonts", ["", r"\usepackage[T1]{fontenc}\usepackage{lmodern}"])
def test_text_appears_as_typed(tmp_path, fonts):
    accented = "Größe sää naïve Ångström łź αβγ Ωά"
    pdf, log = in_beamer(tmp_path, [lettered(map(plain, [*TYPED, accented]))], preamble=fonts)
    found = "".join(PdfReader(pdf).pages[0].extract_text().split())
    assert [text for text in [*TYPED, "αβγ"] if "".join(text.split()) not in found] == []
    assert not re.search("Missing character|netdsl Warning", log)


@needs_pdflatex
def test_a_script_that_pdflatex_lacks_is_marked_and_reported(tmp_path, caplog):
    pdf, log = in_beamer(tmp_path, [lettered([plain("a中b"), marked("`Ж1`")])])
    assert "a?b" in "".join(PdfReader(pdf).pages[0].extract_text().split())
    assert "cannot set U+4E2D" in log
    assert "lualatex" in caplog.text
    assert "中" in (tmp_path / "p0.tex").read_text("utf-8")


@needs_pdflatex
@needs_poppler
def test_it_looks_like_the_pdf(tmp_path):
    """The fonts differ, so both are blurred. Another picture, or the same one shifted, must not pass."""
    scenes = [*map(target_scene, TARGET_NAMES), diagram(netdsl.load("gates").graph, look=Look("dark"))]
    head = r"\documentclass{article}\def\netdslheight{540bp}\paperwidth=961bp\paperheight=541bp"
    page = r"\setlength\linewidth{960bp}\hoffset=-1in\voffset=-1in\shipout\hbox{PICTURE}"
    pdf, _ = compiled(tmp_path, scenes, head, page)
    for number, scene in enumerate(scenes, 1):
        (tmp_path / "own.pdf").write_bytes(picture(scene, "pdf"))
        own, typeset = raster(tmp_path / "own.pdf"), raster(pdf, number)
        difference, shifted = (np.abs(np.roll(own, shift, (0, 1)) - typeset).mean() for shift in (0, 4))
        assert difference < min(1.5, shifted / 2), number


@needs_pdflatex
@pytest.mark.parametrize("shape", ["aspectratio=169", "aspectratio=43"])
def test_the_manuals_recipes_fit_a_themed_frame(tmp_path, shape):
    manual = (Path(__file__).parents[2] / "docs" / "slides.md").read_text("utf-8")
    frames = re.findall(r"\\begin\{frame\}.*?\\end\{frame\}", manual, re.DOTALL)
    scene = diagram(netdsl.load("xor-mcp").graph)
    pages = PdfWriter()
    (tmp_path / "xor").mkdir()
    for number in range(1, 7):
        pages.append(io.BytesIO(picture(scene, "pdf")))
        (tmp_path / "xor" / f"frame-00{number}.tex").write_text(tikz_pictures([scene])[0], "utf-8")
    pages.write(tmp_path / "forward.pdf")
    head = rf"\documentclass[{shape}]{{beamer}}\usetheme{{Madrid}}"
    pdf, log = compiled(tmp_path, [scene], head, "\n".join(frames).replace("xor.tex", "p0.tex"))
    assert len(PdfReader(pdf).pages) == 6 + 1 + 5
    assert "Overfull" not in log


@needs_pdflatex
def test_other_notations_and_decimal_commas_compile(tmp_path):
    scenes, model = [], netdsl.parse(HAN_AND_KAMBER)
    for notation in (*NOTATIONS, THEIR_NOTATION, Notation(output="ŷ", error="ℓ", rate="$%&#", weight="w_ä")):
        with using(replace(decimal_commas(tmp_path), notation=notation)):
            scenes += [
                *learning_scenes(model, Look(), None, None, 1)[2::6],
                scene_of(model, weights="symbols"),
            ]
    _, log = in_beamer(tmp_path, scenes)
    assert not re.findall("Overfull|Missing character|pdflatex cannot", log)
