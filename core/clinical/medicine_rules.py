"""How a patient's medicines change a plan. No rule advises stopping one."""

import re
from collections.abc import Iterator
from dataclasses import replace

from core.clinical import sources
from core.clinical.chart import Chart
from core.clinical.entries import ListEntry, State
from core.clinical.intensity import Intensity
from core.clinical.medicine_text import read_medicine
from core.clinical.medicine_uses import use_precautions
from core.clinical.medicines import Effect, classes
from core.clinical.precaution import NO_ADVICE, Advice, Precaution

# Below these, in mmol/L, carbohydrate comes before exercise.
INSULIN_GLUCOSE, TABLET_GLUCOSE = 5.0, 5.6
RELIEVERS = frozenset({"salbutamol", "levalbuterol", "terbutaline"})
# These forms of glyceryl trinitrate work slowly, so they are no use in an attack.
_SLOW_NITRATE = re.compile(
    r"patch|transderm|ointment|cream|nitro.?(?:dur|bid)|transiderm|deponit|minitran|rectogesic",
    re.IGNORECASE,
)
_FAST_NITRATE = re.compile(r"spray|sublingual|\bs/?l\b", re.IGNORECASE)


def with_effect(chart: Chart, effect: Effect) -> list[ListEntry]:
    """Returns the medicines that have this effect, and the conditions that name an unlisted one."""
    entries = [*chart.entries("medications"), *_named_in_conditions(chart)]
    return [each for each in entries if any(effect in classes()[key].effects for key in each.keys)]


def is_in_doubt(chart: Chart, effect: Effect) -> bool:
    """Returns whether each medicine with this effect may not be taken, as with "warfarin
    stopped"."""
    return all(each.state is State.QUERY for each in with_effect(chart, effect))


def _named_in_conditions(chart: Chart) -> list[ListEntry]:
    """Each condition that names a medicine which the list lacks, with its classes as its keys."""
    return [
        replace(each, keys=unlisted)
        for each in chart.entries("conditions")
        if (unlisted := each.medicines - chart.keys_in("medications"))
    ]


def may_limit_rate(chart: Chart, items: frozenset[str] | None = None) -> frozenset[str]:
    """Returns the entries, of today's list or an earlier one, that slow the pulse or are
    unclassified."""
    listed = chart.entries("medications", items)
    named = _named_in_conditions(chart) if items is None else []
    return frozenset(
        each.text
        for each in (*listed, *named)
        if (each.field == "medications" and each.state is State.UNRECOGNISED)
        or any(Effect.RATE_LIMITING in classes()[key].effects for key in each.keys)
    )


def medicine_precautions(chart: Chart, at_risk_of_falls: bool) -> Iterator[Precaution]:
    """Yields the precautions that the patient's medicines call for."""
    named = _named_in_conditions(chart)
    taken = chart.medicine_classes
    effects = {effect for key in taken for effect in classes()[key].effects}
    yield from _glucose(chart, taken)
    if Effect.RATE_LIMITING in effects:
        yield Precaution(
            "rate_limiting",
            f"Rate-limiting medicine ({_names(chart, Effect.RATE_LIMITING)}): lead with effort, "
            "6 of 10 at most. Reassess after a change of dose.",
            sources.BLUNTED_HEART_RATE,
            Advice(
                "Your medicine can slow your pulse. Go by how you feel. "
                "Tell us if the dose changes."
            ),
            ceiling=Intensity.MODERATE,
            in_note=f"Go by effort, not pulse ({_names(chart, Effect.RATE_LIMITING)}).",
        )
    if Effect.BLEEDING in effects:
        warning = Advice(
            "You take a blood thinner. If you hit your head, call {emergency}, even if you feel "
            "fine."
        )
        if is_in_doubt(chart, Effect.BLEEDING):
            warning = Advice(
                "If you take a blood thinner and hit your head, call {emergency}, even if you feel "
                "fine."
            )
        yield Precaution(
            "bleeding",
            f"Raises the risk of bleeding ({_names(chart, Effect.BLEEDING)}): any knock on the "
            "head needs the emergency department, even without symptoms.",
            sources.HEAD_INJURY,
            warning=warning,
            page_one=warning,
            in_note=f"Any head knock is an emergency ({_names(chart, Effect.BLEEDING)}).",
            grave=True,
        )
    if Effect.FALLS in effects:
        advice = Advice("Ask your doctor if your medicines could make you fall. Keep taking them.")
        yield Precaution(
            "falls_medicines",
            "These medicines raise the risk of falls, and need a prescriber's review: "
            f"{_names(chart, Effect.FALLS)}. The patient keeps taking them meanwhile.",
            sources.FALLS_MEDICINES,
            advice if at_risk_of_falls else NO_ADVICE,
            in_note=f"Falls-risk medicines need review ({_names(chart, Effect.FALLS)}).",
            for_doctor="Please review these medicines, which raise the risk of falls: "
            f"{_names(chart, Effect.FALLS)}. We have advised no change to them.",
            advisory=True,
        )
    if Effect.STANDING_PRESSURE in effects and not chart.has("orthostatic_hypotension"):
        measured = "standing_systolic" in chart.answers
        yield Precaution(
            "standing_medicines",
            "A medicine can lower standing pressure."
            + ("" if measured else " Measure it lying and standing."),
            sources.CONVENTION,
            on_foot=Advice("Stand up slowly."),
            advisory=True,
        )
    yield from _to_carry(chart)
    yield from use_precautions(chart)
    for entry in named:
        if any(classes()[key].effects for key in entry.keys):
            yield Precaution(
                "unlisted_medicine",
                f"“{entry.label}” names a medicine that is not in the list of medicines. It counts "
                "as taken. Add it to the list, or take it out of the entry if it has stopped.",
                sources.CONVENTION,
                advisory=True,
            )
    for entry in chart.entries("medications"):
        if entry.is_open:
            meanwhile = (
                "There is no formula pulse zone until it is classified."
                if entry.state is State.UNRECOGNISED
                else "It counts as taken until it is removed or confirmed."
            )
            state = "unclassified" if entry.state is State.UNRECOGNISED else entry.state
            text = f"The medicine “{entry.text}” is {state}. {meanwhile}"
            yield Precaution("unclassified_medicine", text, sources.CONVENTION)


def _names(chart: Chart, effect: Effect) -> str:
    return "; ".join(each.label for each in with_effect(chart, effect))


def _relieves_angina(entry: ListEntry) -> bool:
    if "nitrate" not in entry.keys:
        return False
    gtn = "glyceryl trinitrate" in read_medicine(entry.text).generics
    return bool(_FAST_NITRATE.search(entry.text)) or (gtn and not _SLOW_NITRATE.search(entry.text))


def _to_carry(chart: Chart) -> Iterator[Precaution]:
    """A medicine for an attack must be at hand, whether or not its condition is listed."""
    listed = chart.entries("medications")
    named = [replace(each, keys=each.medicines) for each in chart.entries("conditions")]
    if sprays := "; ".join(each.label for each in (*listed, *named) if _relieves_angina(each)):
        yield Precaution(
            "angina_reliever",
            f"Has a nitrate for angina attacks ({sprays}): it must be at hand for all exercise.",
            sources.ANGINA_ATTACK,
            warning=Advice(
                "Keep your angina spray or tablets (GTN) with you. If you get chest pain, sit down "
                "and take your GTN as you were shown. Call {emergency} if the pain lasts 5 minutes."
            ),
            page_one=Advice("Keep your angina spray or tablets (GTN) with you."),
            in_note=f"Carry GTN ({sprays}).",
            grave=True,
        )
    relievers = (e.label for e in listed if RELIEVERS.intersection(read_medicine(e.text).generics))
    # The rules of these two conditions already say so.
    if (inhalers := "; ".join(relievers)) and not chart.has("asthma", "copd"):
        yield Precaution(
            "reliever_inhaler",
            f"Has a reliever ({inhalers}): it must be at hand for all exercise.",
            sources.CONVENTION,
            Advice("Keep your rescue inhaler with you."),
            advisory=True,
        )


def _sugar_advice(low: str, insulin: bool) -> Advice:
    if insulin:
        return Advice(
            "Test your blood sugar first. Blood sugar under {glucose}: eat 15 to 30\xa0g of fast "
            "sugar. Half a cup (120\xa0mL) of fruit juice has 15\xa0g. Under 3.9 mmol/L (70 mg/dL) "
            "or over 13.9 mmol/L (250 mg/dL): do not start. Carry sugar. A low can come hours "
            "later.",
            glucose=low,
        )
    return Advice(
        "Test your blood sugar first. Blood sugar under {glucose}: eat 15\xa0g of fast sugar. Half "
        "a cup (120\xa0mL) of fruit juice has 15\xa0g. Under 3.9 mmol/L (70 mg/dL): do not start. "
        "Carry sugar. A low can come hours later.",
        glucose=low,
    )


def _glucose(chart: Chart, taken: frozenset[str]) -> Iterator[Precaution]:
    lowering = {k for k in taken if Effect.LOW_GLUCOSE in classes()[k].effects}
    if not lowering:
        return
    insulin, tablets = "insulin" in lowering, bool(lowering - {"insulin"})
    limit = TABLET_GLUCOSE if tablets else INSULIN_GLUCOSE
    low = f"{limit} mmol/L ({100 if tablets else 90} mg/dL)"
    grams = "15 to 30" if insulin else "15"
    masked = " A beta-blocker can hide a low." if "beta_blocker" in taken else ""
    yield Precaution(
        "_and_".join(sorted(lowering)),
        f"Can lower glucose ({_names(chart, Effect.LOW_GLUCOSE)}): check glucose before exercise "
        f"and carry glucose. Lows can come hours later.{masked}",
        sources.ADA,
        _sugar_advice(low, insulin),
        # The 15-15 rule. resources/rules gives its sources.
        warning=Advice(
            "Blood sugar under 3.9 mmol/L (70 mg/dL): take 15\xa0g of fast sugar now. Test again "
            "in 15 minutes. If it is still low, take more and test after 15 minutes. Call "
            "{emergency} if it is still low then, or if you get confused."
        ),
        page_one=Advice("Test your blood sugar first. Carry sugar."),
        in_note=f"Check glucose first; carry sugar ({_names(chart, Effect.LOW_GLUCOSE)}).{masked}",
        grave=True,
    )
    if (chart.glucose or limit) < limit:
        text = f"Glucose is below {low}: {grams} g of fast carbohydrate before exercise."
        yield Precaution("low_glucose_today", text, sources.ADA)
