"""The text in colour, with each fault marked at its place, and what stands above and below it."""

from collections.abc import Sequence
from functools import lru_cache

from pygments.token import STANDARD_TYPES

from netdsl.errors import NetError
from netdsl.language.highlighting import NetLexer
from netdsl.live.documents import Document, Documents
from netdsl.live.elements import button, menu, notice
from netdsl.live.markup import Markup, joined, tag
from netdsl.style import say

_LONGEST_COLOURED = 400  # characters of a line, and ten times as many lines; more would slow the typing
_MOST_FAULTS = 3


def highlighted(text: str, faults: Sequence[NetError], name: str) -> Markup:
    """An element for each line."""
    marked = {fault.place.line: fault.place for fault in faults if fault.place and fault.place.file == name}
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        if place := marked.get(number):
            start = min((place.column or 1) - 1, max(0, len(line) - 1))
            end = start + place.length if place.column else len(line)
            rows.append(tag("div", line[:start], tag("mark", line[start:end]), line[end:], class_="faulty"))
        elif len(line) > _LONGEST_COLOURED or number > 10 * _LONGEST_COLOURED:
            rows.append(tag("div", line))
        else:
            rows.append(_coloured(line))
    return joined(rows)


@lru_cache(maxsize=10 * _LONGEST_COLOURED)
def _coloured(line: str) -> Markup:
    tokens = NetLexer().get_tokens_unprocessed(line)
    return tag("div", *(tag("span", word, class_=STANDARD_TYPES[kind]) for _, kind, word in tokens))


def file_bar(document: Document) -> Markup:
    name = tag("span", document.name, class_="file", title=document.path)
    state = tag("span", say("edited"), class_="edited") if document.is_changed else None
    revert = button(say("Revert"), {"do": "revert"}) if document.is_changed else None
    if document.path:
        unsaved = document.is_changed or bool(document.unreadable)
        save = button(say("Save"), {"do": "save"}, data_key="Control+s", disabled=not unsaved)
    else:
        field = tag("input", name="value", value=document.name, required=True, aria_label=say("File name"))
        form = tag(
            "form",
            tag("div", field, tag("button", say("Save"), class_="primary"), class_="row"),
            tag("small", say("In the folder {folder}", folder=document.folder)),
            data_submit={"do": "save_as"},
        )
        save = menu(say("Save as…"), form, key="Control+s")
    return joined([name, state, tag("span", class_="gap"), revert, save])


def remarks(documents: Documents, faults: Sequence[NetError], has_network: bool) -> Markup:
    """What is wrong with the text or its file."""
    document, said = documents.current, []
    if document.outside is not None:
        choices = (
            button(say("Load the file"), {"do": "revert"}),
            button(say("Save mine over it"), {"do": "overwrite"}),
        )
        said.append(notice(say("The file has changed, and so has this text."), *choices))
    if document.unreadable:
        said.append(notice(document.unreadable.message, fix=say("The text here is kept.")))
    if document.displaced is not None:
        undo = button(say("Bring them back"), {"do": "restore"})
        drop = button(say("Discard them"), {"do": "discard"})
        said.append(notice(say("Your edits are set aside."), undo, drop, kind="calm"))
    for fault in faults[:_MOST_FAULTS]:
        message = fault.message
        if fault.place and fault.place.line and fault.place.file == document.name:
            message = say("Line {line}: {message}", line=str(fault.place.line), message=message)
        elif fault.place and fault.place.line:
            message = f"{fault.place}: {message}"
        said.append(notice(message, fix=fault.fix))
    if faults and has_network:
        said.append(tag("small", say("The last network without a fault stays on the page.")))
    return joined(said)
