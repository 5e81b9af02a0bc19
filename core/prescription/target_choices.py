"""Offers the pooled dose and the network's own dose as targets for a draft."""

from dataclasses import dataclass

from core.models.dose import model
from core.models.dose.model import Proposal
from core.models.trained import TrainedModel
from core.prescription.draft import Draft, Stage
from core.prescription.suggestion import Suggestion, stages_towards
from core.prescription.target import model_inputs, target_for, why_guidelines_alone


@dataclass(frozen=True)
class TargetChoice:
    """A proposal, and the stages that build from the draft's first week towards it."""

    proposal: Proposal  # before any limit
    stages: tuple[Stage, ...]  # within every limit

    @property
    def weeks(self) -> int:
        return sum(stage.weeks for stage in self.stages)


@dataclass(frozen=True)
class TargetChoices:
    """The two targets that a prescriber may choose between."""

    pooled: TargetChoice
    network: TargetChoice


def target_choices(
    suggestion: Suggestion, draft: Draft, wanted_gain: int, dose_model: TrainedModel
) -> TargetChoices | None:
    """Returns the two targets, or None if the model is not for this patient or this plan.

    It is not for an interim plan, a plan that is held level, one without an aerobic part, or one
    under a limit on the day or the week.
    """
    chart, screening, suggested = suggestion.chart, suggestion.screening, suggestion.draft
    if suggested is None or suggested.held_level or screening.interim or not draft.modes:
        return None
    if why_guidelines_alone(chart, screening) or any(screening.totals):
        return None
    start = draft.stages[0].dose.within(screening)

    def choice(proposal: Proposal) -> TargetChoice:
        dose, weeks = target_for(proposal, screening)
        stages = stages_towards(start, dose, weeks, chart, screening, suggestion.limits)
        return TargetChoice(proposal, stages)

    loaded = model.loaded(dose_model)
    own = loaded.network_alone(*model_inputs(chart), wanted_gain)
    return TargetChoices(choice(loaded.pooled_alone()), choice(own))
