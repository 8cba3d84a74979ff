"""An explorer's figure drawn in the two usual ways. This runs inside the kernel."""

import ipywidgets
from IPython import get_ipython
from IPython.display import display
from matplotlib_inline.backend_inline import set_matplotlib_formats

from algstat_widgets.view.drawing.theme import PALETTES
from algstat_widgets.view.export import figures

# For the explorers with no slider: a click, in picture units, and the one that undoes it.
CLICKS = {
    "OrientationGame": [(184, 205), (880, 400)],
    "HiddenNodes": [(208, 146)] * 2,
    "Identification": [(144, 216)] * 2,
}


def _slider(explorer, name):
    """Like the explorer's own or, with no name, one whose every step is a click."""
    if name is None:
        return ipywidgets.IntSlider(2, 0, 2)
    control = explorer.parameters()[name].control(explorer)
    limits = {key: control[key] for key in ("min", "max", "step")}
    return ipywidgets.FloatSlider(control["value"]["position"], **limits)


def _picture(explorer, name, value):
    """With nothing sent to the browser."""
    if name is None:
        x, y = CLICKS[type(explorer).__name__][value % 2]
        for target in explorer.picture.get_targets().values():
            left, top, width, height = target.box
            if 0 < x - left < width and 0 < y - top < height:
                explorer._apply(target.callback(x, y))
    else:
        explorer._apply({name: explorer.parameters()[name].from_control(explorer, value)})
    return explorer.picture


def with_interact(explorer, name):
    set_matplotlib_formats("png", bbox_inches=None)  # the default would draw each figure twice

    @ipywidgets.interact(value=_slider(explorer, name))
    def show(value):
        display(figures.to_figure(_picture(explorer, name, value), PALETTES["light"]))


def with_ipympl(explorer, name):
    """One figure for good, in which only the artists that changed are replaced. It has no 3D."""
    get_ipython().run_line_magic("matplotlib", "widget")
    import matplotlib.pyplot as plt

    size = explorer.picture.width, explorer.picture.height
    with plt.ioff():
        figure = plt.figure(figsize=[side / 100 for side in size], dpi=100)
    transform = figures.build_picture_transform(explorer.picture, figure)
    slider, artists = _slider(explorer, name), {}

    def show(_=None):
        panels = _picture(explorer, name, slider.value).panels
        marks = {mark.to_svg(): mark for panel in panels for mark in panel.marks}
        for key in artists.keys() - marks.keys():
            artists.pop(key).remove()
        for order, (key, mark) in enumerate(marks.items()):
            if key not in artists:
                artists[key] = figure.add_artist(
                    figures.create_artist(mark, PALETTES["light"], transform)
                )
            artists[key].set_zorder(order)
        figure.canvas.draw_idle()

    slider.observe(show, "value")
    show()
    display(slider, figure.canvas)
