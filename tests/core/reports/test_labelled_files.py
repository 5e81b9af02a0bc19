"""Stata and SPSS files, read back by pyreadstat."""

import io
import re
from datetime import date, datetime

import pyarrow as pa
import pyreadstat
import pytest
from pandas.io.stata import StataParser

from core.errors import UserError
from core.files import writing
from core.reports import labelled_files
from core.reports.labelled_files import labelled, legal_names
from core.reports.table_files import writer_for

READERS = {".dta": pyreadstat.read_dta, ".sav": pyreadstat.read_sav}
NOTE = "ملاحظة 한국어 " * 300
COLUMNS = {
    "步数": (pa.float64(), [1.25, None], "步" * 200, ()),
    "end": (pa.date32(), [date(1931, 2, 3), None], "Last day", ()),
    "never": (pa.date32(), [None, None], "No dates", ()),
    "arm": (pa.string(), ["Ходьба", None], "Группа", ("control", "Ходьба")),
    "dose": (pa.string(), ["0", "20"], "Dose", ("0", "20")),
    "fell": (pa.string(), [None, "yes"], "Fell", ("yes",)),
    "valid": (pa.bool_(), [False, None], "Valid", ()),
    "note": (pa.string(), [NOTE, None], "Note", ()),
    "blank": (pa.string(), [None, None], "Blank", ()),
}
SCHEMA = pa.schema(labelled(pa.field(n, c[0]), *c[2:]) for n, c in COLUMNS.items())
ROWS = pa.table({name: each[1] for name, each in COLUMNS.items()}, SCHEMA)


@pytest.mark.parametrize("suffix", READERS)
def test_labels_dates_and_blanks_come_back(tmp_path, suffix):
    with writing(path := tmp_path / f"table{suffix}") as file:
        writer_for(suffix)(file, SCHEMA, [ROWS[:1], ROWS[1:]])
    frame, about = READERS[suffix](path)
    first = [1.25, date(1931, 2, 3), None, 2, 0, None, 0, NOTE.strip(), ""]
    second = [None, None, None, None, 20, 1, None, "", ""]
    frame["note"] = frame["note"].str.strip()
    assert frame.astype(object).where(frame.notna(), None).values.tolist() == [first, second]
    assert list(frame)[:2] == ["v1", "end_var"]
    assert re.fullmatch(r"步+\.\.\.", about.column_labels[0])
    assert about.column_names_to_labels["arm"] == "Группа"
    assert about.variable_value_labels == {
        "arm": {1: "control", 2: "Ходьба"},
        "dose": {0: "0", 20: "20"},
        "fell": {0: "no", 1: "yes"},
        "valid": {0: "no", 1: "yes"},
    }
    assert about.creation_time == datetime(2000, 1, 1)
    assert [*tmp_path.iterdir()] == [path]


@pytest.mark.parametrize("suffix", READERS)
def test_a_table_with_no_rows_keeps_its_columns(tmp_path, suffix):
    with writing(path := tmp_path / f"table{suffix}") as file:
        writer_for(suffix)(file, SCHEMA, [])
    assert READERS[suffix](path)[0].shape == (0, len(SCHEMA))


def test_a_file_that_has_a_name_as_on_windows_leaves_nothing_beside_it(tmp_path):
    with (path := tmp_path / "table.sav").open("w+b") as file:
        writer_for(".sav")(file, SCHEMA, [ROWS])
    frame, about = pyreadstat.read_sav(path)
    assert (len(frame), about.creation_time.year, [*tmp_path.iterdir()]) == (2, 2000, [path])


def test_names_are_legal_and_differ():
    long = "a_very_long_name_of_a_questionnaire_item_"
    names = legal_names(["Größe", "6mwt", "with", "é", "e", f"{long}1", f"{long}2", "步", "v8"])
    assert names[:5] == ["grosse", "v6mwt", "with_var", "e_2", "e"]
    assert len(set(names)) == len(names)
    assert all(re.fullmatch(r"[a-z]\w{0,31}", each, re.ASCII) for each in names)


@pytest.mark.parametrize("suffix", READERS)
def test_a_table_too_large_to_hold_is_refused(monkeypatch, suffix):
    monkeypatch.setattr(labelled_files, "MOST_CELLS", 3 * len(SCHEMA))
    with pytest.raises(UserError, match=r"over 3 rows.*\.parquet"):
        writer_for(suffix)(io.BytesIO(), SCHEMA, [ROWS, ROWS])


def test_no_name_is_one_that_pandas_would_change_for_stata():
    reserved = StataParser().RESERVED_WORDS
    assert set(legal_names(sorted(reserved))).isdisjoint(reserved)
