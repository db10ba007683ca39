"""Try a delivery as its recipient would: apply the patch to a clean copy, and run its command."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from palm.change.merging import merge_target_into
from palm.delivery.clean_copy import Attempt, CleanCopy
from palm.domain.change import Change
from palm.domain.delivery import Delivery, MergeTrial, Place, Verification
from palm.workbench import Workbench

_LOG_LINES = 80
BLAMED_LINE = re.compile(
    r"(?m)([\w.]+):(\d+):(?:\d+:)? +(?:(?:fatal )?error|Failure|FAILED|(?:FATAL )?ERROR|required from here)"
)
"""A compiler's error, or the failure of an assertion in GoogleTest, Catch2 or doctest."""
_UNLINKED_TEST = re.compile(r"in function [`'](\w+)_Test::TestBody")


def verify(bench: Workbench, change: Change, delivery: Delivery) -> Verification:
    if not delivery.patch:
        return Verification(ok=True)
    return _judge(bench, delivery, CleanCopy(bench, change, delivery.patch).attempt(delivery))


def try_on_merge(bench: Workbench, change: Change, delivery: Delivery) -> MergeTrial:
    """The same, with what the base branch has gained since the change forked from it."""
    if change.target_commit is None or not delivery.patch:
        return MergeTrial()
    bench.progress.stage("Trying the patch on the merge with the base branch")
    target = f"`{change.target_commit[:12]}`, the base branch's newest commit"
    copy = CleanCopy(bench, change, delivery.patch)
    merge = merge_target_into(bench, change, copy.folder)
    if merge.conflicts:
        if own := merge_target_into(bench, change, CleanCopy(bench, change).folder).conflicts:
            problem = f"The tests were not tried on the merge with {target}: the change conflicts in {_named(own)}."
        else:
            problem = f"The patch conflicts with {target}, in {_named(merge.conflicts)}."
        return MergeTrial(problem=f"{problem} Merge the base branch, and run palm again.")
    result = _judge(bench, delivery, copy.attempt(delivery, merge.changed))
    if result.ok:
        return MergeTrial(note=f"They also pass on the merge with {target}.")
    if result.failed:
        problem = f"Tests that pass on this branch, but fail on the merge with {target}, are left out."
    else:
        problem = f"The tests pass on this branch, but do not build or run on the merge with {target}."
    return MergeTrial(problem=problem, failed=result.failed, log=result.log)


def blamed(places: Sequence[Place], log: str) -> Iterator[Place]:
    lines = {(name, int(line)) for name, line in BLAMED_LINE.findall(log)}
    # A test that crashes or hangs starts, and never ends well.
    unfinished = set(re.findall(r"\[ RUN      \] (\S+)", log)) - set(re.findall(r"\[       OK \] (\S+)", log))
    unlinked = set(_UNLINKED_TEST.findall(log))
    for place in places:
        name = PurePosixPath(place.path).name
        is_pointed_at = any(file == name and place.first_line <= line <= place.last_line for file, line in lines)
        if is_pointed_at or place.title in unfinished or place.title.replace(".", "_") in unlinked:
            yield place


def where_it_fails(test_files: Sequence[str], log: str) -> str:
    """palm builds without `-Werror`, so a source of the project's own may fail here for the first time."""
    named = list(dict.fromkeys(name for name, _ in BLAMED_LINE.findall(log)))
    is_elsewhere = named and not any(f"{PurePosixPath(file).name}:" in log for file in test_files)
    return f"in {_named(named)}, so no test can be verified" if is_elsewhere else f"with {', '.join(test_files)}"


def _judge(bench: Workbench, delivery: Delivery, attempt: Attempt) -> Verification:
    last = attempt.last
    failing = set() if last.ok else set(blamed(delivery.places, attempt.log))
    is_complete = attempt.built and (last.ok or (bool(failing) and last.limit is None))
    if is_complete and delivery.framework == "googletest":
        passed = _passed(bench, attempt.reports)
        is_complete = all(place.title in passed for place in delivery.places if place.test)
    failed = sorted(place.test for place in failing if place.test)
    return Verification(
        ok=is_complete and not failed,
        failed=tuple(failed),
        failed_earlier=tuple(sorted(place.title for place in failing if not place.test)),
        log="" if is_complete and not failing else "\n".join(attempt.log.splitlines()[-_LOG_LINES:]),
    )


def _passed(bench: Workbench, reports: Path) -> set[str]:
    """GoogleTest's own word that a test ran, since a command can succeed without running anything."""
    titles = set()
    for report in reports.glob("*.xml"):
        try:
            cases = ElementTree.fromstring(bench.workspace.read(report) or b"").iter("testcase")
        except ElementTree.ParseError:
            continue
        ran = (case for case in cases if case.get("result") == "completed" and case.find("failure") is None)
        titles |= {f"{case.get('classname')}.{case.get('name')}" for case in ran}
    return titles


def _named(paths: Sequence[str]) -> str:
    return ", ".join(paths[:3]) + (" and more" if paths[3:] else "")
