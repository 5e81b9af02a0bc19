"""Chooses the device on which models train and predict. Nothing else does."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from core.errors import UserError

DEVICES = ("auto", "cpu", "cuda", "mps")
# Below this, copying to a GPU and starting it take longer than the CPU's whole answer.
FEW_ROWS = 2000


def tree_device(asked: str) -> str:
    """Returns the device for XGBoost, which cannot use Apple's GPU."""
    if asked not in ("auto", "cuda"):
        torch_device(asked)
        return "cpu"
    if asked == "cuda" and not xgboost_has_cuda():
        raise UserError("XGBoost found no CUDA GPU. Check its driver, or use --device cpu.")
    return "cuda" if xgboost_has_cuda() else "cpu"


def torch_device(asked: str) -> str:
    """Returns the device for torch. MPS has no float64, so what runs there must be float32."""
    if asked not in DEVICES:
        raise UserError(f"There is no device called {asked}. Use one of {', '.join(DEVICES)}.")
    if asked == "cpu":
        return asked
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if asked == "auto":
        return next((name for name, found in present.items() if found), "cpu")
    if asked == "cuda" and not present["cuda"]:
        raise UserError(
            "PyTorch found no CUDA GPU. Check its driver and that PyTorch is a CUDA build, "
            "or use --device cpu."
        )
    if asked == "mps" and not present["mps"]:
        raise UserError("PyTorch found no Apple GPU (mps). Use --device cpu.")
    return asked


def device_for(rows: int) -> str:
    """Returns the device to ask for, to predict this many rows."""
    return "auto" if rows > FEW_ROWS else "cpu"


@contextmanager
def memory_explained() -> Iterator[None]:
    """Turns running out of memory into a UserError.

    The libraries have no common error type for it, so their messages are searched.
    """
    try:
        yield
    except (MemoryError, RuntimeError, ValueError) as error:
        text = str(error).lower()
        if any(sign in text for sign in ("out of memory", "cudaerrormemoryallocation")) or (
            "memory allocation error" in text and "cuda" in text
        ):
            raise UserError(
                "The GPU ran out of memory. Close other programs that use it, or choose the CPU "
                "(--device cpu)."
            ) from error
        if isinstance(error, MemoryError) or "allocate memory" in text or "bad_alloc" in text:
            raise UserError(
                "This computer ran out of memory. Close other programs, or use fewer people."
            ) from error
        raise


@cache
def xgboost_has_cuda() -> bool:
    """Returns whether XGBoost can use a GPU.

    It falls back to the CPU with only a warning, so this trains a tiny model and asks where it ran.
    """
    import xgboost

    if not xgboost.build_info()["USE_CUDA"]:
        return False
    with xgboost.config_context(verbosity=0):
        try:
            rows = xgboost.DMatrix([[0], [1]], [0, 1], nthread=1)
            probe = xgboost.train({"device": "cuda", "nthread": 1, "verbosity": 0}, rows, 1)
        except xgboost.core.XGBoostError:
            return False
    return bool(json.loads(probe.save_config())["learner"]["generic_param"]["device"] != "cpu")
