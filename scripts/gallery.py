"""Write docs/gallery.md and its pictures: `python -m scripts.gallery`, after `make notebooks`."""

from io import BytesIO
from pathlib import Path

from PIL import Image

from algstat_widgets.cli import list_chapter_paths
from algstat_widgets.cli.static_site import Chapter, collect_gallery
from algstat_widgets.view.export.animation import quantize_image

DOCS = Path(__file__).parents[1] / "docs"
WIDTH = 800


def main():
    output_directory = DOCS / "images" / "gallery"
    output_directory.mkdir(exist_ok=True)
    for old_image in output_directory.glob("*.png"):
        old_image.unlink()
    parts = [
        "# Gallery",
        "Every explorer in `aw.widgets`. `python -m scripts.gallery` writes this page.",
    ]
    for entry in collect_gallery([Chapter.read(path) for path in list_chapter_paths()]):
        image = Image.open(BytesIO(entry.png))
        image.thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
        quantize_image(image).save(output_directory / f"{entry.name}.png", optimize=True)
        description = entry.description
        if entry.chapter:
            notebook = Path(entry.chapter.filename).with_suffix(".ipynb")
            description += f" See [{entry.chapter.title}](../notebooks/{notebook})."
        parts += [
            f"## {entry.name}",
            description,
            f"![{entry.name}](images/gallery/{entry.name}.png)",
        ]
    (DOCS / "gallery.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
