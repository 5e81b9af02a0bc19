"""Draws a study's outcomes by arm: over the windows, over the day, and as effects."""

from collections.abc import Iterator
from itertools import cycle
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy import stats

from core.cohort.effects import CONFIDENCE, Estimate
from core.cohort.outcomes import arms_of, levels_of, outcome_named, periods_of, unwrapped
from core.errors import UserError
from core.lifelog.day_profile import HOURS
from core.reports.effect_tables import clock_time, effect_words
from core.reports.figures import COLUMN_INCHES, PAGE_INCHES, POINTS, wrapped

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes and dashes differ too.
COLOURS = ("#404040", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS, DASHES = "os^Dv", ("--", "-", "-.", ":")
SIZE, SMALLEST, ROW = 8, 5, 1.6  # font sizes in points, and a forest plot's row as a multiple
INTERVAL = f"{CONFIDENCE:.0%} CI"
FOREST_FRAME = 80  # points of height for its axis and legend


def _looks(arms: list[str]) -> dict[str, dict[str, Any]]:
    looks = zip(arms, cycle(COLOURS), cycle(MARKERS), cycle(DASHES), strict=False)
    return {arm: {"color": c, "marker": m, "linestyle": d} for arm, c, m, d in looks}


def _by_arm(rows: pd.DataFrame, arms: list[str]) -> Iterator[tuple[str, pd.DataFrame, Any]]:
    for arm, look in _looks(arms or ["Everyone"]).items():
        yield arm, rows[rows["arm"] == arm] if arms else rows, look


def _means(wide: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Returns each column's mean, and the half width of its t interval."""
    return wide.mean(), wide.sem() * stats.t.ppf((1 + CONFIDENCE) / 2, wide.count() - 1)


def _width(figure: Figure) -> float:
    return POINTS * figure.get_figwidth()


def _label(text: object, width: float, size: float = SIZE) -> str:
    return "\n".join(wrapped(str(text), width, size))


def _legend(figure: Figure, looks: dict[str, dict[str, Any]]) -> None:
    columns = min(len(looks), max(int(_width(figure) / 120), 1))
    labels = [_label(name, _width(figure) / columns - 40) for name in looks]
    handles = [Line2D([], [], markersize=4, **look) for look in looks.values()]
    style: Any = {"frameon": False, "fontsize": SIZE, "columnspacing": 1, "ncols": columns}
    figure.legend(handles, labels, loc="outside upper center", **style)


def _people(counts: pd.Series) -> str:
    return "n\xa0=\xa0" + "\xa0to\xa0".join(f"{n:,}" for n in sorted({counts.min(), counts.max()}))


def plot_inches(windows: pd.DataFrame) -> tuple[float, float]:
    """Returns the size at which the trajectories and the average day print best."""
    simple = windows["window"].nunique() <= 2 and len(arms_of(windows)) <= 3
    return (COLUMN_INCHES, 3.2) if simple else (PAGE_INCHES, 4.5)


def trajectories(windows: pd.DataFrame, outcome: str, figure: Figure) -> None:
    """Draws an outcome over the windows: each person faintly, and each arm's mean with its
    interval. A window's mean is of everyone who has the outcome in it."""
    measure, names = outcome_named(windows, outcome), levels_of(windows["window"])
    arms = arms_of(windows)
    values = unwrapped(measure.values(windows)) if measure.clock else measure.values(windows)
    if values is None:
        raise UserError(f"{measure.title} is spread too far round the clock to have a mean.")
    if np.isnan(values).all():
        raise UserError(f"No one has {measure.title} in a window. Choose another outcome.")
    axes, key = figure.subplots(), {}
    for at, (arm, own, look) in enumerate(_by_arm(windows.assign(_value=values), arms)):
        wide = own.pivot(index="patient_id", columns="window", values="_value")
        wide = wide.reindex(columns=names)
        x = np.arange(len(names)) + 0.3 * ((at + 0.5) / max(len(arms), 1) - 0.5)
        faint: Any = {"color": look["color"], "alpha": min(0.25, 2 / len(wide) ** 0.5)}
        faint["rasterized"] = len(wide) > 1000
        paths = np.stack(np.broadcast_arrays(x, wide.to_numpy()), axis=-1)
        axes.add_collection(LineCollection(list(paths), linewidths=0.5, **faint))
        axes.scatter(paths[..., 0], paths[..., 1], 4, linewidths=0, **faint)
        axes.errorbar(x, *_means(wide), capsize=2.5, markersize=4.5, zorder=3, **look)
        key[f"{arm} ({_people(wide.count())})"] = look
    room = (_width(figure) - 55) / len(names) - 4
    size = SIZE if room > 45 else SIZE - 2
    axes.set_xticks(range(len(names)), [_label(name, room, size) for name in names], size=size)
    axes.set_xlim(-0.5, len(names) - 0.5)
    axes.set_xlabel(f"Means with {INTERVAL}. Faint lines are people.", size=SIZE - 1)
    axes.set_ylabel(_label(measure.title, 0.65 * POINTS * figure.get_figheight()), size=SIZE)
    axes.tick_params("y", labelsize=SIZE)
    if measure.clock:
        axes.yaxis.set_major_formatter(lambda hours, _: clock_time(hours))
    _legend(figure, key)


def average_day(
    hours: pd.DataFrame, participants: pd.DataFrame, windows: pd.DataFrame, figure: Figure
) -> None:
    """Draws each arm's mean steps in each hour with their interval, in a panel for each window,
    among those who are valid in it."""
    windows, names = periods_of(participants, windows)
    valid = windows.loc[windows["included"], ["patient_id", "window", "arm"]]
    rows = hours[["patient_id", "window", "hour", "steps"]].dropna().merge(valid)
    if rows.empty:
        raise UserError("This plot needs steps by the hour, and no one valid in a window has any.")
    arms = arms_of(windows)
    down = ceil(len(names) / max(int(_width(figure) / 115), 1))
    across = ceil(len(names) / down)
    first, key = None, {}
    for at, name in enumerate(names):
        axes = figure.add_subplot(down, across, at + 1, sharey=first)
        first, counts = first or axes, []
        for arm, own, look in _by_arm(rows[rows["window"] == name], arms):
            wide = own.pivot(index="patient_id", columns="hour", values="steps")
            mean, half = _means(wide.reindex(columns=range(HOURS)).astype(float))
            x, key[arm] = np.arange(HOURS) + 0.5, look | {"marker": ""}
            band: Any = {"color": look["color"], "alpha": 0.15, "linewidth": 0}
            axes.fill_between(x, mean - half, mean + half, **band)
            axes.plot(x, mean, linewidth=1.2, **key[arm])
            counts.append(f"{len(wide):,}")
        title = name or "All days", f"n = {', '.join(counts)}"
        room = (_width(figure) - 45) / across - 8
        axes.set_title("\n".join(_label(line, room) for line in title), size=SIZE)
        axes.set(xlim=(0, HOURS), xticks=range(0, HOURS + 1, 6))
        axes.tick_params(labelsize=SIZE, labelleft=at % across == 0)
    figure.axes[0].set_ylim(bottom=0)
    figure.supxlabel(f"Hour of the day. Means with {INTERVAL}.", size=SIZE)
    figure.supylabel("Steps an hour", size=SIZE)
    _legend(figure, key)


def forest_inches(effects: pd.DataFrame, width: float = COLUMN_INCHES) -> tuple[float, float]:
    """Returns the size at which a forest plot of this width prints best."""
    rows = len(effects) + effects["outcome"].nunique()
    return width, (FOREST_FRAME + 1.15 * ROW * SIZE * rows) / POINTS


def forest(effects: pd.DataFrame, windows: pd.DataFrame, figure: Figure) -> None:
    """Draws the effects in baseline standard deviations, since outcomes differ in their units.
    Each is written beside its line in its own unit."""
    if effects["low"].isna().all():
        raise UserError("No effect could be estimated. The table of effects gives the reasons.")
    rows = len(effects) + effects["outcome"].nunique()
    width, height = POINTS * figure.get_size_inches()
    size = min(SIZE, width / 38, (height - FOREST_FRAME) / (ROW * rows))
    if size < SMALLEST:
        raise UserError(f"{len(effects)} effects do not fit in this plot. Choose fewer outcomes.")
    paired = (effects["estimate"] == Estimate.PAIRED).all()
    looks = _looks(arms_of(windows))
    words, axes, figures = figure.subplots(1, 3, sharey=True, width_ratios=[24, 38, 38])
    y, small = 0, {"size": size, "va": "center", "in_layout": False}
    for outcome, own in effects.groupby("outcome", sort=False):
        title = _cut(outcome_named(windows, outcome).difference_title, 0.82 * width, size)
        words.text(0, y, title, weight="bold", **small)
        # The line at zero stops for each heading, which may be wider than its column.
        axes.vlines(0, y + 0.5, y + len(own) + 0.5, color="grey", linewidth=0.7, zorder=0)
        for row in own.itertuples():
            y += 1
            words.text(0.06, y, _cut(row.window, 0.21 * width, size), **small)
            figures.text(1, y, effect_words(row), ha="right", **small)
            if row.baseline_sd > 0 and not np.isnan(row.low):
                look = looks.get(row.arm, {"color": COLOURS[0], "marker": MARKERS[0]})
                at, half = row.difference / row.baseline_sd, (row.high - row.low) / row.baseline_sd
                axes.errorbar(at, y, xerr=half / 2, markersize=4, **look | {"linestyle": ""})
        y += 1
    axes.set(ylim=(y - 0.4, -0.6), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.tick_params(labelsize=size)
    what = (
        "Change from baseline"
        if paired
        else f"Adjusted difference from {effects.reference.iloc[0]}"
    )
    caption = f"{what}, with {INTERVAL}. Lines are in baseline SDs, and figures in each unit."
    figure.supxlabel(_label(caption, 0.95 * width, size), size=size)
    axes.set_xlabel("Baseline SDs", size=size)
    words.set_zorder(3)  # a heading may reach over the plot
    for each in (words, figures):
        each.set_axis_off()
    if not paired:
        _legend(figure, {arm: looks[arm] | {"linestyle": ""} for arm in effects["arm"].unique()})


def _cut(text: object, width: float, size: float) -> str:
    """Shortens a name in the middle, since names such as "Follow-up 1" differ at their ends."""
    shown = whole = " ".join(str(text).split())
    keep = len(whole) // 2
    while len(wrapped(shown, width, size)) > 1 and keep > 1:
        keep -= 1
        shown = f"{whole[:keep]}…{whole[-keep:]}"
    return shown
