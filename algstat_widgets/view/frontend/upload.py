"""The user's latest upload, with its options and question; `static/upload.js` is the other end.

The kernel keeps the file, so that an answer or a changed option reads it again without a new
transfer. A new file replaces the record, and so starts with no options.
"""

import itertools
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from typing import Any, assert_never, cast

from ...core.errors import TooLarge
from ...data.provenance import AmbiguousInputError, Interpretation
from ..data_parameter import PASTED_TEXT, Data, SourcedData
from ..forms import build_arguments
from ..messages import rewrite_reader_error
from ..model import ExplorerModel
from .events import AnswerEvent, OpenUploadEvent, UploadCommand, UploadEvent, UploadOptionEvent
from .frames import Answer, DataSource, QuestionDescription, UploadFields, UploadForm, UploadStatus
from .preview import build_preview

MAX_UPLOAD_BYTES = 100 * 2**20
# Each preview reads the whole file. After this time, the remaining buttons get none.
PREVIEW_TIMEOUT_SECONDS = 5.0
MAX_PREVIEW_DEPTH = 2

_id_counter = itertools.count()


@dataclass(frozen=True)
class Question:
    """The interpretations of an ambiguous upload, and the page's description of them."""

    interpretations: tuple[Interpretation, ...]
    description: QuestionDescription


@dataclass
class UploadedFile:
    """A file, and the outcome of the last attempt to read it.

    Attributes
    ----------
    options : dict
        The reader's arguments, from the form and from answers.
    data_after_read : SourcedData or None
        The explorer's data after that attempt, whether it succeeded or not. The form and the
        question apply only while the explorer still has these data.
    """

    name: str
    content: bytes
    id: int = field(default_factory=lambda: next(_id_counter))
    options: dict[str, object] = field(default_factory=dict)
    data_after_read: SourcedData[object] | None = None
    question: Question | None = None
    error_names_option: bool = False


class UploadSession:
    """Handle the upload events of one explorer, and describe its data to the page."""

    def __init__(self, explorer: ExplorerModel) -> None:
        self._explorer = explorer
        self._transfer_key, self._transfer_buffer = "", BytesIO()
        self._file: UploadedFile | None = None

    @cached_property
    def _parameter(self) -> Data[Any]:
        parameter = self._explorer.parameters()["data"]
        assert isinstance(parameter, Data)
        return parameter

    @cached_property
    def _form(self) -> UploadForm | None:
        if not isinstance(self._explorer.parameters().get("data"), Data):
            return None
        format = self._parameter.file
        options: list[dict[str, object]] = [
            {"name": name, **vars(option), "choices": list(option.choices)}
            for name, option in self._parameter.options.items()
        ]
        return {
            "about": format.about,
            "example": format.example,
            "options": options,
            "maxBytes": MAX_UPLOAD_BYTES,
        }

    def build_frame_fields(self) -> UploadFields:
        """Return the fields of a frame that concern the data."""
        if self._form is None:
            return {}
        file, question = self._file, None
        upload: UploadStatus | None = None
        if file:
            is_current = self._is_current(file)
            question = file.question.description if file.question and is_current else None
            upload = {
                "id": file.id,
                "entries": {
                    name: option.format_entry(file.options[name])
                    for name, option in self._parameter.options.items()
                    if name in file.options
                },
                "canReopen": not is_current,
                "canRestart": is_current and bool(file.options),
                "errorNamesOption": file.error_names_option,
            }
        source = self._describe_source()
        return {"uploadForm": self._form, "source": source, "upload": upload, "question": question}

    def _get_stored_data(self) -> SourcedData[object]:
        return cast(SourcedData[object], self._explorer.runtime_state.values["data"])

    def _is_current(self, file: UploadedFile) -> bool:
        return file.data_after_read is self._get_stored_data()

    def _describe_source(self) -> DataSource | None:
        data = self._get_stored_data()
        is_drawn = self._parameter.mode in (None, self._explorer.runtime_state.values.get("mode"))
        if not is_drawn or not (data.source_name or data.provenance):
            return None
        return {"name": data.source_name, "description": str(data.provenance or "")}

    def add_chunk(self, key: str, chunk: bytes) -> None:
        """Append to the transfer `key`. An abandoned transfer is dropped."""
        if key != self._transfer_key:
            self._transfer_key, self._transfer_buffer = key, BytesIO()
        self._transfer_buffer.write(chunk)

    def discard_file(self) -> None:
        """Release the file. The explorer keeps the data that were read from it."""
        self._file = None

    def dismiss_question(self) -> None:
        """Hide the question. The user can go back to the file."""
        if self._file and self._file.question:
            self._file.question = self._file.data_after_read = None

    def apply_event(self, event: UploadEvent) -> None:
        """Apply an upload event from the page, and read the file again if it has an effect."""
        if isinstance(event, OpenUploadEvent):
            self._file = None
            name = event.name or PASTED_TEXT
            self._file = UploadedFile(name, self._take_content(event.key, name, event.size))
        if (file := self._file) is None:
            raise ValueError("The kernel no longer has the file. Choose it again.")
        match event:
            case OpenUploadEvent():
                pass
            case UploadOptionEvent(name=name, text=text):
                if text.strip():
                    file.options[name] = self._parameter.options[name].parse_entry(text)
                else:
                    file.options.pop(name, None)
            case AnswerEvent():
                if file.question is None or file.question.description["id"] != event.id:
                    return  # a second click on a question that has been answered
                file.options |= file.question.interpretations[event.index].options
            case UploadCommand():
                if event.type == "cancel_question":
                    self.dismiss_question()
                    return
                if event.type == "clear_upload_options":
                    file.options = {}
            case _:
                assert_never(event)
        self._open_file(file)

    def _take_content(self, key: str, name: str, size: int) -> bytes:
        if size > MAX_UPLOAD_BYTES:
            raise TooLarge(
                f"{name} is larger than the upload limit of {MAX_UPLOAD_BYTES // 2**20} MB. "
                "Save it next to the notebook, and give its name to the explorer in a code cell."
            )
        content = b""
        if key == self._transfer_key:
            content, self._transfer_key, self._transfer_buffer = (
                self._transfer_buffer.getvalue(),
                "",
                BytesIO(),
            )
        if len(content) != size:
            raise ValueError(
                f"Upload of {name} is incomplete: received {len(content):,} of {size:,} bytes. "
                "Choose it again."
            )
        return content

    def _read_file(self, file: UploadedFile, options: Mapping[str, object]) -> object:
        stream = BytesIO(file.content)
        stream.name = file.name
        arguments = build_arguments(options, self._parameter.options)
        return self._parameter.read_content(stream, **arguments)

    def _open_file(self, file: UploadedFile) -> None:
        explorer = self._explorer
        file.question, file.error_names_option = None, False
        try:
            content = self._read_file(file, file.options)
            explorer.update(data=self._parameter.wrap_content(content, file.name))
        except AmbiguousInputError as error:
            explorer.error, explorer.playing = "", False
            file.question = self._build_question(file, error)
        except ValueError as error:
            message = self._format_error(file, error)
            file.error_names_option = self._mentions_option(message)
            raise ValueError(f"{file.name}: {message}") from error
        finally:
            file.data_after_read = self._get_stored_data()

    def _format_error(self, file: UploadedFile, error: ValueError) -> str:
        text = error.question if isinstance(error, AmbiguousInputError) else str(error)
        return rewrite_reader_error(text.removeprefix(f"{file.name}: "), self._parameter.options)

    def _mentions_option(self, message: str) -> bool:
        options = self._parameter.options.values()
        return any(f"“{option.label}" in message for option in options)

    def _build_question(self, file: UploadedFile, error: AmbiguousInputError) -> Question:
        """Preview each interpretation. Raise if all of them fail for the same cause."""
        deadline = time.monotonic() + PREVIEW_TIMEOUT_SECONDS
        answers = [
            Answer(label=choice.label)
            | self._preview_options(file, {**file.options, **choice.options}, deadline)
            for choice in error.interpretations
        ]
        if all(answer.get("refused") for answer in answers):
            causes = dict.fromkeys(answer["description"] for answer in answers)
            if len(causes) == 1:
                raise ValueError(f"{file.name}: {next(iter(causes))}")
        text = f"{file.name}: {self._format_error(file, error)}"
        return Question(
            error.interpretations, {"id": next(_id_counter), "text": text, "answers": answers}
        )

    def _preview_options(
        self, file: UploadedFile, options: Mapping[str, object], deadline: float, depth: int = 0
    ) -> Answer:
        """Describe what `options` give: data, an error, or a further question.

        A further question gets the provisional preview of its first answer that works.
        """
        answer: Answer = {"description": ""}
        if time.monotonic() > deadline or depth > MAX_PREVIEW_DEPTH:
            return answer
        try:
            content = self._read_file(file, options)
            answer["preview"] = build_preview(content)
            provenance = self._parameter.wrap_content(content, file.name).provenance
            answer["description"] = str(provenance or "")
        except AmbiguousInputError as error:
            for choice in error.interpretations:
                next_options = {**options, **choice.options}
                answer = self._preview_options(file, next_options, deadline, depth + 1)
                if not answer.get("refused"):
                    description = f"Next question: {self._format_error(file, error)}"
                    return answer | {"description": description, "provisional": True}
        except ValueError as error:
            answer["description"] = message = self._format_error(file, error)
            answer["refused"] = not self._mentions_option(message)  # else the form can resolve it
        return answer
