"""Shows one test of function: its latest result, its norm, its chart and its change."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from core.formatting import long_date
from core.reports.function import ChangeVerdict, ResultChange, Trend
from gui import theme
from gui.charts.trend import TrendChart
from gui.widgets.controls import label
from gui.widgets.layouts import Part, Stretched, card, row

_CHIPS = {
    ChangeVerdict.BETTER: ("Better", "good"),
    ChangeVerdict.WORSE: ("Worse", "caution"),
    ChangeVerdict.NEITHER: ("Steady", "plain"),
}


def function_tile(trend: Trend) -> QWidget:
    """Returns the card of one test. One that was never done says so."""
    title, norm = label(trend.label, "heading", wrap=False), trend.norm
    words = norm.words if norm else "No norm for this patient"
    if (latest := trend.latest) is None:
        return card(row(title, None, label("Not tested", "muted", False)), margin=10)
    against = label(f"Not met. {words}" if norm and norm.met is False else words, "small")
    if norm and norm.met is False:
        against.setStyleSheet(f"color: {theme.TONES['caution'][0]}; font-weight: 600")
    against.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    first, last = trend.since_first, trend.since_last
    top: list[Part] = [title, None]
    # A recent decline is never hidden behind a gain since the first test.
    leading = last if last and last.verdict is ChangeVerdict.WORSE else first
    if trend.fall_since and not (leading and leading.verdict is ChangeVerdict.WORSE):
        top.append(label("Before the fall", "chip", False, "plain"))
    elif leading and leading.verdict in _CHIPS:
        text, tone = _CHIPS[leading.verdict]
        top.append(label(text, "chip", False, tone))
    changes = [_in_words(each) for each in dict.fromkeys((first, last)) if each]
    below = changes or [f"One result, on {long_date(latest.on)}"]
    if trend.fall_since:  # a gain from before it says nothing of the patient now
        below = [f"Tested on {long_date(latest.on)}.", f"Not retested since {trend.fall_since}."]
    measured = any(each.value is not None for each in trend.results)
    return card(
        row(*top),
        row(label(latest.words, "figure", wrap=False), Stretched(against)),
        Stretched(TrendChart(trend)) if measured else None,
        label("\n".join(below), "small"),
        spacing=0,
        margin=9,
    )


def _in_words(change: ResultChange) -> str:
    verdict = _CHIPS[change.verdict][0].lower() if change.verdict in _CHIPS else change.verdict
    return f"{change.words}: {verdict}"
