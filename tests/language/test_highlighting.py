import json
import re
from pathlib import Path

from pygments.lexers import get_lexer_by_name
from pygments.token import Error, Keyword, Name, Number, Operator, String

from netdsl.language.settings import SETTINGS
from netdsl.language.steps import VERBS
from netdsl.network.graph import RESERVED, ROLES
from netdsl.network.kinds import KINDS

ROOT = Path(__file__).resolve().parents[2]


def tokens(text):
    return [(word, kind) for kind, word in get_lexer_by_name("netdsl").get_tokens(text) if word.strip()]


def test_a_word_is_coloured_by_where_it_stands():
    text = (
        'Hidden step[2]: step, label "#"\nrate -| step: -1e-3, fixed\ndata test from xor\nlearn rprop: step 1'
    )
    assert [token for token in tokens(text) if token[0] not in "[]:,"] == [
        *[("Hidden", Keyword), ("step", Name), ("2", Number), ("step", Keyword.Type)],
        *[("label", Name.Attribute), ('"#"', String)],
        *[("rate", Name), ("-|", Operator), ("step", Name), ("-1e-3", Number), ("fixed", Name.Attribute)],
        *[("data", Keyword), ("test", Name), ("from", Keyword), ("xor", Name.Builtin)],
        *[("learn", Keyword), ("rprop", Name.Builtin), ("step", Name.Attribute), ("1", Number)],
    ]


def test_unreserved_words_are_keywords_only_where_they_start_their_statement():
    found = tokens("language de\nlanguage -> y: @w\nw = choose 1 2")
    assert [kind for word, kind in found if word == "language"] == [Keyword, Name]
    assert {("@w", Name.Variable), ("=", Operator), ("choose", Keyword)} <= set(found)


def test_every_kind_is_coloured_as_one():
    grammar = json.loads((ROOT / "editors" / "netdsl.tmLanguage.json").read_text(encoding="utf-8"))
    [neurons] = [rule for rule in grammar["patterns"] if "hidden" in rule.get("begin", "")]
    after_colon = re.sub(r"(\\p\{.\})+", r"\\w", neurons["patterns"][0]["begin"])  # `re` has no \p{L}
    for kind in KINDS:
        line = f"hidden h[2]: {kind}, bias 1"
        assert (kind, Keyword.Type) in tokens(line)
        assert re.search(after_colon, line)[1] == kind


def test_a_whole_model_is_highlighted_with_nothing_lost():
    text = Path(__file__).with_name("format_1.net").read_text(encoding="utf-8")
    found = list(get_lexer_by_name("netdsl").get_tokens(text))
    assert "".join(word for _, word in found) == text
    assert Error not in {kind for kind, _ in found}


def test_the_textmate_grammar_has_the_language_s_words():
    grammar = json.loads((ROOT / "editors" / "netdsl.tmLanguage.json").read_text(encoding="utf-8"))
    word_lists = [set(words.split("|")) for words in re.findall(r"\((\w+(?:\|\w+)+)\)", json.dumps(grammar))]
    assert word_lists == [set(VERBS), set(ROLES) - {"input"}, set(RESERVED), set(SETTINGS) - set(RESERVED)]
