"""Quotation marks, and the limits that are checked while a table is read."""

import csv
import gzip
import io
import subprocess
import sys
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.errors import UserError
from core.readers import table
from core.readers.cohort import find_cohort
from core.readers.devices import gpx
from core.readers.files import find_files
from core.readers.options import DEFAULT_OPTIONS
from core.readers.patients import read_patients
from core.readers.wearables import read_exports
from tests.workbooks import xlsx

HEADER = "patient_id,name,clinic,sex\n"
REUSING_FILES = settings(max_examples=200, suppress_health_check=list(HealthCheck))


@pytest.mark.parametrize(
    "rows",
    [
        'A2,Bob,",male\nA3,Cy,",female\nA4,Di,South,female\n',
        'A2,"Bob,North,male\nA3,"Cy",North,female\n',
        'A2,Bob,North,"\nA3,Cy,North,"\n',
        'A2,"Bob,North,male\nA3,Cy,North,female\n',
        'A2,Bob,"\nA3,Cy,"\n',
        'A2,",",male\n',
    ],
)
def test_a_stray_quotation_mark_is_refused_with_its_line(write, rows):
    with pytest.raises(UserError, match=r"line 3 has a (stray )?quotation mark"):
        read_patients(write(f"{HEADER}A1,Ann,North,female\n{rows}"))


@REUSING_FILES
@given(
    st.lists(
        st.lists(st.sampled_from(["x", "", '"', '"x', 'x"', '"x"']), min_size=3, max_size=3),
        min_size=1,
        max_size=5,
    )
)
def test_no_row_is_ever_swallowed(write, cells):
    rows = "".join(f"A{at},{','.join(row)}\n" for at, row in enumerate(cells))
    try:
        found = read_patients(write(f"patient_id,a,b,c\n{rows}")).rows
    except UserError:
        return
    assert [row.values["patient_id"] for row in found] == [f"A{at}" for at in range(len(cells))]


@pytest.mark.parametrize("separator", ",;\t")
def test_a_cell_of_several_lines_is_still_read(write, separator):
    problems = 'angina, gout\nasthma, hay fever, "back pain"\nosteoporosis'
    rows = [
        ["patient_id", "conditions", "name"],
        ["A1", problems, 'Ann "Nan" One'],
        ["A2", "", "Bo"],
    ]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    first, second = read_patients(write(text.getvalue())).rows
    assert (len(first.values["conditions"]), first.values["name"]) == (6, 'Ann "Nan" One')
    assert second.values["name"] == "Bo"


def test_a_ditto_mark_takes_no_row_from_a_cohort(write):
    path = write('patient_id,date,steps,notes\nP1,2024-05-14,2000,"\nP2,2024-05-14,3000,"\n')
    with pytest.raises(UserError, match=r"P1,2024-05-14.*stray quotation mark"):
        find_cohort([path], [], DEFAULT_OPTIONS, lambda block: lambda: bytes(block))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{HEADER}A1,{'x' * 120_000},,\n", "line 2 has a cell of over 100,000"),
        (f'{HEADER}A1,"{"x" * 200_000}",,\n', "line 2 has a cell of over 100,000"),
        (HEADER + "A1,,,\n" * 70 + f"A2,{'x' * 3_000_000},,\n", "line 72 has a cell of over"),
        ("patient_id" + ",c" * 20_000 + "\nA1\n", "over 16,384 columns"),
        ("patient_id" + ",column" * 200_000 + "\nA1\n", "over 16,384 columns"),
        ("patient_id\n" + "A\n" * 200_001, "over 200,000 rows"),
    ],
    ids=range(6),
)
def test_each_limit_is_named(write, text, cause):
    with pytest.raises(UserError, match=cause):
        read_patients(write(text))


def test_a_sheet_saved_with_all_its_empty_rows_is_read(write):
    assert len(read_patients(write(f"{HEADER}A1,Ann,,\n" + ",,,\n" * 1_048_574)).rows) == 1


def test_an_id_too_long_for_a_spreadsheet_is_refused(write):
    with pytest.raises(UserError, match="rounded"):
        read_patients(write(xlsx(A=[["patient_id"], [12345678901234567]]), "a.xlsx"))


MEASURE = """
import sys
from pathlib import Path
from zoneinfo import ZoneInfo
from core.errors import UserError
from core.readers.patients import read_patients
from core.readers.wearables import read_exports
try:
    {}
except UserError as error:
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    print(int(peak) >> 10, error)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory from /proc")
@pytest.mark.parametrize(
    ("row", "call", "cause"),
    [
        (
            b"P1,2024-05-13 14:00,1\n",
            "read_exports([Path(sys.argv[1])], lambda _: ZoneInfo('UTC'))",
            "over 4 GB",
        ),
        (b"P1,,\n", "read_patients(Path(sys.argv[1]))", "over 200,000 rows"),
    ],
    ids=["wearable", "patients"],
)
def test_five_gigabytes_are_refused_in_little_memory(write, row, call, cause):
    member = gzip.compress(row * ((16 << 20) // len(row)))
    path = write(gzip.compress(b"patient_id,time,steps\n") + member * 320, "big.csv.gz")
    command = [sys.executable, "-c", MEASURE.format(call), path]
    said = subprocess.check_output(command, text=True, cwd=Path(__file__).parents[3])
    assert cause in said
    assert int(said.split()[0]) < 500


def test_a_fault_in_a_reader_is_not_called_a_cut_off_file(write, monkeypatch):
    def faulty(files, job):
        with job.reading(files[0]):
            return {}["missing"]

    monkeypatch.setattr(gpx, "read", faulty)
    path = write('<gpx xmlns="http://www.topografix.com/GPX/1/1"></gpx>', "a.gpx")
    with pytest.raises(UserError, match=r"fault in StrideRx.*KeyError at") as raised:
        read_exports([path], lambda _: ZoneInfo("UTC"))
    assert "cut off" not in str(raised.value)


def cells_of(path):
    with find_files([path]) as (file,):
        known = lambda keys: dict(enumerate(keys)) if "note" in keys else {}  # noqa: E731
        columns = table.read_table(file, known, DEFAULT_OPTIONS).columns.values()
    return [*zip(*(each.texts.take(each.codes).to_pylist() for each in columns), strict=True)]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("held", [0, 1 << 20])
def test_a_table_is_the_same_wherever_its_chunks_end(tmp_path, monkeypatch, end, held):
    notes = ["é", "two\nlines", 'a "word"', "", "x"]
    rows = [(f"2024-03-20 10:{at:02}", notes[at % 5]) for at in range(12)]
    text = io.StringIO()
    quoting = {"quoting": csv.QUOTE_ALL} if held else {}
    csv.writer(text, lineterminator="\0\n", **quoting).writerows([["Log"], ["time", "note"], *rows])
    (path := tmp_path / "a.csv").write_bytes(text.getvalue().replace("\0\n", end).encode())
    monkeypatch.setattr(table, "HELD_UNCODED", held)
    monkeypatch.setattr(table, "LONGEST_LINE", 2)
    monkeypatch.setattr(table, "_check_text", lambda *given: None)
    for size in range(50, 90):
        monkeypatch.setattr(table, "_CHUNK", size)
        assert cells_of(path) == rows


@pytest.mark.parametrize("separator", ",;\t|")
def test_cells_that_are_only_wrapped_in_quotes_are_not_read_one_by_one(
    write, monkeypatch, separator
):
    monkeypatch.setattr(table, "_checked_rows", None)
    text = '"id","note"\n"A 1",3\n"",\n'.replace(",", separator)
    assert cells_of(write(text)) == [("A 1", "3"), ("", "")]
