"""The public Model: a thin front to the parts below it."""

import sys
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import networkx as nx

from netdsl.arrays import Floats
from netdsl.bundled import located
from netdsl.data.patterns import Data
from netdsl.errors import UsageError
from netdsl.experiments.variation import Steps, named_neurons, style_for, varied
from netdsl.files import PathLike, check_model_name, check_not_read, is_onnx, name_of, save_model, write_file
from netdsl.language.reader import parse_study, read_study
from netdsl.limits import collector_paused
from netdsl.network.adoption import adopt_graph
from netdsl.network.checks import check_graph
from netdsl.network.named_numbers import Values
from netdsl.steps.session import Observer
from netdsl.studies.choosing import choose, with_data
from netdsl.studies.result import Result
from netdsl.studies.running import Runner
from netdsl.studies.study import Study
from netdsl.studies.table import Table
from netdsl.studies.training import Training, train_study
from netdsl.style import using

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from netdsl.exercises.exercise import Exercise
    from netdsl.experiments.summary import Summary

Names = str | Sequence[str]


class Model(Study):
    """A network with its data and steps. `graph` is a networkx graph, and yours to edit."""

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls(**{item.name: getattr(study, item.name) for item in fields(study)})

    def neurons(self, names: Names) -> list[str]:
        """The neurons of `"h"`, `"h[2..4] y"` or a list of such."""
        return named_neurons(names if isinstance(names, list | tuple) else [names], self)  # type: ignore[list-item]

    def check(self, any_size: bool = False, *, data: Any = None) -> "Summary":
        """Raise the model's faults, or say what it holds. `any_size` decides separability at any cost."""
        from netdsl.experiments.summary import summarise

        return summarise(varied(self, data=data), any_size)

    def runner(self, without: Names = (), compiled: bool | None = None) -> Runner:
        """The network as it is now, ready to be called again and again with no more checking."""
        return Runner(self, self.neurons(without), compiled)

    def run(self, inputs: Any = None, *, without: Names = ()) -> Floats:
        """The outputs, a row per pattern; by default for the training set or the truth table."""
        return self.runner(without)(choose(self).patterns if inputs is None else inputs)

    def table(
        self,
        inputs: Any = None,
        *,
        data: Any = None,
        set: str | None = None,
        pattern: int | str | None = None,
        show: Names = (),
        without: Names = (),
    ) -> Table:
        """The outputs beside their inputs, targets and classes, with the error and the accuracy."""
        return self.runner(without).table(choose(self, inputs, data, set, pattern), self.neurons(show))

    def trace(
        self,
        inputs: Any = None,
        *,
        without: Names = (),
        language: str | None = None,
        style: PathLike | None = None,
        **which: Any,
    ) -> str:
        """Each neuron's arithmetic, for patterns chosen as in `table`."""
        from netdsl.explain.forward import trace_run

        with using(style_for(self.style, language, style)):
            return "\n".join(trace_run(self.runner(without), choose(self, inputs, **which)))

    def train(
        self,
        learn: Steps = None,
        *,
        seed: int | None = None,
        data: Any = None,
        observer: Observer | None = None,
        compiled: bool = False,
        language: str | None = None,
        style: PathLike | None = None,
    ) -> Result[Self]:
        """Carry out the steps, or those of `learn`. This model stays as it was; see `result.model`.

        `data` is a file, a DataFrame or `(inputs, targets)`, read with the options of the model's `data`
        statement, its `split` too. `compiled` compiles even a tiny job, which pays in a loop.
        `language` and `style` concern what a `Tracer` writes.
        """
        with using(style_for(self.style, language, style)):
            result = train_study(*self._to_train(learn, seed, data), observer, compiled)
        _ = result.model, result.scaling  # now, before this model's graph can be edited
        return result

    def training(
        self,
        learn: Steps = None,
        *,
        seed: int | None = None,
        data: Any = None,
        observer: Observer | None = None,
        compiled: bool = False,
        language: str | None = None,
        style: PathLike | None = None,
    ) -> Training[Self]:
        """What `train` does, standing at its start. It does not see later edits of this model."""
        study, given = self._to_train(learn, seed, data)
        with using(style_for(self.style, language, style)):
            return Training(replace(study, graph=study.graph.copy()), given, observer, compiled)

    def _to_train(self, learn: Steps, seed: int | None, data: Any) -> tuple[Self, Data | None]:
        check_graph(self.graph)
        study = varied(self, learn, seed)
        if data is None:
            return study, None
        other, given = with_data(study, data)
        return self.of(other), given

    def picture(
        self,
        format: str = "svg",
        *,
        input: Any = None,
        pattern: int | str | None = None,
        set: str | None = None,
        radius: float | None = None,
        focus: Names = (),
        weights: Literal["numbers", "symbols", "none"] | None = None,
        bias_node: bool = False,
        full: bool = False,
        unroll: int | None = None,
        data: Any = None,
        language: str | None = None,
        style: PathLike | None = None,
        **look: Any,
    ) -> bytes:
        """The diagram as svg, pdf, png, dot, tex or pptx; given a pattern, with its activity.

        `unroll` shows so many ticks side by side.
        `look` takes the fields of `Look`, such as `theme`, `size` and `bare`.
        """
        from netdsl.render.diagram.of_model import scene_of
        from netdsl.render.pictures import picture
        from netdsl.render.theme import Look

        chosen = Look(**look)
        options = {"focus": self.neurons(focus), "weights": weights, "bias_node": bias_node, "full": full}
        study = self if data is None else varied(self, data=data)
        with using(style_for(self.style, language, style)):
            return picture(
                scene_of(study, input, pattern, set, radius, unroll=unroll, look=chosen, **options),
                format,
                chosen,
            )

    def draw(self, path: PathLike, **options: Any) -> None:
        """Write the diagram in the format that the extension names. `options` are those of `picture`."""
        from netdsl.render.pictures import format_of

        check_not_read(name_of(path), self.data_files, "write the diagram under another name")
        write_file(path, self.picture(format_of(name_of(path)), **options))

    def plot(self, kind: str, **options: Any) -> "Figure":
        """See `netdsl.plot`."""
        from netdsl.render.plots import plot

        return plot(kind, self, **options)

    def slides(self, path: PathLike, **options: Any) -> None:
        """See `netdsl.slides`."""
        from netdsl.render.slides import slides

        slides(self, path, **options)

    def exercise(self, ask: str | None = None, **options: Any) -> "Exercise":
        """See `netdsl.exercise`."""
        from netdsl.exercises.exercise import exercise

        return exercise(self, ask, **options)

    def live(self, language: str | None = None, style: PathLike | None = None) -> Any:
        """The page of `netdsl live`: in Jupyter as a widget, and elsewhere in a browser until Ctrl-C."""
        from netdsl.live.documents import source_of
        from netdsl.live.page import Page

        check_graph(self.graph)
        page = Page(source_of(self), language=language, style=style)
        if "ipykernel" in sys.modules:
            from netdsl.live.widget import LiveWidget

            return LiveWidget(page, self.of)
        from netdsl.live.server import serve_until_interrupted

        return serve_until_interrupted(page)

    def _repr_svg_(self) -> str:
        return self.picture("svg").decode()

    def text(self, folder: PathLike | None = None) -> str:
        """The model in its own language, with data paths as seen from `folder`."""
        from netdsl.language.writer import write_study

        return write_study(self, None if folder is None else Path(name_of(folder)))

    def save(self, path: PathLike) -> None:
        """Write the model as text. Any file of that name is replaced, but for the model's own data."""
        check_not_read(name_of(path), self.data_files, "save the model under another name")
        check_model_name(path)
        write_model(self, path)

    def export(self, path: PathLike) -> None:
        """Write the network, with its scaling, as an ONNX file. Any file of that name is replaced."""
        from netdsl.foreign.onnx.writer import onnx_bytes

        if not is_onnx(path):
            raise UsageError(f"{path} does not name an ONNX file", fix="end the name with .onnx")
        write_file(path, onnx_bytes(self))

    def __repr__(self) -> str:
        return f"<Model of {len(self.graph)} neurons and {self.graph.number_of_edges()} links>"


def write_model(model: Model, path: PathLike) -> None:
    """`Model.save`, for a caller that has checked the path."""
    save_model(path, model.text(Path(name_of(path)).absolute().parent))


def load(path: PathLike, values: Values | None = None) -> Model:
    """Read a `.net` file, or a bundled model by its name. `values` override its named numbers."""
    if is_onnx(path):
        fix = f"convert it: `netdsl convert {path} -o converted.net`"
        raise UsageError(f"{path} is an ONNX file, not a netdsl model", fix=fix)
    return Model.of(read_study(located(path), values))


def parse(text: str, folder: PathLike | None = None, values: Values | None = None) -> Model:
    """Read a model from text. Data files are looked for from `folder`, by default the current one."""
    if not isinstance(text, str):
        raise UsageError("`parse` takes the text of a model", fix="for a file, use `netdsl.load`")
    return Model.of(
        parse_study(text, folder=None if folder is None else Path(name_of(folder)), values=values)
    )


def from_graph(graph: nx.DiGraph) -> Model:
    """A model of a copy of this graph."""
    with collector_paused():
        return Model(adopt_graph(graph))


def new(
    table: Any,
    target: str | int | None = None,
    *,
    ignore: str | int | Sequence[str | int] = (),
    classes: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Model:
    """A model that learns one column of a file or DataFrame, by default the last, from the others.

    Columns go by header, or by number from 1. `classes` says whether the target holds classes or a number.
    """
    from netdsl.drafting.drafts import draft

    ignored = [ignore] if isinstance(ignore, str | int) else list(ignore)
    return Model.of(draft(table, target, ignored, classes, encoding=encoding, sheet=sheet).study)


def logic(formula: str | None = None, *, table: str | None = None) -> Model:
    """McCulloch-Pitts neurons for a formula such as `"a and not b"`, or a truth table such as `"0110"`."""
    from netdsl.experiments.logic import logic_model

    if not all(isinstance(text, str | None) for text in (formula, table)):
        raise UsageError("a formula or a table is text", fix='write it in quotes: "a and not b", or "0010"')
    return parse(logic_model(formula, table))


def convert(path: PathLike) -> Model:
    """Read a network from an `.onnx` file, or from SNNS."""
    if is_onnx(path):
        from netdsl.foreign.onnx.reader import read_onnx

        return Model.of(read_onnx(path))
    from netdsl.foreign.snns import convert_snns

    return Model.of(convert_snns(path))
