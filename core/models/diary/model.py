"""Classifies diary entries with a trained model, which blends a network and TF-IDF."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import safetensors.numpy

from core.models.diary.classes import CLASSES, NOT_EXERCISE, UNSURE
from core.models.diary.entries import DiaryInput
from core.models.diary.forward import Weights, network_scores
from core.models.diary.inputs import inputs_of
from core.models.diary.tf_idf import CaptionModel, TermModel
from core.models.diary.words import Span, Vocabulary, tokens
from core.models.trained import Files, TrainedModel

MOST_HIGHLIGHTS = 4
# Exercise adds to a patient's minutes, so it is unsure if the chance of none is above this.
MOST_DOUBT = 0.2
# For a caption, the blend's weight and the caption model's. Cross-validated on training videos.
BLEND_IN_CAPTION, CAPTION_WEIGHT = 0.5, 3
_BATCH, _BATCH_WORDS = 256, 20_000


@dataclass(frozen=True)
class DiaryPrediction:
    activity: str  # UNSURE where the confidence is too low
    likeliest: str
    confidence: float  # in the likeliest; 0 for text that the model cannot read
    words: tuple[Span, ...] = ()  # where the words that decided it start and end
    is_caption: bool = False  # the text reads like a video's caption, and not like a diary

    @property
    def is_exercise(self) -> bool:
        """Returns whether the likeliest class is exercise, however unsure it is."""
        return bool(self.confidence) and self.likeliest not in NOT_EXERCISE


@dataclass(frozen=True, eq=False)
class DiaryModel:
    classes: tuple[str, ...]
    vocabulary: Vocabulary
    network: Weights
    terms: TermModel
    blend: tuple[float, float] = (0.5, 0.5)  # of the network's logits and TF-IDF's
    threshold: float = 0.0
    captions: CaptionModel | None = None
    by_clause: bool = False  # it was trained on single clauses too, so it can read them

    @property
    def uses_place(self) -> bool:
        return "place.weight" in self.network

    def read(self, entries: Sequence[DiaryInput], explain: bool = True) -> list[DiaryPrediction]:
        """Gives each text one class. `activities.read_activities` finds all of an entry's.

        Without `explain` it finds no `words`, and is many times quicker.
        """
        scores = self.scores(entries)
        readings = [
            replace(self.reading(entry, chances), is_caption=bool(margins.any()))
            for entry, chances, margins in zip(
                entries, softmax(self.blended(scores)), scores[2], strict=True
            )
        ]
        if not explain:
            return readings
        read = [at for at, each in enumerate(readings) if each.confidence]
        found = self.deciding_words([(entries[at], readings[at].likeliest) for at in read])
        for at, words in zip(read, found, strict=True):
            readings[at] = replace(readings[at], words=words)
        return readings

    def reading(self, entry: DiaryInput, chances: np.ndarray) -> DiaryPrediction:
        """Turns an entry's class probabilities into a prediction, which may be unsure."""
        name, confidence = self.classes[chances.argmax()], float(chances.max())
        if not self.vocabulary.understands(entry.text):
            return DiaryPrediction(UNSURE, name, 0.0)
        sure = confidence >= self.threshold
        if self.classes == tuple(CLASSES) and name not in NOT_EXERCISE:
            sure &= sum(chances[self.classes.index(each)] for each in NOT_EXERCISE) <= MOST_DOUBT
        return DiaryPrediction(name if sure else UNSURE, name, confidence)

    def chances(self, entries: Sequence[DiaryInput]) -> np.ndarray:
        """Returns the probabilities, as [entry, class]."""
        return softmax(self.blended(self.scores(entries)))

    def blended(self, scores: np.ndarray) -> np.ndarray:
        """Returns the weighted sum of the three sets of logits that `scores` gives."""
        return np.tensordot((*self.blend, CAPTION_WEIGHT), scores, 1)

    def scores(
        self, entries: Sequence[DiaryInput], texts: Sequence[list[str]] | None = None
    ) -> np.ndarray:
        """Returns logits as [part, entry, class], from the network, TF-IDF and the caption model.

        `texts`, if given, replace the entries' own words.
        """
        texts = texts or [self.vocabulary.read(entry.text) for entry in entries]
        scores = np.zeros((3, len(entries), len(self.classes)))
        for rows in _batches([len(words) for words in texts]):
            words = [texts[row] for row in rows]
            inputs = inputs_of([entries[row] for row in rows], words, self.vocabulary)
            scores[0, rows] = network_scores(self.network, self.vocabulary.vectors, inputs)
            scores[1, rows] = self.terms.scores(words)
            if self.captions:
                # It knows nothing of "didn't" or "will", so it has no say in a diary entry.
                margins = self.captions.scores(words)
                likeness = margins[:, -1:].clip(0, 1)
                scores[:2, rows] *= 1 - likeness * (1 - BLEND_IN_CAPTION)
                scores[2, rows] = likeness * margins[:, :-1]
        return scores

    def deciding_words(self, asked: Sequence[tuple[DiaryInput, str]]) -> list[tuple[Span, ...]]:
        """Finds, for each entry, the words whose removal most lowers an activity's log-odds."""
        read = [self.vocabulary.read(entry.text) for entry, _ in asked]
        tried = [sorted({word for word in words if word.isalpha()}) for words in read]
        entries, texts = [], []
        for (entry, _), words, own in zip(asked, read, tried, strict=True):
            texts += [words, *([word for word in words if word != out] for out in own)]
            entries += [entry] * (1 + len(own))
        scores, found = self.blended(self.scores(entries, texts)), []
        for (entry, activity), words, own in zip(asked, read, tried, strict=True):
            mine, scores = np.split(scores, [1 + len(own)])
            chosen = {own[at] for at in _deciding(mine, self.classes.index(activity))}
            spans = (span for _, span in tokens(entry.text))
            found.append(tuple(s for word, s in zip(words, spans, strict=True) if word in chosen))
        return found


def _deciding(scores: np.ndarray, best: int) -> list[int]:
    """Given a text's logits and then those without each word, returns which words mattered."""
    odds = scores[:, best] - np.logaddexp.reduce(np.delete(scores, best, 1), 1)
    falls = odds[0] - odds[1:]
    strongest = np.argsort(-falls)[:MOST_HIGHLIGHTS]
    return [at for at in strongest if falls[at] > max(0, falls.max() / 3)]


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Yields rows of like length, and fewer of the long ones, so that padding takes little room."""
    rows: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if rows and (len(rows) == _BATCH or len(rows) * lengths[row] > _BATCH_WORDS):
            yield rows
            rows = []
        rows.append(row)
    if rows:
        yield rows


def softmax(scores: np.ndarray) -> np.ndarray:
    """Converts logits to probabilities along the last axis."""
    raised = np.exp(scores - scores.max(-1, keepdims=True))
    return raised / raised.sum(-1, keepdims=True)


@cache
def loaded(trained: TrainedModel) -> DiaryModel:
    """Returns the diary model in these files, which is built once for each version."""
    return from_files(trained.files)


def from_files(files: Files, prefix: str = "", vocabulary: Vocabulary | None = None) -> DiaryModel:
    """Builds a diary model from its files, or from those whose names have this prefix."""
    settings = json.loads(files[f"{prefix}model.json"])
    parts: dict[str, dict[str, np.ndarray]] = {"network": {}, "terms": {}, "captions": {}}
    for key, array in safetensors.numpy.load(files[f"{prefix}weights.safetensors"]).items():
        part, _, name = key.partition(".")
        parts[part][name] = array.astype(np.float32)
    return DiaryModel(
        tuple(settings["classes"]),
        vocabulary or vocabulary_from(files["vocabulary.safetensors"]),
        parts["network"],
        TermModel(**parts["terms"]),
        tuple(settings["blend"]),
        settings["threshold"],
        CaptionModel(**parts["captions"]) if parts["captions"] else None,
        settings.get("by_clause", False),
    )


VECTOR_STEP = 1 / 48  # vectors are kept as whole numbers of these, in a byte each


def vocabulary_from(content: bytes) -> Vocabulary:
    """Reads a vocabulary file."""
    arrays = safetensors.numpy.load(content)
    return Vocabulary(
        arrays["words"].tobytes().decode().split("\n"),
        arrays["vectors"].astype(np.float32) * VECTOR_STEP,
        frozenset(arrays["learned"].tolist()),
    )
