"""An explorer's parameters, computation and drawing, independent of Jupyter."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from inspect import getdoc
from io import BytesIO
from os import PathLike
from typing import IO, TYPE_CHECKING, Any, ClassVar

from traitlets import Bunch, HasTraits, TraitError

from ..core.formatting import format_unknown_name_error
from ..io.text import Source
from .data_parameter import Data
from .drawing.theme import PALETTES
from .parameters import Choice, Parameter, Slider, Switch
from .picture import Picture
from .state import ExplorerState, Output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DISPLAY_PARAMETERS = ("theme", "presentation")


class ExplorerModel(HasTraits):
    """The members of an `Explorer` that need no Jupyter.

    A subclass of `Explorer` declares its parameters and implements `compute` and `draw`. It may add
    `presets`, `file_defaults`, and `advance` to get Play and Step buttons.

    Parameters
    ----------
    **values
        Initial values of parameters and of other traits, such as `layout`.

    Attributes
    ----------
    height : float
        The height of the picture, which is 960 units wide.
    presets : mapping
        The parameter values of each entry in the Examples menu.
    file_defaults : mapping
        The values that parameters take when a file is opened.
    seconds_per_step : float
        The minimum interval between two steps of Play.
    theme : {"auto", "light", "dark"}
        The colour scheme. "auto" follows the page, and exports in light.
    presentation : bool
        Whether to use the full width and larger text.
    alt_text : str
        The picture's alternative text: the first line of the class's docstring.
    error : str
        The message that the page shows, or "" after a successful update.
    playing : bool
        Whether Play is running.
    runtime_state : ExplorerState
        The internal state, shared with the parameters and the front end.
    """

    height: ClassVar[float] = 400
    presets: ClassVar[Mapping[str, Mapping[str, object]]] = {}
    file_defaults: ClassVar[Mapping[str, object]] = {}
    seconds_per_step: ClassVar[float] = 0.4

    theme = Choice(["auto", "light", "dark"])
    presentation = Switch(False)

    def __init__(self, **values: object) -> None:
        parameters = self.parameters()
        self._default_values = {
            name: parameter.get_stored_default() for name, parameter in parameters.items()
        }
        self._names_set_by_presets: set[str] = set()  # and not changed since
        self.runtime_state = ExplorerState(self._default_values, self._render_output, self.height)
        self.alt_text = (getdoc(self) or "").partition("\n")[0]
        self.error = ""
        self.playing = False
        for name in [name for name in values if name not in parameters and self.has_trait(name)]:
            setattr(self, name, values.pop(name))
        self._apply(values)
        self._initial_values = self.runtime_state.values
        super().__init__()

    def compute(self) -> Any:
        """Call the mathematics with the current parameter values.

        Returns
        -------
        object
            The new `result`.
        """
        raise NotImplementedError

    def draw(self, picture: Picture, result: Any) -> None:
        """Draw a result.

        Parameters
        ----------
        picture : Picture
            An empty picture.
        result : object
            The return value of `compute`.
        """
        raise NotImplementedError

    def advance(self) -> Mapping[str, object] | None:
        """Define one step of Play.

        Returns
        -------
        mapping or None
            The parameter values to set, or None to stop.
        """
        return None

    def consequences(self, values: Mapping[str, Any]) -> Mapping[str, Any]:
        """Define the changes that other changes imply.

        Parameters
        ----------
        values : mapping
            The parameter values that are about to be set.

        Returns
        -------
        mapping
            Values of other parameters, to be set in the same update.
        """
        return {}

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Parameter[Any]]:
        """List the parameters of this class.

        Returns
        -------
        dict
            The parameters by name, in the order of their declaration.
        """
        return {
            name: member
            for ancestor in reversed(cls.__mro__)
            if issubclass(ancestor, ExplorerModel)
            for name, member in vars(ancestor).items()
            if isinstance(member, Parameter)
        }

    @property
    def result(self) -> Any:
        """The complete return value of `compute` for the current parameter values."""
        return self.runtime_state.complete_output().result

    @property
    def picture(self) -> Picture:
        """The picture of `result`."""
        return self.runtime_state.complete_output().picture

    @property
    def can_play(self) -> bool:
        """Whether to show Play and Step."""
        return type(self).advance is not ExplorerModel.advance

    def has_time(self) -> bool:
        """Check whether `compute` may take another step of incremental work.

        After False, the page shows the partial result and `compute` runs again shortly afterwards,
        so cache the finished work with `remembered`.

        Returns
        -------
        bool
            Whether time remains for this frame. Always True in a call from Python code.
        """
        return self.runtime_state.check_time_budget()

    def _render_output(self) -> Output:
        result, picture = self.compute(), Picture(self.height)
        self.draw(picture, result)
        return Output(result, picture)

    def _apply(self, values: Mapping[str, Any]) -> None:
        """Validate `values`, add those that they imply, compute and draw, as one atomic change."""
        parameters = self.parameters()
        changes: dict[str, object] = {}
        for name, value in values.items():
            if name not in parameters:
                raise ValueError(format_unknown_name_error("parameter", name, parameters))
            changes[name] = parameters[name].wrap_value(value)
            if parameters[name].mode and "mode" not in values:
                changes["mode"] = parameters[name].mode
        changes = self._run_validators(changes, list(changes))
        implied_values = self.consequences(self._unwrap_values(changes))
        if getattr(changes.get("data"), "source_name", ""):
            implied_values = {**self._get_file_defaults(), **implied_values}
        implied_changes = {
            name: parameters[name].wrap_value(value)
            for name, value in implied_values.items()
            if name not in changes
        }
        changes = self._run_validators(changes | implied_changes, implied_changes)
        self.runtime_state.apply_changes(changes)

    def _run_validators(
        self, changes: dict[str, object], names: Iterable[str]
    ) -> dict[str, object]:
        """Return `changes` after the `@validate` methods of `names`, which see all of them."""
        state, parameters = self.runtime_state, self.parameters()
        with state.preserve_values():
            state.values = {**state.values, **changes}
            for name in names:
                validated = parameters[name].run_validator(self, changes[name])
                state.values = {**state.values, name: validated}
            return {name: state.values[name] for name in changes}

    def _unwrap_values(self, stored_values: Mapping[str, object]) -> dict[str, object]:
        parameters = self.parameters()
        return {name: parameters[name].unwrap_value(value) for name, value in stored_values.items()}

    def _get_file_defaults(self) -> dict[str, object]:
        """Return the parameters to reset for a new file: all but the user's sliders and menus."""
        parameters = self.parameters()
        modes = None, parameters["data"].mode
        defaults = {
            name: self._default_values[name]
            for name, parameter in parameters.items()
            if parameter.mode in modes
            and (
                name in self._names_set_by_presets
                or not isinstance(parameter, Slider | Switch | Choice)
            )
        }
        return defaults | dict(self.file_defaults)

    def update(self, **values: object) -> None:
        """Set several parameters atomically.

        Parameters
        ----------
        **values
            The new values by parameter name.

        Raises
        ------
        ValueError
            If a name or a value is invalid. The explorer shows the message and keeps its values.
        """
        state = self.runtime_state
        with state.lock:
            old_values = state.values
            try:
                self._apply(values)
            except Exception as error:
                self.show_error(error)
                raise
            new_values, self.error = state.values, ""
            self._names_set_by_presets -= values.keys()
            state.publish_frame()
        for name, new in new_values.items():
            if new is not old_values[name] and new != old_values[name]:
                old, new = map(self.parameters()[name].unwrap_value, (old_values[name], new))
                self.notify_change(Bunch(name=name, old=old, new=new, owner=self, type="change"))

    @contextmanager
    def temporary_values(self, values: Mapping[str, object]) -> Iterator[None]:
        """Set parameter values within a `with` block, without notifying pages or observers.

        Parameters
        ----------
        values : mapping
            Parameter values by name.

        Yields
        ------
        None
            On exit, the previous values, result and picture are restored.
        """
        state = self.runtime_state
        with state.lock:
            state.complete_output()
            with state.preserve_values():
                self._apply(values)
                yield

    def show_error(self, error: BaseException) -> None:
        """Display an exception in the explorer, and stop Play.

        Parameters
        ----------
        error : BaseException
            The exception. Jupyter does not display those that a widget's handler raises.
        """
        if isinstance(error, KeyboardInterrupt):
            self.error = "Interrupted."
        elif isinstance(error, ValueError | TraitError):
            self.error = str(error)
        else:
            self.error = f"{type(error).__name__}: {error}"
        self.stop()

    def reset(self) -> None:
        """Restore the values that the explorer was constructed with."""
        self.playing = False
        if display := self.runtime_state.display:
            display.reset_camera()
        values = self._initial_values
        self.update(**{name: values[name] for name in values if name not in _DISPLAY_PARAMETERS})

    def preset(self, name: str) -> None:
        """Apply a preset. Parameters that it does not set return to their defaults.

        Parameters
        ----------
        name : str
            A key of `presets`.
        """
        if name not in self.presets:
            raise ValueError(format_unknown_name_error("preset", name, self.presets))
        preset_values, parameters = self.presets[name], self.parameters()
        mode = next((parameters[key].mode for key in preset_values if parameters[key].mode), None)
        default_values = {
            key: value
            for key, value in self._default_values.items()
            if key not in _DISPLAY_PARAMETERS
            and (mode is None or parameters[key].mode in (None, mode))
        }
        self.update(**{**default_values, **({"mode": mode} if mode else {}), **preset_values})
        self._names_set_by_presets |= preset_values.keys()

    def open_file(self, source: Source, **options: object) -> None:
        """Show the data in a file or in pasted text.

        Sliders and menus that the user has set keep their values. Parameters that a preset has set,
        and those that depend on the data, return to their defaults.

        Parameters
        ----------
        source : str, path-like or file
            A path, an open file, or lines of text.
        **options
            Arguments of the reader in `aw.io`.
        """
        if not isinstance(data := self.parameters().get("data"), Data):
            raise ValueError(f"{type(self).__name__} takes no data.")
        self.update(data=data.read_file(source, **options))

    def step(self) -> None:
        """Take one step of Play."""
        changes = self.advance()
        if changes is None:
            self.stop()
        else:
            self.update(**changes)

    def play(self) -> None:
        """Step repeatedly while a page shows the explorer. The page requests each step."""
        self.playing = True
        self.runtime_state.publish_frame()

    def stop(self) -> None:
        """Stop Play."""
        self.playing = False
        self.runtime_state.publish_frame()

    def figure(self) -> Figure:
        """Render the current picture with matplotlib.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, which is dark only if `theme` is "dark".
        """
        from .export.figures import to_figure

        palette = PALETTES["dark" if self.theme == "dark" else "light"]
        display = self.runtime_state.display
        return to_figure(self.picture, palette, display.camera if display else None)

    def savefig(self, file: str | PathLike[str] | IO[bytes], **options: Any) -> None:
        """Save the current picture as PDF, SVG or PNG.

        Parameters
        ----------
        file : str, path-like or binary file
            The destination.
        **options
            Arguments of matplotlib's `savefig`.
        """
        figure = self.figure()
        figure.savefig(file, **{"dpi": 192, **options})
        for artist in figure.artists[::-1]:
            artist.remove()  # it refers to the pixel buffer, in a cycle that is rarely collected

    def export(self, format: str, **options: object) -> bytes:
        """Encode the current picture.

        Parameters
        ----------
        format : {"pdf", "svg", "png"}
            The file format.
        **options
            Arguments of matplotlib's `savefig`.

        Returns
        -------
        bytes
            The content of the file that `savefig` would write.
        """
        file = BytesIO()
        self.savefig(file, format=format, **options)
        return file.getvalue()

    def animate(
        self,
        file: str | PathLike[str] | IO[bytes],
        parameter: str,
        values: Iterable[object] | None = None,
        *,
        frames: int = 30,
        fps: float = 10,
        dpi: float = 120,
        format: str | None = None,
    ) -> None:
        """Save a sweep of one parameter as an animation. The explorer does not change.

        Parameters
        ----------
        file : str, path-like or binary file
            The destination.
        parameter : str
            The name of the parameter to vary.
        values : iterable, optional
            Its value in each frame. By default, a slider covers its range, and a menu or a checkbox
            takes each of its options.
        frames : int
            The number of steps of a slider, if `values` is None.
        fps : float
            Frames per second.
        dpi : float
            The resolution of a GIF or PNG.
        format : {"gif", "png", "pdf"}, optional
            By default, the suffix of `file`. A PDF has one page for each frame.
        """
        from .export.animation import save_sweep

        save_sweep(self, file, parameter, values, frames, fps, dpi, format)

    def close(self) -> None:
        """Remove the explorer from every page, and release its result and caches."""
        state = self.runtime_state
        if state.display is not None:
            state.display.close()
        state.suspend()

    def __repr__(self) -> str:
        parameters, stored_values = self.parameters(), self.runtime_state.values
        values = self._unwrap_values(stored_values)
        names = [name for name in values if stored_values[name] != self._default_values[name]]
        names += [
            name
            for name, value in self.consequences({name: values[name] for name in names}).items()
            if name not in names and parameters[name].wrap_value(value) != stored_values[name]
        ]
        modes = {parameters[name].mode for name in names} - {None}
        if modes:  # include `mode` only if the other arguments do not imply it
            names = [name for name in names if name != "mode"]
            names = names if modes == {stored_values["mode"]} else ["mode", *names]
        arguments = (f"{name}={parameters[name].code(values[name])}" for name in names)
        is_built_in = type(self).__module__.startswith("algstat_widgets.widgets")
        return (
            f"{'aw.widgets.' if is_built_in else ''}{type(self).__name__}({', '.join(arguments)})"
        )
