"""What people call things elsewhere, so that an error can offer this language's word."""

from collections.abc import Collection

from netdsl.errors import listed, nearest
from netdsl.network.kinds import KINDS

_ALSO_CALLED = {
    "input": "in",
    "hidden": "layer neuron neurons unit units",
    "output": "out",
    "data": "patterns dataset load",
    "learn": "train fit learning",
    "title": "name",
    "threshold": "theta θ",
    "width": "sigma σ",
    "scale": "normalize normalise standardize standardise",
    "standard": "z zscore",
    "range": "minmax",
    "backprop": "bp sgd gd gradient_descent momentum",
    "delta": "adaline lms widrow_hoff",
    "conjugate_gradient": "cg",
    "kohonen": "som",
    "rate": "lr eta η alpha α learning learning_rate learnrate",
    "epochs": "iterations iters steps cycles max_iter passes",
    "until": "goal error tolerance tol stop",
    "decay": "weight_decay l2 lambda λ",
    "batch": "batch_size minibatch",
    "order": "shuffle shuffled",
    "shortcuts": "skip",
    "fixed": "frozen constant",
    "fixed_threshold": "fixed",
    "xor": "parity",
    "digits": "mnist",
}


def suggest(word: str, known: Collection[str]) -> str | None:
    """The known word that was probably meant."""
    word = word.casefold()[:100]
    for one in known:
        others = KINDS[one].also_called if one in KINDS else _ALSO_CALLED.get(one, "")
        if word in others.split():
            return one
    # Short words are alike by chance, so a slip must keep one end of the word.
    return nearest(word, (one for one in known if one[0] == word[:1] or one[-2:] == word[-2:]))


def way_out(word: str, known: Collection[str]) -> str:
    match = suggest(word, known)
    return f"did you mean `{match}`?" if match else f"choose from {listed(known, most=20)}"
