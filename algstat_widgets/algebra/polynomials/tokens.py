"""The tokens of a typed polynomial, and the resolution of its names to variables."""

import re
import string
import unicodedata
from collections.abc import Collection
from itertools import accumulate
from typing import Literal, NamedTuple

from ...core.formatting import format_unknown_name_error, truncate_text

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_OPERATORS = str.maketrans("−–—‐‑‒·⋅×∗÷∕⁄", "------****///")
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?P<exponent>[eE][-+]?[0-9]+)?)"
    r"|(?P<name>[^\W\d₀-₉]\w*)|(?P<operator>\*\*|==|\S)"
)
_FUNCTION = re.compile(
    r"(?i)sqrt\w*|((a|arc)?(sin|cos|tan|cot|sec|csc)h?|exp|log|ln|abs|cbrt)(\d*|[xyz])"
    r"|floor|ceil(ing)?|sign|sgn|factorial|binomial|erf|det|conjugate|mod"
)
_CONSTANTS = {"I", "E", "pi", "Pi", "π", "oo", "zoo", "inf", "nan", "NaN"}
_GREEK = re.compile(
    r"(?i)(alpha|beta|gamma|delta|eps(ilon)?|zeta|eta|theta|iota|kappa|lam(b?da)?|mu|nu|xi|pi|rho"
    r"|sigma|tau|upsilon|phi|chi|psi|omega)(_?\d+)?"
)
_INDEXED_LETTER = r"[a-zα-ω]_?\d+"
_PRODUCT = re.compile(r"([a-zα-ω](_?\d+)?){2,3}|([^\W\d_]_?\d+){2,}|([^\W\d_]_[a-z]){2,}")
_GENERATOR_LIST = re.compile(
    r"(?s)(?:[iI]deal\s*)?(?:\((.*)\)|\[(.*)\]|\{(.*)\}|<(.*)>|[⟨〈](.*)[⟩〉])"
)


class Token(NamedTuple):
    """A lexical unit of a polynomial, and whether whitespace precedes it."""

    kind: Literal["number", "name", "operator", "end"]
    text: str
    follows_space: bool = False


def normalize_name(name: str) -> str:
    """Return `name` with ASCII digits for its subscripts."""
    return name.translate(_SUBSCRIPTS)


def _normalize_text(text: str) -> str:
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+", lambda power: f"^({power[0].translate(_SUPERSCRIPTS)})", text)
    table = {}
    for character in set(text):
        form = unicodedata.decomposition(character).partition(" ")[0]
        if form in ("<font>", "<wide>"):  # such as 𝑥, copied from a typeset page
            table[ord(character)] = unicodedata.normalize("NFKC", character)
        elif form in ("<super>", "<fraction>"):
            raise ValueError(f"Cannot read {character!r}: write exponents and fractions in digits.")
    text = re.sub(r"_\{(\w+)\}", r"_\1 ", text.translate(table).translate(_OPERATORS))
    return re.sub(r"\^\{([^{}]*)\}", r"^(\1)", text)


def _split_name(name: str, variables: Collection[str], lengths: set[int]) -> list[str]:
    """Return the `variables` whose concatenation is `name`, or [] if there are none."""
    # The start of the last factor of each prefix, and its number of factorizations up to 2.
    starts, counts = {}, {0: 1}
    for start in (start for start in range(len(name)) if start in counts):
        for end in (start + length for length in lengths if length < len(name)):
            if end <= len(name) and name[start:end] in variables:
                starts[end], counts[end] = start, min(2, counts.get(end, 0) + counts[start])
    if counts.get(len(name)) == 2:
        raise ValueError(
            f"{truncate_text(name, 40)!r} factors in several ways; write * between names."
        )
    factors, end = [], len(name)
    while end in starts:
        factors.append(name[starts[end] : end])
        end = starts[end]
    return factors[::-1]


class _NameResolver:
    """Maps each name in a text to declared variables, or to new ones where that is unambiguous."""

    def __init__(
        self, text: str, names: list[str], declared: Collection[str], is_open: bool
    ) -> None:
        self.declared, self.is_open = set(declared), is_open
        self.names = {*names, *declared}
        self.lengths = set(map(len, self.names))
        self.typed = set(re.findall(r"[^\W\d]\w*", text))
        self.operands = set(re.findall(r"[^\W\d]\w*+(?!\()", text))

    def resolve_name(self, name: str) -> list[str]:
        if name in self.declared:
            return [name]
        shown = repr(truncate_text(name, 40))
        if _FUNCTION.fullmatch(name):
            raise ValueError(f"{shown} is a function, which a polynomial cannot contain.")
        if factors := _split_name(name, self.declared, self.lengths):
            return factors
        if not self.is_open:
            raise ValueError(
                format_unknown_name_error(
                    "variable", truncate_text(name, 40), sorted(self.declared)
                )
            )
        if re.fullmatch(f"({_INDEXED_LETTER}){{2,}}", name):
            return re.findall(_INDEXED_LETTER, name)  # p0p2 is p0·p2
        if alternative := self._find_alternative(name):
            raise ValueError(
                f"{shown} may be a variable or {alternative}. "
                "Rewrite it, or list the variables explicitly."
            )
        return [name]

    def _find_alternative(self, name: str) -> str | None:
        """Describe another plausible meaning of an undeclared name, if it has one."""
        if name in _CONSTANTS:
            return "a constant that is not rational"
        if _GREEK.fullmatch(name):
            return None
        if name.startswith("_"):
            return "a subscript, which belongs before the exponent"
        is_alphabet_run = len(name) > 1 and "".join(sorted(name)) in string.ascii_lowercase
        if is_alphabet_run or _PRODUCT.fullmatch(name):
            return "a product, written with *"
        if factors := _split_name(name, self.names, self.lengths):
            return f"the product {truncate_text('*'.join(factors), 40)}"
        if name.isalpha() and len(name) > 1 and name in self.typed and name not in self.operands:
            return "a function"
        if re.fullmatch(r"\w[2-9]", name) and name in self.typed and name[0] in self.names:
            is_indexed = {f"{name[0]}0", f"{name[0]}1"} & self.names
            return None if is_indexed else f"the power {name[0]}^{name[1]}"
        return None


def tokenize_polynomial(text: str, declared: Collection[str], is_open: bool) -> list[Token]:
    """Split all of `text` into tokens, with one for each factor of a name such as `xy`.

    Names that are not in `declared`, or products of them, are errors unless `is_open`.
    """
    text = _normalize_text(text)
    if match := re.search(r"\b[^\W\d]\w*+\(\d+\)", text):
        raise ValueError(
            f"{truncate_text(match[0], 40)!r} may be a function, an index or a product."
        )
    matches = list(_TOKEN.finditer(text))
    names = [normalize_name(match[0]) for match in matches if match["name"]]
    resolver = _NameResolver(text, names, declared, is_open)
    factors = {name: resolver.resolve_name(name) for name in dict.fromkeys(names)}
    # 2e-3 has a second reading if e is a variable, and 2e3 if e1, e2, … are.
    prefixes = {
        (name[0], len(name) == 1) for name in resolver.names if re.fullmatch(r"[eE]\d*", name)
    }
    tokens = []
    for match in matches:
        follows_space = text[match.start() - 1 : match.start()].isspace()
        if match["name"]:
            first, *others = factors[normalize_name(match[0])]
            tokens += [Token("name", first, follows_space), *(Token("name", n) for n in others)]
        elif match["number"]:
            if (power := match["exponent"]) and (power[0], power[1] in "+-") in prefixes:
                raise ValueError(
                    f"{truncate_text(match[0], 40)!r} may be scientific notation or use a "
                    f"variable. Write * before {power[0]}, or a power of 10."
                )
            tokens.append(Token("number", match[0], follows_space))
        else:
            tokens.append(Token("operator", {"**": "^", "==": "="}.get(match[0], match[0])))
    return tokens


def _strip_list_brackets(text: str) -> str:
    """Return the contents of `<f, g>`, `[f, g]` or `ideal(f, g)`, and other text unchanged."""
    if not (match := _GENERATOR_LIST.fullmatch(text.strip())):
        return text
    contents = "".join(filter(None, match.groups()))
    depths = accumulate(1 if bracket == "(" else -1 for bracket in re.findall("[()]", contents))
    # The outer brackets of (x + 1)(y + 1) are not a pair, and those of (x + 1) are no list.
    is_group = match[0].startswith("(") and not re.search("[,;]", contents)
    return text if is_group or any(depth < 0 for depth in depths) else contents


def split_polynomials(text: str) -> list[str]:
    """Split `text` at commas, semicolons and line breaks that do not interrupt a polynomial."""
    if match := re.search(r"(?<![\w^.])(?<!\*\*)\d++,\d+", text):
        raise ValueError(
            f"The comma in {truncate_text(match[0], 40)!r} may be part of a number. Write "
            "decimals with a point, and a space after a comma that separates polynomials."
        )
    lines = _strip_list_brackets(text).translate(_OPERATORS).splitlines()
    text = "\n".join(filter(None, map(str.strip, lines)))
    text, join_count = re.subn(r"(?<=[-+*/^=(])\n|(?<![,;])\n(?=[+*/^=)])", " ", text)
    is_one_per_line = not join_count and not re.search("[,;]", text)
    if re.search(r"[^,;]\n- " if is_one_per_line else r"[^,;]\n-", text):
        raise ValueError(
            "A line that begins with '-' may continue a polynomial. Join the lines, or end the "
            "previous one with a comma."
        )
    return [part for part in re.split("[;,\n]", text) if part.strip()]
