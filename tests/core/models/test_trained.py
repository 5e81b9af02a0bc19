from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score, recall_score

from core import models
from core.errors import UserError
from core.lab.evaluation.classes import class_scores
from core.lab.kinds import kinds
from core.lab.run import Run
from core.lab.saving import package_model, save_model
from core.models.trained import SHIPPED, load, shipped
from core.workflows.lab.folders import train_into


@pytest.mark.parametrize("name", kinds())
def test_each_shipped_card_belongs_to_its_files(name):
    model = load(SHIPPED / name)
    assert (model.kind, model.card) == (name, shipped(name).card)
    assert all(len(row) == len(table.columns) for table in model.card.tables for row in table.rows)


def test_a_changed_or_missing_file_is_refused(tmp_path):
    save_model(shipped("dose"), tmp_path)
    (tmp_path / "dose.safetensors").write_bytes(b"other")
    with pytest.raises(UserError, match="do not match their card"):
        load(tmp_path)
    (tmp_path / "dose.safetensors").unlink()
    with pytest.raises(UserError, match="does not hold a whole model"):
        load(tmp_path)


def test_a_card_cannot_have_blanks():
    with pytest.raises(ValueError, match="unsuitable_for"):
        package_model("dose", {"a": b""}, replace(shipped("dose").card, unsuitable_for=""))


def test_scores_agree_with_scikit_learn():
    truth, guess = np.random.default_rng(0).integers(4, size=(2, 500))
    assert list(class_scores(truth, guess).values()) == pytest.approx(
        [
            accuracy_score(truth, guess),
            f1_score(truth, guess, average="macro"),
            f1_score(truth, guess, average="weighted"),
            recall_score(truth, guess, average=None).prod() ** 0.25,
        ]
    )


def test_a_new_model_needs_only_its_own_package(tmp_path, monkeypatch, request):
    (package := tmp_path / "word_count").mkdir()
    (package / "__init__.py").write_text(
        "from core.lab.kinds import Kind\n"
        "KIND = Kind(__name__, 'Word count', 'words.txt', activation_changes='Nothing.')"
    )
    (package / "data.py").write_text(
        "def read_folder(folder, progress): return (folder / 'words.txt').read_text().split()"
    )
    (package / "training.py").write_text(
        "from core.models.trained import finished, shipped\n"
        "def train(data, run):\n"
        "    return finished('word-count', {'count': bytes([len(data)])}, shipped('dose').card)"
    )
    (tmp_path / "words.txt").write_text("one two three")
    monkeypatch.setattr(models, "__path__", [*models.__path__, str(tmp_path)])
    kinds.cache_clear()
    request.addfinalizer(kinds.cache_clear)
    assert list(kinds())[-1] == "word-count"
    train_into(kinds()["word-count"], tmp_path, tmp_path / "out", Run("cpu"))
    assert load(tmp_path / "out").files == {"count": bytes([3])}
