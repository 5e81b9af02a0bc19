"""The kinds of result that the Cohort page shows. Importing them loads no slow library."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from core.result_table import ResultTable

if TYPE_CHECKING:
    import pandas as pd

    from core.reports.figures import Draw


class Gap(Enum):
    """What a study lacks for comparing its arms."""

    NO_WINDOWS = auto()
    ONE_WINDOW = auto()
    NO_ARMS = auto()


@dataclass(frozen=True)
class Choice:
    """What to analyse. Without outcomes, it is the usual ones."""

    outcomes: Sequence[str] = ()
    covariates: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """A table to read, with the unrounded figures that are saved in its place, if it has any."""

    shown: ResultTable
    exact: "pd.DataFrame | None" = None


@dataclass(frozen=True)
class Plot:
    """A figure, and the size at which it prints best."""

    draw: "Draw"
    inches: tuple[float, float]


@dataclass(frozen=True)
class EffectsReport:
    """The effects with their intervals, the means behind them, and their forest plot."""

    estimates: Table
    means: Table
    forest: Plot
