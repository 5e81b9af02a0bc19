"""Draws who was excluded from a study and why, in the manner of a CONSORT flow diagram."""

from dataclasses import dataclass, field
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from core.cohort.flow import Flow, Tally
from core.reports.figures import COLUMN_INCHES, PAGE_INCHES, POINTS, wrapped
from core.reports.flow_table import ANALYSED, NO_BASELINE, lack_words

# Lengths are in points, from the top left.
SIZE, LINE, PADDING, GAP, MARGIN = 7.5, 10, 4, 14, 3
STAGE_WIDTH, WIDEST_BOX, INK, STAGE_FILL = 66, 260, "#333333", "#DCE9F4"
Line = tuple[str, bool]  # its words, and whether they are bold


@dataclass
class _Layout:
    """Boxes and the paths between them, placed before the figure's scale is known."""

    width: float
    height: float = MARGIN
    boxes: list[tuple[float, float, float, float, list[Line], str]] = field(default_factory=list)
    arrows: list[list[tuple[float, float]]] = field(default_factory=list)

    def row(self, cells: list[tuple[float, float, list[Line], str]]) -> tuple[float, float]:
        """Adds boxes of one height, from each one's left, width, words and fill. Returns the
        row's top and bottom."""
        fitted = [_fitted(words, width - 2 * PADDING) for _, width, words, _ in cells]
        top, height = self.height, LINE * max(map(len, fitted)) + 2 * PADDING
        for (left, width, _, fill), lines in zip(cells, fitted, strict=True):
            self.boxes.append((left, top, width, height, lines, fill))
        self.height += height + GAP
        return top, top + height


def _fitted(words: list[Line], width: float) -> list[Line]:
    return [(line, bold) for text, bold in words for line in wrapped(text, width, SIZE, bold)]


def _count(words: str, people: int, bold: bool = False) -> Line:
    return f"{words} (n\xa0=\xa0{people:,})", bold


def _words(tally: Tally, is_baseline: bool) -> list[Line]:
    reasons = {lack_words(step): people for step, people in tally.lacking.items()}
    if tally.no_baseline:
        reasons[NO_BASELINE] = tally.no_baseline
    return [
        _count("Valid" if is_baseline else ANALYSED, tally.kept, bold=True),
        _count("Excluded", tally.excluded),
        *(_count(f"• {words}", people) for words, people in reasons.items()),
    ]


def _laid_out(flow: Flow, room: float) -> _Layout:
    left = MARGIN + (STAGE_WIDTH + PADDING if any(flow.windows) else 0)
    count = len(flow.arms)
    width = min((room - left - MARGIN + PADDING) / count - PADDING, WIDEST_BOX)
    lefts = [left + at * (width + PADDING) for at in range(count)]
    right = lefts[-1] + width
    layout, middle = _Layout(right + MARGIN), (left + right) / 2
    enrolled = [_count("Enrolled", flow.enrolled, bold=True)]
    _, above = layout.row([(middle - width / 2, width, enrolled, "white")])
    if flow.without_arm:
        aside = [_count("Excluded: no arm recorded", flow.without_arm)]
        top, bottom = layout.row([(middle + GAP, min(width, right - middle - GAP), aside, "white")])
        layout.arrows.append([(middle, (top + bottom) / 2), (middle + GAP, (top + bottom) / 2)])
    if any(flow.arms):
        layout.height += GAP / 2
        names = (_count(str(arm), people, bold=True) for arm, people in flow.arms.items())
        top, bottom = layout.row(
            [(x, width, [name], "white") for x, name in zip(lefts, names, strict=True)]
        )
        for x in lefts:
            fork = [(middle, top - GAP), (x + width / 2, top - GAP), (x + width / 2, top)]
            layout.arrows.append([(middle, above), *fork])
        above = bottom
    for at, (window, tallies) in enumerate(flow.windows.items()):
        cells = [
            (x, width, _words(t, not at), "white") for x, t in zip(lefts, tallies, strict=True)
        ]
        stage = [(MARGIN, STAGE_WIDTH, [(str(window), True)], STAGE_FILL)] if window else []
        top, bottom = layout.row([*stage, *cells])
        layout.arrows += [[(x + width / 2, above), (x + width / 2, top)] for x in lefts]
        above = bottom
    layout.height = above + MARGIN
    if len(flow.windows) > 1:
        note = "Each window counts everyone. Analysis needs valid wear there and at baseline."
        layout.height = layout.row([(left, right - left, [(note, False)], "")])[1]
    return layout


def flow_inches(flow: Flow) -> tuple[float, float]:
    """Returns the size at which the diagram prints best."""
    arms = len(flow.arms)
    layout = _laid_out(
        flow, POINTS * (COLUMN_INCHES if arms == 1 else max(PAGE_INCHES, 1.5 * arms))
    )
    return layout.width / POINTS, layout.height / POINTS


def flow_diagram(flow: Flow, figure: Figure) -> None:
    """Draws the diagram as large as fits the figure."""
    width, height = POINTS * figure.get_size_inches()
    # A wider layout wraps fewer lines, so it may fit a low figure at a larger scale.
    natural = POINTS * flow_inches(flow)[0]
    layouts = (_laid_out(flow, natural * stretch) for stretch in (1, 1.3, 1.7, 2.2))
    scale, layout = max(
        ((min(width / each.width, height / each.height, 1.5), each) for each in layouts),
        key=lambda pair: pair[0],
    )
    figure.set_layout_engine("none")
    spare = (width / scale - layout.width) / 2
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-spare, layout.width + spare))
    axes.set_ylim(height / scale, 0)
    axes.set_axis_off()
    pen: dict[str, Any] = {"linewidth": 0.7 * scale}
    for x, y, across, down, lines, fill in layout.boxes:
        if fill:
            axes.add_patch(Rectangle((x, y), across, down, facecolor=fill, edgecolor=INK, **pen))
        for at, (words, bold) in enumerate(lines):
            look: Any = {"size": SIZE * scale, "weight": "bold" if bold else "normal"}
            axes.text(x + PADDING, y + PADDING + LINE * at + SIZE, words, **look)
    head = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 0} | pen
    for *path, end in layout.arrows:
        axes.plot(*zip(*path, strict=True), color=INK, **pen)
        axes.annotate("", end, path[-1], arrowprops=head, size=SIZE * scale)
