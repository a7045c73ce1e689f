"""Fits what was read to the network, and applies `classes`, `bipolar` and `autoassociate`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from netdsl.arrays import Floats
from netdsl.data.builtin import PYTHON
from netdsl.data.cells import class_name, number, quoted
from netdsl.data.raw import Ends, Labels, Raw
from netdsl.data.source import DataSource
from netdsl.errors import DataError, counted, listed, offer


def recoded(raw: Raw, source: DataSource, ends: Ends, title: str) -> Raw:
    """`title` is what messages call the data."""
    width = raw.inputs.shape[1]
    if width != len(ends.inputs):
        raise DataError(
            f"{title} has {counted(width, 'input')}, but the network has {len(ends.inputs):,}",
            fix=f"declare as many, such as `input x[{width}]`",
        )
    built_in = isinstance(source.origin, str) and source.origin != PYTHON
    lone = raw.targets is not None and raw.targets.shape[1] == 1 and not built_in
    if raw.targets is not None and lone and (ends.numbers_are_classes() or source.classes):
        raw = replace(raw, targets=None, labels=Labels.of(raw.targets[:, 0].tolist()))
    if source.classes:
        raw = _only(raw, source, title)
    if source.bipolar:
        raw = replace(raw, inputs=_bipolar(raw.inputs, title))
    if source.autoassociate:
        raw = replace(raw, targets=raw.inputs, truth=False)
    if raw.targets is None:
        return raw
    if raw.targets.shape[1] != len(ends.outputs):
        if ends.competing:
            return replace(raw, targets=None)
        width = raw.targets.shape[1]
        raise DataError(
            f"{title} has {counted(width, 'target')} for each pattern, "
            f"but the network has {counted(len(ends.outputs), 'output')}",
            fix=f"declare as many, such as `output {f'y[{width}]' if width > 1 else 'y'}: …`",
        )
    if raw.truth or (source.bipolar and not source.autoassociate and np.isin(raw.targets, (0, 1)).all()):
        low = np.where(ends.least < 0, -1.0, 0.0) if source.bipolar else ends.low
        return replace(raw, targets=np.where(raw.targets == 1, 1.0, low))
    return raw


def typed_bipolar(inputs: Floats) -> Floats:
    """Patterns typed for a network with `bipolar` data. One with a negative number is recoded already."""
    if (inputs < 0).any() and ((inputs < 0).any(axis=1) | (inputs == 1).all(axis=1)).all():
        return inputs
    if (inputs < 0).any():
        raise DataError(
            "the data is `bipolar`, and some of these patterns are written from 0 to 1, others from −1",
            fix="write them all one way",
        )
    return _bipolar(inputs, "a pattern")


def refuse_mixed_coding(sources: Sequence[DataSource], raws: Sequence[Raw]) -> None:
    """The same numbers must mean the same in all the sets of a model."""
    _refuse_half_bipolar(sources, raws)
    _refuse_order_in_doubt(sources, raws)


def _refuse_order_in_doubt(sources: Sequence[DataSource], raws: Sequence[Raw]) -> None:
    pairs = list(zip(sources, raws, strict=True))
    train = next((source for source, raw in pairs if source.name == "train" and raw.reordered), None)
    for source, raw in pairs:
        words = raw.labels and any(number(name) is None for name in raw.labels.names)  # could be no inputs
        if train and raw.assumed and source is not train and not source.header and not words:
            raise DataError(
                f"the columns of {train.title} are read in an order of their own, "
                f"so their order in {source.title} is in doubt",
                source.place,
                "give both tables the same headers, or write `inputs` and `targets` here too",
            )


def _refuse_half_bipolar(sources: Sequence[DataSource], raws: Sequence[Raw]) -> None:
    recoding = next((source for source in sources if source.bipolar), None)
    for source, raw in zip(sources, raws, strict=True):
        if recoding and not source.bipolar and 0 <= raw.inputs.min() < 1:
            raise DataError(
                f"the set `{recoding.name}` is `bipolar`, but `{source.name}` is not",
                source.place,
                "write `bipolar` on both",
            )


def _only(raw: Raw, source: DataSource, title: str) -> Raw:
    if raw.labels is None:
        if source.like:
            return raw
        raise DataError(f"{title} has no classes to choose from", fix="leave out `classes`")
    names = raw.labels.names
    wanted = set(map(class_name, source.classes or ()))
    unknown = sorted(wanted.difference(names))
    if unknown and (not source.like or len(unknown) == len(wanted)):
        raise DataError(
            f"{title} has no class {quoted(unknown[0])}", fix=raw.hint or offer(unknown[0], names)
        )
    keep = np.array([name in wanted for name in names])[raw.labels.codes]
    note = f"kept the {keep.sum():,} of {len(keep):,} patterns in the classes {listed(sorted(wanted))}"
    return replace(raw.kept(keep), notes=(*raw.notes, note))


def _bipolar(inputs: Floats, title: str) -> Floats:
    least, most = inputs.min(initial=0), inputs.max(initial=0)
    if least >= 0 and most <= 1:
        result = inputs * 2
        result -= 1
        return result
    if np.isin(inputs, (-1, 1)).all():
        return inputs
    raise DataError(
        f"`bipolar` recodes 0 and 1, but {title} has the input {most if most > 1 else least:g}",
        fix="leave out `bipolar`; `scale standard` on the inputs centres any numbers",
    )
