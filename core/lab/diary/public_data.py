"""Reads the public data as labelled entries. Only the captions came with activity labels."""

import csv
import gzip
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from core.models.diary.classes import NOT_EXERCISE
from core.models.diary.entries import DiaryInput
from core.models.diary.keywords import clauses, done_in, mentioned

FOLDERS = ("activitynet_captions", "claff_happydb", "atus_lexicon", "compendium")
LONGEST_MOMENT = 140  # characters
# The lexicons' own groups, where the keywords name nothing. The first prefix to match is taken.
_ATUS = {
    **dict.fromkeys(("020101", "020102", "020203", "020401"), "housework"),
    **dict.fromkeys(("010101", "120301", "120303", "120305", "120312"), "rest"),
    **dict.fromkeys(("130105", "130112", "130118", "130129"), "other_daily"),
    "020501": "gardening",
    "130104": "cycling",
    "130109": "dancing",
    "130133": "strength",
    "1301": "other_exercise",
}
_COMPENDIUM = {
    "bicycling": "cycling",
    "dancing": "dancing",
    "running": "running",
    "walking": "walking",
    "lawn_garden": "gardening",
    "lawn and garden": "gardening",
    "inactivity": "rest",
    **dict.fromkeys(
        ("sports", "conditioning_exercise", "conditioning activities"), "other_exercise"
    ),
    **dict.fromkeys(
        ("water_activities", "winter_activities", "winter activities"), "other_exercise"
    ),
    **dict.fromkeys(("home_activity", "home activities", "self_care"), "other_daily"),
    **dict.fromkeys(("music_playing", "transportation"), "other_daily"),
}


@dataclass(frozen=True)
class PublicEntries:
    """Holds the public sets as labelled entries."""

    captions: list[DiaryInput]  # a paragraph for each video of the official training split
    caption_test: list[DiaryInput]  # the official validation split
    lexicons: list[DiaryInput]
    moments: list[DiaryInput]


def read_public(folder: Path) -> PublicEntries:
    """Reads the four public sets from their folders."""
    captions, moments, atus, compendium = (folder / name for name in FOLDERS)
    paragraphs = _paragraphs(captions)
    return PublicEntries(
        paragraphs["train"],
        paragraphs["val"],
        _time_use(atus) + _compendium(compendium),
        _moments(moments),
    )


def rows_of(path: Path) -> list[dict[str, str]]:
    """Returns the rows of a CSV file, which may be gzipped."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _paragraphs(folder: Path) -> dict[str, list[DiaryInput]]:
    classes = {row["label"]: row["suggested_class"] for row in rows_of(folder / "class_map.csv")}
    sentences = defaultdict(list)
    for row in rows_of(folder / "captions.csv.gz"):
        sentences[row["split"], row["video_id"], row["caption_set"], row["label"]].append(
            row["text"]
        )
    paragraphs = defaultdict(list)
    for (split, _, _, label), texts in sentences.items():
        paragraphs[split].append(DiaryInput(" ".join(texts), label=classes[label]))
    return paragraphs


def _time_use(folder: Path) -> list[DiaryInput]:
    entries = []
    for row in rows_of(folder / "lexicon_2023.csv"):
        code, text = row["code"], row["text"]
        group = next((name for start, name in _ATUS.items() if code.startswith(start)), "")
        if code.startswith("1302") or re.match("talking|registering", text):
            label = "other_daily"  # the lexicon's watching is at the ground
        elif group == "other_exercise":
            label = mentioned(text.lower()) or group
        else:
            label = group or ("" if mentioned(text.lower()) else "other_daily")
        if label and "n.e.c" not in text:
            entries.append(DiaryInput(text, label=label))
    return entries


def _compendium(folder: Path) -> list[DiaryInput]:
    entries = []
    for row in rows_of(folder / "adult_2011.csv") + rows_of(folder / "older_adult_2024.csv"):
        group = _COMPENDIUM.get((row.get("category") or row["major_heading"]).lower())
        text = ",".join(re.sub(r"\(.*?\)", "", row["description"]).split(",")[:3])
        named = mentioned(text.lower())
        if (
            (group == "other_exercise" and named != "rest")
            or (group == "other_daily" and named in ("", "housework"))
            or (group and (named in (group, "hiking") or (not named and group != "walking")))
        ):
            entries.append(DiaryInput(text, label=named or group))
    return entries


def _moments(folder: Path) -> list[DiaryInput]:
    """Labels by keywords, keeping only the moments where the annotators' topics do not disagree."""
    entries = {}
    for row in rows_of(folder / "moments.csv.gz"):
        text, exercise = row["text"], "exercise" in row["concepts"]
        if len(text) > LONGEST_MOMENT:
            continue
        label = by_keywords(text)
        if label in NOT_EXERCISE:
            named = {mentioned(clause) for clause in clauses(text)} - {""}
            agreed = not exercise and (named == {"rest"} if label == "rest" else not named)
            agreed &= label == "rest" or "watch" not in text.lower()
        else:
            agreed = exercise or label in ("gardening", "housework", "walking", "dancing", "hiking")
            agreed &= row["agency"] == "yes"
        if agreed:
            entries[text.lower()] = DiaryInput(text, label=label)
    return list(entries.values())


def by_keywords(text: str) -> str:
    """Returns the first exercise done, or else rest, or else daily life."""
    done = [name for name in map(done_in, clauses(text)) if name]
    return next((name for name in done if name not in NOT_EXERCISE), (*done, "other_daily")[0])
