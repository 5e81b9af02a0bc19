"""Trains the diary model: on public data, onward from the shipped one, or on a user's labels."""

from collections.abc import Sequence
from dataclasses import replace

from core.lab.devices import one_thread
from core.lab.diary.card import of_corrections, of_own_labels, of_public
from core.lab.diary.fitting import RATE, Schedule, Task, fit_captions, fit_network, fit_terms
from core.lab.diary.local_words import with_local_words
from core.lab.diary.public_data import Public
from core.lab.diary.saving import to_files
from core.lab.diary.training_set import (
    Lessons,
    Source,
    english,
    first_person,
    held_out,
    lessons_from,
    written,
)
from core.lab.diary.validation import calibrated, check_enough, cross_validated, parted
from core.lab.evaluation.recording import with_curves
from core.lab.run import Run
from core.lab.saving import package_model
from core.models.card import Card
from core.models.diary.classes import CLASSES
from core.models.diary.entries import DiaryInput
from core.models.diary.model import DiaryModel, from_files, loaded
from core.models.trained import TrainedModel, shipped

KIND = "diary"
NETWORK = "TS-CNN-BiLSTM"
Made = tuple[dict[str, bytes], Card]


def train(data: Public | list[DiaryInput], run: Run) -> TrainedModel:
    run, curves = with_curves(run, "Learning curves", "Epoch", "Cross-entropy")
    with one_thread():
        if isinstance(data, Public):
            files, card = _on_public(data, run)
        else:
            check_enough(data)
            ours = {entry.label for entry in data} <= CLASSES.keys()
            files, card = (_onward if ours else _on_own_labels)(data, run)
    return package_model(KIND, files, replace(card, plots=[*card.plots, curves]))


def _on_public(public: Public, run: Run) -> Made:
    task, test = Task(tuple(CLASSES), english()), held_out()
    less = 6 if run.quick else 1
    taught, checked = parted(written(test), 0.15, run.seed)
    stopping = checked + parted(public.captions, 0.02, run.seed)[1]

    # Paragraphs are slow for the network and easy for TF-IDF, which therefore gets more of them.
    for_network, for_terms = Source(public.captions, 0.16, 0.6), Source(public.captions, 1.5, 0.85)

    def lessons(
        entries: list[DiaryInput], made: int, captions: Source, without: list[DiaryInput]
    ) -> Lessons:
        return lessons_from(
            *first_person(entries, made // less, run.seed, 0.68),
            captions,
            Source(public.lexicons, 0.06, 0.5),
            Source(public.moments[::less], 0.06, 0.5),
            without=test.entries + without,
        )

    run.progress(0, "Composing entries")
    network = fit_network(
        task,
        lessons(taught, 36_000, for_network, stopping),
        Schedule(30, 11_000 // less),
        run.part(0.02, 0.5),
        NETWORK,
        stopping,
    )
    terms = fit_terms(task, lessons(taught, 12_000, for_terms, stopping), run.part(0.5, 0.55))
    model = calibrated(DiaryModel(task.classes, task.vocabulary, network, terms), checked)
    # Once they have set the blend and the threshold, the validation entries are learned too.
    again = Schedule(3, 11_000 // less, RATE / 4)
    everything = lessons(taught + 3 * checked, 18_000, for_network, [])
    others = lessons(taught + checked, 12_000, Source([], 0), []).entries
    model = replace(
        model,
        network=fit_network(
            task, everything, again, run.part(0.55, 0.62), "Last epochs", (), network
        ),
        terms=fit_terms(
            task, lessons(taught + checked, 12_000, for_terms, []), run.part(0.62, 0.66)
        ),
        captions=fit_captions(task, public.captions, others, run.part(0.66, 0.68)),
    )
    folds = cross_validated(
        task,
        written(test),
        lambda kept, out: lessons_from(*first_person(kept, 3000 // less, run.seed, 1), without=out),
        Schedule(8, 3200 // less),
        run.part(0.68, 0.93),
    )
    files = to_files(model)
    card = of_public(from_files(files), public, test, folds, run.part(0.93, 1))
    return files, card


def _onward(entries: list[DiaryInput], run: Run) -> Made:
    """A few corrections alone would wipe out the rest, so the written entries are taught again."""
    model, test = loaded(shipped(KIND)), held_out()
    taught, unseen = parted(entries, 0.2, run.seed)
    task = _task(model.classes, taught)
    less = 6 if run.quick else 1
    run.progress(0, "Composing entries")
    lessons = lessons_from(
        *first_person(written(test), 12_000 // less, run.seed, 1),
        Source(taught, min(0.05 + len(taught) / 2000, 2), 0.3),
        without=test.entries,
    )
    schedule = Schedule(10, (4000 + min(len(taught), 8000)) // less, RATE / 3)
    model = replace(
        model,
        vocabulary=task.vocabulary,
        network=fit_network(
            task, lessons, schedule, run.part(0.05, 0.7), NETWORK, (), model.network
        ),
        terms=fit_terms(task, lessons, run.part(0.7, 0.9), model.terms),
    )
    files = to_files(model)
    card = of_corrections(from_files(files), taught, unseen, test, run.part(0.9, 1))
    return files, card


def _on_own_labels(entries: list[DiaryInput], run: Run) -> Made:
    rest, unseen = parted(entries, 0.17, run.seed)  # the paper's shares
    taught, checked = parted(rest, 0.2, run.seed)
    task = _task(tuple(sorted({entry.label for entry in entries})), taught)
    lessons = lessons_from(Source(taught, 1, 0.3))
    draws = min(max(len(taught), 640), 10_000)
    schedule = Schedule(12 if run.quick else 40, draws)
    terms = fit_terms(task, lessons, run.part(0, 0.05))
    variants = {"Time": replace(task, with_place=False)} | (
        {"Geo": task} if task.with_place else {}
    )
    models = {}
    for at, (name, variant) in enumerate(variants.items()):
        part = run.part(0.05, 0.55).part(at / len(variants), (at + 1) / len(variants))
        network = fit_network(variant, lessons, schedule, part, f"{name} variant", checked)
        models[name] = DiaryModel(task.classes, task.vocabulary, network, terms)
    files = to_files(calibrated(models[name], checked))
    folds = cross_validated(
        task,
        rest,
        lambda kept, out: lessons_from(Source(kept, 1, 0.3)),
        Schedule(3 if run.quick else 12, min(draws, 3000)),
        run.part(0.55, 0.97),
    )
    placeless = models["Time"] if task.with_place else None
    card = of_own_labels(from_files(files), placeless, taught, unseen, folds, run.part(0.97, 1))
    return files, card


def _task(classes: tuple[str, ...], entries: Sequence[DiaryInput]) -> Task:
    texts = (" ".join([entry.text, entry.place, *entry.tags]) for entry in entries)
    return Task(classes, with_local_words(english(), texts), any(entry.place for entry in entries))
