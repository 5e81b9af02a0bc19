from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from core.errors import AmbiguousDatesError, UserError
from core.readers.devices import actiwatch
from core.readers.options import ReadingOptions
from tests.core.readers.devices.conformance import Conformance, merged, read
from tests.helpers import minute

FIRST = minute("2024-05-17 23:57")
ENGLISH = "Line,Date,Time,Off-Wrist Status,Activity,Sleep/Wake,Interval Status"
# A minute each: off the wrist, the score (0 is sleep), and the interval.
NIGHT = [
    ("0", "0", "ACTIVE"),
    ("0", "0", "REST"),
    ("0", "0", "REST-S"),
    ("0", "1", "REST-S"),
    ("0", "0", "REST-S"),
    ("1", "NaN", "ACTIVE"),
    ("0", "0", "EXCLUDED"),
]
SLEEP = {FIRST + 1: 0.25, FIRST + 2: 1, FIRST + 3: 0.25, FIRST + 4: 1}


def export_of(folder, night=NIGHT, start=FIRST, dates="%d/%m/%Y", headings=ENGLISH, subject="A1"):
    line, day, time, *_, interval = headings.split(",")
    rows = [["Actiware Export File  (Version 05.00 )"], ["Identity:", subject]]
    rows += [[f"Setting {number}:", "0"] for number in range(140)]
    rows += [[line, day, time, "Marker", interval], [], headings.split(","), []]
    for at in range(2 * len(night)):
        moment = datetime(1970, 1, 1) + timedelta(minutes=start + at / 2)
        off, score, status = night[at // 2]
        rows.append([at + 1, f"{moment:{dates}}", f"{moment:%H:%M:%S}", off, 12, score, status])
    path = folder / f"{subject}.csv"
    path.write_text("".join("".join(f'"{c}",' for c in row) + "\n" for row in rows), "utf-8")
    return path


class TestActiwatch(Conformance):
    source = actiwatch.NAME

    @pytest.fixture
    def sample(self, tmp_path):
        export_of(tmp_path)
        return tmp_path

    def test_only_the_sleep_interval_holds_sleep(self, sample):
        assert merged(read(sample), "asleep") == SLEEP

    def test_an_old_macs_line_ends(self, sample):
        path = sample / "A1.csv"
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r"))
        assert merged(read(path), "asleep") == SLEEP

    def test_off_wrist_and_excluded_epochs_are_not_worn(self, sample):
        assert list(merged(read(sample), "worn").values()) == [1, 1, 1, 1, 1, 0, 0]

    def test_a_model_with_no_sensor_does_not_vouch_for_wear(self, tmp_path):
        path = export_of(tmp_path, headings=ENGLISH.replace("Off-Wrist Status", "Mobility"))
        assert merged(read(path), "worn") == {FIRST + 6: 0}

    def test_stillness_outside_rest_intervals_is_not_sleep(self, tmp_path):
        export = read(export_of(tmp_path, [("0", "0", "ACTIVE")] * 4))
        assert merged(export, "asleep") == {}
        assert "no rest interval is set" in export.report()

    @pytest.mark.parametrize("dates", ["%d/%m/%Y", "%m/%d/%Y"])
    def test_the_order_of_dates_shows_at_midnight(self, tmp_path, dates):
        start = minute("2024-05-06 23:57")
        assert min(merged(read(export_of(tmp_path, NIGHT, start, dates)), "worn")) == start
        with pytest.raises(AmbiguousDatesError):
            read(export_of(tmp_path, NIGHT, start - 60, dates))

    @pytest.mark.parametrize(
        ("headings", "rest", "sleep"),
        [
            (
                "Ligne,Date,Heure,X,Activité,Sommeil/Éveil,Statut de l’intervalle",
                "REPOS",
                "S-REPOS",
            ),
            ("Zeile,Datum,Zeit,X,Aktivität,Schlaf/Wach,Intervallstatus", "RUHE", "RUHE-S"),
        ],
    )
    def test_other_languages_in_any_encoding(self, tmp_path, headings, rest, sleep):
        night = [
            (*each, {"REST": rest, "REST-S": sleep}.get(kind, "AKTIV")) for *each, kind in NIGHT
        ]
        path = export_of(tmp_path, night, headings=headings)
        assert merged(read(path), "asleep") == SLEEP
        path.write_text(path.read_text("utf-8"), "cp1252")
        assert merged(read(path, options=ReadingOptions(encoding="cp1252")), "asleep") == SLEEP

    def test_an_unknown_language_is_explained(self, tmp_path):
        with pytest.raises(UserError, match="in English, French or German"):
            read(export_of(tmp_path, headings="Riga,Data,Ora,X,Attività,Sonno,Stato"))

    def test_its_clock_ignores_a_clock_change(self, tmp_path):
        london, start = ZoneInfo("Europe/London"), minute("2024-03-31 00:30")
        export = read(export_of(tmp_path, [("0", "0", "REST-S")] * 120, start), zone=london)
        assert list(merged(export, "asleep", london)) == list(range(start, start + 120))

    def test_two_subjects_are_refused(self, sample):
        export_of(sample, subject="B2")
        with pytest.raises(UserError, match="another subject"):
            read(sample)
