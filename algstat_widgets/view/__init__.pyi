from .caching import remembered
from .data_parameter import Data
from .drawing.panel import Panel, format_target_id
from .explorer import Explorer
from .model import ExplorerModel
from .parameters import Choice, Integer, Parameter, Slider, Switch, Text, Value
from .picture import Picture
from .scene.scene import Scene

__all__ = [
    "Choice",
    "Data",
    "Explorer",
    "ExplorerModel",
    "Integer",
    "Panel",
    "Parameter",
    "Picture",
    "Scene",
    "Slider",
    "Switch",
    "Text",
    "Value",
    "format_target_id",
    "remembered",
]
