"""The `data` parameter of an explorer, which keeps each value together with its source."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, override

from .. import io
from ..data.provenance import Provenance, get_provenance
from ..data.table import Table
from ..io.formats import ALIGNMENT, NETWORK, SAMPLES, TABLE, Format
from ..io.text import Source
from .forms import OPTIONS_BY_READER, Option
from .parameters import Owner, Parameter

PASTED_TEXT = "Pasted text"


@dataclass(frozen=True)
class SourcedData[T]:
    """A value of `data` with its source. New data replace both, so a name cannot go stale.

    Attributes
    ----------
    value : object
        What `explorer.data` returns.
    key : object
        The result of `Data.get_key`, by which two records are compared.
    source_name : str
        The name of the file that `value` was read from, or "" if there is none.
    provenance : Provenance or None
        What was read, dropped and merged.
    """

    value: T = field(compare=False)
    key: object
    source_name: str = field(default="", compare=False)
    provenance: Provenance | None = field(default=None, compare=False)


def get_source_name(source: Source) -> str:
    """Return the name to show for a path, an open file or lines of text."""
    if isinstance(source, str) and "\n" in source:
        return PASTED_TEXT
    path = source if isinstance(source, str | PathLike) else getattr(source, "name", "")
    return Path(str(path)).name or PASTED_TEXT


def infer_format(data: object) -> Format:
    """Return the kind of file that holds data of this type."""
    if isinstance(data, io.Alignment):
        return ALIGNMENT
    if isinstance(data, Table):
        return TABLE
    return NETWORK if hasattr(data, "edges") else SAMPLES


class Data[T](Parameter[T]):
    """A data set. A parameter of this class named `data` gets the upload box.

    Parameters
    ----------
    load : callable
        Returns the default data.
    read : callable
        Validates and converts the default data or a user's.
    label : str
        The text next to the control. With no label there is no control.
    mode : str, optional
        The value of the explorer's `mode` parameter in which the control is shown. Setting this
        parameter switches to that mode.
    file : Format, optional
        How to read a path, an upload or pasted text. By default, it is inferred from the type of
        the default data.
    """

    LONGEST_CODE = 4000

    def __init__(
        self,
        load: Callable[[], Any],
        read: Callable[[Any], T],
        label: str = "",
        *,
        mode: str | None = None,
        file: Format | None = None,
    ) -> None:
        super().__init__(None, label, mode=mode)
        self._load, self._read, self._file = load, read, file

    @cached_property
    def _default(self) -> SourcedData[T]:
        return self.wrap_value(None)

    @override
    def get_stored_default(self) -> SourcedData[T]:
        # All explorers share one copy, since a notebook retains every explorer that it has shown.
        return self._default

    @cached_property
    def file(self) -> Format:
        """The format in which files are read."""
        return self._file or infer_format(self.get_stored_default().value)

    @property
    def options(self) -> Mapping[str, Option]:
        """The form field for each keyword argument of `read_content`."""
        return OPTIONS_BY_READER.get(self.file.reader, {})

    def read_content(self, source: Source, **options: Any) -> Any:
        """Call the reader, without this explorer's validation.

        Parameters
        ----------
        source : str, path-like or file
            A path, an open file, or lines of text.
        **options
            Arguments of the reader.

        Returns
        -------
        object
            The reader's return value.
        """
        return getattr(io, self.file.reader)(source, **options)

    @override
    def convert(self, value: Any) -> T:
        return self._read(self._load() if value is None else value)

    def get_key(self, value: T) -> object:
        """Define when two values are the same data.

        Parameters
        ----------
        value : object
            A return value of `convert`.

        Returns
        -------
        object
            A key that is compared with `==`.
        """
        return value

    @override
    def wrap_value(self, value: Any) -> SourcedData[T]:
        if isinstance(value, SourcedData):
            return value
        if isinstance(value, str | PathLike):
            return self.read_file(value)
        converted = self.convert(value)
        provenance = get_provenance(converted)
        # An object from Python needs a description only if something was dropped or merged.
        has_notes = provenance is not None and provenance.notes
        return SourcedData(
            converted, self.get_key(converted), "", provenance if has_notes else None
        )

    @override
    def unwrap_value(self, stored: SourcedData[T]) -> T:
        return stored.value

    def read_file(self, source: Source, **options: object) -> SourcedData[T]:
        """Read and validate a file.

        Parameters
        ----------
        source : str, path-like or file
            A path, an open file, or lines of text.
        **options
            Arguments of the reader.

        Returns
        -------
        SourcedData
            The data with the file's name.
        """
        return self.wrap_content(self.read_content(source, **options), get_source_name(source))

    def wrap_content(self, content: Any, source_name: str) -> SourcedData[T]:
        """Validate the content of a file.

        Parameters
        ----------
        content : object
            A return value of `read_content`.
        source_name : str
            The file's name.

        Returns
        -------
        SourcedData
            The data with the file's name.
        """
        converted = self.convert(content)
        provenance = get_provenance(converted) or get_provenance(content)
        return SourcedData(converted, self.get_key(converted), source_name, provenance)

    @override
    def from_control(self, explorer: Owner, entered: Any) -> Any:
        raise ValueError(f"{self.name} has no control.")  # text from a page is never a path

    @override
    def code(self, value: T) -> str:
        # Data whose code would exceed `LONGEST_CODE` characters appear as the variable `data`.
        format_code = getattr(value, "code", None)
        text = format_code(self.LONGEST_CODE) if format_code else repr(value)
        return text if text and len(text) <= self.LONGEST_CODE else self.name
