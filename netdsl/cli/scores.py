"""Scores as they are printed: in a line, or as the columns of a table."""

from collections.abc import Mapping, Sequence

from netdsl.cli.printing import figure
from netdsl.data.patterns import PatternSet
from netdsl.errors import counted, listed, percent
from netdsl.rounding import formatted
from netdsl.steps.session import Score
from netdsl.studies.table import Table

_MOST_CLASSES = 12


def _amount(value: float | None) -> str:
    """In the user's units, where 45,210 reads better than 4.521e+04."""
    return formatted(value, ",.0f") if value is not None and 1000 <= value < 1e12 else figure(value)


def _r2_text(value: float | None) -> str:
    return formatted(value, "z.3f") if value is not None and value > -100 else figure(value, 3)


def baseline_note(scores: Sequence[Score]) -> str:
    """What the baseline means, if there is one."""
    known = [score for score in scores if score.baseline is not None]
    if not known:
        return ""
    if known[0].accuracy is None:
        return "The baseline is the rmse of guessing the training set's mean."
    return "The baseline is the accuracy of guessing the commonest class."


def judged_columns(scores: Sequence[Score]) -> dict[str, list[str]]:
    """Those of accuracy, rmse, r2 and baseline that some score has."""
    columns = {
        "accuracy": [percent(score.accuracy) for score in scores],
        "rmse": [_amount(score.rmse) for score in scores],
        "r2": [_r2_text(score.r2) for score in scores],
        "baseline": [(_amount if score.accuracy is None else percent)(score.baseline) for score in scores],
    }
    return {name: cells for name, cells in columns.items() if set(cells) - {"-"}}


def recall_text(recall: Mapping[str, float]) -> str:
    """Of many classes, the worst come first."""
    names = sorted(recall, key=recall.__getitem__) if len(recall) > _MOST_CLASSES else list(recall)
    return listed((f"{name} {percent(recall[name])}" for name in names), _MOST_CLASSES)


def lacks_targets(patterns: PatternSet) -> bool:
    """For some of its patterns."""
    return patterns.targets is not None and not patterns.has_target.all()


def score_line(table: Table) -> str:
    name, score, competing = table.name, table.score, table.competing
    parts = [counted(score.patterns, "pattern")]
    if lacks_targets(table.patterns):
        parts.append(f"{table.patterns.has_target.sum():,} with a target")
    if score.error is not None and competing:
        parts.append(f"mean distance to the winner {figure(score.error)}")
    elif score.error is not None:
        each = f" ({figure(score.error_per_pattern)} per pattern)" if score.patterns > 1 else ""
        parts.append(f"E = {figure(score.error)}{each}")
    parts += [f"{key} {cell}" for key, (cell,) in judged_columns([score]).items()]
    line = f"{name}: {', '.join(parts)}"
    return f"{line}\nrecall: {recall_text(score.recall)}" if score.recall and score.patterns > 1 else line
