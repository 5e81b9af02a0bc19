"""The shipped model. No test looks at a held-out entry: only training reads them, for totals."""

import subprocess
import sys
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
import torch

from core.lab.diary.network import DiaryNetwork
from core.lab.diary.public_data import by_keywords
from core.lab.diary.training_set import english_vocabulary
from core.models.diary.classes import CLASSES, NOT_EXERCISE, UNSURE
from core.models.diary.entries import DiaryInput
from core.models.diary.forward import network_scores
from core.models.diary.inputs import inputs_of
from core.models.diary.model import loaded
from core.models.trained import shipped

MODEL = loaded(shipped("diary"))
DONE = {
    "Took the terrier for a long walk by the harbour": "walking",
    "swiming at the baths, 22 lenths": "swimming",
    "mowed the front yard": "gardening",
    "Tai chi with Mrs Okafor": "tai_chi_yoga",
    "No badminton this week so went cycling": "cycling",
    "watched the basketball on telly with Ted": "rest",
}
NOT_DONE = [
    "Didn't go swimming, the car wouldn't start",
    "Will go hiking next Thursday",
    "My son played table tennis",
    "skipped dancing, knee too sore",
]


def read(text, **about):
    return MODEL.read([DiaryInput(text, **about)])[0]


@pytest.mark.parametrize(("text", "activity"), DONE.items())
def test_reads_what_was_done(text, activity):
    assert read(text).activity == activity


@pytest.mark.parametrize("text", NOT_DONE)
def test_exercise_that_was_not_done_is_not_exercise(text):
    assert read(text).activity in NOT_EXERCISE
    assert by_keywords(text) in NOT_EXERCISE


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "  ",
            "12 34",
            "?!",
            "xqzt vbnm kjhg",
            "asdfghjkl",
            "今天去游泳了",
            "Я гулял в парке",
        ),
        *("Heute bin ich schwimmen gegangen", "Hoy fui a caminar por el parque"),
        *("Je suis allée nager ce matin", "Dzisiaj byłem na spacerze"),
    ],
)
def test_nonsense_and_other_languages_are_unsure(text):
    assert (read(text).activity, read(text).confidence) == (UNSURE, 0)


def test_exercise_needs_more_certainty_than_its_confidence():
    def answer(**chances):
        return MODEL.reading(
            DiaryInput("walk"), np.array([chances.get(c, 0) for c in CLASSES])
        ).activity

    assert answer(walking=0.75, hiking=0.25) == "walking"
    assert answer(walking=0.75, other_daily=0.25) == UNSURE
    assert answer(rest=0.75, walking=0.25) == "rest"
    assert answer(rest=0.35, walking=0.33, hiking=0.32) == UNSURE


def test_the_highlighted_words_decide_the_answer():
    text = "Größe İ 🙂 after lunch we played BADMINTON at the hall"
    reading = read(text)
    words = [text[start:end] for start, end in reading.words]
    assert "BADMINTON" in words
    assert len(words) < 3
    assert read(text.replace("BADMINTON", "")).likeliest != reading.likeliest


def test_an_answer_does_not_depend_on_its_neighbours_or_the_time():
    entries = [DiaryInput(text) for text in (*DONE, "", "walked and " * 5000)]
    alone = [MODEL.chances([entry])[0] for entry in entries]
    assert np.allclose(MODEL.chances(entries), alone, atol=1e-4)
    assert read("golf", when=datetime(2025, 6, 2, 3), place="Pool") == read("golf")
    assert MODEL.read([]) == []


def test_the_caption_model_has_a_say_only_in_captions():
    without = replace(MODEL, captions=None)
    notes = "Mrs Lee did not go swimming as she had a cold. She stayed in and watched television."
    entries = [DiaryInput(text) for text in (*DONE, *NOT_DONE, notes, ". ".join(NOT_DONE * 2))]
    assert np.array_equal(MODEL.chances(entries), without.chances(entries))
    caption = DiaryInput(
        "A man is seen speaking to the camera. He then pushes a mower across a lawn."
    )
    assert MODEL.classes[MODEL.scores([caption])[2].argmax()] == "gardening"


def test_numpy_gives_the_networks_own_logits():
    torch.manual_seed(0)
    known = english_vocabulary()
    network = DiaryNetwork(known.vectors, 5, with_place=True).eval()
    for layer in (network.own, network.clock, network.tags, network.place):
        torch.nn.init.normal_(layer.weight[1:], std=0.2)
    entries = [
        DiaryInput("walk"),
        DiaryInput(
            "no swim today so I sat", datetime(2025, 6, 2, 9), "town pool", ("bathing cap",)
        ),
        DiaryInput("three short words", tags=("alp", "valley")),
    ]
    inputs = inputs_of(entries, [known.read(entry.text) for entry in entries], known)
    weights = {name: each.numpy() for name, each in network.state_dict().items()}
    expected = network(*map(torch.from_numpy, inputs)).detach().numpy()
    assert np.allclose(network_scores(weights, known.vectors, inputs), expected, atol=1e-4)


def test_reading_needs_no_heavy_library():
    code = (
        "import sys; from core.models.diary.model import *; from core.models.trained import *;"
        "loaded(shipped('diary')).read([DiaryInput('swam')]);"
        "print({'torch', 'sklearn', 'scipy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
