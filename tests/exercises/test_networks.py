"""Sheets for shared weights, dropout, ticks and settling, solved from their text alone."""

import re
import shutil
import subprocess

import numpy as np
import pytest

import netdsl
from tests.exercises.models import MODELS
from tests.exercises.student import BLANK, NUMBER, flattened, number, tables
from tests.exercises.test_answers import sheets
from tests.explain.test_networks import DROPOUT, ELMAN, HOPFIELD

KERNEL = """input x[3, 3]
output f[2, 2]: linear, shared_threshold
x -> f: window 2 2, shared
data { 1 0 2  0 1 1  2 1 0 -> 1 1 0 0 }
learn backprop: rate 0.1
"""
POOLED = KERNEL.replace("output f", "hidden f").replace("1 1 0 0 }", "2 }") + "output p: max\nf -> p"
TICKS = ELMAN.replace(": 0.5", "").replace(": 0.8", "")


def given(sheet):
    return {name: number(value) for name, value in re.findall(rf"\$(\S+)\$ = \$({NUMBER})\$", sheet)}


def solved(model, solve, ask=None, **options):
    """`solve` gives a number for each blank, from the sheet alone."""
    made = netdsl.parse(model).exercise(ask, variants=3, **options)
    for variant, sheet, solution in zip(
        made.variants, sheets(made), sheets(made, solutions=True), strict=True
    ):
        worked = solve(flattened(sheet))
        assert sheet.count(f"= {BLANK}") == len(worked)
        assert worked == pytest.approx([answer.value for answer in variant.answers], abs=1e-9)
        key = flattened(solution).partition("## Working")[0]
        assert list(map(number, re.findall(rf"= \$({NUMBER})\$", key))) == pytest.approx(worked, abs=0.51e-4)
    return made


@pytest.mark.parametrize("ask", ["forward", "update"])
def test_a_kernel_over_an_image(ask):
    def solve(sheet):
        values = given(sheet)
        lines = [line.split("=") for line in re.findall(r"- \$(w_\S+)\$", sheet)]
        if ask == "forward":
            values |= {
                name: number(cell) for name, cell in zip(*(tables(sheet)[0], *tables(sheet)[1]), strict=True)
            }
        kernel = np.array([values[line[0]] for line in lines])
        patches = np.array([[values[name.partition(",")[2]] for name in line] for line in lines]).T
        out = patches @ kernel - values[r"\theta_f_1.1"]
        if ask == "forward":
            return np.repeat(out, 2).tolist()
        delta = out - [value for name, value in values.items() if name.startswith("y_")]
        g = np.array([*(delta @ patches), delta.sum()])
        new = [*(kernel - 0.1 * g[:4]), values[r"\theta_f_1.1"] + 0.1 * g[4]]
        return [*np.column_stack([out, out, delta]).ravel(), delta @ delta / 2, *g, *new]

    solved(KERNEL, solve, ask)


@pytest.mark.parametrize("order", ["given", "shuffled", "together"])
def test_recall(order):
    def solve(sheet):
        header, (row,) = tables(sheet)
        values, weights = given(sheet), np.zeros((5, 5))
        for i, j in zip(*np.triu_indices(5, 1), strict=True):
            weights[i, j] = weights[j, i] = values[f"w_s_{i + 1},s_{j + 1}"]
        assert weights[0].tolist() == [0, 0, 2, -2, 0]
        starts = dict(re.findall(r"o_(s_\d)=(cue_\d)", sheet))
        state = np.array([number(row[header.index(cue)]) for cue in starts.values()])
        answers = [-state @ weights @ state / 2]
        for _ in range(sheet.count("### Tick")):
            before = state.copy()
            for i in range(5):
                net = weights[i] @ (before if "all at once" in sheet else state)
                state[i] = 1 if net >= 0 else -1
                answers += [net, state[i]]
            if (state != before).any():
                answers.append(-state @ weights @ state / 2)
        return answers

    for variant in solved(HOPFIELD.replace("given", order), solve).variants:
        last = [answer.value for answer in variant.answers if re.search(r": o\(", answer.name)][-5:]
        assert netdsl.parse(variant.model).run()[0].tolist() == last


@pytest.mark.parametrize(
    ("ask", "option"),
    [("forward", "epochs 1"), ("update", "epochs 1"), ("update", "through_time 2"), ("update", "clip 0.5")],
)
def test_ticks(ask, option):
    def solve(sheet):
        values, rows = given(sheet), [list(map(number, row)) for row in tables(sheet)[1]]
        names = "w_h,x", "w_h,h", r"\theta_h", "w_y,h", r"\theta_y"
        start = np.array([values[name] * (-1 if "theta" in name else 1) for name in names])
        assert "Before the first tick, $o_h=0$" in sheet and r"$h\toh$" in sheet

        def run(w, nudges):
            h, results, error = 0, [], 0
            for (_, x, *target), (dh, dy) in zip(rows, nudges, strict=True):
                net = w[0] * x + w[1] * h + w[2] + dh
                h = np.tanh(net)
                y = w[3] * h + w[4] + dy
                results.append((net, h, y, (y - sum(target)) ** 2 / 2))
                error += results[-1][-1]
            return results, error

        still, tiny = np.zeros((len(rows), 2)), 1e-20j  # derivatives by a complex step
        results, _ = run(start, still)
        if ask == "forward":
            return [value for net, h, y, _ in results for value in (net, h, y, y)]
        delta = [run(start, tiny * one.reshape(-1, 2))[1].imag / tiny.imag for one in np.eye(still.size)]
        g = np.array([run(start + tiny * one, still)[1].imag / tiny.imag for one in np.eye(5)])
        ticks = [
            (net, h, delta[2 * t], y, y, delta[2 * t + 1], e) for t, (net, h, y, e) in enumerate(results)
        ]
        clip = re.search(rf"exceeds \$({NUMBER})\$", sheet)
        factor = min(1, number(clip[1]) / np.linalg.norm(g)) if clip else 1
        return [*np.ravel(ticks), *g, *(start - 0.1 * factor * g) * [1, 1, -1, 1, -1]]

    solved(TICKS.replace("epochs 1", option), solve, ask)


def test_dropout():
    def solve(sheet):
        values, dropped = given(sheet), "".join(re.findall(r"Dropped out: \$(.*)\$", sheet))
        chance = {
            n: float(p)
            for ns, p in re.findall(r"acts on \$(\S+)\$.*?by \$1-([\d.]+)\$", sheet)
            for n in ns.split(",")
        }
        factor = {n: (n not in dropped) / (1 - p) for n, p in chance.items()}
        keep_x, keep_h = (np.array([f for n, f in factor.items() if n[0] == stem]) for stem in "xh")
        *x, target = map(number, tables(sheet)[1][0])
        w = np.array([[values[f"w_h_{i},x_{j}"] for j in (1, 2)] for i in (1, 2, 3)])
        v = np.array([values[f"w_y,h_{i}"] for i in (1, 2, 3)])
        net = w @ (x * keep_x)
        h = np.tanh(net)
        y = v @ (h * keep_h)
        delta = (y - target) * v * keep_h * (1 - h * h)
        first = np.column_stack([w - 0.1 * np.outer(delta, x * keep_x), 0.1 * delta])
        second = [*(v - 0.1 * (y - target) * h * keep_h), 0.1 * (y - target)]
        hidden = np.column_stack([net, h, delta]).ravel()
        return [*hidden, y, y, y - target, (y - target) ** 2 / 2, *first.ravel(), *second]

    solved(DROPOUT, solve)


def test_hebb_on_two_way_links():
    def solve(sheet):
        header, (row,) = tables(sheet)
        y = [number(cell) for head, cell in zip(header, row, strict=True) if head.startswith("target")]
        pairs = zip(*np.triu_indices(5, 1), strict=True)
        return [given(sheet)[f"w_s_{i + 1},s_{j + 1}"] + y[i] * y[j] for i, j in pairs]

    solved(HOPFIELD, solve, "update")


@pytest.mark.parametrize("model", [KERNEL, TICKS, MODELS["logistic"] + ", batch"])
def test_a_downhill_delta_leads_to_the_same_weights(model):
    made = (netdsl.parse(line + model).exercise() for line in ("", "notation: delta downhill\n"))
    usual, downhill = ({a.name: a.value for a in one.variants[0].answers if a.name[0] == "w"} for one in made)
    assert usual and downhill == pytest.approx(usual)


def test_the_table_leaves_out_what_has_no_meaning():
    tabulator = netdsl.Tabulator()
    netdsl.parse(HOPFIELD).train(observer=tabulator)
    netdsl.parse(ELMAN.replace("1 -> 0", "1 -> .", 1)).train(observer=tabulator)
    held, ticks = tabulator.tables
    assert not [head for head in held.cells()[0] if head.startswith(("net", "o("))]
    assert [row["target"] for row in ticks.as_json()] == [[None], [1], [0]]


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        (KERNEL, {"ask": "settling"}, "needs a network that settles"),
        (DROPOUT, {"ask": "table"}, "cannot state `dropout`"),
        (KERNEL, {"learn": "backprop: l1 0.1"}, "cannot state `l1`"),
        (ELMAN, {"learn": "backprop: decay 0.1"}, "cannot state `decay` over a sequence"),
        (HOPFIELD + "hidden k: sign\nk <-> s", {"ask": "update"}, "where neurons settle"),
    ],
)
def test_what_cannot_be_stated_is_refused(model, options, words):
    with pytest.raises(netdsl.NetError, match=words):
        netdsl.parse(model).exercise(**options)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("model", [POOLED, HOPFIELD, TICKS], ids=["pooled", "recall", "ticks"])
def test_they_compile(model, tmp_path):
    for path in netdsl.parse(model).exercise().save(tmp_path / "sheet.tex"):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", path.name]
        log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
        assert b"Overfull" not in log and b"Missing character" not in log
