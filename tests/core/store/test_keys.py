import random
import shutil
from pathlib import Path

import pytest

from core.errors import UserError
from core.store import backups as stored
from core.store.damage import DamagedError
from core.store.keys import KeyRing
from core.workflows import access, accounts, backups
from core.workflows.damage import damage_notice
from tests.damage import edit_keys, garble, unverified_backup
from tests.helpers import PASSWORD

RELEASED = Path(__file__).parent / "clinics" / "0.2.1"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"format": 1, "use', "cut off"),
        (b"\xff\xfe\x00", "garbled"),
        (b" " * 2_000_000, "too large"),
        (b"[" * 200_000, "nested"),
        (b"[1]", "wrong type"),
        (b'{"format": ' + b"9" * 9000 + b"}", "garbled"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_no_key_file(clinic, content, cause):
    (clinic.folder / "keys.json").write_bytes(content)
    with pytest.raises(DamagedError, match=f"keys.json is damaged: .*{cause}"):
        access.sign_in(clinic.folder, "ana", PASSWORD)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda keys: keys["users"]["ana"].update(memory_kib=2**31), "Argon2"),
        (lambda keys: keys["users"]["ana"].update(iterations=10**9), "Argon2"),
        (lambda keys: keys["recovery"].update(lanes=4.0), "Argon2"),
        (lambda keys: keys["users"]["ana"].update(salt=5), "wrong type"),
        (lambda keys: keys["users"]["ana"].update(sealed="00"), "garbled"),
        (lambda keys: keys.update(last_change=[1, 2]), "wrong type"),
        (lambda keys: keys.update(users={}), "no user"),
        (lambda keys: keys.update(format=3), "format number"),
        (lambda keys: garble(keys["users"]["ana"]), "the key of ana"),
        (lambda keys: garble(keys["users"]["ana"], "salt"), "the key of ana"),
        (lambda keys: keys["users"].update(anc=keys["users"].pop("ana")), "the key of anc"),
        (lambda keys: keys["users"].update(Ana=keys["users"].pop("ana")), "the key of Ana"),
    ],
)
def test_damage_is_not_called_a_wrong_password(clinic, edit, cause):
    edit_keys(clinic.folder, edit)
    with pytest.raises(DamagedError, match=f"keys.json is damaged: .*{cause}"):
        access.sign_in(clinic.folder, "ana", PASSWORD)


def test_a_newer_format_is_not_called_damage(clinic):
    edit_keys(clinic.folder, lambda keys: keys.update(format=2, checksums=["of another kind"]))
    with pytest.raises(UserError, match="Update StrideRx"):
        access.sign_in(clinic.folder, "ana", PASSWORD)
    assert damage_notice(clinic.folder) is None


def test_any_flipped_bit_is_found_or_changes_no_key(clinic):
    accounts.add_user(clinic, "bo", PASSWORD, ["clinician"])
    content, whole = (clinic.folder / "keys.json").read_bytes(), KeyRing.load(clinic.folder)
    for at in range(len(content)):
        flipped = bytearray(content)
        flipped[at] ^= 1 << random.Random(at).randrange(8)
        try:
            ring = KeyRing.parse(bytes(flipped), clinic.folder)
        except DamagedError:
            continue
        assert ring.damaged or (ring.users, ring.recovery) == (whole.users, whole.recovery)


@pytest.mark.slow
def test_one_damaged_key_stops_backups_until_it_is_replaced(clinic):
    accounts.add_user(clinic, "bo", PASSWORD, ["clinician"])
    edit_keys(clinic.folder, lambda keys: (garble(keys["users"]["bo"]), garble(keys["recovery"])))
    access.sign_in(clinic.folder, "ana", PASSWORD)
    accounts.replace_recovery_key(clinic)  # saving the file must not pass bo's key as whole
    with pytest.raises(DamagedError, match="damaged: the key of bo changed"):
        backups.back_up_if_due(clinic)
    accounts.edit_user(clinic, accounts.list_users(clinic)[1], ["clinician"], "a new password")
    backups.back_up_if_due(clinic)
    assert damage_notice(clinic.folder) is None


@pytest.mark.slow
def test_the_recovery_key_mends_a_users_own_key(tmp_path):
    clinic, key = access.create_clinic(tmp_path, "ana", PASSWORD, "UTC")
    edit_keys(tmp_path, lambda keys: garble(keys["users"]["ana"]))
    backups.back_up_if_due(access.recover(tmp_path, "ana", key, PASSWORD))
    assert (access.sign_in(tmp_path, "ana", PASSWORD), damage_notice(tmp_path)) == (clinic, None)


@pytest.mark.slow
def test_a_key_file_without_checksums_is_checked_against_its_backups(tmp_path):
    first = access.sign_in(shutil.copytree(RELEASED, tmp_path / "first"), "ana", PASSWORD)
    assert KeyRing.load(first.folder).has_checksums
    prefix = stored.listed(first, first.folder / "backups")[0].path.name[:18]
    folder = shutil.copytree(RELEASED, tmp_path / "clinic")
    good = unverified_backup(folder, folder / "backups" / f"{prefix}20240101T000000Z.srxbackup")
    edit_keys(folder, lambda keys: garble(keys["users"]["bo"]))
    unverified_backup(folder, folder / "backups" / f"{prefix}20240102T000000Z.srxbackup")
    with pytest.raises(DamagedError, match=f"the key of bo.*last good backup is {good.name}"):
        access.sign_in(folder, "bo", PASSWORD)
    with pytest.raises(DamagedError, match="the key of bo"):
        backups.back_up_if_due(access.sign_in(folder, "ana", PASSWORD))
    restored, _ = access.restore(folder, good, "bo", PASSWORD, set_aside=True)
    backups.back_up_if_due(restored)
    assert damage_notice(folder) is None
