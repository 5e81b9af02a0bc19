"""Names the errors on a dose model's card, and reads them back for the editor."""

from dataclasses import dataclass

from core.models.card import Card
from core.models.dose.weights import OUTPUTS

# Stored cards have these in the keys of their figures, so they cannot change.
BY_COHORT, BY_PERSON = "By cohort", "By person"
NETWORK, POOLED, CLINIC_MEAN = "Network", "Pooled dose", "Clinic's mean dose"


@dataclass(frozen=True)
class HeldOutErrors:
    """Holds the RMSE of each of `OUTPUTS`, on trials or people that were not trained on."""

    network: tuple[float, ...]
    pooled: tuple[float, ...]
    on_trials: bool  # or else on a clinic's own programmes


def figure_key(split: str, model: str, output: str) -> str:
    """Returns the key of an RMSE among a card's figures."""
    return f"{split}, {model}, {output} RMSE"


def held_out_errors(card: Card) -> HeldOutErrors | None:
    """Returns the errors of the network and of the pooled dose, or None if the card lacks them."""
    for split, baseline in ((BY_COHORT, POOLED), (BY_PERSON, CLINIC_MEAN)):
        keys = [[figure_key(split, name, each) for each in OUTPUTS] for name in (NETWORK, baseline)]
        if all(key in card.figures for row in keys for key in row):
            network, pooled = (tuple(card.figures[key] for key in row) for row in keys)
            return HeldOutErrors(network, pooled, split == BY_COHORT)
    return None
