import csv
import io
import json

from hypothesis import given
from hypothesis import strategies as st

from topicsite.support import tables

texts = st.text(st.sampled_from('=+-@\t\r\n",;a \u2028'), max_size=8)


@given(st.lists(texts))
def test_csv_keeps_every_text_and_no_cell_is_a_formula(cells):
    written = "".join(tables.csv_lines(["text"], [{"text": cell} for cell in cells]))
    _, *read = (row[0] for row in csv.reader(io.StringIO(written, newline="")))
    assert [cell.removeprefix("'") for cell in read] == cells
    assert not any(cell.lstrip(" ").startswith(tuple("=+-@\t\r")) for cell in read)


def test_a_negative_number_stays_a_number():
    assert list(tables.csv_lines(["votes"], [{"votes": -3}]))[1] == "-3\r\n"


@given(st.lists(texts))
def test_json_and_json_lines_hold_the_same_rows(cells):
    rows = [{"text": cell} for cell in cells]
    assert json.loads("".join(tables.json_pieces(rows))) == rows
    assert [json.loads(line) for line in "".join(tables.jsonl_lines(rows)).splitlines()] == rows
