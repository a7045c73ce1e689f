"""Every plot is legible, keeps the user's words, and becomes the file that is asked for."""

import io
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Affine2D, Bbox
from PIL import Image
from pypdf import PdfReader

import netdsl
from netdsl.errors import LimitError, PictureError
from netdsl.render.notation import number_text
from netdsl.render.plots import KINDS, plot
from netdsl.render.plots.lettering import shortened, text_width, wrapped
from netdsl.render.plots.style import FORMATS, figure_bytes
from tests.render.plot_models import TEXTS

CASES = [
    ("error", "overfitting", {"learn": "rprop: epochs 60, patience 10"}),
    ("error", "pruning", {}),
    ("boundary", "xor-hidden", {}),
    ("boundary", "gates", {}),
    ("fit", "rbf-kmeans", {"learn": ["kmeans", "sample", "least_squares"]}),
    ("weights", "encoder", {}),
    ("weights", "competition", {}),
    ("map", "kohonen-digits", {"learn": "kohonen: epochs 1"}),
    ("surface", "ravine", {}),
    ("surface", "local-minimum", {}),
    ("patterns", "letters", {"noise": 0.1}),
    ("patterns", "encoder", {}),
    ("confusion", "letters", {}),
    ("accuracy", "iris", {"learn": "rprop: epochs 30"}),
    ("predicted", "overfitting", {"learn": "rprop: epochs 30"}),
    ("tree", "iris", {"learn": "rprop: epochs 5"}),
    ("tree", "encoder", {}),
    ("codes", "xor-hidden", {}),
    ("codes", "iris", {"learn": "rprop: epochs 5"}),
    ("similarity", "encoder", {}),
    ("similarity", "iris", {"learn": "rprop: epochs 5"}),
    ("gradients", "xor-hidden", {"learn": "rprop: epochs 20"}),
    ("sequence", "ticks", {"show": "h"}),
    ("sequence", "stream", {}),
    ("energy", "recall", {"noise": 0.2}),
    ("weights", "ticks", {}),
    ("weights", "recall", {}),
    ("weights", "planes", {}),
    ("weights", "planes", {"show": "g"}),
    ("patterns", "recall", {"noise": 0.2}),
    ("patterns", "planes", {}),
]
AWKWARD = r"_$x$ \alpha <b>&%"


class Reader(RendererAgg):
    """Notes each text that is really drawn."""

    def __init__(self, figure):
        super().__init__(*map(round, figure.points), 72)
        self.texts = []
        figure.draw(self)

    def draw_text(self, gc, x, y, s, prop, angle, ismath=False, mtext=None):
        width, height, descent = self.get_text_width_height_descent(s, prop, ismath)
        box = Bbox.from_bounds(0, -descent, width, height)
        self.texts.append(
            (s, prop.get_size(), box.transformed(Affine2D().rotate_deg(angle).translate(x, self.height - y)))
        )


def model_called(name):
    return netdsl.parse(TEXTS[name]) if name in TEXTS else netdsl.load(name)


def svg_texts(figure):
    return [node.text for node in ElementTree.fromstring(figure_bytes(figure, "svg")).findall(".//{*}text")]


def test_the_cases_cover_every_kind():
    assert {kind for kind, *_ in CASES} == set(KINDS)


@pytest.mark.parametrize("look", [{}, {"theme": "print", "size": "12x9cm", "title": "A title"}])
@pytest.mark.parametrize(("kind", "name", "options"), CASES)
def test_text_is_large_on_the_page_and_apart(kind, name, options, look):
    figure = plot(kind, model_called(name), **options, **look)
    texts, page = Reader(figure).texts, figure.bbox.padded(1)
    assert min(size for _, size, _ in texts) >= 16
    assert [s for s, _, box in texts if not (page.contains(*box.p0) and page.contains(*box.p1))] == []
    assert [
        (a[0], b[0]) for a, b in combinations(texts, 2) if a[2].padded(-1).overlaps(b[2].padded(-1))
    ] == []


@pytest.mark.parametrize("kind", ["boundary", "confusion", "weights", "patterns", "error", "surface"])
def test_users_words_appear_as_typed(kind):
    model = netdsl.load("perceptron-and")
    model.graph.nodes["x1"]["label"] = "$a$"
    over = "x1->y" if kind == "surface" else None
    texts = svg_texts(plot(kind, model, over=over, title=f"t{AWKWARD}", xlabel=f"x{AWKWARD}", ylabel=AWKWARD))
    assert {f"t{AWKWARD}", f"x{AWKWARD}", AWKWARD} <= set(texts)
    assert kind != "weights" or "$a$" in texts


@pytest.mark.parametrize("kind", ["boundary", "confusion"])
def test_classes_appear_as_typed(kind):
    model = netdsl.parse(
        'input a, b\noutput y: step\na, b -> y\ndata {\n0 0 -> "_no"\n1 1 -> "$1 or $2"\n}\nlearn perceptron'
    )
    assert {"_no", "$1 or $2"} <= set(svg_texts(plot(kind, model)))


def test_a_bare_plot_has_only_its_axes_words_and_the_users():
    texts = svg_texts(plot("boundary", netdsl.load("xor-hidden"), title="mine", bare=True))
    assert {text for text in texts if text.strip("−.0123456789")} == {"x₁", "x₂", "mine"}


def test_matplotlibs_settings_neither_change_nor_show_through():
    model = netdsl.load("xor")
    plain = [figure_bytes(plot("error", model), format) for format in FORMATS]
    with matplotlib.rc_context(
        {"font.size": 5, "savefig.bbox": "tight", "text.usetex": True, "axes.grid": True}
    ):
        before = dict.copy(matplotlib.rcParams)
        assert [figure_bytes(plot("error", model), format) for format in FORMATS] == plain
        assert dict.copy(matplotlib.rcParams) == before


@pytest.mark.parametrize(
    ("size", "points", "pixels"),
    [
        (None, (960, 540), (1920, 1080)),
        ("4x3in", (288, 216), (576, 432)),
        ("1601x901px", (1601, 901), (1601, 901)),
    ],
)
def test_files_have_the_size_that_is_asked_for(size, points, pixels):
    figure = plot("error", netdsl.load("xor"), size=size)
    page = PdfReader(io.BytesIO(figure_bytes(figure, "pdf"))).pages[0]
    assert (page.mediabox.width, page.mediabox.height) == pytest.approx(points, abs=0.01)
    assert "epoch" in page.extract_text()
    assert ElementTree.fromstring(figure_bytes(figure, "svg")).get("width") == f"{points[0]}pt"
    assert Image.open(io.BytesIO(figure_bytes(figure, "png"))).size == pixels


def test_the_paper_is_the_themes_or_none():
    def corner(**look):
        return Image.open(
            io.BytesIO(figure_bytes(plot("error", netdsl.load("xor"), dpi=20, **look), "png"))
        ).getpixel((0, 0))

    assert corner(theme="dark") == (0x15, 0x19, 0x1E, 255)
    assert corner(transparent=True)[3] == 0


@pytest.mark.parametrize(
    "text", ["", "short", "many words " * 30, "x" * 300, "two\nlines", "\n", "日本語" * 40]
)
def test_text_is_fitted_to_its_room(text):
    lines = wrapped(text, 200).split("\n")
    assert len(lines) <= 3
    assert max(map(text_width, [*lines, shortened(text, 200)])) <= 200
    assert len(text) > 20 or "\n".join(lines) == text


def test_long_names_keep_the_ends_that_tell_them_apart():
    assert shortened("a very long name of class 7", 120).endswith(" 7")


def test_numbers_are_short():
    values = [0, -0.25, 1234.5, 1e-6, -2.5e-5, 3e9]
    assert [number_text(value) for value in values] == ["0", "−0.25", "1,235", "10⁻⁶", "−2.5·10⁻⁵", "3·10⁹"]


@pytest.mark.filterwarnings("error")
def test_a_letter_that_dejavu_sans_lacks_comes_from_another_font():
    figure = plot("error", netdsl.load("xor"), title="\u210a")  # matplotlib's STIX fonts have it
    figure.savefig(io.BytesIO(), format="png")
    page = PdfReader(io.BytesIO(figure_bytes(figure, "pdf"))).pages[0]
    used = [font.get_object()["/BaseFont"] for font in page["/Resources"]["/Font"].values()]
    assert len(used) == 2
    assert not any("LastResort" in name for name in used)


def test_a_character_without_a_font_never_becomes_a_box():
    figure = plot("error", netdsl.load("xor"), xlabel="a\u0378")  # not assigned, so no font has it
    for format in ("png", "pdf"):
        with pytest.raises(PictureError, match=r"no font.*U\+0378"):
            figure_bytes(figure, format)
    assert "a\u0378" in svg_texts(figure)


def test_only_pixels_have_a_limit():
    figure = plot("error", netdsl.load("xor"), dpi=2400)
    assert figure_bytes(figure, "pdf").startswith(b"%PDF")
    with pytest.raises(LimitError, match="pixels"):
        figure_bytes(figure, "png")
