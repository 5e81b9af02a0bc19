import numpy as np
import pytest
import torch

from core.errors import UserError
from core.lab.devices import describe_devices
from core.models.device import memory_explained, torch_device, tree_device


@pytest.mark.parametrize(("cuda", "mps", "auto"), [(1, 1, "cuda"), (0, 1, "mps"), (0, 0, "cpu")])
def test_torch_device(monkeypatch, cuda, mps, auto):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert (torch_device("auto"), torch_device("cpu")) == (auto, "cpu")
    for name, present in {"cuda": cuda, "mps": mps, "tpu": 0}.items():
        if present:
            assert torch_device(name) == name
        else:
            with pytest.raises(UserError, match="cpu"):
                torch_device(name)


def test_trees_stay_on_the_cpu_beside_apples_gpu(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert tree_device("mps") == "cpu"


@pytest.mark.skipif(torch_device("auto") != "cpu", reason="this computer has a GPU")
def test_an_absent_gpu_is_named():
    assert "no GPU found" in describe_devices()["cpu"]
    for asked in ("cuda", "mps"):
        with pytest.raises(UserError, match=r"found no .* --device cpu"):
            tree_device(asked)


@pytest.mark.parametrize("allocate", [np.empty, torch.empty])
def test_running_out_of_memory_is_explained(allocate):
    with pytest.raises(UserError, match="computer ran out of memory"), memory_explained():
        allocate(2**55)


def test_other_errors_are_not_blamed_on_memory():
    with pytest.raises(ValueError, match="negative"), memory_explained():
        np.empty(-1)
    with pytest.raises(UserError, match="GPU ran out"), memory_explained():
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")
