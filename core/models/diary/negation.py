"""Marks each word that follows a cue such as "no", "will" or "wife" in its clause.

The models learn what a mark is worth, since "didn't miss my swim" is marked too.
"""

PLAIN, DENIED, PLANNED, WATCHED, ANOTHER = range(5)
MARKS = 5
_CUES = {
    DENIED: "no not never didnt couldnt cant havent hasnt wasnt wont unable skipped missed miss "
    "forgot too nearly almost without than of",
    PLANNED: "will ll going meant supposed plan planned planning hope hoped hoping want wanted "
    "must should ought might need intend intended thinking booked signed wish usually "
    "normally would",
    WATCHED: "watch watched watching saw see cheered listened about bought",
    ANOTHER: "wife husband hubby partner son daughter grandson granddaughter grandkids kids boys "
    "grandchildren children sister brother niece nephew cousin friend neighbour neighbor cleaner "
    "gardener carer everyone others",
}
_MARK_OF = {word: mark for mark, words in _CUES.items() for word in words.split()}
# These tell against what came before them.
_AFTER = {
    **dict.fromkeys(("cancelled", "canceled", "postponed", "closed", "shut", "none"), DENIED),
    **dict.fromkeys(("tomorrow", "tmrw", "next", "starts", "needs"), PLANNED),
    **dict.fromkeys(("tv", "telly", "television", "youtube", "programme", "channel"), WATCHED),
}
_ENDS = frozenset((".", ",", "but", "so", "then", "while", "and", "as", "because", "just"))


def marks_of(words: list[str]) -> list[int]:
    """Returns each word's mark: PLAIN, DENIED, PLANNED, WATCHED or ANOTHER."""
    marks: list[int] = []
    mark, start = PLAIN, 0
    for at, word in enumerate(words):
        if word in _ENDS or (word in ("i", "we") and mark == ANOTHER):
            mark, start = mark if word == "and" and mark == ANOTHER else PLAIN, at + 1
        elif word in _AFTER:
            marks[start:] = [each or _AFTER[word] for each in marks[start:]]
        marks.append(mark)
        if not (cue := _MARK_OF.get(word, PLAIN)):
            continue
        before = words[max(0, at - 2) : at]
        if word == "of":
            cue, start = (cue, at) if before[-1:] == ["instead"] else (PLAIN, start)
        elif word == "about":
            cue = cue if {"talked", "asked", "read", "book"} & set(before) else PLAIN
        elif cue == ANOTHER and (at - start >= 3 or {"with", "w", "me", "took"} & set(before)):
            cue = PLAIN  # not the subject of the clause
        mark = mark or cue
    return marks
