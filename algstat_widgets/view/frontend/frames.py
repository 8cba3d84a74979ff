"""The messages from a session to its pages. `static/protocol.js` declares the same types."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Literal, TypedDict

from ..parameters import Control
from .preview import Preview


class SceneReference(TypedDict):
    """The box of the 3D scene, and the id of the widget model that renders it."""

    box: list[float]
    model: str


class UploadForm(TypedDict):
    """The constant parts of the upload box."""

    about: str
    example: str
    options: list[dict[str, object]]
    maxBytes: int


class UploadStatus(TypedDict):
    """The latest upload: the text of each form field, and the buttons that apply."""

    id: int
    entries: dict[str, str]
    canReopen: bool
    canRestart: bool
    errorNamesOption: bool


class DataSource(TypedDict):
    """The file that the data were read from, and a summary of what was read."""

    name: str
    description: str


class Answer(TypedDict, total=False):
    """The button for one interpretation of an ambiguous upload."""

    label: str
    description: str
    preview: Preview
    provisional: bool
    refused: bool


class QuestionDescription(TypedDict):
    """The question about an ambiguous upload."""

    id: int
    text: str
    answers: list[Answer]


class UploadFields(TypedDict, total=False):
    """The fields of a frame that only an explorer with a `data` parameter has."""

    uploadForm: UploadForm
    source: DataSource | None
    upload: UploadStatus | None
    question: QuestionDescription | None


class Frame(UploadFields):
    """Everything that a page needs to render an explorer."""

    version: int
    acknowledged: dict[str, int]  # the number of the last applied batch of each page
    suspended: bool  # a page that has a view must send "resume"
    partial: bool  # a page that has a view must send "refine"
    description: str
    size: list[float]
    layers: list[list[str]]  # SVG fragments; the first layer is the overlay of the 3D scene
    scene: SceneReference | None
    readouts: list[list[str]]
    caption: str
    error: str
    controls: list[Control]
    presets: list[str]
    stepSeconds: float | None
    playing: bool
    theme: str
    presentation: bool


class FrameMessage(TypedDict):
    """A complete frame."""

    type: Literal["frame"]
    frame: Frame


class PatchMessage(TypedDict):
    """The result of `compute_patch` for two consecutive versions of the frame."""

    type: Literal["patch"]
    patch: dict[str, object]


class FileMessage(TypedDict):
    """A download for one page. The content is in the message's only buffer."""

    type: Literal["file"]
    name: str
    page: str


SessionMessage = FrameMessage | PatchMessage | FileMessage


def _mask_unchanged_items[T](old_items: Sequence[T], new_items: Sequence[T]) -> list[T | None]:
    pairs = zip_longest(old_items[: len(new_items)], new_items)
    return [None if old == new else new for old, new in pairs]


def compute_patch(old: Frame, new: Frame) -> dict[str, object]:
    """Return the fields that differ. In `layers` and `controls`, None marks an unchanged item."""
    old_fields: Mapping[str, object] = old
    patch = {key: value for key, value in new.items() if old_fields.get(key) != value}
    if "controls" in patch:
        patch["controls"] = _mask_unchanged_items(old["controls"], new["controls"])
    if "layers" in patch:
        old_layers = old["layers"] + [[]] * len(new["layers"])
        patch["layers"] = list(map(_mask_unchanged_items, old_layers, new["layers"], strict=False))
    return patch
