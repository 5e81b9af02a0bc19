"""Lists the devices that a training can use, and limits its threads."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from core.models.device import xgboost_has_cuda


def describe_devices() -> dict[str, str]:
    """Describes each device that can be asked for here. The first is what `auto` takes."""
    import torch

    found, trees = {}, "networks and trees" if xgboost_has_cuda() else "networks only"
    if torch.cuda.is_available():
        card = torch.cuda.get_device_properties(0)
        found["auto"] = f"GPU: {card.name}, {card.total_memory / 2**30:.0f} GB ({trees})"
    elif xgboost_has_cuda():
        found["auto"] = "GPU: CUDA (trees only, since PyTorch is not a CUDA build)"
    elif torch.backends.mps.is_available():
        found["auto"] = "GPU: Apple (networks only)"
    return found | {"cpu": f"CPU, {os.cpu_count()} cores" + ("" if found else " (no GPU found)")}


@contextmanager
def one_thread() -> Iterator[None]:
    """Limits torch to one thread.

    Small matrices gain nothing from more, and stall on a busy computer.
    """
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
