from concurrent.futures import ThreadPoolExecutor

import pytest

from core.clinical.patient import Patient
from core.store import patients


def add(clinic, patient_id):
    with clinic.changing() as change:
        patients.save(change, Patient(patient_id, "UTC"))


def ids(clinic):
    with clinic.reading() as db:
        return [each.patient_id for each in patients.everyone(db)]


def test_transactions_share_a_connection_and_leave_none_open(clinic):
    with clinic.kept_open():
        with clinic.reading() as first:
            patients.count(first)
        with clinic.kept_open(), clinic.changing() as change:
            assert change.db is first
        assert (clinic.folder / "clinic.db-wal").exists()
    assert not (clinic.folder / "clinic.db-wal").exists()


def test_a_kept_connection_sees_what_another_thread_has_saved(clinic):
    with clinic.kept_open(), ThreadPoolExecutor(1) as other:
        assert ids(clinic) == []
        other.submit(add, clinic, "A").result()
        assert ids(clinic) == ["A"]


def test_a_failed_change_is_undone_and_the_next_one_is_saved(clinic):
    def fail():
        with clinic.changing() as change:
            patients.save(change, Patient("A", "UTC"))
            assert ids(clinic) == []  # a read within it has a connection of its own
            raise ZeroDivisionError

    with clinic.kept_open():
        with pytest.raises(ZeroDivisionError):
            fail()
        add(clinic, "B")
    assert ids(clinic) == ["B"]
