"""Unsigned drafts, and a clinic's own exercises."""

import base64
from dataclasses import replace
from io import BytesIO

import pytest
from PIL import Image

from core.clinical.demands import Demand
from core.errors import ChangedMeanwhileError, FieldError, UserError
from core.prescription.checks import unsafe
from core.prescription.exercise_selection import usual_practice
from core.prescription.exercises import Counted, Equipment, Exercise, ExerciseKind, Position
from core.prescription.own_exercises import with_latest
from core.reports.logo import read_photo
from core.store.drafts import Edits
from core.workflows import access, prescribing
from core.workflows.accounts import add_user
from core.workflows.auditing import audit_trail, record_view
from core.workflows.drafts import save_draft, saved_draft
from core.workflows.own_exercises import own_exercises, remove_own_exercise, save_own_exercise
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from tests.helpers import PASSWORD, answers
from tests.plans import ANN, sign, tell

SWEEP = Exercise(
    "", "Sweep", ExerciseKind.BALANCE, Position.STANDING, Counted.TIMES, ("Sweep.",), frozenset()
)


@pytest.fixture
def suggestion(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    tell(clinic, **answers())
    return prescribing.suggestion_for(clinic, snapshot_of(clinic, "F1"))


def with_goal(suggestion, goal):
    return Edits(replace(suggestion.draft, goal=goal), suggestion.draft)


def actions(clinic, words):
    return [each["action"] for each in reversed(audit_trail(clinic, words))]


def test_a_draft_is_kept_whole_and_each_sitting_is_audited_once(clinic, suggestion):
    seen = None
    for goal in ("W", "Wa", "Walk"):
        seen = save_draft(clinic, "F1", with_goal(suggestion, goal), seen)
    assert (seen.edits, seen.saved_by) == (with_goal(suggestion, "Walk"), "ana")
    assert saved_draft(clinic, "f1") == seen
    record_view(clinic, "F1")
    seen = save_draft(clinic, "F1", with_goal(suggestion, "Run"), seen)
    assert save_draft(clinic, "F1", None, seen) is None
    assert actions(clinic, "draft") == ["edited a draft", "edited a draft", "discarded a draft"]


def test_a_draft_that_was_not_seen_is_neither_replaced_nor_discarded(clinic, suggestion):
    theirs = save_draft(clinic, "F1", with_goal(suggestion, "Theirs"), None)
    for edits in (with_goal(suggestion, "Mine"), None):
        with pytest.raises(ChangedMeanwhileError):
            save_draft(clinic, "F1", edits, None)
    assert saved_draft(clinic, "F1") == theirs


def test_only_a_clinician_reads_a_draft_or_adds_an_exercise(clinic):
    add_user(clinic, "bo", PASSWORD, ["researcher"])
    bo = replace(clinic, user="bo")
    with pytest.raises(UserError, match="clinician"):
        saved_draft(bo, "F1")
    with pytest.raises(UserError, match="clinician"):
        save_own_exercise(bo, SWEEP, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "confirmed", "field"),
    [
        ({}, False, "confirmed"),
        ({"name": " "}, True, "name"),
        ({"name": "sit to  stand"}, True, "name"),
        ({"steps": ()}, True, "steps"),
        ({"steps": ("x" * 161,)}, True, "steps"),
    ],
)
def test_an_unfinished_exercise_is_refused(clinic, changes, confirmed, field):
    with pytest.raises(FieldError) as refusal:
        save_own_exercise(clinic, replace(SWEEP, **changes), confirmed)
    assert refusal.value.field == field
    assert own_exercises(clinic) == {}


def test_position_and_load_bring_their_own_demands(clinic):
    saved = save_own_exercise(clinic, replace(SWEEP, load=Equipment.BAND), True)
    assert saved.demands == {Demand.STANDING, Demand.WEIGHT_BEARING, Demand.RESISTANCE}
    assert saved.equipment == {Equipment.BAND}
    assert own_exercises(clinic) == {saved.key: saved}


def test_a_corrected_demand_reaches_a_draft(clinic, suggestion):
    first = save_own_exercise(clinic, SWEEP, True)
    tell(clinic, conditions={"osteoporosis"})
    now = prescribing.suggestion_for(clinic, snapshot_of(clinic, "F1"))
    draft = replace(now.draft, practices=(usual_practice(first, now.ability),))
    assert list(unsafe(draft, now.screening)) == []
    save_own_exercise(clinic, replace(first, demands={Demand.SPINAL_FLEXION}), True, first)
    latest = with_latest(draft, own_exercises(clinic), now.ability)
    assert "“Sweep” is ruled out" in next(unsafe(latest, now.screening))


@pytest.mark.slow
def test_a_signed_plan_keeps_an_exercise_that_is_edited_and_removed(clinic, suggestion):
    first = save_own_exercise(clinic, SWEEP, True)
    sign(clinic, edits={"practices": (usual_practice(first, suggestion.ability),)})
    second = save_own_exercise(clinic, replace(first, name="Mop"), True, first)
    with pytest.raises(ChangedMeanwhileError):
        save_own_exercise(clinic, first, True, first)
    with pytest.raises(ChangedMeanwhileError):
        remove_own_exercise(clinic, first)
    remove_own_exercise(clinic, second)
    assert own_exercises(clinic) == {}
    assert snapshot_of(clinic, "F1").signed[0].plan.draft.practices[0].rung() == first
    assert actions(clinic, "an exercise")[-3:] == [
        f"{verb} an exercise" for verb in ("added", "edited", "removed")
    ]


def test_a_photo_is_shrunk_turned_upright_and_loses_its_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "Ann Fictitious"  # turned on its side, and the photographer
    Image.new("RGB", (2000, 1000), "red").save(tmp_path / "a.jpg", exif=exif, comment="Fictitious")
    stored = base64.b64decode(read_photo(tmp_path / "a.jpg"))
    photo = Image.open(BytesIO(stored))
    assert (photo.format, photo.size, dict(photo.getexif())) == ("JPEG", (250, 500), {})
    assert b"Fictitious" not in stored
