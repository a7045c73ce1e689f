"""A sheet suffices to solve its task, and agrees with its diagram, its solution and its model."""

import re

import pytest

import netdsl
from netdsl.exercises import exercise
from netdsl.render.scene import Text
from tests.exercises.models import MODELS
from tests.exercises.student import NUMBER, Student, flattened, number

TANH, STEP = MODELS["rprop"], MODELS["perceptron"]
CASES = [
    *((MODELS[name], "update", {}) for name in MODELS),
    *((MODELS[name], "update", {"updates": 2}) for name in MODELS),
    *((MODELS[name], "forward", {}) for name in MODELS),
    (STEP, "table", {}),
    (STEP.replace("step", "step, strict"), "table", {"updates": 6}),
    (STEP, "table", {"learn": "delta: rate 0.1, epochs 3"}),
    (STEP, "table", {"learn": "delta: rate 0.1, batch 3, decay 0.1, epochs 2"}),
    (STEP, "update", {"learn": "delta: rate 0.1, batch", "pattern": 3}),
    (MODELS["hebb"], "table", {}),
    (MODELS["kohonen"], "update", {"learn": "competitive: rate 0.3", "updates": 3}),
    (TANH, "update", {"learn": "backprop: rate 0.2, momentum 0.5, decay 0.05", "updates": 3}),
    (TANH, "update", {"learn": "backprop: rate 0.2, batch, only y"}),
    (TANH, "update", {"learn": "rprop: step 0.5, backtrack", "updates": 4}),
    (TANH, "update", {"learn": "supersab: rate 0.3", "updates": 4}),
    (TANH, "update", {"learn": "quickprop: rate 0.1", "updates": 3}),
    (TANH, "update", {"learn": "adam: rate 0.1", "updates": 3}),
    (TANH, "update", {"learn": "backprop: rate 0.2, batch, mean, decay 0.1", "updates": 2}),
    (STEP, "table", {"learn": "delta: rate 0.2, batch 3, mean, decay 0.1, epochs 2"}),
    (TANH, "update", {"learn": "backprop: rate 0.2, cooling 2, flat_spot 0.1", "updates": 3}),
    (STEP, "update", {"learn": "perceptron: toward", "updates": 3}),
    (re.sub("-> -?[12]", "", MODELS["delta"]), "update", {"learn": "hebb: oja, rate 0.1", "updates": 2}),
    (MODELS["kohonen"].replace("count 50", "count 2"), "update", {"updates": 3}),
    (MODELS["kohonen"], "update", {"learn": "competitive: rate 0.3, shrink 0.1", "updates": 2}),
    (MODELS["softmax"].replace("x -> h -> y", "x -> h\nh[1] -> y: 1\nh[2] -> y"), "update", {}),  # Σ δ = 0
    (TANH + "\ninit: normal 1", "update", {}),
]


def sheets(made, **options):
    return re.split("^# ", made.text("md", **options), flags=re.M)[1:]


@pytest.mark.parametrize(("model", "ask", "options"), CASES, ids=range(len(CASES)))
def test_a_student_gets_the_key_from_the_sheet_alone(model, ask, options):
    made = netdsl.parse(model).exercise(ask, variants=3, **options)
    for variant, sheet, solution in zip(
        made.variants, sheets(made), sheets(made, solutions=True), strict=True
    ):
        worked = Student(sheet).solve()
        assert worked == pytest.approx([answer.value for answer in variant.answers], abs=1e-9)
        rounded = Student(sheet, decimals=int(re.search(r"at least (\d) decimals", sheet)[1])).solve()
        for answer, value in zip(variant.answers, rounded, strict=True):
            assert abs(value - answer.value) <= answer.tolerance, answer.name
        key = flattened(solution).partition("## Working")[0]
        if ask != "table":
            printed = list(map(number, re.findall(rf"= \$({NUMBER})\$", key)))
            assert printed == pytest.approx(worked, abs=0.50001e-4)


@pytest.mark.parametrize("name", MODELS)
def test_a_variants_model_trains_to_its_answers(name):
    for variant in netdsl.parse(MODELS[name]).exercise(variants=3).variants:
        graph, checked = netdsl.parse(variant.model).train().model.graph, 0
        for answer in variant.answers:
            if link := re.fullmatch(r"w\((.+?(?:\[.*?\])?),(x.+|h.+)\)", answer.name):
                assert graph.edges[link[2], link[1]]["weight"] == pytest.approx(answer.value, abs=1e-12)
                checked += 1
        assert checked == graph.number_of_edges()


@pytest.mark.parametrize("name", ["perceptron", "delta", "logistic", "rprop"])
def test_the_diagram_has_the_sheets_weights(name, monkeypatch):
    scenes, draw = [], exercise._diagram
    monkeypatch.setattr(exercise, "_diagram", lambda study: scenes.append(draw(study)) or scenes[-1])
    made = netdsl.parse(MODELS[name] + "\ninit: uniform -1 1").exercise(variants=2)
    for sheet, scene in zip(sheets(made), scenes, strict=True):
        given = {
            name.replace("_", ""): value for name, value in Student(sheet).values.items() if name[0] == "w"
        }
        drawn = {
            re.sub(r"[\[\]]", "", f"w{item.owner[1]},{item.owner[0]}"): float(
                item.line[0].text.replace("−", "-")
            )
            for item in scene.items
            if isinstance(item, Text) and len(item.owner) == 2
        }
        assert drawn == given


def test_the_bundled_step_has_its_traces_numbers():
    (variant,) = netdsl.load("backprop-step").exercise().variants
    answers = {answer.name: round(answer.value, 4) for answer in variant.answers}
    assert [answers[name] for name in ("o(h[1])", "E", "δ(y[2])", "w(y[2],h[2])", "b(h[1])")] == [
        *(0.5744, 0.2907, 0.1477, 0.8523, 0.2175)
    ]


def test_the_old_weight_is_no_right_answer_for_the_new():
    model = netdsl.load("backprop-step")
    answers = {answer.name: answer for answer in model.exercise().variants[0].answers}
    for source, target, weight in model.graph.edges(data="weight"):
        answer = answers[f"w({target},{source})"]
        assert abs(weight - answer.value) > 2 * answer.tolerance
