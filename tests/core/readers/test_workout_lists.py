from zoneinfo import ZoneInfo

import pytest

from core.errors import UserError
from core.lifelog.recording import Total
from core.lifelog.workouts import activity_named
from core.readers.diary import read_diary
from core.readers.wearables import read_exports
from tests.helpers import minute

BERLIN = ZoneInfo("Europe/Berlin")


def read(*paths):
    return read_exports(paths, lambda person: BERLIN)


def workouts(recording):
    assert (recording.series, recording.totals) == ((), {})
    return [(w.start, w.minutes, w.activity, w.heart_rate, w.steps) for w in recording.workouts]


@pytest.mark.parametrize(
    "text",
    [
        "Activity Type,Date,Favorite,Title,Calories,Time,Avg HR,Steps,Elapsed Time\n"
        'Walking,2024-05-13 09:12:40,false,Park,150,00:35:10,97,"3,100",00:50:00\n',
        "Activity Type,Date,Title,Time,Avg HR,Steps\nWalking,2024-05-13 09:12,P,35:10.4,97,3100\n",
        "Aktivitätstyp,Datum,Titel,Zeit,Ø HF,Schritte\n"
        'Walking,2024-05-13 09:12:00,Park,"00:35:10,2",97,3.100\n',
        "Activity ID,Activity Date,Activity Name,Activity Type,Elapsed Time,Athlete Weight,"
        "Elapsed Time,Moving Time,Average Heart Rate,Calories,Type,Start Time,Total Steps\n"
        '81,"May 13, 2024, 7:12:00 AM",Park,Walk,3000,70,3000.0,2100.0,97.0,150,,,3100\n',
        "Date,StartTime,Duration,Activity,ActivityType,LogType,Steps,Calories,AverageHeartRate\n"
        "5/13/2024,9:12:00,2.1E+06,Walk,90013,tracker,3100,150,97\n",
        "date,start,activity,minutes,pulse,steps\n13/05/2024,9:12,walk,35,97,3100\n",
        "date,time,exercise,duration,pulse,steps\n13/05/2024,9:12 am,walk,35 min,97,3100\n",
        "date,start,end,activity,hr,steps\n13/05/2024,9:12,9:47,Brisk walk,97,3100\n",
        "date,start,time,sport,hr,steps\n13/05/2024,9:12,0:35:00,Walk,97,3100\n",
        "date,time,type,hr,steps\n2024-05-13 09:12,0:35:00,Walk,97,3100\n",
        "date,time,walk,minutes,hr,steps\n13/05/2024,9:12,park,35,97,3100\n",
        "start,workout,Duration (hh:mm),hr,steps\n2024-05-13 09:12,Walk,0:35,97,3100\n",
    ],
)
def test_a_list_of_workouts_is_workouts_and_nothing_else(write, text):
    start = minute("2024-05-13 09:12", BERLIN)
    assert workouts(read(write(text)).people[""]) == [(start, 35, "walking", 97, 3100)]


def test_each_patient_has_their_own_workouts(write):
    text = (
        "patient_id,date,start,activity,duration\nA,2024-05-13,10:00,Swim,1h 15m\n"
        "B,2024-05-13,10:00,Bowls,1.5 hours\nB,2024-05-14,10:00,Bowls,--\n"
    )
    export = read(write(text))
    assert {who: [each[1:3] for each in workouts(own)] for who, own in export.people.items()} == {
        "A": [(75, "swimming")],
        "B": [(90, "other_exercise")],
    }
    assert "Set aside 1" in export.report()


def days(form, *cells):
    return "".join(form.format(13 + at, cell) + "\n" for at, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("date,start,activity,duration\n2024-05-13,10:00,Walk,45\n", "how long it was"),
        ("date,start,activity,duration\n2024-05-13,10:00,Walk,1:05\n", "how long it was"),
        ("date,start,end,activity\n2024-05-13,11:30,1:00,Walk\n", "24-hour clock"),
        ("date,activity,minutes,steps\n2024-05-13,Walk,30,3000\n", "list of workouts"),
        ("date,time,activity,steps\n2024-05-13,10:00,Walk,3000\n", "list of workouts"),
        ("date,time,steps\n2024-05-13 09:12,00:35:00,3000\n", "not the time of day"),
        ("date,time,steps\n" + days("2024-05-{},{},3000", "0:35:10", "0:41:02"), "a duration"),
        ("date,time,duration,steps\n2024-05-13,10:00,30,3000\n", "its own duration"),
        ("date,start,stop,distance,steps\n2024-05-13,09:00,09:06,420,600\n", "only a little"),
        ("date,start,end,steps\n" + days("2024-05-{},9:00,{},900", *["9:30"] * 3), "only a little"),
        ("time,calories\n" + days("2024-05-13 {1},500", "8:00", "13:00", "18:00"), "hours apart"),
        ("time,steps\n" + days("2024-05-13 {1},900", "8:07", "13:31", "18:02"), "hours apart"),
        ("time,pulse\n" + days("2024-05-13 {1},70", "8:00", "13:00", "18:00"), "by a cuff"),
        ("date,time,steps\n" + days("2024-05-{},{},3000", "45:10", "21:02"), "a duration"),
        ("date,steps,avg pace\n2024-05-13,3000,12\n", "avg pace"),
        ("date,exercise,reps,weight (kg)\n2024-05-13,Leg press,10,40\n", "list of sets"),
        ("Date,Walk,Minutes,Steps\n2024-05-13,park,25,2100\n", "as a diary"),
        ("Date,Minutes,Steps\n2024-05-13,25,2100\n", "its own duration"),
        ("Date,Steps\n2024-05-13,900\n2024-05-13,700\n2024-05-14,800\n", "list of walks"),
        ("Week ending,Steps\n2024-05-12,18000\n", "by the week"),
        ("20240513\t141\t82\t66\n20240514\t139\t80\t64\n", "without headings"),
        ("date,value\n2024-05-13,3100\n", "aggregates_steps"),
        ("bedtime_start,bedtime_end\n2024-05-13T23:00,2024-05-14T07:00\n", "Oura's sleep"),
        ("Date,Meal,Calories\n3/4/2024,Lunch,620\n", "list of meals"),
        ("Date,Calories,Protein (g)\n2024-05-13,1620,50\n", "list of meals"),
    ],
)
def test_a_list_never_becomes_a_day(write, text, cause):
    with pytest.raises(UserError, match=cause):
        read(write(text))


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("time,steps,activity", "2024-05-13 10:{0:02},50,walking"),
        ("time,steps,duration,distance", "2024-05-13 10:{0:02},50,60,30"),
        ("start,end,activity,steps", "2024-05-13 {0:02}:10,2024-05-13 {1:02}:10,Walk,50"),
    ],
)
def test_a_whole_record_is_a_series_whatever_labels_it_has(write, header, form):
    text = "\n".join([header, *(form.format(at, at + 1) for at in range(8, 18))])
    found = read(write(text)).people[""]
    assert (sum(each.values.sum() for each in found.series), found.workouts) == (500, ())


def test_a_days_exercise_time_does_not_make_it_a_workout(write):
    text = "Date,Steps,Exercise time\n" + days("2024-05-{} 00:00,4000,{}", 20, 30)
    assert [*read(write(text)).people[""].totals.values()] == [{Total.STEPS: 4000}] * 2


def test_a_days_food_is_not_its_energy(write):
    found = read(write("Date,Steps,Calories,Carbs\n2024-05-13,4000,1620,150\n")).people[""]
    assert [*found.totals.values()] == [{Total.STEPS: 4000}]


def test_a_date_is_carried_down_a_list(write):
    text = "date,start,activity,minutes\n2024-05-13,9:00,Walk,20\n,15:00,Swim,30\n"
    assert workouts(read(write(text)).people[""])[1][:2] == (minute("2024-05-13 15:00", BERLIN), 30)


def test_walks_without_times_are_a_diary(write):
    text = "Date,Walk,Minutes,Steps\n2024-05-13,park,25,2100\n2024-05-13,shops,10,800\n"
    found = [(each.text, each.minutes) for each in read_diary(write(text)).rows]
    assert found == [("Walk: park", 25), ("Walk: shops", 10)]


@pytest.mark.parametrize(
    ("activity", "names"),
    [
        ("walking", "Gehen,Spaziergang,Marche,Caminata,Wandelen,Camminata"),
        ("running", "Laufen,Course à pied,Correr,Hardlopen,Corsa"),
        ("cycling", "Radfahren,Vélo,Ciclismo,Fietsen,Bicicletta"),
        ("swimming", "Schwimmen,Natation,Natación,Zwemmen,Nuoto"),
        ("strength", "Krafttraining,Musculation,Fuerza,Krachttraining,Pesi"),
        ("other_exercise", "Golf course,Bicipiti,Ménage,Standard"),
    ],
)
def test_activities_are_known_in_other_languages(activity, names):
    assert set(map(activity_named, names.split(","))) == {activity}
