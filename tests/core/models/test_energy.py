import numpy as np
import pytest
import torch

from core.lab.energy.baselines import faulty_formula
from core.models.energy.bouts import NETWORKS, features, without_temperature
from core.models.energy.model import loaded
from core.models.trained import shipped

USUAL = np.array([[1, 68, 180, 82, 20, 100, 40.4]])


def test_the_shapes_are_the_papers():
    def widths(name):
        layers = loaded(shipped("energy")).by_name[name]
        return [each.in_features for each in layers if isinstance(each, torch.nn.Linear)]

    assert features(USUAL).shape == (1, 18)
    assert widths("ann") == [18, 256, 128]
    assert widths("dnn") == [18, 256, 128, 64, 32]
    assert widths("rnn") == [18, 256, 256, 128]


def test_bouts_unlike_the_training_data_are_flagged():
    long, heavy = USUAL.copy(), USUAL.copy()
    long[0, 4], heavy[0, 2:4] = 90, (155, 100)
    bouts = np.vstack([USUAL, without_temperature(USUAL), long, heavy])
    flags = loaded(shipped("energy")).scaling.unfamiliar(bouts)
    assert flags == ["", "", "duration (1-30 min)", "an unusual mix of values"]


@pytest.mark.parametrize("name", NETWORKS)
def test_each_shipped_network_copies_the_formula_with_or_without_temperature(name):
    bouts = np.vstack([USUAL, without_temperature(USUAL)])
    assert loaded(shipped("energy")).kcal(name, bouts) == pytest.approx(
        faulty_formula(bouts), abs=1
    )
