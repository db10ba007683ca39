import errno
import math

import pytest

from palm.domain.api import Api
from palm.domain.errors import ProjectError
from palm.domain.function import Function, Subject
from palm.pipeline import budget
from palm.pipeline.mishaps import Mishaps
from palm.workbench import Deadline, Progress


def subject_of(lines, path="a.c"):
    function = Function(
        id="f", name="f", signature="", path=path, first_line=1, last_line=lines, unit="", cause="added"
    )
    return Subject(target="t", functions=(function,), api=Api())


def test_time_is_shared_by_cost_and_some_is_left_for_the_patch():
    assert [budget.time_to_finish(100, seconds) for seconds in (1, 15, 90)] == [20, 30, 40]
    pace = budget.Pace(finish=200, project_build=0, most_tests=40, done=[])
    assert pace.seconds_for_first([subject_of(50), subject_of(10)], 1200) == 750
    assert pace.seconds_for_first([subject_of(10)] * 20, 1100) == 300
    assert pace.seconds_for_first([subject_of(10)], 0) == 0
    pace.record(subject_of(50), trying=500, choosing=0)
    assert pace.seconds_for_first([subject_of(10), subject_of(50)], 1200) == 250
    assert pace.seconds_for_first([subject_of(10)] * 20, 1200) == budget.USEFUL_SECONDS
    assert pace.seconds_for_first([subject_of(10)], math.inf) == math.inf


@pytest.mark.parametrize("seconds", [300, 600, 1000])
def test_batches_stop_in_time_for_a_verification_that_grows_with_them(seconds):
    batches = [subject_of(10, f"{number}.c") for number in range(20)]
    pace = budget.Pace(budget.time_to_finish(seconds, 1), project_build=30, most_tests=40, done=[])
    left, done = seconds, 0
    while pace.seconds_for_first(batches[done:], left) is not None:
        pace.record(batches[done], trying=50, choosing=40)
        left, done = left - 90, done + 1
    assert 0 <= left - (30 + 40 * done) <= 90 + 40


def test_a_small_batch_does_not_price_a_large_one_out():
    pace = budget.Pace(finish=40, project_build=6, most_tests=None, done=[])
    pace.record(subject_of(3), trying=17, choosing=2)
    assert 90 <= pace.seconds_for_first([subject_of(190, "library.c")], 170) <= 130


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
