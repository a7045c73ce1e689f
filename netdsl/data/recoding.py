"""Fits raw patterns to a network: `classes`, `bipolar`, `autoassociate`, and targets for classes."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from netdsl.arrays import Floats
from netdsl.data.builtin import PYTHON
from netdsl.data.cells import class_name, class_order, gist, number, offered_class, quoted
from netdsl.data.patterns import Ends, Labels, Raw, check_size, has_gaps
from netdsl.data.sequences import as_own_targets
from netdsl.data.source import DataSource
from netdsl.data.storage import widened
from netdsl.errors import DataError, Place, counted, listed, offer


def recoded(raw: Raw, source: DataSource, ends: Ends, title: str) -> Raw:
    """`title` is what messages call the data."""
    width = raw.inputs.shape[1]
    if width != len(ends.neurons):
        raise DataError(
            f"{title} has {counted(width, 'input')}, but the network has {len(ends.neurons):,}",
            fix=f"declare as many, such as `input x[{width}]`",
        )
    built_in = isinstance(source.origin, str) and source.origin != PYTHON
    may_be_classes = not built_in and (ends.numbers_are_classes() or source.classes)
    if may_be_classes and raw.targets is not None and raw.targets.shape[1] == 1:
        written = [None if math.isnan(target) else target for target in raw.targets[:, 0].tolist()]
        raw = replace(raw, targets=None, labels=Labels.of(written))
    if raw.owners is not None and (ends.softmax.any() or ends.competing or len(ends.outputs) == 1):
        raise DataError(
            "this pattern has several classes, but the outputs can give only one",
            raw.place(int(np.argmax(np.diff(raw.owners) == 0))),
            "declare a `logistic` output for each class; a class of several words goes in quotes",
        )
    if source.classes:
        raw = _only(raw, source, ends, title)
    if source.bipolar or source.makes_targets:
        raw = replace(raw, inputs=widened(raw.inputs))
    if source.bipolar:
        raw = replace(raw, inputs=bipolar_inputs(raw.inputs, title))
    if source.autoassociate:
        raw = replace(raw, targets=raw.inputs, truth=False)
    if source.predict:
        raw = as_own_targets(replace(raw, targets=None, labels=None) if built_in else raw, title)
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
    if ends.softmax.any() and not source.makes_targets and has_gaps(raw.targets):
        absent = np.isnan(raw.targets[:, ends.softmax])
        if (partial := absent.any(axis=1) & ~absent.all(axis=1)).any():
            raise DataError(
                f"pattern {partial.argmax() + 1:,} has targets for only some of the softmax outputs",
                raw.place(int(partial.argmax())),
                "give a target for each, or `.` for each",
            )
    if raw.truth or (source.bipolar and not source.makes_targets and _is_binary(raw.targets)):
        low = np.where(ends.least < 0, -1.0, 0.0) if source.bipolar else ends.low
        return replace(raw, targets=np.where(raw.targets <= 0, low, raw.targets))
    return raw


def _is_binary(targets: Floats) -> bool:
    return bool((np.isin(targets, (0, 1)) | np.isnan(targets)).all())


def typed_bipolar(inputs: Floats) -> Floats:
    """Patterns typed for a network with `bipolar` data. One with a negative number is recoded already."""
    if (inputs < 0).any() and ((inputs < 0).any(axis=1) | (inputs == 1).all(axis=1)).all():
        return inputs
    if (inputs < 0).any():
        raise DataError(
            "the data is `bipolar`, and some of these patterns are written from 0 to 1, others from −1",
            fix="write them all one way",
        )
    return bipolar_inputs(inputs, "a pattern")


def refuse_order_in_doubt(sources: Sequence[DataSource], raws: Sequence[Raw]) -> None:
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


def refuse_half_bipolar(sources: Sequence[DataSource], raws: Sequence[Raw]) -> None:
    recoding = next((source for source in sources if source.bipolar), None)
    for source, raw in zip(sources, raws, strict=True):
        if recoding and not source.bipolar and 0 <= np.nanmin(raw.inputs, initial=1) < 1:
            raise DataError(
                f"the set `{recoding.name}` is `bipolar`, but `{source.name}` is not",
                source.place,
                "write `bipolar` on both",
            )


def _only(raw: Raw, source: DataSource, ends: Ends, title: str) -> Raw:
    if raw.labels is None:
        if source.like:
            return raw
        raise DataError(f"{title} has no classes to choose from", fix="leave out `classes`")
    if raw.owners is not None or source.marks_sequences or ends.has_sequences:
        why = "have several classes" if raw.owners is not None else "are the ticks of sequences"
        raise DataError(
            f"`classes` leaves patterns out, but those of {title} {why}",
            fix="leave out `classes` here; on the outputs, it names what they stand for",
        )
    names = raw.labels.names
    wanted = set(map(class_name, source.classes or ()))
    unknown = sorted(wanted.difference(names))
    if unknown and (not source.like or len(unknown) == len(wanted)):
        raise DataError(
            f"{title} has no class {quoted(unknown[0])}", fix=raw.hint or offer(unknown[0], names)
        )
    keep = np.array([*(name in wanted for name in names), False])[raw.labels.codes]
    note = f"kept the {keep.sum():,} of {len(keep):,} patterns in the classes {listed(sorted(wanted))}"
    return replace(raw.kept(keep), notes=(*raw.notes, note))


def bipolar_inputs(inputs: Floats, title: str) -> Floats:
    least, most = np.nanmin(inputs, initial=0), np.nanmax(inputs, initial=0)
    if least >= 0 and most <= 1:
        result = inputs * 2
        result -= 1
        return result
    if (np.isin(inputs, (-1, 1)) | np.isnan(inputs)).all():
        return inputs
    raise DataError(
        f"`bipolar` recodes 0 and 1, but {title} has the input {most if most > 1 else least:g}",
        fix="leave out `bipolar`; `scale standard` on the inputs centres any numbers",
    )


def resolve_classes(raws: Sequence[Raw], ends: Ends, chosen: Sequence[str] = ()) -> tuple[str, ...]:
    """The outputs' own classes if they have any, else those of the data. `chosen` were named in options."""
    labelled = [raw for raw in raws if raw.labels]
    _refuse_twins(labelled, set(map(class_name, (*ends.classes, *chosen))))
    taught = [raw for raw in labelled if raw.targets is None and raw.labels and raw.labels.names]
    if ends.competing or not taught:
        return ends.classes
    counts = _counts(taught)
    if ends.classes:
        known = set(map(class_name, ends.classes))
        for name in counts:
            if name not in known:
                fix = _hint(taught) or offered_class(name, ends.classes, "they stand for")
                raise DataError(f"the outputs have no class {quoted(name)}", _first(name, taught), fix)
        return ends.classes
    names = tuple(sorted(counts, key=class_order))
    if len(names) != max(2, len(ends.outputs)):
        raise _miscounted(names, counts, taught, ends)
    return names


def class_targets(raw: Raw, classes: Sequence[str], ends: Ends) -> Floats:
    """High for each pattern's own classes and low for the others."""
    labels = raw.labels
    assert labels
    check_size(len(labels.codes), len(ends.outputs))
    index = {class_name(name): i for i, name in enumerate(classes)}
    own = np.array([*(index[name] for name in labels.names), -1])[labels.codes]
    stands_for = np.arange(len(classes)) if len(ends.outputs) > 1 else np.array([1])
    targets = np.where(own[:, None] == stands_for, 1.0, ends.low)
    targets[own < 0] = np.nan
    if raw.owners is None:
        return targets
    return np.maximum.reduceat(targets, np.unique(raw.owners, return_index=True)[1])


def _counts(raws: Sequence[Raw]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for raw in raws:
        if raw.labels:
            sizes = np.bincount(raw.labels.codes + 1)[1:].tolist()
            counts.update(dict(zip(raw.labels.names, sizes, strict=True)))
    return counts


def _first(name: str, raws: Sequence[Raw]) -> Place | None:
    return next(raw.place(raw.labels.first(name)) for raw in raws if raw.labels and name in raw.labels.names)


def _hint(raws: Sequence[Raw]) -> str | None:
    return next((raw.hint for raw in raws if raw.hint), None)


def _refuse_twins(raws: Sequence[Raw], written: set[str]) -> None:
    seen: dict[str, str] = {}
    for name, _ in _counts(raws).most_common():
        usual = seen.setdefault(gist(name), name)
        if usual != name and not {usual, name} <= written:
            odd = usual if name in written else name
            raise DataError(
                f"the classes {quoted(usual)} and {quoted(name)} "
                "differ only in letter case or spacing, or by a period",
                _first(odd, raws),
                "spell them alike; if they really are two classes, list them all with `classes`",
            )


def _miscounted(names: Sequence[str], counts: Counter[str], raws: Sequence[Raw], ends: Ends) -> DataError:
    outputs = len(ends.outputs)
    rarest, times = counts.most_common()[-1]
    place = None
    if len(names) < max(2, outputs):
        fix = 'name all the classes on the outputs, as in `classes "a" "b" "c"`'
        fix += f", or declare {len(names)} outputs" if len(names) > 1 else ""
    elif len(names) > max(20, counts.total() // 2):
        fix = f"a lone target is a class; for numbers, give one for each of {listed(ends.outputs)}"
    else:
        fix = f"declare {len(names)} outputs, or keep some of the classes with `classes`"
        if times * 5 <= max(counts.values()):
            fix = f"is {quoted(rarest)}, in only {counted(times, 'pattern')}, a slip? If not, {fix}"
            place = _first(rarest, raws)
    return DataError(
        f"the data has {counted(len(names), 'class', 'classes')} ({listed(map(quoted, names))}), "
        f"but the network has "
        + (f"{outputs:,} outputs" if outputs > 1 else "one output, which tells two apart"),
        place,
        _hint(raws) or fix,
    )
