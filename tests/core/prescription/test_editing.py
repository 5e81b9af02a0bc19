"""Changing an exercise, finding one, and bringing a draft up to date."""

from dataclasses import replace

import pytest

from core.clinical.fields import POUND
from core.clinical.limits import Limits
from core.models.trained import shipped
from core.prescription import editing
from core.prescription.draft_merge import merge
from core.prescription.exercise_search import Search, shelves
from core.prescription.exercise_selection import usual_practice
from core.prescription.exercises import Equipment, ExerciseKind, Position, library
from core.prescription.suggestion import suggest
from tests.helpers import chart
from tests.people import CHAIR_BOUND


def suggested(**answers):
    return suggest(chart(**answers), [], Limits(), shipped("dose"))


def by_ladder(draft):
    return {each.rung().ladder: each for each in draft.practices}


def test_later_stages_follow_the_start_until_they_are_set_by_hand():
    ability = suggested().ability
    usual = usual_practice(library()["mini_squat"], ability)
    start = replace(usual.stages[0], sets=2, amount=12)
    assert editing.with_start(usual, start, ability).later != usual.later

    by_hand = replace(usual, later=(replace(usual.later[0], week=8, sets=3),))
    changed = editing.with_start(by_hand, start, ability)
    assert (changed.sets, changed.amount, changed.later) == (2, 12, by_hand.later)


@pytest.mark.parametrize("text", ["", " \n", "\n\n".join(library()["mini_squat"].steps)])
def test_no_steps_or_the_librarys_own_are_not_a_rewording(text):
    practice = usual_practice(library()["mini_squat"], suggested().ability)
    assert editing.reworded(replace(practice, steps=("Bend.",)), text).steps == ()


def test_each_pound_is_printed_as_chosen_and_the_present_load_is_kept():
    choices = editing.load_choices(library()["knee_straighten"], 1.0, us_units=True)
    assert list(choices.values())[:4] == ["No load", "1 lb", "2 lb", "3 lb"]
    assert choices[1.0] == "2 lb"
    assert [int(load // POUND.in_metric) for load in choices] == list(range(81))


def test_a_swap_on_one_ladder_keeps_the_days_and_the_side():
    ability = suggested().ability
    practice = replace(usual_practice(library()["knee_straighten"], ability), days=5, side="left")
    same = editing.swapped(practice, library()["knee_hold"], ability)
    other = editing.swapped(practice, library()["side_leg_lift"], ability)
    assert (same.exercise, same.days, same.side) == ("knee_hold", 5, "left")
    assert other == usual_practice(library()["side_leg_lift"], ability)


def test_filters_narrow_the_library():
    ability = suggested(**CHAIR_BOUND).ability

    def found(**filters):
        search = Search(**filters)
        return {e.key for s in shelves([]) for e in s.exercises if search.finds(e, s, ability)}

    assert found() == set(library())
    assert "band_row" in found(words="ROW band") - found(words="row squat")
    assert {"knee_straighten"} <= found(equipment=Equipment.ANKLE_WEIGHTS) - found(shelf="squat")
    narrow = found(kind=ExerciseKind.BALANCE, position=Position.SEATED)
    assert {(library()[key].kind, library()[key].position) for key in narrow} == {
        ("balance", "seated")
    }
    suitable = found(suitable=True)
    assert "band_pull_apart" in suitable
    assert suitable.isdisjoint({"sit_to_stand", "band_leg_press"})  # ruled out, and too hard


def test_an_update_keeps_what_was_edited_added_or_removed_and_takes_the_rest():
    old = suggested().draft
    edited, removed, untouched, *rest = old.practices
    added = usual_practice(library()["knee_hold"], suggested().ability)
    added = replace(added, exercise="own_1", own=replace(added.rung(), key="own_1", ladder=""))
    mine = replace(old, practices=(replace(edited, days=6), untouched, *rest, added), goal="Shops")
    new = replace(
        old, practices=tuple(replace(each, amount=3) for each in old.practices), review_weeks=2
    )

    merged = merge(mine, old, new)

    found = by_ladder(merged.draft)
    assert found[edited.rung().ladder] == replace(edited, days=6)
    assert removed.rung().ladder not in found
    assert found[untouched.rung().ladder].amount == 3
    assert found[""] == added
    assert (merged.draft.goal, merged.draft.review_weeks) == ("Shops", 2)
    assert merged.kept == (f"“{edited.rung().name}”",)
