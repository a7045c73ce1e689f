"""Which class each output stands for, and the targets that follow."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from netdsl.arrays import Floats
from netdsl.data.cells import class_name, folded, number, quoted
from netdsl.data.raw import Ends, Labels, Raw, check_size
from netdsl.errors import DataError, Place, counted, listed, nearest


def resolve_classes(raws: Sequence[Raw], ends: Ends, chosen: Sequence[str] = ()) -> tuple[str, ...]:
    """The outputs' own classes if they have any, else those of the data. `chosen` were named in options."""
    labelled = [raw for raw in raws if raw.labels]
    _refuse_twins(labelled, set(map(class_name, (*ends.classes, *chosen))))
    taught = [raw for raw in labelled if raw.targets is None]
    if ends.competing or not taught:
        return ends.classes
    counts = _counts(taught)
    if ends.classes:
        known = set(map(class_name, ends.classes))
        for name in counts:
            if name not in known:
                raise _unknown(name, taught, ends)
        return ends.classes
    names = tuple(sorted(counts, key=_by_value))
    if len(names) != max(2, len(ends.outputs)):
        raise _miscounted(names, counts, taught, ends)
    return names


def class_targets(labels: Labels, classes: Sequence[str], ends: Ends) -> Floats:
    """High for each pattern's own class and low for the others."""
    check_size(len(labels.codes), len(ends.outputs))
    index = {class_name(name): i for i, name in enumerate(classes)}
    own = np.array([index[name] for name in labels.names])[labels.codes]
    stands_for = np.arange(len(classes)) if len(ends.outputs) > 1 else np.array([1])
    return np.where(own[:, None] == stands_for, 1.0, ends.low)


def _by_value(name: str) -> tuple[bool, float, str, str]:
    spelled = number(name)
    return spelled is None, spelled or 0.0, name.casefold(), name


def _counts(raws: Sequence[Raw]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for raw in raws:
        if raw.labels:
            counts.update(dict(zip(raw.labels.names, np.bincount(raw.labels.codes).tolist(), strict=True)))
    return counts


def _first(name: str, raws: Sequence[Raw]) -> Place | None:
    return next(raw.place(raw.labels.first(name)) for raw in raws if raw.labels and name in raw.labels.names)


def _hint(raws: Sequence[Raw]) -> str | None:
    return next((raw.hint for raw in raws if raw.hint), None)


def _refuse_twins(raws: Sequence[Raw], written: set[str]) -> None:
    seen: dict[str, str] = {}
    for name, _ in _counts(raws).most_common():
        usual = seen.setdefault(folded(name), name)
        if usual != name and not {usual, name} <= written:
            odd = usual if name in written else name
            raise DataError(
                f"the classes {quoted(usual)} and {quoted(name)} differ only in letter case or spacing",
                _first(odd, raws),
                "spell them alike; if they really are two classes, list them all with `classes`",
            )


def _unknown(name: str, raws: Sequence[Raw], ends: Ends) -> DataError:
    match = nearest(name, ends.classes)
    fix = (
        f"did you mean {quoted(match)}?"
        if match
        else f"they stand for {listed(map(quoted, ends.classes), 12)}"
    )
    return DataError(f"the outputs have no class {quoted(name)}", _first(name, raws), _hint(raws) or fix)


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
