"""Shares a story out among pages, so that no paragraph is split and no page is nearly empty."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from reportlab.platypus import Flowable, PageBreak

Block = list[Flowable]  # flowables that stay on one page
Story = list[Flowable | Block]

LEAST_FILL = 1 / 3  # of a page's height
SLACK = 0.5  # points, so that rounding never pushes a page's last line over


def paginated(story: Story, width: float, height: float) -> list[Flowable]:
    """Returns the story with a break after each page.

    A list in the story stays on one page, and so does a flowable marked `keepWithNext` with what
    follows it. Only what is taller than a page is split. What fits on page 1 stays there.
    """
    ruler, done = _Ruler(width), list[Flowable]()
    for run in _runs(story):
        pages = _filled(run, ruler, height - SLACK)
        _even_out(pages if done else pages[1:], ruler, height - SLACK)
        for page in pages:
            done += [*chain(*page), PageBreak()]
    return done[:-1]


class _Ruler:
    """Measures flowables as a frame stacks them, and wraps each only once."""

    def __init__(self, width: float) -> None:
        self._width = width
        self._heights: dict[Flowable, float] = {}

    def height(self, blocks: Iterable[Block]) -> float:
        total = space = 0.0
        for each in chain(*blocks):
            if each not in self._heights:
                self._heights[each] = each.wrap(self._width, 10_000)[1]
            # A frame leaves no space above the first thing on a page.
            total += (max(space, each.getSpaceBefore()) if total else 0) + self._heights[each]
            space = each.getSpaceAfter()
        return total


def _runs(story: Story) -> Iterator[list[Block]]:
    """The blocks between one of the story's own page breaks and the next."""
    run: list[Block] = []
    for item in story:
        if isinstance(item, PageBreak):
            yield run
            run = []
        elif block := (list(item) if isinstance(item, list) else [item]):
            if run and run[-1][-1].getKeepWithNext():
                block = run.pop() + block
            run.append(block)
    yield run


def _filled(run: list[Block], ruler: _Ruler, height: float) -> list[list[Block]]:
    pages: list[list[Block]] = []
    for part in chain(*(_parts(block, ruler, height) for block in run)):
        # What is taller than a page must be split anyway, so it starts wherever it falls.
        runs_on = ruler.height([part]) > height
        if pages and (runs_on or _fits([*pages[-1], part], ruler, height)):
            pages[-1].append(part)
        else:
            pages.append([part])
    return pages


def _parts(block: Block, ruler: _Ruler, height: float) -> list[Block]:
    """The block itself if a page can hold it, or else its flowables, with headings still joined."""
    return [block] if ruler.height([block]) <= height else list(chain(*_runs([*block])))


def _fits(page: list[Block], ruler: _Ruler, height: float) -> bool:
    """After a flowable that runs over a page, the frame finds the breaks itself."""
    return ruler.height(page) <= height or any(ruler.height([each]) > height for each in page)


def _even_out(pages: list[list[Block]], ruler: _Ruler, height: float) -> None:
    """Fills a nearly empty page from the one before, as long as that stays the fuller."""
    for before, page in reversed(list(pairwise(pages))):
        while (used := ruler.height(page)) < LEAST_FILL * height:
            if ruler.height(before[:-1]) <= used or ruler.height([before[-1], *page]) > height:
                break
            page.insert(0, before.pop())
