"""No fault stays on the waiting list once it is fixed."""

import pytest

from .judge import judge
from .waiting import WAITING


@pytest.mark.parametrize("fault", WAITING, ids=lambda fault: fault.name)
def test_a_waiting_fault_is_still_there(fault, new_shell):
    failures = [own for scene in judge(fault.example, new_shell("waiting")) for own in scene]
    assert any(map(fault.excuses, failures)), "This is fixed: delete it from waiting.py."
    unexcused = [own for own in failures if not any(known.excuses(own) for known in WAITING)]
    assert list(map(str, unexcused)) == []
