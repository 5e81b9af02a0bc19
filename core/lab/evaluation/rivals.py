"""A new model beside one in use, on the same held-out people."""

from collections.abc import Collection

from core.models.trained import TrainedModel
from core.result_table import ResultTable


def beside(
    rival: TrainedModel,
    seen: Collection[str],
    people: str,
    scores: dict[str, tuple[str, str]],
) -> ResultTable:
    """`people` says who was held out, and each score is the new model's and then the rival's."""
    title = f"On the same {people}"
    if set(seen) & set(rival.card.seen):
        title += ". The model in use was trained on some of them, which flatters its scores"
    rows = [[name, *pair] for name, pair in scores.items()]
    return ResultTable(title, ["Score", "This model", f"Version {rival.version}"], rows)
