"""Export of a parameter sweep as a GIF, an animated PNG or a multipage PDF."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from io import BytesIO
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import IO, Any, Protocol

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ...core.formatting import format_number, format_unknown_name_error, truncate_text
from ...core.validation import as_choice, as_integer, as_number
from ..parameters import Choice, Parameter, Slider, Switch
from ..picture import Picture

MAX_FRAMES = 300
FORMATS = ("gif", "png", "pdf")
_FOOTER_HEIGHT = 34  # in picture units


class Animatable(Protocol):
    """The members of an explorer that `save_sweep` uses."""

    @property
    def picture(self) -> Picture:
        """The picture for the current parameter values."""

    def parameters(self) -> Mapping[str, Parameter[Any]]:
        """Return the parameters by name."""

    def temporary_values(self, values: Mapping[str, object]) -> AbstractContextManager[None]:
        """Set parameter values for the duration of a `with` block."""

    def figure(self) -> Figure:
        """Render `picture` as a new figure."""


def _list_sweep_values(parameter: Parameter[Any], frame_count: int) -> list[object]:
    if isinstance(parameter, Slider):
        spacing_function = np.geomspace if parameter.log else np.linspace
        values = spacing_function(parameter.low, parameter.high, frame_count).tolist()
        return list(dict.fromkeys(map(parameter.snap, values)))
    if isinstance(parameter, Choice):
        return list(parameter.options)
    if isinstance(parameter, Switch):
        return [False, True]
    raise ValueError(f"values is required, because parameter {parameter.name!r} has no range.")


def _add_value_footer(picture: Picture, parameter: Parameter[Any], value: object) -> None:
    """Extend `picture` with a footer that gives `value`, since an export has no controls."""
    text = (
        format_number(value)
        if isinstance(value, float)
        else truncate_text(parameter.code(value), 70)
    )
    footer = picture.panel((0, picture.height, picture.width, _FOOTER_HEIGHT))
    footer.text(0.5, 0.5, f"{parameter.label or parameter.name} = {text}", "ink", size=16)
    picture.height += _FOOTER_HEIGHT


def _render_frames(
    explorer: Animatable, parameter: Parameter[Any], values: list[object]
) -> Iterator[Figure]:
    for value in values:
        with explorer.temporary_values({parameter.name: value}):
            _add_value_footer(explorer.picture, parameter, getattr(explorer, parameter.name))
            figure = explorer.figure()
        yield figure


def _rasterize_figure(figure: Figure, dpi: float) -> Image.Image:
    figure.set_dpi(dpi)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def quantize_image(image: Image.Image) -> Image.Image:
    """Return `image` reduced to a palette of 256 colours, without dithering."""
    return image.convert("RGB").quantize(
        method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE
    )


def _encode_animation(figures: Iterator[Figure], format: str, fps: float, dpi: float) -> bytes:
    buffer = BytesIO()
    if format == "pdf":
        from matplotlib.backends.backend_pdf import PdfPages

        with PdfPages(buffer) as pages:
            for figure in figures:
                pages.savefig(figure)
    else:
        images = (_rasterize_figure(figure, dpi) for figure in figures)
        first_image, *other_images = map(quantize_image, images) if format == "gif" else images
        first_image.save(
            buffer, format, save_all=True, append_images=other_images, duration=1000 / fps, loop=0
        )
    return buffer.getvalue()


def save_sweep(
    explorer: Animatable,
    file: str | PathLike[str] | IO[bytes],
    parameter_name: str,
    values: Iterable[object] | None,
    frames: int,
    fps: float,
    dpi: float,
    format: str | None,
) -> None:
    """Implement `Explorer.animate`. `file` is written only after all frames have been rendered."""
    parameters = explorer.parameters()
    if parameter_name not in parameters:
        raise ValueError(format_unknown_name_error("parameter", parameter_name, parameters))
    format = format or Path(str(getattr(file, "name", file))).suffix[1:].lower()
    as_choice(format, "format", FORMATS)
    if values is None:
        values = _list_sweep_values(
            parameters[parameter_name], as_integer(frames, "frames", 2, MAX_FRAMES)
        )
    values = list(islice(values, MAX_FRAMES + 1))
    if not 0 < len(values) <= MAX_FRAMES:
        actual = "more" if values else "none"
        raise ValueError(f"Expected 1 to {MAX_FRAMES} values in `values`, got {actual}.")
    settings = as_number(fps, "fps", 0.1, 50), as_number(dpi, "dpi", 20, 300)
    content = _encode_animation(
        _render_frames(explorer, parameters[parameter_name], values), format, *settings
    )
    if isinstance(file, str | PathLike):
        Path(file).write_bytes(content)
    else:
        file.write(content)
