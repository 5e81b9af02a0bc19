"""Builds the activity model's card."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.lab.activity.daily_agreement import daily_agreement
from core.lab.activity.minute_training import label_stretch, with_minutes
from core.lab.activity.training_set import (
    STEPS_ALONE,
    VIEWS,
    WITH_PULSE,
    LabelledEpochs,
    WearerCohort,
)
from core.lab.activity.two_cuts import gain, tuned_levels
from core.lab.activity.wearers import Wearer, fitabase_credit
from core.lab.evaluation import cards, classes
from core.lab.evaluation.metrics import Scores
from core.lab.run import Run
from core.lifelog.levels import LEVEL_LABELS
from core.lifelog.rules import EPOCH_MINUTES, WearRules
from core.models.activity import model
from core.models.activity.features import COLUMN, FEATURES
from core.models.activity.minute_model import minute_trees
from core.models.card import Card
from core.models.trained import TrainedModel
from core.models.trees import Trees
from core.result_table import ResultTable

FOLDS = 5
OURS, CUT_POINTS, WITH_UNWORN = "StrideRx's boosted trees", "Step cut-points", "Levels 0-4"
TWO_CUTS, EPOCH_TREES = "Two cadence cuts a minute, tuned", "Its trees for epochs alone"
STEP_CUTS = (160, 800, 1350)  # in 15 minutes; tuned by others on the Fitabase cohort
OLDER = 60
EXPLAINED = 1000
_HEADLINE = (classes.MACRO_F1, classes.G_MEAN)


@dataclass(frozen=True)
class HeldOutLevels:
    """Holds every example's prediction from trees that never saw its person."""

    chances: np.ndarray
    levels: np.ndarray  # by the epochs' trees
    by_minute: list[dict[int, np.ndarray]]  # for each stretch and view, by the minutes' trees
    folds: list[np.ndarray]  # each fold's people


def activity_card(
    wearers: Sequence[Wearer],
    cohort: WearerCohort,
    seeds: list[HeldOutLevels],
    trees: Trees,
    run: Run,
) -> Card:
    """Returns the card. `seeds` has each seed's held-out predictions, and `trees` is the model."""
    data, held = cohort.examples, seeds[0]
    steps = data.features[:, COLUMN["steps"]]
    plain = np.digitize(np.nan_to_num(steps), STEP_CUTS) + 1
    own, people = data.as_recorded, f"{len(cohort.people)} people"
    levels = with_minutes(cohort, held.levels, held.by_minute)
    tuned, cuts = tuned_levels(cohort, held.folds)
    truth, guess = data.levels[own] - 1, levels[own] - 1
    figures, cut_figures = _figures(cohort, levels), _figures(cohort, plain)
    days, daily_figures = daily_agreement(cohort.stretches, held.by_minute, held.folds)
    guesses = {OURS: guess, "Cadence of 100 and 130 a minute": _by_cadence(data)[own] - 1}
    guesses |= {TWO_CUTS: tuned[own] - 1, EPOCH_TREES: held.levels[own] - 1}
    guesses |= {CUT_POINTS: plain[own] - 1, "Always sedentary": 0 * guess}
    results = [
        classes.leaderboard(f"Worn epochs of {people} not trained on, levels 1-4", truth, guesses),
        *days,
        _against_two_cuts(cohort, levels, tuned),
        _by_source(data, figures, cut_figures),
        classes.class_table("By level", truth, guess, LEVEL_LABELS[1:]),
        classes.subgroup_table("Subgroups", truth, guess, _subgroups(wearers, data)),
    ]
    if len(seeds) > 1:
        repeats = [
            _figures(cohort, with_minutes(cohort, each.levels, each.by_minute)) for each in seeds
        ]
        results.append(cards.seed_table("Across seeds, each with new folds", repeats))
    sample = np.random.default_rng(run.seed).permutation(np.flatnonzero(own))[:EXPLAINED]

    def score(rival: TrainedModel) -> cards.ScoreTexts:
        theirs = model.predict(model.loaded(rival), data.features)
        if of_minutes := minute_trees(rival):
            by_minute = [label_stretch(of_minutes, each) for each in cohort.stretches]
            theirs = with_minutes(cohort, theirs, by_minute)
        return cards.formatted(_figures(cohort, theirs))

    names, shap = (
        [words for words, _ in FEATURES.values()],
        trees.shap_values(data.features[sample])[1],
    )
    whose, halves = "They are your own recordings.", "They were not tuned to these people."
    if credit := fitabase_credit("activity", cohort.seen):
        whose = (
            f"{credit} Two of its ten people with heart rate have it from a third party's "
            "gap-filled file, which holds only selected days and hours, and no unworn time."
        )
        halves = "For the minutes' trees, every second person is in the other half."
    return Card(
        title="Activity level",
        population=f"{people} wearing a tracker in daily life, "
        f"{sum('age' in wearers[at].facts for at in cohort.people) or 'none'} of known age.",
        outcome="The device's own level, 1 to 4, for a worn minute. A 15-minute epoch has the "
        "mean of its minutes, rounded half up. That is the device's opinion, not a measured truth.",
        inputs="Steps and heart rate in and around the minute, with heart rate as a share of the "
        "person's reserve. Never calories. A level is never below ACSM's class for that share. "
        "Where steps are coarser than a minute, other trees label whole epochs.",
        data=f"Real minutes, also coarsened to imitate poorer sources. {whose}",
        validation=f"{FOLDS} folds by person, pooled, with fixed settings, which were chosen on "
        f"half of the Fitabase cohort. {halves} Intervals are 95%, from resampling people, and a "
        "gain's is paired. A whole day has "
        f"a level for every minute and at least {WearRules().daily_total_min_steps} steps. Cadence "
        f"cuts are tuned within folds, for each score; for epochs their medians are {cuts} steps "
        "a minute. The cut-points are "
        f"{', '.join(map(str, STEP_CUTS))} steps in 15 minutes. “{WITH_UNWORN}” adds not worn, as "
        "the paper does, on days with heart rate; wear is a rule, and almost always agrees."
        + (" This quick run used one seed." if run.quick else ""),
        unsuitable_for="Judging exercise safety, or people who walk slowly or with an aid, whose "
        "steps are undercounted. It is validated only on the people and devices above.",
        results=results,
        figures=figures
        | daily_figures
        | {f"{name} of cut-points": each for name, each in cut_figures.items()},
        plots=[
            classes.confusion_plot("Confusion matrix", truth, guess, LEVEL_LABELS[1:]),
            classes.calibration_plot(
                "Calibration of the epochs' trees", truth, {EPOCH_TREES: held.chances[own]}
            ),
            cards.importance_plot("SHAP importance in the epochs' trees", names, shap),
        ],
        beside=cards.rival_tables(
            run, cohort.seen, f"{people}, each held out", cards.formatted(figures), score
        ),
        seen=cohort.seen,
    )


def _figures(cohort: WearerCohort, levels: np.ndarray) -> Scores:
    data, pairs = cohort.examples, {}
    if (rows := data.as_recorded & (data.paper_levels >= 0)).any():
        truth = np.concatenate([data.paper_levels[rows], cohort.unworn])
        pairs[WITH_UNWORN] = truth, np.concatenate([levels[rows], 0 * cohort.unworn])
    for view, name in enumerate(VIEWS):
        if (rows := data.views == view).any():
            pairs[name] = data.levels[rows], levels[rows]
    return {
        f"{name}: {score}": value
        for name, pair in pairs.items()
        for score, value in classes.class_scores(*pair).items()
        if score in _HEADLINE
    }


def _against_two_cuts(cohort: WearerCohort, ours: np.ndarray, tuned: np.ndarray) -> ResultTable:
    data, names, found = cohort.examples, list(VIEWS), []
    sources = {f"{WITH_UNWORN}, with heart rate": data.as_recorded & (data.paper_levels >= 0)}
    sources |= {names[view]: data.views == view for view in (WITH_PULSE, STEPS_ALONE)}
    for place, (name, rows) in enumerate(sources.items()):
        columns = [data.people[rows], data.levels[rows], ours[rows], tuned[rows]]
        if place == 0:
            columns[1] = data.paper_levels[rows]
            off = cohort.unworn_people, cohort.unworn, 0 * cohort.unworn, 0 * cohort.unworn
            columns = [np.concatenate(pair) for pair in zip(columns, off, strict=True)]
        if rows.any():
            people, truth, *guesses = columns
            scores = (classes.class_scores(truth, each)[classes.MACRO_F1] for each in guesses)
            cells = *(f"{each:.3f}" for each in scores), gain(people, truth, *guesses)
            found.append([name, str(len(np.unique(data.people[rows]))), *cells])
    headings = ["Source", "People", "StrideRx", "Two cuts", "Gain"]
    return ResultTable("Macro-F1 against two tuned cadence cuts for each minute", headings, found)


def _by_source(data: LabelledEpochs, ours: Scores, plain: Scores) -> ResultTable:
    sources = {WITH_UNWORN: data.paper_levels >= 0}
    sources |= {name: data.views == view for view, name in enumerate(VIEWS)}
    return ResultTable(
        "By what the device records",
        ["Source", "People", *_HEADLINE, "Cut-points' F1", "Cut-points' G-mean"],
        [
            [
                f"{name}, with heart rate" if name == WITH_UNWORN else name,
                str(len(np.unique(data.people[rows]))),
                *(
                    f"{each[f'{name}: {score}']:.3f}"
                    for each in (ours, plain)
                    for score in _HEADLINE
                ),
            ]
            for name, rows in sources.items()
            if rows.any()
        ],
    )


def _by_cadence(data: LabelledEpochs) -> np.ndarray:
    """Classes minutes by their steps, and averages them as the label does."""
    above = (
        data.features[:, COLUMN[name]] for name in ("moving_minutes", "minutes_100", "minutes_130")
    )
    return np.floor(np.nan_to_num(sum(above)) / EPOCH_MINUTES + 1.5).astype(int)


def _subgroups(wearers: Sequence[Wearer], data: LabelledEpochs) -> dict[str, np.ndarray]:
    people, features = data.people[data.as_recorded], data.features[data.as_recorded]
    age, male = (
        np.array([each.facts.get(fact, np.nan) for each in wearers])[people]
        for fact in ("age", "male")
    )
    pace = np.zeros(len(wearers))
    for person in np.unique(people):
        pace[person] = np.percentile(features[people == person, COLUMN["fastest_minute"]], 99)
    slow = pace[people] < np.median(pace[np.unique(people)])
    pulse = ~np.isnan(features[:, COLUMN["pulse"]])
    return {
        "With heart rate": pulse,
        "Without heart rate": ~pulse,
        "The slower half of walkers": slow,
        "The faster half of walkers": ~slow,
        f"Under {OLDER}": age < OLDER,
        f"{OLDER} and over": age >= OLDER,
        "Women": male == 0,
        "Men": male == 1,
    }
