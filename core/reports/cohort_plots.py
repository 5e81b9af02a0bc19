"""Draws a cohort's plots, on figures that save as PNG or SVG."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from core.cohort.member import MEASURES, Member
from core.errors import UserError
from core.lifelog.levels import LEVELS_AND_SLEEP, LOWERS, RAISES

# Each sex's label, colour and marker, in the legend's order.
SEXES = {
    "male": ("Men", LOWERS, "^"),
    "unknown": ("Sex not recorded", "#7A858F", "o"),
    "female": ("Women", RAISES, "o"),
}
AGE_BANDS = {"Under 40": 0, "40-59": 40, "60-69": 60, "70-79": 70, "80+": 80}
MOST_NAMED, MOST_IN_PAIRS = 45, 5


def frame_of(members: Sequence[Member]) -> pd.DataFrame:
    """Returns a row for each member, with their sex and every measure that anyone has."""
    frame = pd.DataFrame([each.measures for each in members], columns=list(MEASURES), dtype=float)
    keys = {True: "female", False: "male", None: "unknown"}
    sexes = pd.Categorical([keys[each.traits.get("female")] for each in members], list(SEXES))
    return frame.dropna(axis=1, how="all").assign(sex=sexes)


def _with_measures(frame: pd.DataFrame, *names: str) -> pd.DataFrame:
    if any(name not in frame for name in names) or (known := frame.dropna(subset=names)).empty:
        words = " and ".join(MEASURES[name].partition(",")[0] for name in names)
        raise UserError(f"This plot needs: {words}. No one who is included has that recorded.")
    return known


def _varying(frame: pd.DataFrame) -> list[str]:
    names = [name for name in MEASURES if name in frame and frame[name].nunique() > 2]
    if len(names) < 2:
        raise UserError("This plot needs two measures from at least three included people.")
    return names


def _short(name: str) -> str:
    return MEASURES[name].replace(", ", ",\n")


def distribution(frame: pd.DataFrame, measure: str, figure: Figure) -> None:
    """Draws a measure's histogram by sex, and its box plots by age."""
    known = _with_measures(frame, measure)
    by_sex, by_age = figure.subplots(1, 2)
    edges = np.histogram_bin_edges(known[measure], "sturges")
    for sex, own in known.groupby("sex", observed=True):
        label, colour, _ = SEXES[sex]
        look = {"color": colour, "label": f"{label} ({len(own):,})", "linewidth": 1.8}
        by_sex.hist(own[measure], edges, histtype="step", **look)
    by_sex.set(xlabel=MEASURES[measure], ylabel="People", title="By sex")
    by_sex.yaxis.get_major_locator().set_params(integer=True)
    by_sex.legend(frameon=False)
    ages = known["age"] if "age" in known else pd.Series(np.nan, known.index)
    bands = pd.cut(ages, [*AGE_BANDS.values(), np.inf], right=False, labels=list(AGE_BANDS))
    named = bands.cat.add_categories("Not recorded").fillna("Not recorded")
    groups = {
        f"{b}\n({len(own):,})": own for b, own in known[measure].groupby(named, observed=True)
    }
    by_age.boxplot(groups.values(), tick_labels=list(groups), medianprops={"color": RAISES})
    by_age.set(ylabel=MEASURES[measure], title="By age")


def correlations(frame: pd.DataFrame, figure: Figure) -> None:
    """Draws the matrix of correlations between the measures."""
    names, axes = _varying(frame), figure.subplots()
    matrix = frame[names].corr(min_periods=3).to_numpy()
    image = axes.imshow(matrix, "RdBu_r", vmin=-1, vmax=1, aspect="auto")
    for (row, column), r in np.ndenumerate(matrix):
        words, ink = "" if np.isnan(r) else f"{r:.2f}", "white" if abs(r) > 0.6 else "black"
        axes.text(column, row, words, ha="center", va="center", color=ink)
    axes.set_xticks(range(len(names)), [MEASURES[name] for name in names], rotation=20, ha="right")
    axes.set_yticks(range(len(names)), [MEASURES[name] for name in names])
    figure.colorbar(image, label="Pearson's r, among those who have both")


def _scatter(axes: Any, frame: pd.DataFrame, x: str, y: str, size: float) -> None:
    for sex, own in frame.groupby("sex", observed=True):
        label, colour, marker = SEXES[sex]
        look = {"label": label, "color": colour, "marker": marker, "linewidths": 0, "alpha": 0.7}
        axes.scatter(own[x], own[y], size, rasterized=len(frame) > 2000, **look)


def pairs(frame: pd.DataFrame, figure: Figure) -> None:
    """Draws a grid of scatter plots, one for each pair of measures."""
    names = _varying(frame)[:MOST_IN_PAIRS]
    grid = figure.subplots(len(names), len(names), sharex="col")
    for (row, column), axes in np.ndenumerate(grid):
        if row == column:
            axes.hist(frame[names[row]].dropna(), color="#7A858F")
        else:
            _scatter(axes, frame, names[column], names[row], 9)
        axes.tick_params(labelsize=7, labelleft=column == 0 and row > 0)
        grid[row, 0].set_ylabel(_short(names[row]).replace(" a day", "\na day"), size=7)
        grid[-1, column].set_xlabel(MEASURES[names[column]], size=8)
    figure.legend(*grid[1, 0].get_legend_handles_labels(), loc="outside right upper", frameon=False)


def bmi_against_age(frame: pd.DataFrame, figure: Figure) -> None:
    """Draws a scatter plot of BMI against age, by sex."""
    _scatter(axes := figure.subplots(), _with_measures(frame, "age", "bmi"), "age", "bmi", 26)
    axes.set(xlabel=MEASURES["age"], ylabel=MEASURES["bmi"])
    axes.legend(frameon=False)


def levels_by_hour(shares: np.ndarray, figure: Figure) -> None:
    """Draws the share of each hour that is spent at each level or asleep."""
    if not shares.any():
        raise UserError("This plot needs valid days with minutes, and no one included has any.")
    axes, below = figure.subplots(), np.zeros(24)
    for state in (4, 3, 2, 1, 5, 0):
        label, colour = LEVELS_AND_SLEEP[state]
        look: Any = {"color": colour, "label": label, "align": "edge"}
        axes.bar(range(24), 100 * shares[:, state], 0.94, below, **look)
        below = below + 100 * shares[:, state]
    axes.set(xlabel="Hour", ylabel="Time on valid days, %", xlim=(0, 24), xticks=range(0, 25, 3))
    figure.legend(loc="outside right upper", frameon=False, reverse=True)


def wear_map(ids: list[str], cells: np.ndarray, from_first: bool, figure: Figure) -> None:
    """Draws which days are valid, with a row for each person and the best wearers at the top."""
    if not cells.any():
        raise UserError("No one here has wearable data in this period.")
    order, axes = np.argsort(-(cells == 2).sum(axis=1), kind="stable"), figure.subplots()
    key = {"No data": "#FFFFFF", "Not valid": "#F0C98A", "Valid day": LOWERS}
    first = 0 if from_first else -cells.shape[1]
    extent = first, first + cells.shape[1], len(ids), 0
    look: Any = {"vmin": 0, "vmax": 2, "aspect": "auto", "interpolation_stage": "rgba"}
    axes.imshow(cells[order], ListedColormap(list(key.values())), extent=extent, **look)
    if len(ids) <= MOST_NAMED:
        axes.set_yticks(np.arange(len(ids)) + 0.5, [ids[at] for at in order], size=7)
    else:
        axes.set_ylabel("People, by their number of valid days")
    axes.set_xlabel("Days from each person's first" if from_first else "Days before today")
    patches = [
        Patch(facecolor=colour, edgecolor="grey", label=name) for name, colour in key.items()
    ]
    figure.legend(handles=patches, loc="outside right upper", frameon=False)
