"""nbval checks the outputs. These check the rest of each stored chapter, and the order of all."""

import itertools
import re

import pytest

import algstat_widgets as aw
from tests.course.stored_notebooks import (
    CHAPTER_PATHS,
    DOCS_DIRECTORY,
    read_cells,
    read_code_cells,
    read_markdown,
)

NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
CHAPTER = re.compile(r"\b[01]\d\b")

parametrize_chapters = pytest.mark.parametrize("chapter", CHAPTER_PATHS)


def extract_numbers(text):
    return NUMBER.findall(re.sub(r"(?<=\d)[,_](?=\d{3})", "", text))


def shows_explorer(cell):
    texts = (output.get("data", {}).get("text/plain", "") for output in cell.get("outputs", []))
    return any(text.startswith("aw.widgets.") for text in texts)


def read_prerequisites(chapter):
    line = re.search(r"\*You need:\*.*|$", read_markdown(chapter))[0]
    return set(re.findall(r"\]\((\d\d)_", line))


def parse_table_rows(text, heading):
    """Return the cells of each body row of the Markdown table that starts with `heading`."""
    lines = text[text.index(heading) :].partition("\n\n")[0].splitlines()[2:]
    return [re.split(r"(?<!\\)\|", line)[1:-1] for line in lines]


@parametrize_chapters
def test_chapter_is_executed_with_images_and_no_widget_state(chapter):
    counts = [cell.execution_count for cell in read_code_cells(chapter)]
    assert counts == list(range(1, len(counts) + 1))
    assert "vnd.jupyter.widget" not in CHAPTER_PATHS[chapter].read_text("utf-8")
    for cell in read_code_cells(chapter):
        assert all(output.get("name") != "stderr" for output in cell.outputs)
        if shows_explorer(cell):
            assert "image/png" in cell.outputs[-1].data


@parametrize_chapters
def test_chapter_has_its_exercises_and_valid_links(chapter):
    text = "\n".join(cell.source for cell in read_cells(chapter))
    expected = [key for key in aw.course.exercises() if int(key.split(".")[0]) == int(chapter)]
    assert re.findall(r'exercise\("(.*?)"\)', text) == expected
    assert set(re.findall(r"\]\((\w+\.ipynb)\)", text)) <= {
        path.name for path in CHAPTER_PATHS.values()
    }


@parametrize_chapters
def test_decimals_in_the_lesson_come_from_a_cell(chapter):
    """Every decimal with three or more significant digits is some cell's number, rounded."""
    outputs = [output for cell in read_code_cells(chapter) for output in cell.outputs]
    texts = [output.get("text") or output.data["text/plain"] for output in outputs]
    sources = [cell.source for cell in read_code_cells(chapter)]
    computed = [float(number) for number in extract_numbers(" ".join(texts + sources))]
    for claim in extract_numbers(read_markdown(chapter).partition("## Exercises")[0]):
        if "." in claim and len(claim.replace(".", "").lstrip("0")) >= 3:
            half_unit = 0.5001 * 10 ** -len(claim.partition(".")[2])
            assert any(abs(value - float(claim)) <= half_unit for value in computed), claim


@parametrize_chapters
def test_explorer_cells_are_between_predict_and_notice_cells(chapter):
    lesson = read_cells(chapter)[2:]  # the course opens with a picture
    for before, cell, after in zip(lesson, lesson[1:], lesson[2:], strict=False):
        if shows_explorer(cell):
            assert "**Predict:**" in before.source, cell.source
            assert after.source.startswith("**Notice**"), cell.source


@parametrize_chapters
def test_quoted_controls_and_examples_exist(chapter):
    labels = set()
    for name in re.findall(
        r"aw\.widgets\.(\w+)\(", " ".join(c.source for c in read_code_cells(chapter))
    ):
        explorer_class = getattr(aw.widgets, name)
        labels |= {*explorer_class.presets}
        for parameter in explorer_class.parameters().values():
            options = getattr(parameter, "options", {}).values()  # for data, those of the reader
            labels |= {parameter.label, *(label for label in options if isinstance(label, str))}
    assert set(re.findall("“(.*?)”", read_markdown(chapter))) <= labels


def test_every_explorer_is_taught():
    text = "".join(
        cell.source
        for chapter in CHAPTER_PATHS
        if chapter != "00"
        for cell in read_code_cells(chapter)
    )
    for explorer in aw.widgets.catalog():
        assert f"aw.widgets.{explorer.__name__}(" in text


def test_contents_list_the_prerequisites():
    contents = parse_table_rows(read_markdown("00"), "| Chapter | Question")
    for chapter, (_, _, prerequisite_column) in zip(list(CHAPTER_PATHS)[1:], contents, strict=True):
        assert set(CHAPTER.findall(prerequisite_column)) == read_prerequisites(chapter), chapter


def test_syllabus_and_shorter_paths_include_all_prerequisites():
    teaching = (DOCS_DIRECTORY / "teaching.md").read_text("utf-8")
    weeks = [CHAPTER.findall(row[1]) for row in parse_table_rows(teaching, "| Week |")]
    syllabus = list(itertools.chain(*weeks))
    assert sorted(syllabus) == list(CHAPTER_PATHS)
    for path in (
        syllabus,
        *(CHAPTER.findall(row[1]) for row in parse_table_rows(teaching, "| Path |")),
    ):
        for index, chapter in enumerate(path):
            assert read_prerequisites(chapter) <= set(path[:index]), chapter


def test_each_term_is_defined_where_the_glossary_says():
    for terms, _, chapter_column in parse_table_rows(
        (DOCS_DIRECTORY / "notation.md").read_text("utf-8"), "| Term |"
    ):
        for term, chapter in itertools.product(terms.split(","), CHAPTER.findall(chapter_column)):
            assert f"**{term.strip().lower()}" in read_markdown(chapter).lower(), (term, chapter)
