"""Record the README's animation in real JupyterLab: `python -m scripts.readme_animation`."""

import io
import math
from pathlib import Path

from PIL import Image

from tests.browser.lab import launch_lab

FRAMES = 36


def main():
    with launch_lab() as lab, lab.open_notebook() as notebook:
        view = notebook.show_explorer(
            "import algstat_widgets as aw; aw.widgets.HardyWeinberg(data=(30, 49, 21))"
        )
        mouse, (x, y), frames = notebook.page.mouse, view.get_target_center("data"), []
        mouse.move(x, y)
        mouse.down()
        for frame in range(FRAMES):
            angle = 2 * math.pi * frame / FRAMES
            mouse.move(x + 45 * math.sin(angle), y + 45 * (1 - math.cos(angle)))
            view.wait_until_idle()
            frames.append(Image.open(io.BytesIO(view.root.screenshot())).convert("RGB"))
    palette = frames[FRAMES // 6].quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    path = Path(__file__).parents[1] / "docs" / "images" / "hardy-weinberg.gif"
    first.save(path, save_all=True, append_images=rest, duration=110, loop=0)


if __name__ == "__main__":
    main()
