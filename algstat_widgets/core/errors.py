"""The error for work past a limit."""


class TooLarge(ValueError):
    """The input is valid, but the work is past a limit. The message says what to try."""
