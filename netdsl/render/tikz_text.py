"""Lines of a Scene as LaTeX that needs no package, in whatever fonts and encoding the document has."""

import unicodedata
from itertools import zip_longest

from netdsl.render import fonts
from netdsl.render.scene import Line, Run

# \netdslAscii takes from the typewriter font what the default encoding lacks. \netdslChar leaves a
# character to the document, and shows a boxed question mark where the document cannot set it.
MACROS = r"""\def\netdslAscii#1{{\usefont{OT1}{cmtt}{m}{n}\char#1}}%
\def\netdslChar#1#2{\ifdefined\Umathcode#1\else\ifcsname u8:\detokenize{#1}\endcsname#1\else
  \PackageWarning{netdsl}{pdflatex cannot set U+#2; use lualatex or xelatex}{\fboxsep=1pt\fbox{?}}\fi\fi}%"""


def _table(pairs: str) -> dict[str, str]:
    words = pairs.split()
    return dict(zip(words[::2], words[1::2], strict=True))


_GREEK = {
    **_table(r"α \alpha  β \beta  γ \gamma  δ \delta  ε \varepsilon  ϵ \epsilon  ζ \zeta  η \eta  θ \theta"),
    **_table(r"ϑ \vartheta  ι \iota  κ \kappa  λ \lambda  μ \mu  µ \mu  ν \nu  ξ \xi  π \pi  ρ \rho"),
    **_table(r"σ \sigma  ς \varsigma  τ \tau  υ \upsilon  φ \varphi  ϕ \phi  χ \chi  ψ \psi  ω \omega"),
    **_table(r"Γ \Gamma  Δ \Delta  Θ \Theta  Λ \Lambda  Ξ \Xi  Π \Pi  Σ \Sigma  Υ \Upsilon  Φ \Phi"),
    **_table(r"Ψ \Psi  Ω \Omega"),
    **{greek: rf"\mathrm{{{latin}}}" for greek, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)},
}
_MATH = {
    **_GREEK,
    **{low: f"{{}}_{digit}" for digit, low in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{high: f"{{}}^{digit}" for digit, high in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **_table(r"ο o  < <  > >  | |  − -  ′ {}'  ½ \frac12  ° {}^\circ  · \cdot  × \times  ÷ \div  ± \pm"),
    **_table(r"⁻ {}^-  ᵀ {}^T  ᵢ {}_i"),
    **_table(r"√ \surd  ‖ \|  ∞ \infty  ≥ \geq  ≤ \leq  ≠ \neq  ≈ \approx  ∂ \partial  ∑ \Sigma  ∈ \in"),
    **_table(r"→ \to  ← \gets  ↔ \leftrightarrow  ⊣ \dashv  ∧ \wedge  ∨ \vee  ¬ \neg  ⊕ \oplus  • \bullet"),
}
_TEXT = {
    **{character: rf"\netdslAscii{{{ord(character)}}}" for character in '"\\^_{}~'},
    **_table(r"' \netdslAscii{13}  ` \netdslAscii{18}  $ {\upshape\char36}  % \%  & \&  # \#  … \dots{}"),
    **_table(r"– {--}  — {---}  ‘ {`}  ’ {'}  “ {``}  ” {''}  ¡ {!`}  ¿ {?`}  ß \ss{}  ı \i{}"),
    **_table(r"æ \ae{}  Æ \AE{}  œ \oe{}  Œ \OE{}  ø \o{}  Ø \O{}  ł \l{}  Ł \L{}"),
    "\u00a0": "~",
    "\u2009": r"\,",
    "\u202f": r"\,",
}
_T1_ONLY = "ðÐþÞđĐŋŊąĄęĘįĮųŲǫǪ«»‹›„‚"
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
_ACCENTS["\u0326"] = "textcommabelow"
_GREEK_ACCENTS = {"\u0301": "acute", "\u0308": "ddot"}


def latex(line: Line) -> str:
    return "".join(f"${_name(run)}$" if run.kind == "name" else escaped(run.text) for run in line)


def escaped(text: str) -> str:
    """Text that appears as it was typed."""
    text = unicodedata.normalize("NFC", text)
    # `{}` keeps a second space, and keeps `--` and `,,` from becoming one character.
    return "".join(
        _character(character) + "{}" * (character == following and character in " -,")
        for character, following in zip_longest(text, text[1:])
    )


def _character(character: str) -> str:
    base, *marks = list(unicodedata.normalize("NFD", character))
    if character in _MATH:
        return f"${_MATH[character]}$"
    if character in _TEXT or character.isascii():
        return _TEXT.get(character, character)
    if character in _T1_ONLY:
        return rf"{{\ifdefined\Umathcode\else\fontencoding{{T1}}\selectfont\fi {character}}}"
    if len(marks) == 1 and base.isascii() and base.isalpha() and marks[0] in _ACCENTS:
        dotless = base in "ij" and unicodedata.combining(marks[0]) == 230
        return "\\" + _ACCENTS[marks[0]] + "{" + "\\" * dotless + base + "}"
    if len(marks) == 1 and base in _MATH and marks[0] in _GREEK_ACCENTS:
        return rf"$\{_GREEK_ACCENTS[marks[0]]}{{{_MATH[base]}}}$"
    return rf"\netdslChar{{{character}}}{{{ord(character):04X}}}"


def _name(run: Run) -> str:
    """In math mode."""
    if run.text.isascii() and run.text.replace("_", "").isalnum():
        stem = (
            run.text
            if len(run.text) == 1 and run.text != "_"
            else rf"\mathit{{{run.text}}}".replace("_", r"\_")
        )
    elif all(letter in _MATH or (letter.isascii() and letter.isalpha()) for letter in run.text):
        stem = "{" + " ".join(_MATH.get(letter, letter) for letter in run.text) + "}"
    else:
        stem = rf"\textit{{{escaped(run.text)}}}"
    lowered = "".join(_name(part) if part.kind == "name" else part.text for part in fonts.lowered(run))
    return stem + f"_{{{run.index}{lowered}}}" * bool(run.index or lowered)
