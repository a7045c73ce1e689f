"""Syntax highlighting of `.net` files for Pygments, and so for Sphinx, MkDocs and LaTeX's minted."""

from typing import Any, ClassVar

from pygments.lexer import RegexLexer, bygroups, include
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text, Whitespace

from netdsl.language.settings import SETTINGS
from netdsl.network.graph import RESERVED
from netdsl.network.kinds import KINDS

_WORD = r"[^\W\d]\w*"


class NetLexer(RegexLexer):
    """Rules, built-ins and options are known by where they stand, so a new one needs no change here."""

    name = "netdsl"
    aliases: ClassVar[list[str]] = ["netdsl", "net"]
    filenames: ClassVar[list[str]] = ["*.net"]

    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (
                rf"(?i)^([ \t]*)(learn|prune)([ \t]+)({_WORD})",
                bygroups(Whitespace, Keyword, Whitespace, Name.Builtin),
            ),
            (r"(?i)^([ \t]*)(data)\b", bygroups(Whitespace, Keyword), "data"),
            (rf"(?i)^([ \t]*)({'|'.join(RESERVED)})\b", bygroups(Whitespace, Keyword)),
            (
                rf"(?i)^([ \t]*)({'|'.join(SETTINGS)})\b(?![^#\"\n]*[=>|→⊣⇝↔])",  # these may name neurons too
                bygroups(Whitespace, Keyword),
            ),
            (r"(?i)(=)([ \t]*)(choose\b)?", bygroups(Operator, Whitespace, Keyword)),
            (r'("([^"\\\n]|\\.)*")(?=:)', String, "name"),
            (r"(?=:)", Text, "options"),
            (r"\n", Whitespace),
            include("values"),
        ],
        "name": [(":", Punctuation, "#pop")],
        "data": [
            (rf"(?i)(from)\b([ \t]*)({_WORD})?", bygroups(Keyword, Whitespace, Name.Builtin)),
            (r"(?=[:{\n])", Text, "#pop"),
            include("values"),
        ],
        "options": [
            (
                rf"(?i)(:)([ \t]*)({'|'.join(KINDS)})(?=[ \t]*(?:[,#]|$))",
                bygroups(Punctuation, Whitespace, Keyword.Type),
            ),
            (rf"([:,])([ \t]*)({_WORD})", bygroups(Punctuation, Whitespace, Name.Attribute)),
            (r"(?=[{\n])", Text, "#pop"),
            include("values"),
        ],
        "values": [
            (r"#.*", Comment.Single),
            (r'"([^"\\\n]|\\.)*"|[“”„"][^"“”\n]*["“”]?', String),
            (r"[-−–][>|]|~>|<[-−–]>|[→⊣⇝↔]|-{3,}|\.\.", Operator),
            (r"[-−–+]?(\d+(\.(?!\.)\d*)?|\.\d+)([eE][-−–+]?\d+)?", Number),
            (rf"@{_WORD}", Name.Variable),
            (_WORD, Name),
            (r"[][{}:,.]", Punctuation),
            (r"[^\S\n]+", Whitespace),
            (r".", Text),
        ],
    }
