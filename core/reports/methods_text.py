"""Writes a study's methods for a paper, from the settings and the data that gave its results."""

import re
from collections.abc import Iterator
from datetime import date
from importlib.metadata import version
from platform import python_version

import pandas as pd

from core import VERSION
from core.clinical.fields import UNABLE_AT_ZERO
from core.cohort.baseline import NEAR_A_WINDOW
from core.cohort.covariates import covariates_of
from core.cohort.effects import CONFIDENCE, Estimate
from core.cohort.outcomes import Outcome, arms_of, outcome_named
from core.cohort.rules import MOST_DAYS, StudyRules
from core.cohort.study import Study
from core.cohort.tables import StudyTables
from core.cohort.variables import SITE
from core.cohort.windows import Window
from core.formatting import counted, period
from core.lifelog.counts import RESTING_MG, STEADY_MG, STILL_MINUTES
from core.lifelog.cut_points import CUT_POINTS, Unrated
from core.lifelog.daylog import METHOD_VERSION
from core.lifelog.days import ESTIMATED, LOGGED
from core.lifelog.recording import RAW_SOURCE, TABLE_SOURCE, WEAR_INFERRED
from core.lifelog.rules import CADENCE, DEVICE, MODEL, MODERATE_CADENCE, VIGOROUS_CADENCE
from core.lifelog.sleep import EVENING, MORNING, SHORTEST_NIGHT, SMALL_HOURS
from core.lifelog.wear import WearRule
from core.reports.methods_outcomes import (
    analysed,
    in_prose,
    listed,
    outcome_list,
    outcome_sentences,
)
from core.reports.references import REFERENCES
from core.reports.study_notes import stray_note

_KINDS_OF_DAY = {
    WearRule.HEART_RATE: "with heart rate",
    WearRule.STATED: "with stated wear",
    WearRule.STEPS: "from a tracker without heart rate",
    WearRule.STEPS_ONLY: "with only a phone or a list of steps",
    WearRule.DAILY_TOTAL: "with only a daily total",
}
_COUNT_RULES = {"choi": "Choi 2011", "troiano": "Troiano 2008"}
_INTENSITY = {
    CADENCE: f"cadence, with moderate minutes from {MODERATE_CADENCE} steps a minute and "
    f"vigorous minutes from {VIGOROUS_CADENCE} (Tudor-Locke 2021)",
    DEVICE: "the device's own activity levels or daily count",
    MODEL: "StrideRx's level model, which predicts a Fitbit's level for each minute from steps and "
    "any heart rate",
}
_UNRATED = {
    Unrated.SITE_UNKNOWN: "the wear site was not known",
    Unrated.SITE_DIFFERS: "the device was worn at another site than theirs",
    Unrated.SIGNAL_MISSING: "the recording lacked the signal that they were made for",
    Unrated.NO_CUT_POINTS: "there were none for that site and signal",
}
_RAW = (
    "Raw acceleration was reduced to one-minute epochs. Counts were ActiGraph's, on the vertical "
    "axis, from uncalibrated samples (Neishabouri 2022). For ENMO, samples were calibrated to "
    "gravity if the device had lain still in enough positions and the error fell under 10 mg "
    "(van Hees 2014), with no correction for temperature. Non-wear was found from each axis's "
    "standard deviation and range over an hour (van Hees 2013), and the other minutes were taken "
    "as stated wear."
)
_ENMO_WEAR = (
    f"In tables of ENMO that did not mark wear, any {STILL_MINUTES} minutes in a row were taken as "
    f"not worn if all were under {RESTING_MG} mg and the root mean square of the changes between "
    f"them was under {STEADY_MG} mg, except for minutes marked as sleep. This is StrideRx's own "
    "rule, and has not been validated."
)
_RAW_SLEEP = (
    "In raw recordings from the wrist or an unknown site, each night was found by HDCZA "
    "(van Hees 2018), and sleep within it from the arm's angle (van Hees 2015). That method left "
    "a night unscored if a gap or non-wear interrupted it."
)
_ESTIMATED_SLEEP = (
    "Where the device logged no sleep, the night was taken as the stretch between 18:00 and 18:00 "
    f"with the most stillness, favouring {EVENING[0] // 60 % 24}:00 to {MORNING[0] // 60:02}:00 "
    "and penalising movement. Its still minutes were counted as sleep. Unless the device gave the "
    f"time in bed, it needed {SHORTEST_NIGHT // 60} such hours, some between midnight and "
    f"{SMALL_HOURS // 60:02}:00. This is StrideRx's own rule, and has not been validated against "
    "polysomnography."
)
# The outcomes, by name, that rest on each definition.
_OF_INTENSITY = r"sedentary|light|moderate|vigorous|mvpa|met_|active_|composition|unknown"
_OF_SLEEP, _OF_WAKING = "sleep", "sedentary|sitting|composition"


def methods_text(
    study: Study, tables: StudyTables, effects: pd.DataFrame, with_dates: bool = True
) -> str:
    """Returns the methods as plain paragraphs, followed by the references that they cite.

    The outcomes and the model are those of `effects`. Without `with_dates`, a window has its length
    in place of its dates, which would date de-identified data.
    """
    windows = tables.windows
    # A de-identified study's days cannot be placed in windows that everyone shares.
    placed = not windows.empty and windows.loc[windows["days"] > 0, "start"].notna().all()
    days = _in_windows(tables.days, windows) if placed else tables.days
    outcomes = [outcome_named(windows, name) for name in effects["outcome"].unique()]
    parts = (
        [*_design(study, tables.participants, with_dates), *_wear(study, days, placed)],
        [*_measures(days, study, outcomes), *outcome_sentences(outcomes)],
        [*_model(effects, outcomes, study, tables), _software(effects)],
    )
    text = "\n\n".join(" ".join(sentences) for sentences in parts if sentences)
    if lines := outcome_list(outcomes, effects):
        text = "\n".join([text, "", "Outcomes", *lines])
    cited = [paper for name, paper in REFERENCES.items() if name in text]
    return "\n".join([text, *(["", "References", *cited] if cited else []), ""])


def _sources(study: Study) -> set[str]:
    return {name for each in study.sources for name in each.split(" and ")}


def _in_windows(days: pd.DataFrame, windows: pd.DataFrame) -> pd.DataFrame:
    own = days[["patient_id", "date"]].reset_index(names="row")
    both = own.merge(windows[["patient_id", "start", "end"]], on="patient_id")
    day, start, end = (pd.to_datetime(both[name]) for name in ("date", "start", "end"))
    return days[days.index.isin(both.loc[day.between(start, end), "row"])]


def _design(study: Study, people: pd.DataFrame, with_dates: bool) -> Iterator[str]:
    schedule = study.windows
    sizes = {str(arm): int((people["arm"] == arm).sum()) for arm in arms_of(people)}
    arms = [f"{n:,} in {arm}" for arm, n in sizes.items()]
    if arms and (unplaced := len(people) - sum(sizes.values())):
        arms.append(f"{unplaced:,} with no arm")
    sites = people["site"].nunique() if "site" in people else 0
    where = f" at {sites} sites" if sites > 1 else ""
    split = f": {listed(arms)}" if arms else ""
    yield f"The study had {counted(len(people), 'participant')}{where}{split}."
    if names := list(dict.fromkeys(each.name for each in schedule)):
        spans = (
            f"{name} ({_span([each for each in schedule if each.name == name], with_dates)})"
            for name in names
        )
        yield f"It had {counted(len(names), 'measurement window')}: {listed(spans)}."
        if len(names) > 1:
            yield "The first was the baseline."
    starts = [
        f"{name.removeprefix('own_').replace('_', ' ')} for {counted(n, 'participant')}"
        for name, n in sorted(study.counted_from.items())
    ]
    if starts:
        yield f"Day 1 was the {', and the '.join(starts)}."
    if schedule and any(day for each in study.participants for day in each.visits):
        yield from (NEAR_A_WINDOW, stray_note(study.stray_visits))


def _span(windows: list[Window], with_dates: bool) -> str:
    shared = next((each for each in windows if not each.patient_id), None)
    if shared is None:
        return "set for each participant"
    start, end = shared.start, shared.end
    words = f"days {start} to {end}"
    if isinstance(start, date) and isinstance(end, date):
        length = counted((end - start).days + 1, "calendar day")
        words = period(start, end) if with_dates else length
    own = len(windows) - 1
    return f"{words}, but set separately for {counted(own, 'participant')}" if own else words


def _wear(study: Study, days: pd.DataFrame, placed: bool) -> Iterator[str]:
    rules, schedule = study.rules, study.windows
    named = sorted(_sources(study))
    where = " in the windows" if placed else " in all"
    unnamed = [name for name in named if name.startswith(TABLE_SOURCE)]
    devices = [
        "raw accelerometer files" if e == RAW_SOURCE else e for e in named if e not in unnamed
    ]
    devices += ["[add the make and model of the device]"] if unnamed else []
    yield (
        f"Wearable data{f' from {listed(devices)}' if devices else ''} covered "
        f"{counted(len(days), 'day')}{where}, with {int(days['valid'].sum()):,} valid."
    )
    if RAW_SOURCE in named:
        yield _RAW
    kinds = days["wear_rule"].value_counts()
    for kind, needs in rules.valid_day_rules(kinds[kinds > 0].index).items():
        yield f"A day {_KINDS_OF_DAY[WearRule(kind)]} (n = {kinds[kind]:,}) needed {needs}."
    if any(name.endswith(WEAR_INFERRED) for name in named):
        yield _ENMO_WEAR
    only_enmo = days["average_acceleration"].count() and not days["counts_per_minute"].count()
    if kinds.get(WearRule.STATED.value) and named != [RAW_SOURCE] and not only_enmo:
        yield (
            "The study's rule for finding wear in any accelerometer counts, as they were "
            f"imported, was that of {_COUNT_RULES[rules.count_rule]}."
        )
        if days["average_acceleration"].notna().any():
            yield "Raw recordings, and tables that marked their own wear, were not held to it."
    weekend = rules.least_weekend_days
    yield (
        f"{'A window was valid for a participant' if schedule else 'A participant was included'} "
        f"with at least {counted(rules.least_valid_days, 'valid day')}"
        f"{f', including {weekend} at a weekend' if weekend else ''}."
    )


def _measures(days: pd.DataFrame, study: Study, outcomes: list[Outcome]) -> Iterator[str]:
    """Defines what the outcomes rest on, or everything if nothing was analysed."""
    rules = study.rules

    def needed(names: str) -> bool:
        return not outcomes or any(e.wearable and re.search(names, e.name) for e in outcomes)

    if not (valid := days[days["valid"]]).empty and needed("."):
        yield "Daily measures were averaged over valid days."
        if needed(_OF_INTENSITY):
            yield from _intensity(valid, rules)
        if not outcomes and valid["long_sitting_bouts"].notna().any():
            yield f"A long sitting bout lasted {rules.wear.long_sitting_minutes} minutes or more."
        if needed("acceleration|gradient") and valid["average_acceleration"].notna().any():
            yield (
                "Average acceleration and the intensity gradient (Rowlands 2018) came from the "
                "ENMO of worn one-minute epochs, with nothing imputed, so they differ from those "
                "of 5-second epochs."
            )
    if needed(_OF_SLEEP):
        yield from _sleep(days, _sources(study))
    if needed(f"{_OF_SLEEP}|{_OF_WAKING}") and (n := int(days["sleep_source"].eq(ESTIMATED).sum())):
        yield _ESTIMATED_SLEEP
        if needed(_OF_WAKING):
            yield f"Such sleep was left out of sedentary time on {counted(n, 'day')}."


def _intensity(valid: pd.DataFrame, rules: StudyRules) -> Iterator[str]:
    used = {name: int((valid["mvpa_source"] == name).sum()) for name in _INTENSITY}
    if (chosen := rules.wear.mvpa_definition) in _INTENSITY:
        why = (
            " Of cadence and the device's own levels, we used whichever was available on more "
            "valid days."
        )
        words = _INTENSITY[chosen]
        if chosen == DEVICE and (by_cuts := valid["cut_points"].notna().sum()):
            words = "accelerometer cut-points" + (f", or {words}" if by_cuts < used[DEVICE] else "")
        yield f"For everyone, intensity was defined by {words}." + (
            why if rules.mvpa_choice == MOST_DAYS else ""
        )
    else:
        yield (
            f"Intensity was defined by {_INTENSITY[DEVICE]} on {counted(used[DEVICE], 'valid day')}"
            f", and on {used[CADENCE]:,} by {_INTENSITY[CADENCE]}. The two are not interchangeable."
        )
    if blank := len(valid) - sum(used.values()):
        yield f"Intensity was missing on {counted(blank, 'valid day')} without such data."
    if (site := rules.wear.wear_site) and (valid["wear_site"] == site).any():
        yield (
            "Where no wear site was given by an accelerometer's file, by the participant table or "
            f"at import, it was taken as “{site}”."
        )
    elif site:
        yield f"The study's default wear site, “{site}”, applied to no valid day."
    if chosen not in (CADENCE, MODEL):
        yield from _cut_points(valid)
    elif cuts := CUT_POINTS.get(rules.wear.cut_points):
        yield f"The cut-points of {cuts.source} were chosen, but did not define intensity."


def _cut_points(valid: pd.DataFrame) -> Iterator[str]:
    def tally(column: str) -> list[tuple[str, str]]:
        days = valid[column].value_counts().sort_index().items()
        return [(str(key), counted(int(n), "valid day")) for key, n in days if n]

    for key, days in tally("cut_points"):
        cuts = CUT_POINTS[key]
        yield (
            f"On {days}, one-minute epochs from the {cuts.site} were rated by the cut-points of "
            f"{cuts.source}: {cuts.thresholds}."
        )
    for why, days in tally("unrated"):
        yield f"No cut-points were applied on {days}, because {_UNRATED[Unrated(why)]}."


def _sleep(days: pd.DataFrame, sources: set[str]) -> Iterator[str]:
    nights = days.loc[days["night_sleep_minutes"].notna(), "sleep_source"]
    logged, estimated = (int((nights == source).sum()) for source in (LOGGED, ESTIMATED))
    ways = []
    if logged:
        how = ["logged by the device"] if sources != {RAW_SOURCE} else []
        how += ["scored from raw acceleration"] if RAW_SOURCE in sources else []
        ways.append(f"{' or '.join(how)} on {counted(logged, 'night')}")
    if estimated:
        ways.append(f"estimated from stillness on {counted(estimated, 'night')}")
    if ways:
        apart = ", and the two were never pooled" if logged and estimated else ""
        yield f"Sleep was {listed(ways)}{apart}."
        if logged and RAW_SOURCE in sources:
            yield _RAW_SLEEP
        yield (
            f"Only nights that were recorded whole, with {SHORTEST_NIGHT // 60} or more hours of "
            "sleep, were counted."
        )


def _model(
    effects: pd.DataFrame, outcomes: list[Outcome], study: Study, tables: StudyTables
) -> Iterator[str]:
    if effects.empty:
        return
    first, interval = effects.iloc[0], f"{CONFIDENCE:.0%} confidence intervals"
    if first["estimate"] == Estimate.PAIRED:
        needs = "the outcome at baseline and in that window"
        yield (
            "With no comparison group, the mean change from baseline to each later window is "
            f"given, with {interval} from the paired t test. A change need not be an effect of "
            "treatment."
        )
    else:
        needs = "every term of the model"
        others = _covariates(first["adjusted_for"].split("; ")[1:], study, tables)
        terms = listed(["arm", "the baseline value", *others])
        yield (
            "Arms were compared in each later window by analysis of covariance (Vickers 2001): "
            f"each outcome was regressed on {terms} by ordinary least squares, with all arms in "
            f"one model. Differences from {first['reference']} are given with {interval} "
            "from the t distribution."
        )
    yield f"The analysis was of complete cases, who had {needs}, and nothing was imputed."
    if any(each.wearable for each in outcomes):
        yield "Wearable outcomes counted only where both windows were valid."
    if not all(each.wearable for each in outcomes):
        yield "Outcomes measured at visits did not need valid wearable data."
    yield from analysed(outcomes, effects)
    if any(UNABLE_AT_ZERO.get(each.column) for each in outcomes):
        yield "A timed test that someone was unable to do was treated as missing."
    if any(each.clock for each in outcomes):
        yield "Times of day were analysed as hours from their circular mean."
    estimates = counted(int(effects["low"].notna().sum()), "estimate")
    yield f"Intervals and p-values were not adjusted for multiplicity ({estimates})."


def _covariates(names: list[str], study: Study, tables: StudyTables) -> Iterator[str]:
    known = covariates_of(tables.windows, tables.participants) if names else {}
    for name in names:
        each = known.get(name)
        if each is None or name in (SITE, "age"):
            yield name
        else:
            words = f"“{each.title}”" if name in study.own_variables else in_prose(each.title)
            yield f"{words} at baseline" if each.outcome else words


def _software(effects: pd.DataFrame) -> str:
    models = f", and the models with statsmodels {version('statsmodels')} (Seabold 2010)"
    return (
        f"Measures were computed with StrideRx {VERSION} (method version {METHOD_VERSION}) on "
        f"Python {python_version()}{'' if effects.empty else models}."
    )
