"""Finds every activity in an entry, each with its own minutes, so that none counts twice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from core.lifelog.clock import DAY
from core.lifelog.diary import DiaryActivity
from core.models.diary.classes import ALIKE, NOT_EXERCISE, UNSURE
from core.models.diary.duration import (
    gives_total,
    goes_on,
    is_timed,
    minutes_in,
    repeats_length,
)
from core.models.diary.entries import DiaryInput
from core.models.diary.keywords import names_only_a_session
from core.models.diary.model import DiaryModel, DiaryPrediction
from core.models.diary.passages import CLEAR, Passage, read_passages

# These are never what was done at "the gym" of the clause before.
_OUTSIDE_A_GYM = ("walking", "hiking", "gardening", "housework")


@dataclass(frozen=True)
class _Mention:
    """Holds a passage that tells of exercise, and the minutes that it gives."""

    passage: Passage
    minutes: int | None

    @property
    def activity(self) -> str:
        return self.passage.reading.likeliest

    @property
    def sure(self) -> bool:
        return self.passage.reading.activity != UNSURE

    @property
    def is_plain(self) -> bool:
        """Returns whether it has minutes, or a keyword that agrees with the reading."""
        named = (each.named and each.leads for each in self.passage.clauses)
        return bool(self.minutes) or any(named)


def read_activities(
    model: DiaryModel, entries: Sequence[DiaryInput], explain: bool = True
) -> list[tuple[DiaryActivity, ...]]:
    """Returns each entry's exercises in the order written or, if it has none, its one activity.

    Without `explain` it finds no `words`, and is many times quicker.
    """
    wholes = model.read(entries, explain=False)
    rows = [at for at, whole in enumerate(wholes) if model.by_clause and not whole.is_caption]
    passages = dict(zip(rows, read_passages(model, [entries[at] for at in rows]), strict=True))
    found = [
        tuple(_activities(entry.text, whole, passages.get(at, [])))
        for at, (entry, whole) in enumerate(zip(entries, wholes, strict=True))
    ]
    return _explained(model, entries, found) if explain else found


def main_activity(activities: Sequence[DiaryActivity]) -> DiaryActivity:
    """Returns the longest of an entry's sure activities, or else the likeliest."""
    return max(activities, key=lambda each: (not each.unsure, each.minutes or 0, each.confidence))


def _activities(text: str, whole: DiaryPrediction, passages: list[Passage]) -> list[DiaryActivity]:
    if not whole.confidence or not passages:
        return [_as_one(text, whole)]
    # A second sentence may only go on with a plan or a memory, which shows when both are read.
    if passages[-1].sentence == 1 and whole.activity in NOT_EXERCISE and whole.confidence >= CLEAR:
        passages = [each if each.tells_a_deed else each.unsure() for each in passages]
    by_activity: dict[str, list[_Mention]] = {}
    for each in _once_each(list(_mentions(passages))):
        by_activity.setdefault(each.activity, []).append(each)
    if by_activity:
        return [_added_up(each) for each in by_activity.values()]
    if whole.is_exercise or whole.activity == UNSURE:
        whole = max((each.reading for each in passages), key=lambda read: read.confidence)
    return [_as_one(text, whole)]


def _as_one(text: str, reading: DiaryPrediction) -> DiaryActivity:
    minutes = minutes_in(text, reading.likeliest)
    return DiaryActivity(reading.likeliest, minutes, reading.activity == UNSURE, reading.confidence)


def _mentions(passages: list[Passage]) -> Iterator[_Mention]:
    """Yields the passages of exercise. The next sentence may give the minutes: "Took an hour"."""
    for passage, after in zip(passages, [*passages[1:], None], strict=True):
        if passage.reading.is_exercise:
            text = _own_clauses(passage)
            more = after.clauses[0].text if after and not after.reading.is_exercise else ""
            if goes_on(more) and not repeats_length(more):
                text += f", {more}"
            yield _Mention(passage, minutes_in(text, passage.reading.likeliest))


def _own_clauses(passage: Passage) -> str:
    """Returns a passage's clauses, without those that give the length of something else."""
    first = next((at for at, each in enumerate(passage.clauses) if each.leads), None)
    kept, end = "", 0
    for at, clause in enumerate(passage.clauses):
        if first is None or clause.leads or not is_timed(clause.text):
            own = True
        elif goes_on(clause.text):
            own = at == 0 or at > first
        else:
            own = clause.reading.activity not in NOT_EXERCISE
        if own:
            kept += clause.text if clause.span[0] == end else f", {clause.text}"
            end = clause.span[1]
    return kept.removeprefix(", ")


def _once_each(mentions: list[_Mention]) -> Iterator[_Mention]:
    """Yields the mentions, without those that only speak of a neighbour in other words."""
    for at, mention in enumerate(mentions):
        text, sentence = mention.passage.text.lower(), mention.passage.sentence
        near = [each for each in mentions if abs(each.passage.sentence - sentence) <= 1]
        parts = [
            each
            for each in mentions[at + 1 :]
            if each in near
            and (each.activity not in _OUTSIDE_A_GYM or "treadmill" in each.passage.text.lower())
        ]
        if parts and names_only_a_session(text):
            left = (mention.minutes or 0) - sum(each.minutes or 0 for each in parts)
            if left > 0:
                yield replace(mention, minutes=left)
        elif mention.minutes:
            if not (repeats_length(text) and mention.minutes in (m.minutes for m in mentions[:at])):
                yield mention
        elif ALIKE.get(mention.activity) not in {each.activity for each in near}:
            # Beside a plainer activity, one without minutes or a keyword is likelier an aside.
            if mention.is_plain or not any(each.is_plain and each.sure for each in mentions):
                yield mention
            elif mention.sure:
                yield replace(mention, passage=mention.passage.unsure())


def _added_up(mentions: list[_Mention]) -> DiaryActivity:
    """Returns one activity from all its mentions. An unsure one adds nothing to a sure one."""
    mentions = [each for each in mentions if each.sure] or mentions
    totals = [each.minutes for each in mentions if each.minutes and gives_total(each.passage.text)]
    minutes = max(totals) if totals else sum(each.minutes or 0 for each in mentions)
    return DiaryActivity(
        mentions[0].activity,
        minutes if 0 < minutes <= DAY else None,
        not mentions[0].sure,
        max(each.passage.reading.confidence for each in mentions),
        passages=tuple(each.passage.span for each in mentions),
    )


def _explained(
    model: DiaryModel, entries: Sequence[DiaryInput], found: Sequence[Sequence[DiaryActivity]]
) -> list[tuple[DiaryActivity, ...]]:
    """Gives each activity its deciding words. Every passage of every entry is in one batch."""
    asked, places = [], []
    for row, (entry, own) in enumerate(zip(entries, found, strict=True)):
        for at, each in enumerate(own):
            for start, end in (each.passages or [(0, len(entry.text))]) if each.confidence else ():
                asked.append((replace(entry, text=entry.text[start:end]), each.activity))
                places.append((row, at, start))
    explained = [list(own) for own in found]
    for (row, at, start), spans in zip(places, model.deciding_words(asked), strict=True):
        each, words = explained[row][at], ((start + first, start + last) for first, last in spans)
        explained[row][at] = replace(each, words=(*each.words, *words))
    return list(map(tuple, explained))
