from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from core.errors import UnknownHeadingsError, UserError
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
    with pytest.raises(UnknownHeadingsError, match="kg, lb or stones"):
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
