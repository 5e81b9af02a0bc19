"""A calendar day's figures, each declared once with its unit and definition."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import date
from typing import Any

from core.lifelog.wear import WearRule

LOGGED, ESTIMATED = "device", "estimated"  # the values of `sleep_source`


@dataclass(frozen=True)
class Metric:
    """What the store, the exports, the data dictionary and the window need to know of a figure."""

    heading: str  # in the window's table of days. Without one it is not shown there
    unit: str
    definition: str
    kind: type = int
    mean: str = ""  # words for its mean, if a cohort's participants have one
    in_hours: bool = False  # it is in minutes, but is shown as hours
    exported: bool = True
    decimals: int = 0  # in the window
    rare: bool = False  # the table of days has its column only if some day has it


def _metric(heading: str, unit: str, definition: str, **more: Any) -> Any:
    return field(default=None, metadata={"metric": Metric(heading, unit, definition, **more)})


def _band(span: str, name: str) -> Any:
    definition = f"Minutes at {span} steps: {name} (Tudor-Locke 2011)"
    return _metric("", "min", definition, mean=f"Minutes a day at {span} steps")


def _on_timeline(level: int, which: str = "Minutes") -> Any:
    return _metric("", "min", f"{which} behind the timeline at level {level}", exported=False)


def _clock_time(what: str) -> Any:
    definition = f"{what}, in hours from this day's midnight by the clock: -0.5 is 23:30"
    return _metric("", "h", definition, kind=float)


@dataclass(frozen=True)
class Day:
    """One day's figures, where None means that the data cannot say.

    To add a daily metric, declare it here and work it out in `day_summary.day_summariser`.
    """

    date: date
    wear_rule: WearRule
    valid: bool
    incomplete: bool = False  # the minutes fall far short of the device's own daily total
    steps: int | None = _metric(
        "Steps",
        "steps",
        "Steps in the day's minutes, and any more that the device's own total holds",
        mean="Steps a day",
    )
    wear_minutes: int | None = _metric(
        "Worn", "min", "Minutes worn, sleep included. A phone is never worn", in_hours=True
    )
    peak_cadence: float | None = _metric(
        "30-min peak",
        "steps/min",
        "The mean of the 30 fastest minutes, steps/min",
        kind=float,
        mean="Peak 30-minute cadence, steps/min",
    )
    sedentary_minutes: int | None = _metric(
        "Sedentary",
        "min",
        "Worn, awake and still minutes: at level 1, or without a step, as mvpa_source says",
        mean="Sedentary minutes a day",
        in_hours=True,
    )
    long_sitting_bouts: int | None = _metric(
        "Long sitting",
        "spells",
        "Unbroken sedentary runs as long as long_sitting_minutes in methods.json",
    )
    light_minutes: int | None = _metric(
        "Light",
        "min",
        "Minutes at level 2, or at 1 to 99 steps, as mvpa_source says",
        mean="Light minutes a day",
    )
    moderate_minutes: int | None = _metric(
        "Moderate",
        "min",
        "Minutes at level 3, or at 100 to 129 steps, as mvpa_source says",
        mean="Moderate minutes a day",
    )
    vigorous_minutes: int | None = _metric(
        "Vigorous",
        "min",
        "Minutes at level 4, or at 130 steps or more, as mvpa_source says",
        mean="Vigorous minutes a day",
    )
    mvpa_minutes: int | None = _metric(
        "",  # the table of days shows its two parts
        "min",
        "Moderate plus vigorous minutes",
        mean="Moderate-to-vigorous minutes a day",
    )
    mvpa_source: str | None = _metric(
        "Intensity\nby",
        "",
        "What defined light, moderate and vigorous minutes: cadence (steps a minute), device "
        "(its own levels or daily count, or the levels by cut_points) or model (the level model's "
        "levels)",
        kind=str,
    )
    resting_heart_rate: float | None = _metric(
        "Resting",
        "bpm",
        "The lowest mean over 30 still minutes, or else the device's own figure for the day, bpm",
        kind=float,
        mean="Wearable's resting rate, bpm",
    )
    sleep_minutes: int | None = _metric(
        "Sleep",
        "min",
        "All sleep from 18:00 the day before to 18:00, or the device's total. It may hold naps "
        "or only part of a night, so means use night_sleep_minutes",
        mean="Logged sleep, minutes a night",
        in_hours=True,
    )
    sleep_source: str | None = _metric(
        "",
        "",
        "device (its log, or scored from its raw file), or estimated from stillness",
        kind=str,
    )
    kcal: int | None = _metric(
        "", "kcal", "Energy used: the device's total, or else that of a whole day of minutes"
    )
    mvpa_supported: str | None = _metric(
        "",
        "",
        "The definitions that the day's data could support: cadence, device or cadence;device",
        kind=str,
        exported=False,  # it only settles a study's rule
    )
    met_minutes: int | None = _metric(
        "",
        "MET-min",
        "4 METs for each moderate minute and 8 for each vigorous one (WHO's GPAQ)",
        mean="MET-minutes a day",
    )
    mvpa_bouts: int | None = _metric(
        "",
        "bouts",
        "Moderate-to-vigorous 10-minute bouts. One starts with 8 such minutes in 10, "
        "and ends before 3 in a row that are not (Troiano 2008)",
        mean="Moderate-to-vigorous bouts a day",
    )
    mvpa_bout_minutes: int | None = _metric(
        "",
        "min",
        "The length of those bouts, with their interruptions",
        mean="Minutes a day in moderate-to-vigorous bouts",
    )
    peak_1_cadence: float | None = _metric(
        "",
        "steps/min",
        "The fastest minute, steps/min (Tudor-Locke 2012)",
        kind=float,
        mean="Peak 1-minute cadence, steps/min",
    )
    peak_60_cadence: float | None = _metric(
        "",
        "steps/min",
        "The mean of the 60 fastest minutes, steps/min (Barreira 2012)",
        kind=float,
        mean="Peak 60-minute cadence, steps/min",
    )
    cadence_1_19_minutes: int | None = _band("1 to 19", "incidental movement")
    cadence_20_39_minutes: int | None = _band("20 to 39", "sporadic movement")
    cadence_40_59_minutes: int | None = _band("40 to 59", "purposeful steps")
    cadence_60_79_minutes: int | None = _band("60 to 79", "slow walking")
    cadence_80_99_minutes: int | None = _band("80 to 99", "medium walking")
    cadence_100_119_minutes: int | None = _band("100 to 119", "brisk walking")
    cadence_120_up_minutes: int | None = _band("120 or more", "faster locomotion")
    sedentary_breaks: int | None = _metric(
        "",
        "breaks",
        "Sedentary minutes that an active minute follows (Healy 2008)",
        mean="Sedentary breaks a day",
    )
    sedentary_fragmentation: float | None = _metric(
        "",
        "per min",
        "Sedentary runs for each sedentary minute: the transition probability SATP (Di 2017)",
        kind=float,
        mean="Sedentary fragmentation (SATP)",
    )
    active_fragmentation: float | None = _metric(
        "",
        "per min",
        "Active runs for each active minute: the transition probability ASTP (Di 2017)",
        kind=float,
        mean="Activity fragmentation (ASTP)",
    )
    night_sleep_minutes: int | None = _metric(
        "",
        "min",
        "Sleep in the night that ends on this day, without naps. Blank unless the night was "
        "recorded whole and has 3 hours of sleep. sleep_source says how it is known",
    )
    sleep_onset: float | None = _clock_time("When that night's sleep began")
    sleep_offset: float | None = _clock_time("When that night's sleep ended")
    sleep_midpoint: float | None = _clock_time("Halfway between onset and offset")
    day_sleep_minutes: int | None = _metric(
        "",
        "min",
        "Still minutes asleep or in a sleep log, from midnight to midnight. With "
        "sedentary_minutes, light_minutes, mvpa_minutes and unknown_minutes it adds up to the day",
    )
    day_estimated_sleep_minutes: int | None = _metric(
        "", "min", "Those of day_sleep_minutes that are estimated from stillness"
    )
    unknown_minutes: int | None = _metric(
        "",
        "min",
        "The rest of the calendar day: not worn, at no known level, or still in a cut-off night",
    )
    model_mvpa_minutes: int | None = _metric(
        "",
        "min",
        "Minutes that the level model puts at level 3 or 4, from steps and any heart rate, "
        "whatever the device says. It needs 90% of the day's steps minute by minute",
        mean="The model's moderate-to-vigorous minutes a day",
    )
    average_acceleration: float | None = _metric(
        "Average\nacceleration",
        "mg",
        "The mean ENMO of the worn minutes, sleep included, with nothing imputed (Rowlands 2018)",
        kind=float,
        mean="Average acceleration, mg",
        decimals=1,
        rare=True,
    )
    intensity_gradient: float | None = _metric(
        "Intensity\ngradient",
        "",
        "The slope of log time against log ENMO in bins of 25 mg (Rowlands 2018). It comes from "
        "worn minutes, so it differs from a gradient of 5-second epochs",
        kind=float,
        mean="Intensity gradient",
        decimals=2,
        rare=True,
    )
    counts_per_minute: float | None = _metric(
        "Counts",
        "per min",
        "The mean vertical-axis counts of the worn minutes, sleep included",
        kind=float,
        mean="Counts a worn minute",
        rare=True,
    )
    wear_site: str | None = _metric(
        "", "", "Where the accelerometer was taken to be worn: hip, wrist or other", kind=str
    )
    cut_points: str | None = _metric(
        "",
        "",
        "The cut-points that gave the accelerometer's levels. methods.json has their numbers. If "
        "they have none for vigorous activity, mvpa_minutes is not split into its two parts",
        kind=str,
    )
    unrated: str | None = _metric(
        "",
        "",
        "Why no cut-points fit: site_unknown, site_differs, signal_missing or no_cut_points",
        kind=str,
    )
    timeline_light_minutes: int | None = _on_timeline(2)
    timeline_moderate_minutes: int | None = _on_timeline(3)
    timeline_vigorous_minutes: int | None = _on_timeline(4)
    timeline_source: str | None = _metric("", "", "device or model", kind=str, exported=False)
    pulse_moderate_minutes: int | None = _on_timeline(3, "Minutes by the pulse alone")
    pulse_vigorous_minutes: int | None = _on_timeline(4, "Minutes by the pulse alone")
    longest_session_minutes: int | None = _metric(
        "", "min", "The longest active run, but for those by the pulse alone", exported=False
    )

    @classmethod
    def of(cls, figures: Iterable[tuple[str, Any]] | dict[str, Any]) -> "Day":
        """Returns the day with these figures, which must name every field in order.

        A frozen dataclass sets its fields one by one, which for so many takes five times as long.
        """
        vars(day := object.__new__(cls)).update(figures)
        return day

    def changed(self, **figures: Any) -> "Day":
        """Returns the day with some other figures."""
        return Day.of(vars(self) | figures)

    @property
    def pulse_minutes(self) -> int:
        """The timeline's moderate and vigorous minutes that have a raised pulse, but no walking."""
        return (self.pulse_moderate_minutes or 0) + (self.pulse_vigorous_minutes or 0)

    def less_pulse_minutes(self, minutes: int) -> "Day":
        """Returns the day with this many of its `pulse_minutes` uncounted, the hardest first."""
        if not minutes:
            return self
        vigorous = min(minutes, self.pulse_vigorous_minutes or 0)
        return self.changed(
            timeline_moderate_minutes=(self.timeline_moderate_minutes or 0) - (minutes - vigorous),
            timeline_vigorous_minutes=(self.timeline_vigorous_minutes or 0) - vigorous,
            pulse_moderate_minutes=(self.pulse_moderate_minutes or 0) - (minutes - vigorous),
            pulse_vigorous_minutes=(self.pulse_vigorous_minutes or 0) - vigorous,
        )

    def as_on_timeline(self) -> "Day":
        """Returns the day as a patient's pages show it: with the light to vigorous minutes that
        are behind the timeline, if it has them."""
        moderate, vigorous = self.timeline_moderate_minutes, self.timeline_vigorous_minutes
        if moderate is None or vigorous is None:
            return self
        return self.changed(
            light_minutes=self.timeline_light_minutes,
            moderate_minutes=moderate,
            vigorous_minutes=vigorous,
            mvpa_minutes=moderate + vigorous,
            mvpa_source=self.timeline_source,
        )

    @property
    def cadence_mvpa_minutes(self) -> int | None:
        """Moderate and vigorous minutes by the cadence rule, whichever rule is in force."""
        if self.cadence_100_119_minutes is None or self.cadence_120_up_minutes is None:
            return None
        return self.cadence_100_119_minutes + self.cadence_120_up_minutes

    @property
    def active_minutes(self) -> int | None:
        """Moderate-equivalent minutes: a vigorous minute counts twice (WHO 2020)."""
        if self.moderate_minutes is None or self.vigorous_minutes is None:
            return None
        return self.moderate_minutes + 2 * self.vigorous_minutes


METRICS: dict[str, Metric] = {f.name: f.metadata["metric"] for f in fields(Day) if f.metadata}
