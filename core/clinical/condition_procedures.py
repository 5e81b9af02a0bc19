"""Tells a procedure that has happened from one that is awaited, declined or cancelled."""

from collections.abc import Iterator, Sequence

from core.clinical.condition_terms import Term, TermKind
from core.clinical.conditions import conditions

_ANY_PROCEDURE = {"surgery", "operation", "op", "repair", "replacement", "intervention"}
_ANY_PROCEDURE |= {"ablation", "cardioversion"}
# "Awaiting" is about what follows it, so "TAVI 2019, awaiting" does not undo the TAVI.
_ONLY_BEFORE = {"awaiting", "await", "waiting for", "considering", "pre", "not for", "plan for"}
# After a procedure these may be about its aftercare: "THR - referred".
_ONLY_BEFORE |= {"referred", "referral", "due", "advised", "offered", "not fit", "unfit"}
# With a date, these may describe a procedure that has since been done.
_FOR_A_DAY = {"planned", "scheduled", "booked", "due", "referred", "referral"}
_DONE = {"s/p", "post", "status post", "previous", "previously", "prev", "prior", "past", "had"}
_DONE |= {"old", "after", "following", "history", "hx", "h/o", "in situ", "with", "on"}


def is_procedure(term: Term) -> bool:
    """Returns whether the term names a procedure whose record says what it treats."""
    return term.kind is TermKind.NAME and bool(conditions()[term.value].treats)


def with_pending_procedures(found: Sequence[Term]) -> Iterator[Term]:
    """Yields the terms, with each procedure that has not happened as the disease that it treats.

    A pending word that is not clearly about a procedure becomes a warning, and so stays unread.
    """
    named = {term.value for term in found if term.kind in (TermKind.NAME, TermKind.CODE)}
    marked = [_marked(found, at) for at in range(len(found))]
    objects = {
        at: _objects(marked, at) for at, term in enumerate(marked) if term.kind is TermKind.PENDING
    }
    undone = {place for places in objects.values() for place in places}
    for at, term in enumerate(marked):
        if at in undone and is_procedure(term):
            for key in conditions()[term.value].treats:
                if key not in named:
                    yield term._replace(value=key)
        elif at in undone:
            yield term._replace(kind=TermKind.HARMLESS)
        elif at in objects and not objects[at]:
            yield term._replace(kind=TermKind.WARNING)
        else:
            yield term


def _marked(found: Sequence[Term], at: int) -> Term:
    """The term, unless it is the "for" of "aortic stenosis for TAVI", which means awaiting."""
    term = found[at]
    if term.value != "for" or not any(map(is_procedure, found[at + 1 : at + 2])):
        return term
    before = found[at - 1] if at else None
    if before and before.kind in (TermKind.PENDING, TermKind.MEDICINE):
        return term
    treated = before is None or before.value in conditions()[found[at + 1].value].treats
    dated = any(each.kind is TermKind.DATE for each in found[at:])
    return term._replace(kind=TermKind.PENDING if treated and not dated else TermKind.WARNING)


def _objects(found: Sequence[Term], at: int) -> list[int]:
    """The places of the procedures that a pending word is about. Empty if that is not clear."""
    if any(word in term.text for term in found for word in ("revision", "redo")):
        return []
    if found[at].value in _FOR_A_DAY and any(term.kind is TermKind.DATE for term in found):
        return []
    after = _series(found, range(at + 1, len(found)))
    if found[at].value in _ONLY_BEFORE:
        return after
    before = _series(found, range(at - 1, -1, -1))
    if after:
        # In "TAVI declined CABG 2010" the word could be about either.
        dated = any(term.kind is TermKind.DATE for term in found[max(before, default=at) : at])
        return after if dated or not before else []
    trailing = (TermKind.DATE, TermKind.LINK, TermKind.HARMLESS, TermKind.PENDING)
    return before if all(term.kind in trailing for term in found[at + 1 :]) else []


def _series(found: Sequence[Term], places: range) -> list[int]:
    """The procedures that come first in this direction, as in "CABG and AVR"."""
    series: list[int] = []
    for at in places:
        term = found[at]
        if is_procedure(term) or term.value in _ANY_PROCEDURE:
            if series and found[max(at, series[-1])].after_comma:
                return []
            series.append(at)
        elif term.value in _DONE and (series or term.value != "on"):
            # Going backwards, "previous CABG and AVR planned" leaves it unclear which was done.
            return [] if places.step < 0 and term.value not in ("with", "on") else series
        elif term.kind is TermKind.DATE:
            if series or places.step > 0:
                break
        elif term.kind not in (TermKind.LINK, TermKind.HARMLESS, TermKind.DETAIL, TermKind.PENDING):
            break
    # "Replacement planned" after a pacemaker is about a second procedure, and undoes nothing.
    unnamed = [at for at in series if not is_procedure(found[at])]
    if unnamed and any(map(is_procedure, found)):
        return []
    return series
