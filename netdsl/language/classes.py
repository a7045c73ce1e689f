"""Deals the values of `classes` and `colors` out to a statement's neurons."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from netdsl.errors import ModelError, counted
from netdsl.language.syntax import Phrase, shortened, spanning
from netdsl.language.values import spelled_value
from netdsl.network.graph import split_name

Words = tuple[str | None, ...]


def low_and_high(key: str, words: Words, phrase: Phrase) -> dict[str, str]:
    """For a network's only output."""
    word = phrase[0].word
    if len(words) != 2 or words[0] is None or words[1] is None:
        example = '"no" "yes"' if key == "class" else '"red" "green"'
        fix = f"name the low and the high one, as in `{word} {example}`, or declare an output for each"
        message = f"a single output stands for 2 {word}, not {len(words) - words.count(None):,}"
        raise ModelError(message, spanning(phrase), fix)
    return {f"low_{key}": words[0], key: words[1]}


def input_words(
    names: Sequence[str], words: Words, sizes: Mapping[str, int], phrase: Phrase
) -> Iterator[tuple[str, str, str]]:
    """Each neuron, attribute and word. `sizes` are the groups'.

    One list serves all the statement's names, or they take theirs in turn, with `.` for a neuron with none.
    """
    slots = {
        group: [(name, key) for name in members for key in _keys(sizes[group])]
        for group, members in groupby(names, lambda name: split_name(name)[0])
    }
    if None not in words and all(len(own) == len(words) for own in slots.values()):
        words *= len(slots)
    left = list(reversed(words))
    for name in names:
        keys = _keys(sizes[split_name(name)[0]])
        if left[-1:] == [None]:
            left.pop()
        elif len(left) < len(keys) or None in left[-len(keys) :]:
            raise _wrong_size(list(slots), len(names), words, phrase)
        else:
            yield from ((name, key, str(left.pop())) for key in keys)
    if left:
        raise _wrong_size(list(slots), len(names), words, phrase)


def _keys(size: int) -> tuple[str, ...]:
    return ("low_class", "class") if size == 1 else ("class",)


def _wrong_size(groups: list[str], neurons: int, words: Words, phrase: Phrase) -> ModelError:
    written = f"classes {' '.join(map(spelled_value, words))}"
    if len(groups) > 1 or None in words:
        fix = "give each name that reads words an `input` line of its own"
    elif len(words) == 1:
        fix = "name all the words of its column, two or more"
    else:
        fix = f"write `input {groups[0]}[{len(words)}]: {shortened(written, 200)}`"
    message = f"`classes` has {counted(len(words), 'value')} for {counted(neurons, 'neuron')}"
    return ModelError(message, spanning(phrase), fix)
