"""The base class of all explorers."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING or find_spec("anywidget"):
    from .frontend.jupyter import JupyterExplorer as _Base
else:
    from .model import ExplorerModel as _Base


class Explorer(_Base):
    """Parameters, one call into the mathematics, and a drawing.

    A subclass declares its parameters and implements `compute` and `draw`. `ExplorerModel`
    documents these and all other members.

    An explorer is a Jupyter widget, and so also takes `layout=` and `on_msg`. Where anywidget is
    not installed it is only an `ExplorerModel`, and the same subclasses run without Jupyter.
    """
