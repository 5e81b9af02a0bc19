from dataclasses import replace

import pytest

from core.errors import UserError
from core.lab.kinds import kinds
from core.lab.saving import package_model, save_model
from core.models.trained import SHIPPED, load, shipped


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
