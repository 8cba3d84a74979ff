"""An explorer's parameters: traits that validate their value and describe their control."""

import copy
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, override

from traitlets import HasTraits, TraitType

from ..core.validation import as_choice, as_integer, as_number

# The explorer that has a parameter. It is untyped so that an override can name its own subclass.
type Owner = Any
# The JSON description of a control. Its "kind" selects a builder in `static/controls.js`.
type Control = dict[str, Any]

_GROUPED_DIGITS = re.compile(r"[-+]?[1-9]\d{0,2}(?:[,\s]\d{3})+(?:\.\d*)?(?:e.*)?")
_PLAIN_CHARACTERS = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")


def parse_typed_number(entry: object) -> object:
    """Parse a number written as `format_number` prints it, or with a decimal comma.

    Other text is returned unchanged, for the parameter to refuse.

    Examples
    --------
    >>> [parse_typed_number(text) for text in ["1,000", "0,25", "−2×10⁻³", "many"]]
    [1000.0, 0.25, -0.002, 'many']
    """
    if not isinstance(entry, str):
        return entry
    text = re.sub(r"×10(?=[⁻⁰¹²³⁴-⁹])", "e", entry.strip())
    if re.search(r"(?<![e⁻⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹]", text):  # a power such as 10³ is not 103
        return entry
    text = text.translate(_PLAIN_CHARACTERS)
    is_grouped = _GROUPED_DIGITS.fullmatch(text)
    try:
        return float(re.sub(r"[,\s]", "", text) if is_grouped else text.replace(",", "."))
    except ValueError:
        return entry


class Parameter[T](TraitType[T, Any]):
    """A trait whose changes go through `Explorer.update`.

    Parameters
    ----------
    default : object
        The initial value.
    label : str
        The text next to the control. With no label there is no control.
    mode : str, optional
        The value of the explorer's `mode` parameter in which the control is shown. Setting this
        parameter switches to that mode.

    Attributes
    ----------
    name : str
        The name under which the explorer declares the parameter.
    initial : object
        The value of `default`.
    """

    name: str

    def __init__(self, default: object, label: str = "", *, mode: str | None = None) -> None:
        super().__init__()
        self.initial, self.label, self.mode = default, label, mode

    @override
    def get(self, obj: Owner, cls: type | None = None) -> T:
        return self.unwrap_value(obj.runtime_state.values[self.name])

    @override
    def set(self, obj: Owner, value: object) -> None:
        obj.update(**{self.name: value})

    def get_stored_default(self) -> Any:
        """Validate the default.

        Returns
        -------
        object
            The default, as `wrap_value` returns it.
        """
        return self.wrap_value(self.initial)

    def wrap_value(self, value: Any) -> Any:
        """Validate a value, and convert it to the form that the explorer stores.

        Parameters
        ----------
        value : object
            The value that was assigned.

        Returns
        -------
        object
            The stored form.
        """
        return self.convert(value)

    def unwrap_value(self, stored: Any) -> T:
        """Invert `wrap_value`.

        Parameters
        ----------
        stored : object
            The stored form.

        Returns
        -------
        object
            The value of the explorer's attribute.
        """
        return stored

    def run_validator(self, explorer: HasTraits, stored: object) -> object:
        """Apply the explorer's `@validate` method for this parameter, if it has one.

        Parameters
        ----------
        explorer : Explorer
            The explorer that has this parameter.
        stored : object
            The proposed value, as `wrap_value` returns it.

        Returns
        -------
        object
            The value to store.
        """
        proposed = self.unwrap_value(stored)
        validated = self._validate(explorer, proposed)  # traitlets has no public entry point
        return stored if validated is proposed else self.wrap_value(validated)

    def convert(self, value: Any) -> T:
        """Validate and normalize a value.

        Parameters
        ----------
        value : object
            The value that was assigned.

        Returns
        -------
        object
            The normalized value.

        Raises
        ------
        ValueError
            If `value` is invalid.
        """
        return value

    def snap(self, value: Any) -> Any:
        """Round a value that the pointer produced.

        Parameters
        ----------
        value : object
            The value from a target's callback.

        Returns
        -------
        object
            The nearest valid value.
        """
        return value

    def code(self, value: T) -> str:
        """Format a value for the explorer's `repr`.

        Parameters
        ----------
        value : object
            A value of this parameter.

        Returns
        -------
        str
            A Python expression for `value`.
        """
        return repr(value)

    def control(self, explorer: Owner) -> Control | None:
        """Describe the control to the page.

        Parameters
        ----------
        explorer : Explorer
            The explorer that has this parameter.

        Returns
        -------
        dict or None
            The control's "kind", "value" and settings, or None for no control.
        """
        return None

    def from_control(self, explorer: Owner, entered: Any) -> Any:
        """Interpret an entry in the control.

        Parameters
        ----------
        explorer : Explorer
            The explorer that has this parameter.
        entered : object
            The JSON value that the page sent.

        Returns
        -------
        object
            The value to assign.
        """
        return entered


class Slider(Parameter[Any]):
    """A number with a slider and a text box.

    Parameters
    ----------
    default : float
        The initial value.
    low : float
        The minimum.
    high : float
        The maximum.
    label : str
        The text next to the control. With no label there is no control.
    step : float
        The slider's increment, in powers of ten if `log` is true.
    log : bool
        Whether the slider's scale is logarithmic.
    mode : str, optional
        The value of the explorer's `mode` parameter in which the control is shown. Setting this
        parameter switches to that mode.
    """

    def __init__(
        self,
        default: float,
        low: float,
        high: float,
        label: str,
        *,
        step: float = 0.01,
        log: bool = False,
        mode: str | None = None,
    ) -> None:
        super().__init__(default, label, mode=mode)
        self.low, self.high, self.step, self.log = low, high, step, log

    @override
    def convert(self, value: Any) -> float:
        return as_number(value, self.name, self.low, self.high)

    @override
    def snap(self, value: Any) -> float:
        rounded = float(f"{value:.3g}") if self.log else round(value / self.step) * self.step
        return min(max(round(rounded, 12), self.low), self.high)

    def _to_position(self, value: float) -> float:
        return math.log10(value) if self.log else value

    @override
    def control(self, explorer: Owner) -> Control:
        value, low, high = (
            self.get(explorer),
            self._to_position(self.low),
            self._to_position(self.high),
        )
        if self.log:  # a browser stops only at whole steps, so round both ends outwards
            low = round(math.floor(low / self.step + 1e-9) * self.step, 12)
            high = round(math.ceil(high / self.step - 1e-9) * self.step, 12)
        return {
            "kind": "slider",
            "min": low,
            "max": high,
            "step": self.step,
            "digits": len(f"{self.high:.0f}"),
            "value": {"position": self._to_position(value), "text": f"{value:z.10g}"},
        }

    @override
    def from_control(self, explorer: Owner, entered: Any) -> Any:
        if isinstance(entered, str):
            return parse_typed_number(entered)
        return self.snap(10**entered if self.log else entered)


class Integer(Slider):
    """An integer with a slider and a text box.

    Parameters
    ----------
    default : int
        The initial value.
    low : int
        The minimum.
    high : int
        The maximum.
    label : str
        The text next to the control. With no label there is no control.
    log : bool
        Whether the slider's scale is logarithmic.
    mode : str, optional
        The value of the explorer's `mode` parameter in which the control is shown. Setting this
        parameter switches to that mode.
    """

    def __init__(
        self,
        default: int,
        low: int,
        high: int,
        label: str = "",
        *,
        log: bool = False,
        mode: str | None = None,
    ) -> None:
        super().__init__(default, low, high, label, step=0.05 if log else 1, log=log, mode=mode)

    @override
    def convert(self, value: Any) -> int:
        return as_integer(value, self.name, self.low, self.high)

    @override
    def snap(self, value: Any) -> int:
        return round(super().snap(value))


class Switch(Parameter[bool]):
    """A boolean with a checkbox. It takes the arguments of `Parameter`."""

    @override
    def convert(self, value: Any) -> bool:
        if value not in (True, False):
            raise ValueError(f"{self.name} must be True or False, not {value!r}.")
        return bool(value)

    @override
    def control(self, explorer: Owner) -> Control:
        return {"kind": "switch", "value": self.get(explorer)}


class Choice(Parameter[str]):
    """One of several strings, with a menu.

    Parameters
    ----------
    options : sequence or mapping
        The valid values, of which the first is the default. A mapping gives the text of each.
    label : str
        The text next to the control. With no label there is no control.
    mode : str, optional
        The value of the explorer's `mode` parameter in which the control is shown. Setting this
        parameter switches to that mode.
    """

    def __init__(
        self,
        options: Sequence[str] | Mapping[str, str],
        label: str = "",
        *,
        mode: str | None = None,
    ) -> None:
        self.options = options if isinstance(options, Mapping) else {name: name for name in options}
        super().__init__(next(iter(self.options)), label, mode=mode)

    @override
    def convert(self, value: Any) -> str:
        return as_choice(value, self.name, self.options)

    @override
    def control(self, explorer: Owner) -> Control:
        options = [list(option) for option in self.options.items()]
        return {"kind": "choice", "options": options, "value": self.get(explorer)}


class Text(Parameter[str]):
    """A string with a one-line text box. It takes the arguments of `Parameter`."""

    @override
    def convert(self, value: Any) -> str:
        if not isinstance(value, str):
            raise ValueError(f"{self.name} must be text, not {value!r}.")
        return value

    @override
    def control(self, explorer: Owner) -> Control:
        return {"kind": "text", "value": self.get(explorer)}


class Value(Parameter[Any]):
    """A value with no control, such as one that clicks set.

    Parameters
    ----------
    default : object
        The initial value.
    read : callable
        Validates and normalizes a value. By default, it makes a deep copy.
    """

    def __init__(self, default: object, read: Callable[[Any], Any] = copy.deepcopy) -> None:
        super().__init__(default)
        self._read = read

    @override
    def convert(self, value: Any) -> Any:
        try:
            return self._read(value)
        except TypeError:
            raise ValueError(f"{self.name} cannot be {value!r}.") from None
