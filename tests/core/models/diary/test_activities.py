"""Whole days, read by the shipped model. The entries are model-written."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.lab.diary.day_scoring import counted_exercise
from core.models.diary.activities import read_activities
from core.models.diary.alerts import model_alerts
from core.models.diary.entries import DiaryInput
from core.models.diary.model import from_files, loaded
from core.models.trained import shipped

MODEL = loaded(shipped("diary"))
DAYS = {
    "Up at 7. An hour weeding. Later walked to town, 30 minutes.": {"gardening": 60, "walking": 30},
    "bike 20 min weights 15 min": {"cycling": 20, "strength": 15},
    "Swam for 30 minutes and walked for 20": {"swimming": 30, "walking": 20},
    "Walked to the shop (15 mins). Quiet afternoon. Another walk, 20 mins.": {"walking": 35},
    "Drove 25 minutes to the pool. Swam. It took 40 minutes. Slept an hour.": {"swimming": 40},
    "My husband mowed for an hour while I ironed for 40 minutes.": {"housework": 40},
    "Mum ate well. She walked for 10 minutes. She slept from 2 till 4.": {"walking": 10},
    "Walked the dog and then did the crossword for an hour": {"walking": 0},
    "Wheeled myself round the park for 25 minutes": {"other_exercise": 25},
    "Pushed my husband round the park in his wheelchair": {"walking": 0},
    "Got a lift to indoor bowls, played for 50 minutes": {"other_exercise": 50},
    # The same session, told twice.
    "Swam for 30 minutes. The 30 minute swim wore me out.": {"swimming": 30},
    "Hiked for three hours. Lovely walk.": {"hiking": 180},
    "Walked 20 min. Walked 25 min after tea. So 45 minutes walking in all.": {"walking": 45},
    "Gym for an hour. Did 20 min on the bike.": {"other_exercise": 40, "cycling": 20},
}
NO_EXERCISE = [
    "Pushed round the park in my wheelchair for 45 minutes",
    "drove 40 minutes to the swimming pool",
    "Round the block with the dog, me on the mobility scooter, 25 min",
    "Tai chi at 10. Overslept and missed it.",
    "Back in 1965 I cycled to Brighton in 4 hours",
    "My son came, mowed the lawn and hoovered",
    "Tomorrow: swim 30 min, walk 20 min.",
    "Barb did her twenty minutes with the hand weights and I did the sudoku.",
    "Tai chi in the lounge at 11 but I couldn't be bothered",
    "Logged in for zoom yoga, camera off, and slept in the chair.",
    "Cycled 12 miles to work daily in my thirties",
]


@pytest.mark.parametrize(("text", "exercise"), [*DAYS.items(), *((t, {}) for t in NO_EXERCISE)])
def test_each_activity_counts_once_with_its_own_minutes(text, exercise):
    assert counted_exercise(MODEL, [text]) == [exercise]


def test_the_end_of_a_long_entry_is_read_and_its_words_are_marked():
    text = "Had a cup of tea and phoned my sister. " * 80 + "Played badminton for 40 minutes."
    ((found,),) = read_activities(MODEL, [DiaryInput(text)])
    assert (found.activity, found.minutes) == ("badminton", 40)
    assert "badminton" in [text[start:end] for start, end in found.words]


def test_an_answer_does_not_depend_on_the_rest_of_its_batch():
    texts = [*DAYS, "", *NO_EXERCISE]
    assert counted_exercise(MODEL, texts) == [counted_exercise(MODEL, [t])[0] for t in texts]


def test_a_model_that_never_learned_clauses_reads_an_entry_whole():
    settings = b'{"classes": %b, "blend": [0.5, 0.5], "threshold": 0.5}'
    classes = str(list(MODEL.classes)).replace("'", '"').encode()
    earlier = from_files({**shipped("diary").files, "model.json": settings % classes})
    entry = DiaryInput("Swam for 30 minutes. Walked for 20 minutes.")
    ((found,),) = read_activities(earlier, [entry])
    assert found.confidence == earlier.read([entry])[0].confidence
    assert len(read_activities(replace(earlier, by_clause=True), [entry])[0]) == 2


PIECES = "walked swam 20 min an hour and then . , - didn't go gym for while she ² 🙂 \n"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=14).map(" ".join))
def test_any_text_gives_an_activity_and_none_twice(text):
    (found,) = read_activities(MODEL, [DiaryInput(text)])
    assert len(found) == len({each.activity for each in found}) > 0


def test_the_alert_model_finds_what_the_rules_do_not_and_passes_over_denials():
    texts = [
        "Had lunch. Only the trolley kept me upright. Watched TV.",
        "Ankles like footballs",
        "Fell asleep after a walk. No chest pain.",
        "산책 30분",
    ]
    assert model_alerts(texts) == [("near fall",), ("swollen ankles or calf",), (), ()]


def test_the_shipped_card_meets_the_targets_that_the_manual_claims():
    figures = shipped("diary").card.figures
    assert min(figures[name] for name in ("accuracy", "among_others", "days_right")) >= 0.85
    assert figures["caption_macro_f1"] >= 0.8
    assert figures["alerts_caught"] >= 0.95
    assert figures["days_alerted"] <= 0.02


def test_many_entries_are_explained_in_one_batch_as_they_are_alone(monkeypatch):
    entries, calls, scores = list(map(DiaryInput, DAYS)), [], type(MODEL).scores
    alone = [read_activities(MODEL, [entry])[0] for entry in entries]
    monkeypatch.setattr(type(MODEL), "scores", lambda *given: calls.append(1) or scores(*given))
    together = read_activities(MODEL, entries)
    assert [[e.words for e in own] for own in together] == [[e.words for e in own] for own in alone]
    assert len(calls) == 4  # the entries, their clauses, their passages and the explanations
