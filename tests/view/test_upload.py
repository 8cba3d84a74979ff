"""The questions, options and messages of the upload box, with a reader whose errors are fixed."""

import inspect

import pytest

import algstat_widgets as aw
from algstat_widgets.data.provenance import AmbiguousInputError, Interpretation
from algstat_widgets.view import Data, Explorer, Integer
from algstat_widgets.view.drawing.labels import abbreviate_labels
from algstat_widgets.view.forms import OPTIONS_BY_READER
from algstat_widgets.view.messages import remove_python_advice, rewrite_reader_error
from algstat_widgets.view.parameters import parse_typed_number
from tests.widgets.frontend_stub import (
    answer_question,
    get_frame,
    send_event,
    set_option,
    upload_text,
)


class AmbiguousData(Data):
    def read_content(self, source, header=None, totals=None):
        assert source.read() == b"content"
        if header is None:
            choices = {"Labels": True, "Counts": False}
            raise AmbiguousInputError(
                "What is row 1?",
                [Interpretation(label, {"header": value}) for label, value in choices.items()],
            )
        if not header and totals is None:
            choices = {"A total": True, "Data": False}
            raise AmbiguousInputError(
                "What is row 3?",
                [Interpretation(label, {"totals": value}) for label, value in choices.items()],
            )
        return aw.tables.Table([[1, 2], [3, 4], [4, 6]][header : 2 if totals else 3])


def require_two_rows(table):
    if table.shape[0] != 2:
        raise ValueError("This explorer draws 2 rows.")
    return table


class Total(Explorer):
    """The total of a table."""

    scale = Integer(1, 1, 10**6, "scale factor")
    data = AmbiguousData(lambda: aw.tables.Table([[0], [1]]), require_two_rows)

    def compute(self):
        return self.scale * self.data.counts.sum()

    def draw(self, picture, result):
        picture.caption = str(result)


@pytest.fixture
def explorer():
    explorer = Total()
    upload_text(explorer, "content")
    return explorer


def test_each_answer_previews_its_data_or_the_next_question(explorer):
    question = get_frame(explorer)["question"]
    assert (question["text"], explorer.error, explorer.result) == (
        "mine.csv: What is row 1?",
        "",
        1,
    )
    labels, counts = question["answers"]
    assert labels["preview"]["rows"] == [["1", "3", "4"], ["2", "4", "6"]]
    assert counts["description"] == "Next question: What is row 3?"
    assert counts["provisional"] and counts["preview"]["rows"][0] == ["1", "1", "2"]
    assert get_frame(explorer)["source"] is None


def test_answers_accumulate_and_can_be_undone(explorer):
    answer_question(explorer, "Counts")
    _, refused = get_frame(explorer)["question"]["answers"]
    assert (refused["refused"], refused["description"]) == (True, "This explorer draws 2 rows.")
    answer_question(explorer, "A total")
    frame = get_frame(explorer)
    assert (explorer.result, frame["question"], frame["source"]["name"]) == (10, None, "mine.csv")
    assert frame["upload"]["entries"] == {"header": "data", "totals": "leave out"}
    send_event(explorer, type="clear_upload_options")
    answer_question(explorer, "Labels")
    assert explorer.result == 17


def test_a_double_click_does_not_answer_the_next_question(explorer):
    question_id = get_frame(explorer)["question"]["id"]
    for _ in range(2):
        send_event(explorer, type="answer_question", id=question_id, index=1)
    assert get_frame(explorer)["question"]["text"] == "mine.csv: What is row 3?"


def test_a_question_survives_a_slider_and_can_be_answered_in_the_form(explorer):
    send_event(explorer, type="slide", name="scale", value=2)
    assert get_frame(explorer)["question"]
    set_option(explorer, "header", "labels")
    assert (explorer.result, get_frame(explorer)["question"]) == (34, None)


@pytest.mark.parametrize("event", [{"type": "reset"}, {"type": "cancel_question"}])
def test_a_dismissed_question_comes_back_without_a_new_upload(explorer, event):
    send_event(explorer, **event)
    assert (get_frame(explorer)["question"], get_frame(explorer)["upload"]["canReopen"]) == (
        None,
        True,
    )
    send_event(explorer, type="reopen_upload")
    answer_question(explorer, "Labels")
    assert explorer.result == 17


def test_a_suspended_explorer_releases_the_file_and_keeps_its_data(explorer):
    answer_question(explorer, "Labels")
    send_event(explorer, type="suspend")
    assert (get_frame(explorer)["upload"], get_frame(explorer)["source"]["name"]) == (
        None,
        "mine.csv",
    )
    set_option(explorer, "header", "data")
    assert (explorer.result, "Choose it again" in explorer.error) == (17, True)


def test_observers_get_the_data_without_their_source(explorer):
    changes = []
    explorer.observe(changes.append, "data")
    answer_question(explorer, "Labels")
    assert changes[0].new is explorer.data


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "Row 2 is incomplete. Pass missing='drop' to skip it, or missing='keep'.",
            "Row 2 is incomplete. Choose “missing values: leave out” to skip it, or "
            "“missing values: keep as a level”.",
        ),
        ("Two sheets. Name one with sheet=.", "Two sheets. Name one with “sheet”."),
        ("Too slow. Pass a larger seconds=.", "Too slow."),
        ("There are loops. If so, call graph.remove(loops).", "There are loops."),
        ("Row 2 has 'header=True'. It isn't a count.",) * 2,
    ],
)
def test_reader_errors_name_the_form_fields(message, expected):
    assert rewrite_reader_error(message, OPTIONS_BY_READER["read_table"]) == expected


@pytest.mark.parametrize("reader", OPTIONS_BY_READER)
def test_the_form_has_a_field_for_each_argument_of_the_reader(reader):
    arguments = inspect.signature(getattr(aw.io, reader)).parameters.keys()
    assert OPTIONS_BY_READER[reader].keys() == arguments - {"source", "categories"}


def test_captions_omit_advice_for_python():
    notes = ["Each edge counts once. To count weights, pass weight='w'.", "With 5 cases, p = 1."]
    assert remove_python_advice(notes) == "Each edge counts once. With 5 cases, p = 1."


def test_a_control_is_named_by_its_label(explorer):
    send_event(explorer, type="set", name="scale", value="0")
    assert explorer.error.startswith("“scale factor” must be between 1 and")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,000", 1000),
        (" 1,252,000 ", 1_252_000),
        ("100 000", 100_000),
        ("−1,234.5", -1234.5),
        ("0,125", 0.125),
        ("1,5", 1.5),
        ("7.175×10⁻²⁵", 7.175e-25),
        ("1×10¹²", 1e12),
        ("1e3", 1000),
        *((text, text) for text in ["10³", "1,00,0", "1 2", "", "x"]),
    ],
)
def test_numbers_are_read_as_explorers_print_them(text, expected):
    assert parse_typed_number(text) == expected


@pytest.mark.parametrize("max_length", [2, 3, 5, 9])
def test_abbreviations_stay_distinct(max_length):
    for labels in [("Anna", "Anne", "Carl", "Carla"), ("a_long_1_name", "a_long_2_name", "b")]:
        abbreviations = abbreviate_labels(labels, max_length)
        assert len(set(abbreviations)) == len(labels)
        assert max(map(len, abbreviations)) <= max(max_length, 3)
