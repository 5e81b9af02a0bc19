import csv

import pytest

from core.clinical import energy
from core.clinical.intensity import Intensity
from core.clinical.vocabulary import MODES
from core.errors import FieldError
from tests.helpers import DATA, real_data


def rows_of(name):
    return list(csv.DictReader((DATA / name).read_text("utf-8").splitlines()))


def test_each_age_uses_its_own_compendium_and_base():
    assert energy.kcal("walking", 59, 80, 30) == pytest.approx(3.5 * 3.5 * 80 / 200 * 30)
    assert energy.kcal("walking", 60, 80, 30) == pytest.approx(4.0 * 2.7 * 80 / 200 * 30)
    assert energy.met("walking", 60) == pytest.approx(3.086, abs=0.001)
    assert "1726260: 4 MET60+" in energy.source("walking", 60)


def test_without_an_older_entry_the_adult_cost_is_used_and_named():
    assert energy.oxygen_cost("swimming", 80) == pytest.approx(5.3 * 3.5)
    assert "no entry for ages 60" in energy.source("swimming", 80)
    assert "no entry" not in energy.source("swimming", 40)


@pytest.mark.parametrize(
    ("activity", "age", "expected"),
    [
        ("rest", 40, None),
        ("housework", 70, Intensity.LIGHT),  # 3.0 MET60+ is not 3.0 METs
        ("dancing", 40, Intensity.MODERATE),
        ("dancing", 70, Intensity.MODERATE),  # nor is 6.0
        ("basketball", 40, Intensity.VIGOROUS),
    ],
)
def test_intensity_is_on_the_standard_base(activity, age, expected):
    assert energy.intensity(activity, age) is expected


def test_children_get_no_estimate():
    with pytest.raises(FieldError, match="under 18"):
        energy.kcal("walking", 17.9, 60, 30)


def test_every_kind_in_a_plan_has_a_cost_under_the_same_words():
    assert {mode: energy.ACTIVITIES[mode].words for mode in MODES} == MODES


@real_data
def test_the_values_are_the_compendiums():
    adult = {row["code"]: float(row["met"]) for row in rows_of("compendium/adult_2011.csv")}
    older = {r["code"]: float(r["met60"]) for r in rows_of("compendium/older_adult_2024.csv")}
    for each in energy.ACTIVITIES.values():
        assert adult[each.adult.code] == each.adult.value
        assert each.older is None or older[each.older.code] == each.older.value
