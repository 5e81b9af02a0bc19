from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from core.errors import UnknownHeadingsError, UserError
from core.lifelog.home_readings import distinct_readings
from core.lifelog.recording import Total
from core.readers.options import ReadingOptions
from core.readers.wearables import read_exports

LONDON = ZoneInfo("Europe/London")


def read(path, **options):
    return read_exports([path], lambda person: LONDON, ReadingOptions(**options))


def readings(path, person="", **options):
    found = read(path, **options).people[person]
    assert (found.series, found.totals) == ((), {})
    return [
        (
            f"{datetime.fromtimestamp(each.time, LONDON):%d %H:%M}",
            *(each.systolic, each.diastolic, each.pulse, each.weight_kg),
        )
        for each in found.readings
    ]


@pytest.mark.parametrize(
    "text",
    [
        '"Measurement Date","Timezone","SYS(mmHg)","DIA(mmHg)","Pulse(bpm)","Device"\n'
        '"2024/05/13 07:40","Europe/London","151","92","66","HEM-1"\n',
        "測定日,タイムゾーン,最高血圧(mmHg),最低血圧(mmHg),脈拍(bpm)\n"
        "2024/05/13 15:40,Asia/Tokyo,151,92,66\n",
        "Date,Time,Systolic (mmHg),Diastolic (mmHg),Pulse (bpm),Symptoms,Consumed,TruRead,Notes\n"
        "May 13 2024,07:40 am,151,92,66,-,-,-,-\n",
        "Datum,Tijd,Systolisch (mmHg),Diastolisch (mmHg),Hartslag (spm)\n"
        "13 mei 2024,07:40,151,92,66\n",
        "Fecha,Hora,Sistólica (mmHg),Diastólica (mmHg),Pulso (ppm)\n13 may. 2024,07:40,151,92,66\n",
        'Date,"Heart rate",Systolic,Diastolic,Comments\n"2024-05-13 07:40:00",66,151,92,\n'
        '"2024-05-14 07:00:00",58,,,\n',
        "Mum's pressures\n\nDate;Time;BP;Pulse;Weight\n13/05/2024;7.40;151 / 92;66;\n",
    ],
)
def test_a_cuffs_log_gives_readings_and_no_heart_rate(write, text):
    assert readings(write(text)) == [("13 07:40", 151, 92, 66, None)]


@pytest.mark.parametrize(
    ("heading", "cell", "kg"),
    [
        *(("Weight (kg)", "72.5", 72.5), ("Gewicht (kg)", '"72,5"', 72.5)),
        *(("Weight (lb)", "160", 72.57), ("Weight", "160 lbs", 72.57)),
        *(("Weight", "11st 6lb", 72.57), ("Weight (st)", "11 6", 72.57)),
        *(("Weight (kg)", "11 st", 69.85), ("weight_kg", "72.5kg", 72.5)),
    ],
)
def test_a_weight_takes_its_unit_from_its_cell_or_its_heading(write, heading, cell, kg):
    path = write(f"Date,{heading},Pulse\n2024-05-13,{cell},70\n")
    assert readings(path) == [("13 12:00", None, None, None, kg)]


@pytest.mark.parametrize(("heading", "cell"), [("Weight", "130"), ("Weight (st)", "11.4")])
def test_a_weight_that_could_be_two_is_asked_about(write, heading, cell):
    path = write(f"Date,BP,{heading}\n2024-05-13,140/85,{cell}\n")
    with pytest.raises(
        UnknownHeadingsError, match="kg, lb or stones" if heading == "Weight" else "11 st 4"
    ):
        read(path)
    assert readings(path, columns={"": {heading: "weight_kg"}})[0][-1] == float(cell)


def test_a_row_may_hold_several_readings(write):
    parts = "Date,Morning BP,Morning pulse,BP (evening)\n2024-05-13,150/90,70,140/80\n"
    assert [each[:4] for each in readings(write(parts))] == [
        ("13 08:00", 150, 90, 70),
        ("13 20:00", 140, 80, None),
    ]
    bare = "Date,Morning,Evening\n2024-05-13,,140/80\n"
    assert readings(write(bare)) == [("13 20:00", 140, 80, None, None)]
    twice = "Date,Time,Sys 1,Dia 1,Sys 2,Dia 2\n2024-05-13,PM,150,90,150,90\n"
    assert [each[:3] for each in readings(write(twice))] == [
        ("13 20:00", 150, 90),
        ("13 20:01", 150, 90),
    ]


def test_a_slip_is_counted_or_named(write):
    assert "1 with an impossible value" in (
        read(write("date,bp\n2024-05-13,85/140\n2024-05-14,140/85\n")).report()
    )
    with pytest.raises(UserError, match="line 2: “14085”"):
        read(write("date,bp\n2024-05-13,14085\n"))


def test_steps_beside_pressures_are_kept(write):
    found = read(write("Date,Steps,Sys,Dia,Pulse\n2024-05-13,4000,150,90,70\n")).people[""]
    assert ([*found.totals.values()], found.readings[0].pulse) == ([{Total.STEPS: 4000}], 70)


def test_a_trackers_heart_rate_is_kept_beside_a_pressure(write):
    text = "time,heart_rate,steps,sys,dia\n2024-05-13 10:00,71,0,150,90\n2024-05-13 10:01,72,9,,\n"
    found = read(write(text)).people[""]
    assert [each.values.tolist() for each in found.series] == [[0, 9], [71, 72]]
    assert [(each.systolic, each.pulse) for each in found.readings] == [(150, None)]


def test_fitabase_weights_are_each_participants(write):
    text = "Id,Date,WeightKg,WeightPounds,BMI,LogId\n7,5/2/2016 6:50:00 AM,61.5,135.6,24,1\n"
    assert readings(write(text), "7") == [("02 06:50", None, None, None, 61.5)]


@pytest.mark.parametrize(
    "text",
    [
        "patient_id,date,sex,systolic,diastolic,pulse\nA,2024-05-13 10:00,female,150,90,70\n",
        "patient_id,measured_on,systolic,diastolic\nA,2024-05-13,150,90\n",
        "patient_id,date,weight_kg,chair_stands\nA,2024-05-13,70,9\nA,2024-06-13,71,11\n",
        "patient_id,date,systolic,diastolic\nA,2024-05-13,150,90\nB,2024-05-13,140,80\n",
        "ID,Name,DOB\nA,Ann,1940-01-01\n",
    ],
)
def test_a_patient_table_never_becomes_home_readings(write, text):
    with pytest.raises(UserError, match="Import it as a patient table"):
        read(write(text))


@pytest.mark.parametrize("ditto", ["", '""""', "ditto"])
def test_a_date_written_once_a_day_is_carried_down(write, ditto):
    text = (
        f"Date,Time,BP\n13/05/2024,7:40,140/80\n{ditto},,138/80\n{ditto},bedtime,160/90\n"
        f"14/05/2024,m,141/81\n{ditto},e,161/91\n"
    )
    assert [each[:2] for each in readings(write(text))] == [
        *(("13 07:40", 140), ("13 07:40", 138), ("13 22:00", 160)),
        *(("14 08:00", 141), ("14 20:00", 161)),
    ]


def test_a_date_is_not_carried_to_an_average_or_to_another_person(write):
    assert len(readings(write("date,bp\n2024-05-13,140/80\n2024-05-14,150/90\n,145/85\n"))) == 2
    text = "id,date,time,bp\nA,2024-05-13,8:00,140/80\nB,,9:00,150/90\n"
    assert [*read(write(text)).people] == ["A"]


@pytest.mark.parametrize(
    ("dates", "said"),
    [
        ("2023-12-30 2023-12-31 2023-01-01", "line 4: 1 Jan 2023.*slip for 1 Jan 2024"),
        ("2023-01-02 2023-01-01 2023-12-31 2023-12-30", "line 3.*slip for 1 Jan 2024"),
        ("2023-12-30 2024-12-31 2024-01-01 2024-01-02", "line 3.*slip for 31 Dec 2023"),
        ("2024-05-30 2024-05-31 2024-05-01 2024-06-02", "line 4.*slip for 1 Jun 2024"),
    ],
)
def test_a_date_far_out_of_order_is_refused(write, dates, said):
    with pytest.raises(UserError, match=said):
        read(write("date,weight_kg\n" + "".join(f"{day},64\n" for day in dates.split())))


def test_a_gap_or_a_late_entry_is_no_slip(write):
    dates = "2024-05-14", "2024-05-12", "2024-05-13", "2023-05-11"
    assert len(readings(write("date,weight_kg\n" + "".join(f"{d},64\n" for d in dates)))) == 4


def test_equal_untimed_readings_are_separate_but_two_imports_are_one(write):
    path = write("date,upper,lower\n2024-05-13,140,80\n2024-05-13,150,90\n2024-05-13,140,80\n")
    twice = [each for _ in range(2) for each in read(path).people[""].readings]
    assert sorted(each.systolic for each in distinct_readings(twice, LONDON)) == [140, 140, 150]


def test_a_word_in_place_of_a_reading_is_set_aside(write):
    path = write("date,sys,dia\n2024-05-13,140,80\n2024-05-14,away,\n")
    assert len(readings(path)) == 1
    assert "Set aside 1 with “away”" in read(path).report()
    with pytest.raises(UserError, match="line 2"):
        read(write("date,sys,dia\n2024-05-13,14o,80\n"))


@pytest.mark.parametrize("bp", [" BP", ""])
def test_each_pulse_goes_with_the_pressure_before_it(write, bp):
    text = f"Date,Morning{bp},Pulse,Evening{bp},Pulse\n2024-05-13,140/80,61,150/90,67\n"
    assert [each[1:4] for each in readings(write(text))] == [(140, 80, 61), (150, 90, 67)]
