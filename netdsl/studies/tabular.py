"""Named columns as a pandas DataFrame, or as the HTML table that Jupyter shows."""

from collections.abc import Sequence
from html import escape
from typing import Any

from netdsl.errors import UsageError
from netdsl.rounding import formatted

Column = tuple[str, Sequence[Any]]

_SHOWN = 60  # rows, and columns


def data_frame(columns: Sequence[Column]) -> Any:
    try:
        import pandas  # type: ignore[import-untyped]
    except ImportError:
        raise UsageError("`to_pandas` needs pandas", fix="install it: `pip install pandas`") from None
    frame = pandas.DataFrame({position: values for position, (_, values) in enumerate(columns)})
    return frame.set_axis([header for header, _ in columns], axis="columns")  # two headers may be alike


def html_table(columns: Sequence[Column]) -> str:
    """The first rows, and the last columns, of a large one."""
    shown, count = columns[-_SHOWN:], len(columns[0][1])
    rows = zip(*(values[:_SHOWN] for _, values in shown), strict=True)
    head = "".join(f"<th>{escape(header)}</th>" for header, _ in shown)
    body = "".join(f"<tr>{''.join(f'<td>{_cell(value)}</td>' for value in row)}</tr>" for row in rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    if count > _SHOWN or len(columns) > _SHOWN:
        table += f"<p>Part of {count:,} rows and {len(columns):,} columns; to_pandas() gives them all.</p>"
    return table


def _cell(value: Any) -> str:
    if value is None:
        return ""
    return formatted(value, "z.6g") if isinstance(value, float) else escape(str(value))
