"""Numbers and formulas as Unicode text, which every front end shows alike."""

import math
from collections.abc import Iterable
from difflib import get_close_matches

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def format_subscript(value: object) -> str:
    """Write the digits of `value` as Unicode subscripts."""
    return str(value).translate(_SUBSCRIPTS)


def format_superscript(value: object) -> str:
    """Write the digits and the sign of `value` as Unicode superscripts."""
    return str(value).translate(_SUPERSCRIPTS)


def format_number(value: float, digits: int = 4) -> str:
    """Round to significant digits, but never inside the integer part.

    >>> format_number(-0.012345), format_number(123456.7), format_number(7.175e-25)
    ('−0.01235', '123,457', '7.175×10⁻²⁵')
    """
    if not math.isfinite(value):
        return {math.inf: "∞", -math.inf: "−∞"}.get(value, "undefined")
    if 10**digits - 0.5 <= abs(value) < 1e12:
        return f"{value:,.0f}".replace("-", "−")
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    power = f"×10{format_superscript(int(exponent))}" if exponent else ""
    return mantissa.replace("-", "−") + power


def format_fixed(value: float, decimals: int = 3) -> str:
    """Format with a fixed number of decimals, so that a changing readout keeps its width."""
    return f"{value:z.{decimals}f}".replace("-", "−")


def format_probability(value: float, digits: int = 4) -> str:
    """Format a p-value, with a bound in place of a value that underflows to 0."""
    return "< 10⁻³⁰⁰" if value < 1e-300 else format_number(value, digits)


def format_count(count: int, noun: str) -> str:
    """Format a count with its noun, in the singular or the plural."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def truncate_text(text: str, max_length: int) -> str:
    """Cut `text` to `max_length` characters, the last of which is then an ellipsis."""
    return text if len(text) <= max_length else text[: max(max_length - 1, 1)] + "…"


def format_list(items: Iterable[object], max_items: int = 12) -> str:
    """Join the first `max_items` items with commas, and count the rest."""
    names = [str(item) for item in items]
    return ", ".join(names[:max_items]) + (
        f" and {len(names) - max_items} more" if names[max_items:] else ""
    )


def format_overflow_note(total_count: int, shown_count: int) -> list[str]:
    """Return the line below a truncated list, or no line if the list is complete."""
    return [f"… and {total_count - shown_count:,} more."] if total_count > shown_count else []


def format_unknown_name_error(category: str, name: object, known_names: Iterable[object]) -> str:
    """Return the message for a `name` that is not in `known_names`, with the nearest match."""
    names = [str(item) for item in known_names]
    by_lower_case = {item.lower(): repr(item) for item in names}
    matches = get_close_matches(str(name).lower(), by_lower_case, n=1)
    suggestion = f" Did you mean {by_lower_case[matches[0]]}?" if matches else ""
    choices_text = f"Choose from: {format_list(names)}." if names else "There are none."
    return f"Unknown {category} {name!r}.{suggestion} {choices_text}"
