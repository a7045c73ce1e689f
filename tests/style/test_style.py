"""Phrases and numbers follow the language in force, and a faulty catalogue is refused in plain words."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

import netdsl
from netdsl import style
from netdsl.errors import NetError
from netdsl.style import Notation, Style, say, say_count, using
from netdsl.style.template import template, write_catalogue

HEADER = 'msgid ""\nmsgstr ""\n"Language: pl\\n"\n"Content-Type: text/plain; charset=utf-8\\n"\n'
LINKS = 'msgid "{count} link"\nmsgid_plural "{count} links"\n'


def catalogue(folder, content):
    path = folder / "own.po"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Style(str(path))


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("en", ["−1,234.50", "12.5%", "0.5, 2", "a, b and c", "1,000 at 0.25"]),
        ("de", ["−1.234,50", "12,5\xa0%", "0,5; 2", "a, b und c", "1.000 at 0,25"]),
        ("fi", ["−1\xa0234,50", "12,5\xa0%", "0,5; 2", "a, b ja c", "1\xa0000 at 0,25"]),
    ],
)
def test_numbers_and_lists(code, expected):
    with using(Style(code)):
        assert expected == [
            style.decimal(-1234.5, ",.2f"),
            style.percent(0.125, 1),
            style.separated(map(style.decimal, [0.5, 2])),
            style.all_of("abc"),
            say("{many} at {rate}", many=1000, rate=0.25),
        ]
    assert style.decimal(0.5) == "0.5"


def test_english_does_without_babel():
    program = (
        "import sys; from netdsl.style import *\n"
        "with using(Style('en')): say('a'), percent(0.5), all_of('ab'), letter('rate')\n"
        "assert 'babel' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_users_catalogue_with_three_plural_forms(tmp_path):
    forms = 'msgstr[0] "jedno łącze"\nmsgstr[1] "{count} łącza"\nmsgstr[2] "{count} łączy"\n'
    others = '\nmsgid "{a} to {b}"\nmsgstr "{b} z {a}"\n\n#, fuzzy\nmsgid "Error"\nmsgstr "guess"\n'
    text = f"\ufeff{HEADER}\n{LINKS}{forms}{others}".replace("\n", "\r\n")
    with using(catalogue(tmp_path, text)):
        counted = [say_count("{count} link", "{count} links", count) for count in (1, 22, 5)]
        assert counted == ["jedno łącze", "22 łącza", "5 łączy"]
        assert say("{a} to {b}", a="{b}", b="x") == "x z {b}"
        assert style.say_parts("{a} to {b}", a=[1], b=[2]) == [[2], " z ", [1]]
        assert say("Error") == "Error"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (HEADER + '\nmsgid "{a} b"\nmsgstr "{a.__class__} c"\n', "unknown field {a.__class__}"),
        (HEADER + '\nmsgid "{a} b"\nmsgstr "c"\n', "lacks the field {a}"),
        (HEADER + "\nHello\n", "own.po:6"),
        (HEADER + '"Plural-Forms: nplurals=2; plural=print(n);\\n"\n', "Plural-Forms"),
        (HEADER + '"Plural-Forms: nplurals=2; plural=n;\\n"\n', "Plural-Forms"),
        (HEADER.replace("pl\\", "qq\\"), "no known language"),
        ("", "no known language"),
        (HEADER.encode() + b'\nmsgid "a"\nmsgstr "\xe4"\n', "UTF-8"),
    ],
)
def test_a_faulty_catalogue(tmp_path, content, words):
    with pytest.raises(NetError) as caught, using(catalogue(tmp_path, content)):
        pass
    assert words in str(caught.value)


def test_a_model_wins_over_its_course():
    course = Style("de", Notation(rate="η", net="z", delta="downhill"))
    with using(Style(None, Notation(net="a", delta="uphill")).over(course)):
        assert [style.letter(name) for name in ("rate", "net", "weight")] == ["η", "a", "w"]
        assert (style.language().code, style.notation().downhill) == ("de", False)


def test_a_catalogue_is_started_and_kept_up(tmp_path):
    path = tmp_path / "sv.po"
    write_catalogue("sv", path)
    path.write_text(path.read_text().replace('msgid "rate"\nmsgstr ""', 'msgid "rate"\nmsgstr "takt"'))
    write_catalogue("sv", path)
    with using(Style(str(path))):
        assert (style.letter("rate"), style.decimal(0.5)) == ("takt", "0,5")


@pytest.mark.parametrize("code", ["de", "fi"])
def test_every_phrase_is_translated_with_the_same_fields(code):
    with (Path(netdsl.__file__).parent / "style" / "catalogues" / f"{code}.po").open("rb") as file:
        catalogue = read_po(file)

    def fields(texts):
        forms = [texts] if isinstance(texts, str) else texts
        return [set(re.findall(r"\{\w+\}", form)) if form else None for form in forms]

    phrases = [message for message in template() if message.id]
    found = [getattr(catalogue.get(message.id, message.context), "string", "") for message in phrases]
    assert [one.id for one, text in zip(phrases, found, strict=True) if fields(text) != fields(one.id)] == []
