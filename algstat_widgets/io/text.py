"""Read the bytes of a path, an open file or pasted text, and convert them to UTF-8."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import IO, Any

from ..core.errors import TooLarge
from ..data.provenance import AmbiguousInputError
from ..data.provenance import Interpretation as Interpretation  # exported by aw.io
from ..data.provenance import Provenance as Provenance

type Source = str | PathLike[str] | IO[Any]

MAX_BYTES = 2**30
_GZIP_SIGNATURE = b"\x1f\x8b"


def require_size(size: int, subject: str = "The content is") -> None:
    """Raise `TooLarge` if `size` exceeds `MAX_BYTES`. The message starts with `subject`."""
    if size > MAX_BYTES:
        raise TooLarge(f"{subject} larger than the limit of {MAX_BYTES // 2**20:,} MB.")


def _read_bytes(source: Path | IO[Any]) -> bytes:
    try:
        if isinstance(source, Path):
            require_size(source.stat().st_size)
        content = source.read_bytes() if isinstance(source, Path) else source.read(MAX_BYTES + 1)
        content = content.encode() if isinstance(content, str) else content
        if content.startswith(_GZIP_SIGNATURE):
            declared_size = int.from_bytes(content[-4:], "little")
            require_size(declared_size, "The gzip file is truncated, or its content is")
            content = gzip.GzipFile(fileobj=BytesIO(content)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(
            f"Cannot read the file: {getattr(error, 'strerror', 0) or error}."
        ) from None
    require_size(len(content))
    return content


@contextmanager
def open_source(source: Source) -> Iterator[bytes]:
    """Yield the decompressed content, and prefix a `ValueError` in the block with the file name."""
    if isinstance(source, str) and ("\n" in source or not source):
        source = BytesIO(source.encode())
    if isinstance(source, str | PathLike):
        source, name = Path(source).expanduser(), str(source)
    elif hasattr(source, "read"):
        name = getattr(source, "name", "")
    else:
        raise ValueError(
            f"Expected a path, an open file or lines of text, got {type(source).__name__}."
        )
    try:
        yield _read_bytes(source)
    except ValueError as error:
        prefix = f"{name}: " if name else ""
        if isinstance(error, AmbiguousInputError):
            raise AmbiguousInputError(prefix + error.question, error.interpretations) from None
        error_type = TooLarge if isinstance(error, TooLarge) else ValueError
        raise error_type(f"{prefix}{error}") from None


def as_utf8(content: bytes) -> bytes:
    """Convert to UTF-8 with Unix line ends. Parsers work on bytes, which avoids a copy."""
    if not content.isascii():
        from bs4 import UnicodeDammit

        text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
        content = (text or "").encode()
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if (zero_offset := content.find(0)) >= 0:
        line = get_line_number(content, zero_offset)
        raise ValueError(f"This is not a text file: line {line} has a zero byte.")
    return content


def get_line_number(text: bytes, offset: int) -> int:
    """Return the number, from 1, of the line that contains the byte at `offset`."""
    return text.count(b"\n", 0, offset) + 1
