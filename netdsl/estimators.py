"""Networks as scikit-learn estimators."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from netdsl.arrays import Floats
from netdsl.data.patterns import has_sequences
from netdsl.data.readers.arrays import is_frame
from netdsl.errors import DataError, UsageError, counted, listed, offer
from netdsl.model import Model, parse
from netdsl.network.graph import classes, is_name, set_classes, with_role
from netdsl.network.kinds import KINDS

_AMPLE_PATTERNS = 200  # on fewer, the full decay would outweigh the data


class _NetEstimator(BaseEstimator):
    def __init__(
        self,
        model: str | None = None,
        *,
        hidden: int | Sequence[int] = (100,),
        kind: str = "relu",
        learn: str | None = None,
        random_state: Any = None,
    ) -> None:
        self.model = model
        self.hidden = hidden
        self.kind = kind
        self.learn = learn
        self.random_state = random_state

    def _checked(self, X: Any, reset: bool = True) -> Any:
        """A model's text may have inputs for words and gaps, so netdsl reads a DataFrame for it."""
        as_it_is = self.model is not None and is_frame(X)
        return validate_data(
            self, X, reset=reset, skip_check_array=as_it_is, allow_nd=self.model is not None, dtype=np.float64
        )

    def _untrained(self, outputs: str) -> Model:
        """`outputs` is what follows the name in the `output` statement, where there is no model's text."""
        if isinstance(self.model, str):
            model = parse(self.model)
            if has_sequences(model.graph):
                raise UsageError(
                    "the model has delayed links, but scikit-learn takes each row by itself and in any order",
                    fix="train it on sequences with `netdsl.parse(text).train(data=(inputs, targets))`",
                )
            return model
        if self.model is not None:
            fix = "give `model.text()`, or the sizes of layers as in `hidden=(10, 5)`"
            raise UsageError(f"`model` is a {type(self.model).__name__}, not the text of a model", fix=fix)
        sizes: Any = list(self.hidden) if np.iterable(self.hidden) else [self.hidden]
        if not all(isinstance(size, Integral) and int(size) > 0 for size in sizes):
            raise UsageError(f"`hidden` is {self.hidden!r}", fix="give whole numbers above 0, as in (10, 5)")
        if self.kind not in KINDS:
            raise UsageError(f"there is no kind `{self.kind}`", fix=offer(str(self.kind), KINDS))
        layers = {f"h{number}": size for number, size in enumerate(sizes, 1)}
        columns = list(getattr(self, "feature_names_in_", []))
        if columns and all(is_name(name) and name not in ("y", *layers) for name in columns):
            declared = inputs = ", ".join(columns)
        else:
            declared, inputs = f"x[{self.n_features_in_}]", "x"
        lines = [
            f"input {declared}: scale standard",
            *(f"hidden {name}[{size}]: {self.kind}" for name, size in layers.items()),
            f"output y{outputs}",
            " -> ".join([inputs, *layers, "y"]),
        ]
        return parse("\n".join(lines))

    def _train(self, model: Model, X: Any, targets: Any) -> Self:
        check_consistent_length(X, targets)
        seed = self.random_state
        if seed is not None and not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        decay = min(1, len(X) / _AMPLE_PATTERNS)
        learn = self.learn or (None if model.steps else f"adam: epochs 200, decay {decay:.2g}")
        self.result_ = model.train(learn, seed=seed, data=(X, targets), compiled=True)
        self.model_ = self.result_.model
        return self

    def _outputs(self, X: Any) -> Floats:
        check_is_fitted(self, "model_")
        return self.model_.run(self._checked(X, reset=False))


class NetClassifier(ClassifierMixin, _NetEstimator):
    """A network that tells classes apart. After `fit`, `model_` is the trained netdsl model.

    model          a model's text, with an output for each class, or one for two classes
    hidden, kind   without a text: the sizes of the hidden layers, and the kind of their neurons
    learn          the steps, as in "rprop: epochs 50"; by default those of the text, or else Adam
    random_state   the seed; by default that of the text, or else 0
    """

    def fit(self, X: Any, y: Any) -> Self:
        y = validate_data(self, y=y)
        X = self._checked(X)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        names = [str(label) for label in self.classes_]
        if len(names) < 2:
            raise ValueError("a classifier needs two classes or more, but the targets hold one class")
        model = self._untrained(f"[{len(names)}]: softmax")
        outputs = with_role(model.graph, "output")
        if not classes(model.graph):
            if max(2, len(outputs)) != len(names):
                message = (
                    f"there are {len(names)} classes, but the model has {counted(len(outputs), 'output')}"
                )
                raise DataError(message, fix="give it an output for each class")
            set_classes(model.graph, names)
        written = classes(model.graph)
        if unknown := [name for name in names if name not in written]:
            raise DataError(f"the model has no class {listed(unknown)}", fix=offer(unknown[0], written))
        self._order = np.array([written.index(name) for name in names])
        self._low = np.array([KINDS[model.graph.nodes[name]["kind"]].low for name in outputs])
        if len(outputs) == 1:  # a lone target is read as the name of a class
            return self._train(model, X, np.array(names)[labels])
        is_high = self._order[labels, None] == np.arange(len(outputs))
        return self._train(model, X, np.where(is_high, 1.0, self._low))

    def _scores(self, X: Any) -> Floats:
        """For each class, 0 for its output's "no" and 1 for its "yes"."""
        scores = (self._outputs(X) - self._low) / (1 - self._low)
        if scores.shape[1] == 1:
            scores = np.hstack([1 - scores, scores])
        return scores[:, self._order]

    def predict(self, X: Any) -> Any:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Floats:
        """The outputs, as shares that add up to 1."""
        scores = np.maximum(self._scores(X), np.finfo(float).tiny)
        return scores / scores.sum(axis=1, keepdims=True)


class NetRegressor(MultiOutputMixin, RegressorMixin, _NetEstimator):
    """A network that predicts numbers, with an output for each. Its options are `NetClassifier`'s."""

    def fit(self, X: Any, y: Any) -> Self:
        y = validate_data(self, y=y, multi_output=True, y_numeric=True)
        X, targets = self._checked(X), np.asarray(y, np.float64).reshape(len(y), -1)
        self._target_shape = y.shape[1:]
        group = f"[{targets.shape[1]}]" if targets.shape[1] > 1 else ""
        return self._train(self._untrained(f"{group}: linear, scale standard"), X, targets)

    def predict(self, X: Any) -> Floats:
        return self._outputs(X).reshape(-1, *self._target_shape)
