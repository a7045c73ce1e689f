"""PowerPoint files: native shapes, users' text as text, and the look of the PDF."""

import io
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageFilter
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE
from pptx.oxml.shapes.groupshape import CT_GroupShape
from pypdf import PdfReader

import netdsl
from netdsl.cli.main import execute


def leaves(shapes):
    for shape in shapes:
        yield from leaves(shape.shapes) if shape.shape_type == MSO_SHAPE_TYPE.GROUP else [shape]


def texts(slide):
    return [shape.text_frame.text for shape in leaves(slide.shapes) if shape.has_text_frame]


def slide_of(model, **options):
    (slide,) = Presentation(io.BytesIO(model.picture("pptx", **options))).slides
    return slide


def test_a_diagram_is_native_shapes_and_a_neuron_moves_with_its_name():
    slide = slide_of(netdsl.load("backprop-step"))
    assert MSO_SHAPE_TYPE.PICTURE not in {shape.shape_type for shape in leaves(slide.shapes)}
    assert {"0.4", "−0.6", "h1", "y2"} <= set(texts(slide))
    (neuron,) = [shape for shape in slide.shapes if shape.name == "neuron h[1]"]
    assert "h1" in texts(neuron)
    ids = slide.element.xpath(".//p:cNvPr/@id")
    assert len(ids) == len(set(ids))


def test_users_text_stays_text():
    label = "</a:t><b> &amp; =1+1"
    model = netdsl.parse(f'title "{label} _x0041_"\ninput x: label "{label}"\noutput y: step\nx -> y: 1')
    found = " ".join(texts(slide_of(model)))
    assert found.count(label) == 2 and "_x005F_x0041_" in found


def test_the_same_picture_is_the_same_bytes_and_a_huge_page_still_opens():
    model = netdsl.load("xor-mcp")
    assert model.picture("pptx") == model.picture("pptx")
    deck = Presentation(io.BytesIO(model.picture("pptx", size="200x100in")))
    assert (deck.slide_width.inches, deck.slide_height.inches) == pytest.approx((56, 28))


def test_a_frame_is_a_slide_and_plots_go_in_as_pictures(tmp_path):
    for name in ("steps.pptx", "steps.pdf"):
        netdsl.load("backprop-step").slides(tmp_path / name, show="forward")
    assert len(Presentation(tmp_path / "steps.pptx").slides) == len(PdfReader(tmp_path / "steps.pdf").pages)
    netdsl.load("perceptron-and").slides(tmp_path / "film.pptx", show="boundary", frames=2, dpi=30)
    slides = Presentation(tmp_path / "film.pptx").slides
    assert [[shape.shape_type for shape in one.shapes] for one in slides] == [[MSO_SHAPE_TYPE.PICTURE]] * 2


@pytest.mark.parametrize("command", ["draw", "slides"])
def test_a_deck_that_someone_has_saved_is_not_replaced(tmp_path, command):
    path = tmp_path / "lecture.pptx"
    arguments = [command, "backprop-step", "-o", str(path)]
    assert [execute(arguments), execute(arguments)] == [0, 0]
    Presentation(path).save(path)
    edited = path.read_bytes()
    assert execute(arguments) == 1 and path.read_bytes() == edited
    assert execute([*arguments, "--force"]) == 0


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_shows_what_the_pdf_does(tmp_path):
    for suffix in ("pptx", "pdf"):
        netdsl.load("xor").train().model.draw(tmp_path / f"diagram.{suffix}")
        netdsl.load("backprop-step").slides(tmp_path / f"deck.{suffix}", show="learning")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", "office"]
    subprocess.run([*convert, "diagram.pptx", "deck.pptx"], cwd=tmp_path, check=True, capture_output=True)

    def ink(path, page):
        arguments = ["pdftoppm", "-r", "72", "-gray", "-png", "-f", str(page), "-l", str(page), path]
        image = Image.open(io.BytesIO(subprocess.run(arguments, check=True, capture_output=True).stdout))
        image = image.convert("L").crop((0, 0, 960, 540))
        return np.asarray(image) < 160, np.asarray(image.filter(ImageFilter.MinFilter(9))) < 220

    def stray(one, other):
        """The greater share of either's ink that has none of the other's within four points."""
        return max((a[0] & ~b[1]).sum() / a[0].sum() for a, b in ((one, other), (other, one)))

    pages = [("diagram.pdf", 1), ("deck.pdf", 3), ("deck.pdf", 12)]
    shown = [(ink(tmp_path / "office" / name, page), ink(tmp_path / name, page)) for name, page in pages]
    assert max(stray(office, pdf) for office, pdf in shown) < 0.02
    assert stray(shown[1][0], shown[2][1]) > 0.05  # the measure tells frames apart


def test_no_shape_searches_a_full_slide_for_its_id(monkeypatch):
    searched, next_id = [], CT_GroupShape._next_shape_id.fget
    counting = property(lambda tree: searched.append(len(tree)) or next_id(tree))
    monkeypatch.setattr(CT_GroupShape, "_next_shape_id", counting)
    netdsl.load("encoder").picture("pptx")
    assert searched and max(searched) < 10
