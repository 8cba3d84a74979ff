"""The messages from a page to its session. `static/protocol.js` declares the same events."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Literal, get_args, get_origin, get_type_hints


class ProtocolError(ValueError):
    """A message has an unknown type, or fields that do not match its type."""


@dataclass(frozen=True)
class Command:
    """An event with no arguments."""

    type: Literal[
        "play",
        "step",
        "stop",
        "tick",  # the next step of Play is due
        "reset",
        "refine",  # continue the work on a partial result
        "drag_idle",  # the pointer has paused, so the overlay can return to the 3D scene
        "suspend",  # the page has no view of the explorer left
        "request_frame",  # a patch was lost
    ]


@dataclass(frozen=True)
class ControlEvent:
    """A new value in the control of the parameter `name`."""

    type: Literal["slide", "set"]
    name: str
    value: object


@dataclass(frozen=True)
class PointerEvent:
    """A position on the target `name`, in picture units."""

    type: Literal["drag", "click"]
    name: str
    x: float
    y: float


@dataclass(frozen=True)
class PresetEvent:
    """A choice from the Examples menu."""

    type: Literal["preset"]
    name: str


@dataclass(frozen=True)
class PageEvent:
    """The first view on a page, or a change of that page's colour scheme."""

    type: Literal["resume", "set_theme"]
    dark: bool


@dataclass(frozen=True)
class DownloadEvent:
    """A request for the current picture as a file."""

    type: Literal["download"]
    format: Literal["pdf", "svg", "png"]
    page: str


@dataclass(frozen=True)
class AnimateEvent:
    """A request for a GIF of a sweep of the parameter `name`."""

    type: Literal["animate"]
    name: str
    page: str


@dataclass(frozen=True)
class OpenUploadEvent:
    """The end of the transfer `key`, which should have `size` bytes."""

    type: Literal["open_upload"]
    key: str
    name: str
    size: int


@dataclass(frozen=True)
class UploadOptionEvent:
    """New text in the form field of the reader's argument `name`."""

    type: Literal["set_upload_option"]
    name: str
    text: str


@dataclass(frozen=True)
class AnswerEvent:
    """The choice of interpretation `index` in the question `id`."""

    type: Literal["answer_question"]
    id: int
    index: int


@dataclass(frozen=True)
class UploadCommand:
    """An event with no arguments that concerns the latest upload."""

    type: Literal["reopen_upload", "clear_upload_options", "cancel_question"]


UploadEvent = OpenUploadEvent | UploadOptionEvent | AnswerEvent | UploadCommand
Event = (
    Command
    | ControlEvent
    | PointerEvent
    | PresetEvent
    | PageEvent
    | DownloadEvent
    | AnimateEvent
    | UploadEvent
)


@dataclass(frozen=True)
class Batch:
    """Events in order of occurrence. Each `page` numbers its batches from 1."""

    type: Literal["batch"]
    page: str
    number: int
    events: list[Event]


@dataclass(frozen=True)
class UploadChunk:
    """A part of the transfer `key`. The bytes are in the message's only buffer."""

    type: Literal["upload_chunk"]
    key: str


PageMessage = Batch | UploadChunk

get_field_types: Callable[[type], dict[str, type]] = cache(get_type_hints)


def _index_by_type_name(union: object) -> dict[str, type]:
    return {name: cls for cls in get_args(union) for name in get_args(get_field_types(cls)["type"])}


EVENT_CLASSES: Mapping[str, type[Event]] = _index_by_type_name(Event)
MESSAGE_CLASSES: Mapping[str, type[PageMessage]] = _index_by_type_name(PageMessage)


def _parse_field(value: object, annotation: type, location: str) -> object:
    origin = get_origin(annotation)
    if origin is Literal:
        is_valid = value in get_args(annotation)
    else:  # JSON does not distinguish 1 from 1.0
        is_valid = isinstance(value, Real if annotation is float else origin or annotation)
    if not is_valid:
        expected = get_args(annotation) if origin is Literal else annotation.__name__
        raise ProtocolError(f"Invalid field {location}: expected {expected}, got {value!r}.")
    if origin is list and isinstance(value, list):
        return [_parse_record(item, EVENT_CLASSES) for item in value]
    return value


def _parse_record[T](content: object, classes: Mapping[str, type[T]]) -> T:
    fields = content if isinstance(content, Mapping) else {}
    type_name = fields.get("type")
    if not isinstance(type_name, str) or type_name not in classes:
        raise ProtocolError(f"Unknown message type {type_name!r}: expected one of {list(classes)}.")
    cls = classes[type_name]
    field_types = get_field_types(cls)
    if fields.keys() != field_types.keys():
        raise ProtocolError(
            f"Invalid {type_name!r} message: expected the fields {list(field_types)}, "
            f"got {list(fields)}."
        )
    return cls(
        **{
            name: _parse_field(value, field_types[name], f"{type_name}.{name}")
            for name, value in fields.items()
        }
    )


def parse_message(content: object) -> PageMessage:
    """Convert decoded JSON to a message, or raise `ProtocolError`."""
    return _parse_record(content, MESSAGE_CLASSES)
