"""Run chapters and store them with their outputs: `python scripts/store_notebooks.py [FILE…]`.

Widget views and state are left out. With one in place, a trusted notebook shows "model not
found" where it should show the still picture.
"""

import os
import sys
from pathlib import Path
from unittest.mock import patch

import nbformat
from nbclient import NotebookClient

from algstat_widgets.cli import list_chapter_paths, temporary_kernelspec

METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


def store_notebook(path):
    notebook = nbformat.read(path, as_version=4)
    with (
        temporary_kernelspec() as environment,
        patch.dict(os.environ, environment, TQDM_DISABLE="1"),
    ):
        NotebookClient(notebook, record_timing=False, store_widget_state=False).execute()
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for chapter in map(Path, sys.argv[1:] or list_chapter_paths()):
        store_notebook(chapter)
        print(f"Stored {chapter.name}")
