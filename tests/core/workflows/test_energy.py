from datetime import datetime, timedelta

import numpy as np
import pytest

from core.clinical.intensity import Intensity
from core.clinical.limits import Limits
from core.errors import UserError
from core.lab.energy.data import read_clinic, read_folder
from core.models.trained import shipped
from core.prescription.energy import weekly_kcal
from core.prescription.plan import plan_from
from core.prescription.suggestion import suggest
from core.progress import silent
from core.workflows.imports import preview_import, save_import
from core.workflows.patient_tables import import_patients
from gui.prescription.summary import weekly_energy
from tests.helpers import chart

EXERCISE = "User_ID,Gender,Age,Height,Weight,Duration,Heart_Rate\n" + "".join(
    f"{person},female,60,160,60,{minutes},100\n" for person, minutes in ("b1", "a2", "b3")
)


def test_a_folders_bouts_are_joined_by_id_and_then_in_order(write):
    write(EXERCISE, "Exercise.csv")
    folder = write("User_ID,Calories\na,20\nb,10\nb,30\n", "calories.csv").parent
    bouts = read_folder(folder, silent)
    assert bouts.kcal.tolist() == [10, 20, 30]
    assert bouts.person.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("name", "rows", "words"),
    [
        ("other.csv", "a,20\n", "needs both"),
        ("calories.csv", "a,20\nb,10\n", "User_ID b has more rows"),
        ("calories.csv", "a,20\nb,0\nb,30\n", "line 3: Calories must be"),
    ],
)
def test_a_folder_that_does_not_join_is_explained(write, name, rows, words):
    write(EXERCISE, "exercise.csv")
    with pytest.raises(UserError, match=words):
        read_folder(write("User_ID,Calories\n" + rows, name).parent, silent)


def test_a_clinics_bouts_are_runs_of_moving_minutes(clinic, write):
    assert len(read_clinic(clinic, None, silent).kcal) == 0
    people = "patient_id,birth_date,sex,height_cm,weight_kg\nA,1954-01-01,male,175,80\nB,,male,,\n"
    import_patients(clinic, write(people))
    steps = [0] * 10 + [100] * 12 + [0] * 10 + [100] * 3 + [0] * 10
    lines = [
        f"{who},{datetime(2024, 5, 1, 10) + timedelta(minutes=at)},{70 + n // 4},{n},{1 + n / 25}\n"
        for who in "AB"
        for at, n in enumerate(steps)
    ]
    preview = preview_import(
        clinic, [write("patient_id,time,heart_rate,steps,kcal\n" + "".join(lines))]
    )
    save_import(clinic, preview, {"A": "A", "B": "B"})
    bouts = read_clinic(clinic, None, silent)
    np.testing.assert_array_equal(bouts.inputs, [[1, 70, 175, 80, 12, 95, np.nan]])
    assert bouts.kcal.tolist() == [60]
    assert len(read_clinic(clinic, "A study", silent).kcal) == 0


def test_a_plans_weekly_energy_follows_its_minutes_and_needs_a_weight():
    patient = chart(weight_kg=70, likes={"walking"})
    plan = plan_from(suggest(patient, [], Limits(), shipped("dose")))
    first, *_, last = weekly_kcal(plan, patient)
    assert plan.weeks[-1].target.intensity is Intensity.MODERATE
    assert first == round(3.8 * 2.7 * 70 / 200 * 3 * 10)  # slow walking, while it is light
    assert last == round(4.0 * 2.7 * 70 / 200 * plan.weeks[-1].days * plan.weeks[-1].minutes)
    assert set(weekly_kcal(plan, chart())) == {None}
    assert set(weekly_kcal(plan, chart(weight_kg=70, age=17))) == {None}
    assert f"about 110 to {round(last, -1)} kcal a week" in weekly_energy(plan, patient)
    assert "recorded weight" in weekly_energy(plan, chart())
