import csv
import gzip
import io
import random
import re
import zipfile

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import UnknownHeadingsError, UserError
from core.lifelog.merge import daily_steps
from core.readers import dates, splitting
from core.readers.cohort import find_cohort
from core.readers.options import DEFAULT_OPTIONS
from core.readers.participant_files import SpooledFile, read_participant_files
from core.readers.table import Column
from core.store.scratch_file import scratch_file_in
from tests.cohorts import HEADER, lines
from tests.helpers import UTC

PACES = {"P1": 11, "P2": 12, "P10": 13}
ROWS = [line for person, pace in PACES.items() for line in lines(person, 3, pace)]
STEPS = {person: [144 * pace] * 3 for person, pace in PACES.items()}


@pytest.fixture
def steps(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(splitting, "CHUNK", 20_000)
    monkeypatch.setattr(splitting, "WORTH_KEEPING", 2000)
    monkeypatch.setattr(splitting, "MOST_HELD", 5000)
    monkeypatch.setattr(splitting, "DATE_EVERY", 1000)

    def read(files):
        try:
            return list(
                daily_steps(
                    read_participant_files(files, UTC, DEFAULT_OPTIONS)[0].recording, UTC
                ).values()
            )
        except UserError as error:
            return str(error)

    def steps(*paths, known=()):
        with scratch_file_in(tmp_path_factory.mktemp("spool")) as spool:
            everyone = find_cohort(paths, known, DEFAULT_OPTIONS, spool.keep).participants.values()
            return {files.person: read(files) for files in everyone}

    return steps


def resaved(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


CELLS = list(csv.reader([HEADER, *ROWS]))
MERGED = {
    "plain": HEADER + "".join(ROWS),
    "by time": HEADER + "".join(sorted(ROWS, key=lambda row: row.split(",")[1])),
    "shuffled": HEADER + "".join(random.Random(0).sample(ROWS, len(ROWS))),
    "no last newline": (HEADER + "".join(ROWS)).strip(),
    "spreadsheet": "\ufeffOur study\r\n\r\n" + resaved([*CELLS, [""] * 4], delimiter=";"),
    "quoted": resaved(CELLS, quoting=csv.QUOTE_ALL),
    "ID last, with notes": resaved(
        [[*row[1:], "a\nnote" if row is not CELLS[0] else "notes", row[0]] for row in CELLS]
    ),
    "joined files": HEADER
    + "".join(ROWS[:900])
    + "\n"
    + HEADER
    + "".join(ROWS[900:])
    + "Total,,,9\n",
    "letter case": HEADER + "".join(ROWS[:5] + [row.lower() for row in ROWS[5:800]] + ROWS[800:]),
}


@pytest.mark.parametrize("name", MERGED)
def test_a_merged_table_gives_each_person_their_own_rows(steps, write, name):
    assert steps(write(MERGED[name])) == STEPS


def test_compressed_or_in_a_workbook(steps, write, tmp_path):
    assert steps(write(gzip.compress(MERGED["plain"].encode()), "all.csv.gz")) == STEPS
    book = openpyxl.Workbook()
    for row in CELLS:
        book.active.append(row)
    book.save(tmp_path / "all.xlsx")
    assert steps(tmp_path / "all.xlsx") == STEPS


def test_a_fault_is_one_participants_unless_it_hides_whose_a_row_is(steps, write):
    found = steps(
        write(MERGED["plain"].replace("P2,2024-05-01 00:10,60,0", "P2,2024-05-01 00:10,60,x"))
    )
    assert "this participant's row 3: “x”" in found.pop("P2")
    assert found == {"P1": STEPS["P1"], "P10": STEPS["P10"]}
    with pytest.raises(UserError, match="rows with no ID"):
        steps(write(MERGED["plain"].replace("P2,2024-05-01 00:10", ",2024-05-01 00:10")))
    with pytest.raises(UnknownHeadingsError):
        steps(write("wer,wann,Schritte\nP1,2024-05-01 10:00,5\n"))


def test_the_whole_table_settles_the_order_of_one_persons_dates(steps, write):
    early, late = (
        lines(p, 2, first=day, form="%d/%m/%Y %H:%M")
        for p, day in (("A", "2024-05-01"), ("B", "2024-05-20"))
    )
    assert steps(write(HEADER + "".join(early + late))) == {"A": [2880] * 2, "B": [2880] * 2}
    assert "day or the month" in steps(write(HEADER + "".join(early)))["A"]


def nameless(person):
    return "".join(line.partition(",")[2] for line in [HEADER, *lines(person, 3, PACES[person])])


def apple(person):
    record = (
        '<Record type="HKQuantityTypeIdentifierStepCount" sourceName="Phone" unit="count" '
        'startDate="2024-05-0{0} 10:00:00 +0000" '
        'endDate="2024-05-0{0} 10:30:00 +0000" value="{1}"/>'
    )
    records = "\n".join(record.format(day, 144 * PACES[person]) for day in (1, 2, 3))
    return f'<?xml version="1.0"?>\n<HealthData locale="en_GB">\n{records}\n</HealthData>'


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def each(name, content):
    return {name.format(person): content(person) for person in PACES}


def apple_zip(person):
    return zipped({"apple_health_export/export.xml": apple(person)})


LAYOUTS = {
    "a file each": each("{}.csv", nameless),
    "a folder each": each("{}/minutes.csv", nameless),
    "an archive each": each("{}.zip", apple_zip),
    "a brand's folder each": each("{}/apple_health_export/export.xml", apple),
    "within a folder": each("data/{}/export.xml", apple),
    "one archive of archives": {"all.zip": zipped(each("{}.zip", apple_zip))},
    "one archive of folders": {"all.zip": zipped(each("study/{}/export.xml", apple))},
    "one archive of tables": {"all.zip": zipped(each("{}.csv", nameless))},
    "visits within": each("{}/baseline/steps.csv", nameless),
    "visits within a folder": each("data/{}/baseline/steps.csv", nameless),
    "visits within an archive": {"all.zip": zipped(each("study/{}/baseline/steps.csv", nameless))},
    "files in a folder": each("data/{}.csv", nameless),
    "a table beside exports": {
        "all.zip": zipped(
            {"P1/export.xml": apple("P1"), "P2/export.xml": apple("P2"), "P10.csv": nameless("P10")}
        )
    },
    "mixed": {"P1.zip": apple_zip("P1"), "P2/a.csv": nameless("P2"), "P10.csv": nameless("P10")},
}


def laid_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


@pytest.mark.parametrize("name", LAYOUTS)
def test_files_without_ids_are_named_by_where_they_lie(steps, tmp_path, name):
    assert steps(laid_out(tmp_path, LAYOUTS[name] | {"README.md": "Notes"})) == STEPS


def test_a_name_may_start_with_a_listed_id(steps, tmp_path):
    assert steps(laid_out(tmp_path, each("{}_week one.csv", nameless)), known=PACES) == STEPS


def test_several_peoples_files_in_one_folder_are_never_merged(steps, tmp_path):
    found = steps(laid_out(tmp_path, each("a/{}.csv", nameless) | each("b/{}.csv", nameless)))
    assert ["may be two people's" in each for each in found.values()] == [True] * 2
    assert steps(tmp_path, known=PACES) == STEPS


def with_id(person, inside):
    return HEADER + "".join(lines(inside, 3, PACES[person]))


LISTED = {
    "the device's own ID inside": each("{}/steps.csv", lambda person: with_id(person, "1")),
    "visits of a brand": each("{}/a/export.xml", apple) | each("{}/b/export.xml", apple),
    "a file named like another": each("{}/P1 copy.csv", nameless),
    "two arms": {
        "a/P1/export.xml": apple("P1"),
        "a/P2/x.csv": nameless("P2"),
        "b/P10.xml": apple("P10"),
    },
    "an archive of both kinds": {
        "all.zip": zipped(
            {"P1/export.xml": apple("P1"), "P2/export.xml": apple("P2"), "P10.csv": nameless("P10")}
        )
    },
}


@pytest.mark.parametrize("name", LISTED)
def test_a_listed_folder_outranks_what_is_in_it(steps, tmp_path, name):
    assert steps(laid_out(tmp_path, LISTED[name]), known=PACES) == STEPS


@pytest.mark.parametrize(
    "files",
    [
        {"data/ann.csv": nameless("P1"), "data/bob.csv": nameless("P2")},
        {"a/steps.csv": with_id("P1", "1"), "b/steps.csv": with_id("P2", "1")},
        each("arm1/{}/export.xml", apple) | each("arm2/{}/export.xml", apple),
    ],
)
def test_where_it_is_in_doubt_people_are_not_joined(steps, tmp_path, files):
    found = steps(laid_out(tmp_path, files))
    assert found
    assert all("people's" in each for each in found.values())


def test_names_keep_their_dots_and_an_unreadable_participant_is_reported(steps, tmp_path):
    files = {
        "A.Smith/a.csv": nameless("P1"),
        "A.Jones/a.csv": nameless("P2"),
        "B/a.csv": "x,y\n1,2\n",
    }
    found = steps(laid_out(tmp_path, files))
    assert "lacks the headings" in found.pop("B")
    assert found == {"A.Smith": STEPS["P1"], "A.Jones": STEPS["P2"]}


def test_old_line_ends_are_refused_by_name(steps, write):
    with pytest.raises(UserError, match=r"data\.csv has an old Mac's line ends"):
        steps(write(MERGED["plain"].replace("\n", "\r")))


def test_a_damaged_archive_fails_only_its_participant(steps, tmp_path):
    found = steps(laid_out(tmp_path, each("{}.zip", apple_zip) | {"P2.zip": apple_zip("P2")[:90]}))
    assert "damaged" in found["P2"]
    assert found["P1"] == STEPS["P1"]


def test_the_spool_is_unreadable_and_then_gone(tmp_path):
    with scratch_file_in(tmp_path) as spool:
        block = spool.keep(secret := random.Random(0).randbytes(100))
        (file,) = tmp_path.iterdir()
        assert (block(), secret[:16] in file.read_bytes()) == (secret, False)
    assert not list(tmp_path.iterdir())


@given(st.lists(st.text("12: T/é", max_size=9), min_size=1))
def test_stamps_are_cut_where_the_pattern_cuts_them(texts):
    column = Column("time", pa.array(range(len(texts))).to_numpy(), pa.array(texts))
    halves = [half.texts.take(half.codes).to_pylist() for half in dates._halves(column)]
    matches = [re.match(dates._SPLIT, text) for text in texts]
    assert [*zip(*halves, strict=True)] == [
        m.groups() if m else (t, "") for m, t in zip(matches, texts, strict=True)
    ]


def test_a_spooled_file_is_read_only_where_it_is_asked_for():
    content, step, fetched = random.Random(0).randbytes(250_000), 100_000, []
    blocks = [
        lambda at=at: fetched.append(at) or content[at : at + step]
        for at in range(0, len(content), step)
    ]
    file = SpooledFile("a.gt3x", blocks, size=len(content)).as_file()
    assert (file.head(9), file.head(99), fetched) == (content[:9], content[:99], [0])
    with file.open() as stream:
        stream.seek(-10, io.SEEK_END)
        assert (stream.read(), fetched) == (content[-10:], [0, 200_000])
        stream.seek(5)
        assert stream.read(len(content)) == content[5:]
