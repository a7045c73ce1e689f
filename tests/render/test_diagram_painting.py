"""Formats, fonts and users' text."""

import io
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pytest
from PIL import Image, ImageFont, ImageOps
from pypdf import PdfReader

from netdsl.errors import LimitError, PictureError, UsageError
from netdsl.render import fonts
from netdsl.render.diagram import diagram
from netdsl.render.notation import marked, plain
from netdsl.render.pictures import format_of, picture
from netdsl.render.scene import Circle, Scene, Text
from netdsl.render.theme import Look
from tests.render.diagram_cases import target, target_scene
from tests.render.properties import painted

TYPED = [
    "a<b & c>d",
    "\"q\" 'r'",
    r"\N \G \\ \n",
    "50% $x$ {y}",
    "</script>",
    "&amp; &#65;",
    "]]> <!--",
    "Größe φ Ж",
]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="fontconfig and cairo paint only on Linux")


def labelled(text):
    graph = target("xor-shortcut")
    graph.graph["title"] = text
    graph.nodes["x1"]["label"] = graph.nodes["h"]["caption"] = graph.nodes["y"]["class"] = text
    return diagram(graph)


def image(scene, look=None):
    return Image.open(io.BytesIO(picture(scene, "png", look)))


def in_a_new_process(code, **environment):
    start = (
        "from netdsl.render.pictures import picture\nfrom tests.render.diagram_cases import target_scene\n"
    )
    root = Path(__file__).parents[2]
    return subprocess.run(
        [sys.executable, "-c", start + code],
        env=os.environ | environment,
        cwd=root,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("text", TYPED)
def test_text_appears_as_typed(text):
    scene = labelled(text)
    svg = ElementTree.fromstring(picture(scene, "svg"))
    assert ["".join(line.itertext()) for line in svg.findall(".//{*}text")].count(text) == 4
    page = PdfReader(io.BytesIO(picture(scene, "pdf"))).pages[0]
    assert "".join(page.extract_text().split()).count("".join(text.split())) == 4


def test_names_from_a_graph_stay_text():
    graph = nx.relabel_nodes(target("xor-shortcut"), {"x1": 'a:b"];<i>', "h": "\\N"})
    svg = ElementTree.fromstring(picture(diagram(graph), "svg"))
    assert {'a:b"];<i>', "\\N"} <= {"".join(line.itertext()) for line in svg.findall(".//{*}text")}


def test_subscripts_flow_with_their_line_whatever_the_viewers_font():
    scene = Scene(200, 72, (Text((100, 36), marked("−`w y x1` = 2"), 20, "#000000"),))
    (line,) = ElementTree.fromstring(picture(scene, "svg")).findall("{*}text")
    assert line.get("text-anchor") == "start" and 30 < float(line.get("x")) < 70
    shifts = [("".join(span.itertext()), span.get("dy")) for span in line]
    assert shifts == [("w", None), ("yx₁", "5"), (" = 2", "-5")]


def test_control_characters_are_refused_and_invisible_ones_are_not():
    with pytest.raises(PictureError, match=r"U\+0007"):
        labelled("bell\a")
    for text in (" ", "\u200b", "two\nlines"):
        assert image(labelled(text)).size == (1920, 1080)


@linux_only
def test_a_character_without_a_font_never_becomes_a_box():
    scene = labelled("a\u0378")  # not assigned, so no font has it
    for format in ("png", "pdf"):
        with pytest.raises(PictureError, match=r"no font.*U\+0378"):
            picture(scene, format)
    assert "\u0378" in picture(scene, "svg").decode()


@pytest.mark.parametrize("face", ["sans", "serif"])
@pytest.mark.parametrize("size", [16, 19, 26])
def test_our_widths_are_those_that_graphviz_paints(size, face):
    for line in (plain("Illegible minimum"), marked("`net` = −0.15 · `x12` ≥ θ")):
        (label,) = painted(Scene(960, 540, (Text((480, 270), line, size, "#000000", face),))).labels
        assert 0.95 <= (label.high[0] - label.low[0]) / fonts.width(line, size, face) <= 1.005


def test_names_ask_for_the_italic_face_by_its_own_name():
    """On macOS, Graphviz looks a font up by this name alone."""
    scene = Scene(72, 72, (Text((36, 36), marked("`net`"), 16, "#000000"),))
    (face,) = re.findall('face="(.*?)"', picture(scene, "dot").decode())
    assert face == " ".join(ImageFont.truetype(fonts.folder() / fonts.FILES["italic"]).getname())


@pytest.mark.parametrize(
    ("look", "pixels"),
    [
        (Look(), (1920, 1080)),
        (Look(dpi=96), (1280, 720)),
        (Look(size="4:3", dpi=72), (720, 540)),
        (Look(size="6x4in", dpi=100), (600, 400)),
        (Look(size="1600x900px"), (1600, 900)),
    ],
)
def test_pixels_follow_size_and_dpi(look, pixels):
    assert image(target_scene("rbf", look=look), look).size == pixels


@pytest.mark.parametrize("size", ["12cmx8cm", "12x8cm", "120 × 80 MM", "12,0x8cm", (340.157, 226.772)])
def test_a_page_has_the_size_asked_for(size):
    page = PdfReader(io.BytesIO(picture(target_scene("rbf", look=Look(size=size)), "pdf"))).pages[0]
    assert (page.mediabox.width, page.mediabox.height) == pytest.approx((340.157, 226.772), abs=1)


@pytest.mark.parametrize(
    "options",
    [
        {"theme": "drak"},
        {"dpi": 0},
        {"dpi": float("nan")},
        *(
            {"size": size}
            for size in ("big", "12x8", "16:0", "100:1", "99999x99999", (1, 2, 3), (float("nan"), 500))
        ),
    ],
)
def test_a_look_checks_itself(options):
    with pytest.raises(UsageError, match="help:"):
        Look(**options)


def test_backgrounds():
    corners = [
        image(target_scene("rbf", look=look)).convert("RGBA").getpixel((3, 3))
        for look in (Look(), Look("dark"), Look(transparent=True))
    ]
    assert corners[:2] == [(255, 255, 255, 255), (0x15, 0x19, 0x1E, 255)]
    assert corners[2][3] == 0


def test_the_print_theme_has_no_colour():
    red, green, blue = image(target_scene("backprop-step", look=Look("print"))).convert("RGB").split()
    assert red.tobytes() == green.tobytes() == blue.tobytes()


def test_formats_go_by_extension():
    assert [format_of(path) for path in ("a.SVG", "dir.x/b.tex")] == ["svg", "tex"]
    for path in ("a.jpg", "a"):
        with pytest.raises(UsageError, match=r"\.svg, \.pdf"):
            format_of(path)


def test_too_many_pixels_are_refused():
    with pytest.raises(LimitError, match="dpi"):
        picture(target_scene("rbf"), "png", Look(dpi=2400))


def test_graphvizs_complaints_are_not_swallowed():
    with pytest.raises(PictureError, match="not a known color"):
        picture(Scene(100, 100, (Circle((50, 50), 10, "nocolour"),)), "png")


def test_threads_paint_the_same_bytes():
    def draw(name):
        return picture(target_scene(name), "png", Look(dpi=24))

    names = ["rbf", "xor-shortcut", "kohonen"] * 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(draw, names)) == list(map(draw, names))


@linux_only
def test_no_installed_font_and_no_writable_home_is_needed(tmp_path):
    (tmp_path / "empty.conf").write_text("<fontconfig/>")
    (tmp_path / "home").write_text("a file, so that nothing can be made under it")
    code = f"""
import os, sys
open({str(tmp_path / "net.pdf")!r}, "wb").write(picture(target_scene("rbf"), "pdf"))
print(os.environ["FONTCONFIG_FILE"], "matplotlib" in sys.modules)
"""
    config, home = str(tmp_path / "empty.conf"), str(tmp_path / "home")
    done = in_a_new_process(code, FONTCONFIG_FILE=config, HOME=home, XDG_CACHE_HOME=home)
    assert (done.stdout, done.stderr) == (f"{config} False\n", "")
    used = PdfReader(tmp_path / "net.pdf").pages[0]["/Resources"]["/Font"].values()
    names = {font.get_object()["/BaseFont"].split("+")[-1] for font in used}
    assert names == {"DejaVuSans", "DejaVuSerif", "DejaVuSerif-Italic"}


@linux_only
def test_a_missing_system_library_is_named_and_dot_and_svg_still_work(tmp_path):
    (tmp_path / "pygraphviz.py").write_text(
        "raise ImportError('libXrender.so.1: cannot open shared object file')"
    )
    code = "s = target_scene('rbf')\nprint(picture(s, 'dot')[:7], picture(s, 'svg')[:5])\npicture(s, 'png')"
    done = in_a_new_process(code, PYTHONPATH=str(tmp_path))
    assert done.stdout == "b'digraph' b'<?xml'\n"
    assert "PictureError" in done.stderr
    assert "apt install libglib2.0-0 libx11-6 libxext6 libxrender1" in done.stderr


@linux_only
@pytest.mark.parametrize("dpi", [72, 144])
@pytest.mark.parametrize("size", [16, 18, 20])
def test_the_ink_of_a_long_line_stays_within_its_measure(size, dpi):
    line = marked("`w y x1` = " + "0.5744 · (−0.25) + " * 3 + "`Δ` `w y x2`")
    scene, half = (
        Scene(960, 72, (Text((480, 36), line, size, "#000000", "serif"),)),
        fonts.width(line, size, "serif") / 2,
    )
    left, _, right, _ = ImageOps.invert(image(scene, Look(dpi=dpi)).convert("L")).getbbox()
    assert 480 - half - 1 <= left * 72 / dpi < right * 72 / dpi <= 480 + half + 1
