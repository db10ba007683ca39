import errno
import math

import pytest

from palm.domain.api import Api
from palm.domain.errors import ProjectError
from palm.domain.function import Function, Subject
from palm.pipeline import budget
from palm.pipeline.mishaps import Mishaps
from palm.workbench import Deadline, Progress


def subject_of(lines):
    function = Function(
        id="f", name="f", signature="", path="a.c", first_line=1, last_line=lines, unit="", cause="added"
    )
    return Subject(target="t", functions=(function,), api=Api())


def test_time_is_shared_by_cost_and_some_is_left_for_the_patch():
    assert budget.share_of_first([subject_of(10), subject_of(50)], 1000) == 250
    assert [budget.time_for_batches(100, seconds) for seconds in (1, 15, 90)] == [80, 70, 60]
    assert budget.share_of_first([subject_of(1)], budget.time_for_batches(math.inf, 5)) == math.inf


def test_a_short_budget_goes_to_the_first_batches_and_none_starts_too_late():
    assert [budget.share_of_first([subject_of(10)] * 20, left) for left in (600, 50)] == [budget.USEFUL_SECONDS, 50]
    assert [budget.has_time_for_another(left, last_seconds=40) for left in (math.inf, 30, 10)] == [True, True, False]


def test_a_stage_can_bring_the_deadline_forward_but_not_put_it_off():
    deadline = Deadline()
    with deadline.within(0), deadline.within(1000):
        assert deadline.remaining() == 0
    assert deadline.remaining() == math.inf


def test_a_failure_becomes_a_reason_and_a_log_unless_the_disk_is_full(tmp_path):
    mishaps = Mishaps(Progress(), tmp_path)
    for error in (ProjectError("It does not link.", "Mend it.", "linker output"), KeyError("bug")):
        with mishaps.contained("Testing failed", subject_of(1).functions):
            raise error
    first, second = (gap.reason for gap in mishaps.unreached)
    assert ("It does not link." in first, "a bug in palm" in second) == (True, True)
    assert all(text in (tmp_path / "errors.log").read_text() for text in ("linker output", "Traceback"))
    with pytest.raises(OSError, match="full"), mishaps.contained("Testing failed"):
        raise OSError(errno.ENOSPC, "full")
