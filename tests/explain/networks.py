"""Seeded random models as text: mixed kinds, shortcuts, vetoes, and outputs that feed others."""

from random import Random

SMOOTH = ["logistic", "logistic, slope 2.5", "tanh", "linear", "relu", "gaussian, width 1.3", "softmax"]
ROUGH = ["step", "sign", "winner", "winner, by dot", "winner, winners 2"]


def random_model(seed, hidden, outputs, labelled=True, scale=""):
    """`hidden` and `outputs` are the kinds to choose from."""
    random = Random(seed)
    size, places = random.choice([0.5, 1, 3]), random.choice([1, 2, 12])

    def value():
        return f"{round(random.uniform(-size, size), places):.{places}f}"

    inputs = [f"x{n}" for n in range(random.randint(1, 3))]
    roles = ["hidden"] * (random.randint(0, 3) if hidden else 0) + ["output"] * random.randint(0, 1)
    random.shuffle(roles)
    lines, sources, columns = [f"input {', '.join(inputs)}{scale}"], list(inputs), []
    for number, role in enumerate([*roles, "output"]):
        kind = random.choice(hidden if role == "hidden" else outputs)
        pooled = kind.startswith(("softmax", "winner"))
        shape = random.choice(["3", "2, 2"]) if pooled else str(random.randint(1, 2))
        indices = ["1,1", "1,2", "2,1", "2,2"] if "," in shape else range(1, int(shape) + 1)
        names = [f"n{number}[{index}]" for index in indices]
        own = (
            ""
            if kind.startswith(("gaussian", "winner"))
            else f", {random.choice(['bias', 'threshold'])} {value()}"
        )
        lines.append(f"{role} n{number}[{shape}]: {kind}{own}")
        for name in names:
            chosen = [source for source in sources[:-1] if random.random() < 0.6]
            if chosen and not pooled and random.random() < 0.25:
                lines.append(f"{chosen.pop()} -| {name}")
            lines += [
                f"{source} -> {name}: {value()}" + ", fixed" * (random.random() < 0.15) for source in chosen
            ]
            lines.append(f"{sources[-1]} -> {name}: {value()}")
        sources += names
        columns += [(kind, len(names))] * (role == "output")
    rows = []
    for _ in range(random.randint(2, 5)):
        targets = " ".join(str(target) for kind, count in columns for target in _targets(random, kind, count))
        rows.append(" ".join(value() for _ in inputs) + f" -> {targets}" * labelled)
    return "\n".join([*lines, "data {", *rows, "}"])


def _targets(random, kind, count):
    if kind == "softmax":
        hot = random.randrange(count)
        return [int(n == hot) for n in range(count)]
    return [random.choice([-1 if kind in ("sign", "tanh") else 0, 1]) for _ in range(count)]


def random_linked(seed, hidden, outputs, *, time="", dropout=False, labelled=True):
    """With shared weights and thresholds, a window and `max`. `time` is "ticks", or a `settle` statement."""
    random = Random(seed)

    def values(count=1):
        return " ".join(str(round(random.uniform(-1, 1), random.choice([1, 2, 9]))) for _ in range(count))

    def kind(kinds, count):
        chosen = random.choice(kinds)
        if chosen.startswith(("gaussian", "winner")):
            return chosen
        return f"{chosen}, " + random.choice(
            [f"bias {values(count)}", f"threshold {values()}, shared_threshold"]
        )

    def drops():
        return f", dropout {random.choice([0.2, 0.5])}" if dropout and random.random() < 0.7 else ""

    def start():
        return random.choice(["", f", start {values()}"]) if time else ""

    own, last = kind(hidden, 2), kind(outputs, 2)
    lines = [
        "input x[2, 3]" + drops().replace(",", ":"),
        f"hidden f[1, 2]: {own}{'' if own.startswith(('softmax', 'winner')) else drops()}{start()}",
        "hidden p: max" + drops(),
        f"output y[2]: {last}{start()}",
        f"x -> f: {values(4)}, window 2 2, shared",
        "f -> p",
        f"p -> y: {values(2)}",
        f"x[1,1], x[2,2] -> y: {values()}, shared",
    ]
    if time:
        delays = [
            f"f ~> f: {values(4)}",
            f"y[1] ~> f: {values()}, shared",
            "y[2] ~> p",
            f"x[1,2] ~> y: {values(2)}",
        ]
        lines += [f"y <-> y: {values()}", *(line for line in delays if random.random() < 0.5)]
    rows = []
    for tick in range(random.randint(3, 5)):
        targets = " ".join(map(str, _targets(random, last.partition(",")[0], 2)))
        if time == "ticks" and tick and random.random() < 0.3:
            rows.append("---")
        if time == "ticks" and tick and random.random() < 0.3:
            targets = "."
        rows.append(values(6) + f" -> {targets}" * labelled)
    return "\n".join([*lines, time.removeprefix("ticks"), "data {", *rows, "}"])
