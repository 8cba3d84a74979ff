"""The `algstat-widgets` command."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from .. import __version__
from .launch import copy_course, list_chapter_paths, run_jupyterlab, temporary_kernelspec

__all__ = ["copy_course", "list_chapter_paths", "main", "temporary_kernelspec"]


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="algstat-widgets",
        description="Copy the course to a directory and open it in JupyterLab. "
        "Existing files are never overwritten.",
        epilog="Other options go to JupyterLab, such as --no-browser or --port=8890.",
        allow_abbrev=False,
    )
    parser.add_argument("directory", nargs="?", type=Path, help="default: algstat-course")
    parser.add_argument(
        "--warm-up",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="compile the numerical kernels in the background, if they are not cached yet",
    )
    parser.add_argument("--version", action="version", version=__version__)
    mode_group = parser.add_argument_group(
        "instead of starting JupyterLab"
    ).add_mutually_exclusive_group()
    mode_group.add_argument("--copy-only", action="store_true", help="only copy the course")
    mode_group.add_argument("--check", action="store_true", help="check the installation")
    mode_group.add_argument(
        "--html",
        metavar="SITE",
        type=Path,
        help="write the chapters, or the notebooks in the directory if one is given, as web pages",
    )
    mode_group.add_argument(
        "--links", metavar="URL", help="print links to your repository's chapters"
    )
    links_group = parser.add_argument_group("with --links")
    links_group.add_argument("--hub", metavar="URL", help="your JupyterHub, for nbgitpuller links")
    links_group.add_argument(
        "--branch", help="default: the branch in the URL, or else the repository's default"
    )
    return parser


def _find_notebooks(directory: Path | None) -> list[Path]:
    paths = sorted(directory.expanduser().glob("*.ipynb")) if directory else list_chapter_paths()
    if not paths:
        raise ValueError(f"Expected .ipynb files in {directory}, found none.")
    return paths


def _copy_and_launch(options: argparse.Namespace, lab_options: list[str]) -> int:
    directory = (options.directory or Path("algstat-course")).expanduser().resolve()
    try:
        modified_paths = copy_course(directory)
    except OSError as error:
        raise ValueError(f"Cannot copy the course to {directory}: {error.strerror}.") from None
    print(f"The course is in {directory}", flush=True)
    for path in modified_paths:
        print(f"Kept your {path.name}; rename it to get a new copy.", flush=True)
    return 0 if options.copy_only else run_jupyterlab(directory, lab_options, options.warm_up)


def _dispatch_command(options: argparse.Namespace, lab_options: list[str]) -> int:
    if options.check:
        from .check import run_checks

        return run_checks()
    if options.html:
        from .static_site import build_site

        output_directory = options.html.expanduser().resolve()
        print(f"Open {build_site(_find_notebooks(options.directory), output_directory)}")
    elif options.links:
        from .links import format_chapter_links

        print(
            format_chapter_links(options.links, list_chapter_paths(), options.hub, options.branch)
        )
    else:
        return _copy_and_launch(options, lab_options)
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with `arguments` (default: `sys.argv`), and return its exit status."""
    parser = _build_parser()
    options, lab_options = parser.parse_known_args(arguments)
    if "--port" in lab_options or "--ip" in lab_options:
        parser.error("join an option to its value, as in --port=8890")
    if lab_options and (options.check or options.html or options.links):
        parser.error(f"unrecognized arguments: {' '.join(lab_options)}")
    if (options.hub or options.branch) and not options.links:
        parser.error("--hub and --branch go with --links")
    try:
        return _dispatch_command(options, lab_options)
    except (ValueError, OSError) as error:
        parser.exit(1, f"{error}\n")
