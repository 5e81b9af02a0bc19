"""Wearable data goes to the right person, nothing is left out in silence, and it can be undone."""

import zipfile
from datetime import date, timedelta

import pytest

from core.clinical.patient import Patient
from core.workflows.patients import add_patient
from tests.workbooks import ods, xlsx

APPLE = (
    '<?xml version="1.0" encoding="UTF-8"?><HealthData locale="en_GB">'
    '<Me HKCharacteristicTypeIdentifierDateOfBirth="1980-01-01" '
    'HKCharacteristicTypeIdentifierBiologicalSex="HKBiologicalSexMale"/>'
    '<Record type="HKQuantityTypeIdentifierStepCount" sourceName="Watch" unit="count" '
    'startDate="2024-05-13 10:00:00 +0000" endDate="2024-05-13 10:01:00 +0000" value="90"/>'
    "</HealthData>"
)
GPX = (
    '<gpx xmlns="http://www.topografix.com/GPX/1/1" xmlns:g="http://www.garmin.com/xmlschemas/'
    'TrackPointExtension/v1"><trk><trkseg><trkpt lat="0" lon="0"><time>2024-05-13T10:00:00Z</time>'
    "<extensions><g:TrackPointExtension><g:hr>99</g:hr></g:TrackPointExtension></extensions>"
    "</trkpt></trkseg></trk></gpx>"
)


@pytest.fixture
def clinic(clinic):
    add_patient(clinic, Patient("P1", "UTC", "Ann Fictitious", date(1950, 3, 14), "female"))
    add_patient(clinic, Patient("P2", "UTC", "Bo Fictitious"))
    return clinic


def daily(who, *steps):
    days = (f"{who},{date(2024, 1, 13) + timedelta(at)},{n}\n" for at, n in enumerate(steps))
    return "patient_id,date,steps\n" + "".join(days)


def minutes(who, *values, signal="steps"):
    rows = (f"{who},2024-05-13 14:{at:02},{n}\n" for at, n in enumerate(values))
    return f"patient_id,time,{signal}\n" + "".join(rows)


def steps(commands, who="P1"):
    days = commands.exported("days")
    return days[days.patient_id == who].steps.tolist()


@pytest.mark.slow
def test_a_lower_figure_is_asked_about_and_can_be_taken_back(commands, write):
    commands("import", write(daily("P1", 82500, 5000)))
    corrected = write(daily("P1", 8250, 5000), "corrected.csv")
    said = commands("import", corrected, ok=False)
    assert "steps on 13 Jan 2024 from 82,500 to 8,250" in said
    assert "--replace" in said
    commands("import", corrected, "--keep-larger")
    assert steps(commands) == [82500, 5000]
    commands("import", corrected, "--replace")
    assert steps(commands) == [8250, 5000]
    commands("import", corrected)

    newest, oldest = (
        line.split("\t") for line in commands.result("imports", "list").stdout.splitlines()
    )
    assert (newest[3], newest[5], oldest[5]) == ("P1", "corrected.csv", "data.csv")
    commands("imports", "undo", newest[0].lower())
    assert steps(commands) == [82500, 5000]
    assert "no import" in commands("imports", "undo", newest[0], ok=False)


@pytest.mark.slow
def test_one_minute_of_a_walk_can_be_corrected(commands, write):
    commands("import", write(minutes("P1", 100, 300, 100, 100)))
    commands("import", write(minutes("P1", 100, 30)), "--replace")
    assert steps(commands) == [330]
    commands("import", write(minutes("P1", 100, 30, 100, 100, 100)))
    assert steps(commands) == [430]


@pytest.mark.slow
def test_a_corrected_heart_rate_stands_whichever_way_it_moves(commands, write):
    commands("import", write(minutes("P1", 60, 60, 60, signal="heart_rate")))
    raised = write(minutes("P1", 60, 90, signal="heart_rate"))
    assert "from 60 to 90" in commands("import", raised, ok=False)
    commands("import", raised, "--replace")
    assert commands.exported("minutes").heart_rate.dropna().tolist() == [60, 90, 60]


@pytest.mark.slow
def test_a_cohort_is_asked_too(commands, write):
    commands("import", write(daily("S1", 82500, 5000)), "--study", "A")
    corrected = write(daily("S1", 8250, 5000), "corrected.csv")
    assert "--replace" in commands("import", corrected, "--study", "A", ok=False)
    commands("import", corrected, "--study", "A", "--replace")
    assert steps(commands, "S1") == [8250, 5000]


@pytest.mark.slow
def test_an_export_of_someone_else_waits_for_the_user(commands, write):
    export = write(APPLE, "export.xml")
    said = commands("import", export, "--patient", "P1", ok=False)
    assert ("1 Jan 1980" in said, "--accept-doubts" in said, steps(commands)) == (True, True, [])
    commands("import", export, "--patient", "P1", "--accept-doubts")
    assert steps(commands) == [90]


@pytest.mark.slow
def test_so_does_a_participants(commands, write, tmp_path):
    (tmp_path / "study" / "S1").mkdir(parents=True)
    write(APPLE, "study/S1/export.xml")
    write("patient_id,sex\nS1,female\n", "study/participants.csv")
    assert "--accept-doubts" in commands("import", tmp_path / "study", "--study", "A", ok=False)
    commands("import", tmp_path / "study", "--study", "A", "--accept-doubts")
    assert steps(commands, "S1") == [90]


YEAR = [3001 + 7 * day for day in range(300)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second", "doubted"),
    [
        (daily("P1", 4321, 7654, 2468), daily("P2", 4321, 7654, 2468), True),
        (minutes("P1", *range(50, 90)), minutes("P2", *range(50, 90)), True),
        (
            minutes("P1", *range(50, 90), signal="hr"),
            minutes("P2", *range(50, 90), signal="hr"),
            True,
        ),
        (daily("P1", 4321), daily("P2", 4321), False),
        (daily("P1", 5000, 6000, 10000), daily("P2", 5000, 6000, 10000), False),
        (daily("P1", *[4321] * 7), daily("P2", *[4321] * 7), False),
        (daily("P1", *YEAR), daily("P2", *YEAR[:3], *(n + 1 for n in YEAR[3:])), False),
    ],
    ids=["days", "minutes", "pulse", "one day", "round", "constant", "three in a year"],
)
def test_another_patients_data_is_doubted_unless_chance_explains_it(
    commands, write, first, second, doubted
):
    commands("import", write(first))
    said = commands("import", write(second), ok=not doubted)
    assert ("already stored for Ann Fictitious" in said) == doubted
    assert bool(steps(commands, "P2")) != doubted


@pytest.mark.slow
@pytest.mark.parametrize(("book", "name"), [(xlsx, "a.xlsx"), (ods, "a.ods")])
def test_every_sheet_is_read_or_named(commands, write, book, name):
    pulse = minutes("P1", 80, 81, signal="heart_rate")
    commands("import", write(book(Steps=minutes("P1", 10, 10), Heart=pulse, Blank=""), name))
    found = commands.exported("minutes")
    assert (found.steps.sum(), found.heart_rate.max()) == (20, 81)

    said = commands(
        "import", write(book(Days=daily("P2", 700), Odd="what,when\nx,y"), name), ok=False
    )
    assert ("sheet “Odd”" in said, steps(commands, "P2")) == (True, [700])

    medical = [["patient_id", "conditions", "weight_lb"], ["A1", "gout\nasthma", 150]]
    sheets = {"Tuesday": "patient_id,name\nA1,Al", "Thursday": "ID,name,notes\nB1,Bea,x"}
    said = commands(
        "patients", "import", write(book(**sheets, Medical=medical, Key="a,b"), name), ok=False
    )
    assert "sheet “Key”" in said
    people = commands.exported("patients").set_index("patient_id")
    assert (people.name["B1"], people.conditions["A1"]) == ("Bea", "asthma;gout")
    assert people.weight_kg["A1"] == pytest.approx(68.04, abs=0.01)


@pytest.mark.slow
def test_sheets_that_may_be_two_peoples_are_not_joined(commands, write):
    book = xlsx(Ann="date,steps\n2024-05-13,100", Bo="date,steps\n2024-05-13,900")
    assert "two people's" in commands("import", write(book, "a.xlsx"), "--patient", "P1", ok=False)
    book = xlsx(May="date,steps\n2024-05-13,100", P2="date,steps\n2024-06-13,900")
    assert "another patient" in commands(
        "import", write(book, "a.xlsx"), "--patient", "P1", ok=False
    )


@pytest.mark.slow
def test_a_cohort_reads_every_sheet(commands, write):
    book = write(xlsx(One=daily("S1", 100), Two=daily("S2", 200), Odd="a,b\nc,d"), "a.xlsx")
    assert "sheet “Odd”" in commands("import", book, "--study", "A", ok=False)
    assert (steps(commands, "S1"), steps(commands, "S2")) == ([100], [200])


def test_tables_that_are_printed_back_have_every_sheet(commands, write):
    book = xlsx(A="text\nwalked 20 minutes", B="text\nswam 30 minutes", C="x,y\n1,2")
    result = commands.result("diary", "classify", write(book, "a.xlsx"), ok=False)
    assert ("swam 30" in result.stdout, "sheet “C”" in result.stderr) == (True, True)


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--study", "A")])
@pytest.mark.parametrize(
    ("name", "left_out"),
    [("scan.pdf", True), ("more.csv", True), ("Thumbs.db", False), (".DS_Store", False)],
)
def test_a_file_that_is_left_out_fails_the_command(
    commands, write, tmp_path, name, left_out, options
):
    (tmp_path / "in").mkdir()
    write(daily("N1", 700), "in/steps.csv")
    write("Tag,Schritte\n1,2\n", f"in/{name}")
    said = commands("import", tmp_path / "in", "--create-patients", *options, ok=not left_out)
    assert (name in said, steps(commands, "N1")) == (left_out, [700])


@pytest.mark.slow
def test_only_an_export_has_files_that_go_unused(commands, write, tmp_path):
    def archive(files):
        with zipfile.ZipFile(tmp_path / "in.zip", "w") as zipped:
            for name, text in files.items():
                zipped.writestr(name, text)
        return tmp_path / "in.zip"

    export = {"export.xml": APPLE, "ecg.csv": "Name,x\nDate,y\n", "mine.csv": daily("P2", 700)}
    commands("import", archive(export), "--patient", "P2")
    assert steps(commands, "P2") == [700, 90]
    workout = archive({"run.gpx": GPX, "other.csv": "a,b\nc,d\n"})
    assert "other.csv" in commands("import", workout, "--patient", "P1", ok=False)


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_user_names_an_encoding(commands, write, encoding):
    people = write("patient_id;name\nÖ1;Zoë Müller\n".encode(encoding), "people.csv")
    assert "--encoding" in commands("patients", "import", people, ok=False)
    assert "no encoding called" in commands(
        "patients", "import", people, "--encoding", "x", ok=False
    )
    commands("patients", "import", people, "--encoding", encoding)
    assert "Zoë Müller" in commands.exported("patients").name.tolist()
    for who, options in (("Ö1", ()), ("É2", ("--study", "A"))):
        data = write(daily(who, 700).encode(encoding))
        assert "--encoding" in commands("import", data, *options, ok=False)
        commands("import", data, *options, "--encoding", encoding)
        assert steps(commands, who) == [700]


@pytest.mark.slow
@pytest.mark.parametrize("options", [("--create-patients",), ("--study", "A")])
def test_doubtful_dates_and_ids_are_refused(commands, write, options):
    slip = write("patient_id,date,steps\nN1,03/04/2024,8250\nN1,04/13/2024,1240\n")
    assert "04/13/2024" in commands("import", slip, "--date-order", "dmy", *options, ok=False)
    rounded = write(daily("1.23457E+11", 1000))
    assert "rounded" in commands("import", rounded, *options, ok=False)
    assert "rounded" in commands("patients", "import", rounded, ok=False)
    assert commands.exported("days").empty


@pytest.mark.slow
def test_a_tables_own_birth_date_and_sex_are_compared(commands, write):
    table = "patient_id,date,steps,dob,sex\nP1,2024-05-13,700,{},{}\n"
    assert "3 Mar 1933" in commands("import", write(table.format("1933-03-03", "")), ok=False)
    assert "sex is male" in commands("import", write(table.format("", "M")), ok=False)
    commands("import", write(table.format("14/03/1950", "F")))
    assert steps(commands) == [700]


@pytest.mark.slow
@pytest.mark.parametrize("content", [b"\0" * 500, b'[{"dateTime": "01/0'])
def test_a_damaged_file_in_an_export_is_not_passed_over(commands, write, tmp_path, content):
    (tmp_path / "in").mkdir()
    write(APPLE, "in/export.xml")
    write(content, "in/steps.json")
    assert "steps.json is damaged" in commands(
        "import", tmp_path / "in", "--patient", "P2", ok=False
    )


def test_no_output_replaces_a_backup(commands, tmp_path):
    commands("backup", saved := tmp_path / "mine.srxbackup")
    whole = saved.read_bytes()
    assert "backup" in commands("export", "record", "--patient", "P1", "--out", saved, ok=False)
    assert saved.read_bytes() == whole


@pytest.mark.slow
@pytest.mark.parametrize("into", [("--patient", "P1"), ("--study", "Trial")])
def test_an_import_says_which_days_differ_from_the_devices_totals(commands, write, into):
    walks = "".join(f"P1,2024-01-{day} 10:{m:02},100\n" for day in (13, 14) for m in range(30))
    files = write(f"patient_id,time,steps\n{walks}"), write(daily("P1", 3000, 4200, 900), "t.csv")
    said = commands.result("import", *files, *into).output
    assert "daily total on 1 of 2 days. The total is used on 1 other day" in said
    assert (
        "14 Jan 2024: the total is 4,200 and the minutes have 3,000. Minutes are missing. "
        "StrideRx uses 4,200 (the total)."
    ) in said
    assert "13 Jan" not in said


@pytest.mark.slow
def test_a_table_of_two_devices_that_differ_does_not_contradict_itself(commands, write):
    def table(minutes, watch):
        rows = (
            f"P1,2024-01-13 10:{at:02},{device},{count}"
            for at in range(minutes)
            for device, count in (("Watch", watch), ("Band", 83))
        )
        return write("\n".join(["id,time,device,steps", *rows]), f"{minutes}-{watch}.csv")

    commands("import", table(10, 90))
    commands("import", table(20, 90))
    assert steps(commands) == [1800]
    said = commands("import", table(20, 85), ok=False)
    assert "20 stored figures, such as steps on 13 Jan 2024 10:00 from 90 to 85" in said
