"""Colour palettes and fonts. Pictures use semantic colour names, which the theme maps to RGB.

The hues are Okabe and Ito's, which remain distinguishable under common colour vision deficiencies.
"""

_THEME_COLORS = {
    # name: (light theme, dark theme)
    "model": ("#0072b2", "#56b4e9"),  # the model, or the true parameters of a simulation
    "data": ("#d98c00", "#f0b030"),  # observations
    "fit": ("#00916a", "#2fcf9f"),  # estimates
    "warning": ("#cf4a00", "#ff7f50"),  # rejected, lost or wrong
    "accent": ("#b8569a", "#e394c5"),  # an additional series
    "sky": ("#56b4e9", "#3a7fc0"),  # a second additional series
    "ink": ("#1d2430", "#eceff4"),
    "muted": ("#626c7a", "#a3adbb"),
    "faint": ("#d5dae1", "#3b424d"),
    "paper": ("#ffffff", "#111111"),
}

PALETTES = {
    "light": {name: light for name, (light, _) in _THEME_COLORS.items()},
    "dark": {name: dark for name, (_, dark) in _THEME_COLORS.items()},
}

# Exports use the first, which matplotlib ships; Verdana has nearly the same widths.
FONTS = ("DejaVu Sans", "Verdana", "sans-serif")
TEXT_SIZE = 13.0
TITLE_SIZE = 14.5
LETTER_WIDTH = 0.6  # mean glyph width, in em


def build_stylesheet() -> str:
    """Return the palettes as CSS variables, so that the browser can switch theme locally."""
    rules = [
        f".{theme}{{{''.join(f'--{name}:{hex_color};' for name, hex_color in palette.items())}}}"
        for theme, palette in PALETTES.items()
    ]
    return "".join(rules) + f".picture{{font-family:{','.join(FONTS)}}}"
