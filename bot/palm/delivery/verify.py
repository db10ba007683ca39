"""Try a delivery as its recipient would: apply the patch to a clean copy, and run its command."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from palm.change import copy_head
from palm.domain.change import Change
from palm.domain.delivery import Delivery, Place, Verification
from palm.project.layout import read_text
from palm.project.mirror import mirror
from palm.project.runner import BuildRunner
from palm.workbench import Workbench
from palm.workspace import digest_folder

_LOG_LINES = 80
# A compiler's error, or the failure of an assertion in GoogleTest, Catch2 or doctest.
_BLAMED_LINE = re.compile(
    r"(?m)([\w.]+):(\d+):(?:\d+:)? +(?:(?:fatal )?error|Failure|FAILED|(?:FATAL )?ERROR|required from here)"
)
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_UNLINKED_TEST = re.compile(r"in function [`'](\w+)_Test::TestBody")


def verify(bench: Workbench, change: Change, delivery: Delivery) -> Verification:
    if not delivery.patch:
        return Verification(ok=True)
    runner = BuildRunner(bench)
    clean = copy_head(bench, change, name="patched")
    # After a test is dropped, the same head is tried again, and only that test's program is built anew.
    root = bench.workspace.scratch(
        "verify", empty=runner.has_changed(clean, digest_folder(clean), delivery.build_command)
    )
    patch = bench.workspace.write(bench.workspace.scratch("verify-results", empty=True) / "tests.patch", delivery.patch)
    results = patch.parent
    completed = runner.run(["git", "apply", patch], clean, [clean], env={"GIT_CEILING_DIRECTORIES": str(clean.parent)})
    if completed.ok:
        mirror(bench.workspace, clean, root)
        completed = runner.run(["sh", "-c", delivery.build_command], root, [root])
    if not completed.ok:
        return _verdict(set(_blamed(delivery, completed.text)), completed.text, is_complete=False)

    completed = runner.run(
        ["sh", "-c", delivery.test_command],
        root,
        [root, results],
        env={"GTEST_OUTPUT": f"xml:{results}/"},
        timeout=bench.settings.test_timeout,
        network=False,
    )
    # Meson shows only the end of a failed test's output.
    log = completed.text + "".join(map(read_text, root.glob("**/meson-logs/testlog.txt")))
    failing = set() if completed.ok else set(_blamed(delivery, log))
    is_complete = completed.ok or (bool(failing) and completed.limit is None)
    if delivery.framework == "googletest":
        passed = _passed(bench, results)
        is_complete = is_complete and all(place.title in passed for place in delivery.places if place.test)
    return _verdict(failing, completed.text, is_complete=is_complete)


def _verdict(failing: set[Place], log: str, *, is_complete: bool) -> Verification:
    failed = sorted(place.test for place in failing if place.test)
    return Verification(
        ok=is_complete and not failed,
        failed=tuple(failed),
        failed_earlier=tuple(sorted(place.title for place in failing if not place.test)),
        log="" if is_complete and not failing else "\n".join(_COLOUR.sub("", log).splitlines()[-_LOG_LINES:]),
    )


def _blamed(delivery: Delivery, log: str) -> Iterator[Place]:
    log = _COLOUR.sub("", log)
    lines = {(name, int(line)) for name, line in _BLAMED_LINE.findall(log)}
    # A test that crashes or hangs starts, and never ends well.
    unfinished = set(re.findall(r"\[ RUN      \] (\S+)", log)) - set(re.findall(r"\[       OK \] (\S+)", log))
    unlinked = set(_UNLINKED_TEST.findall(log))
    for place in delivery.places:
        name = PurePosixPath(place.path).name
        is_pointed_at = any(file == name and place.first_line <= line <= place.last_line for file, line in lines)
        if is_pointed_at or place.title in unfinished or place.title.replace(".", "_") in unlinked:
            yield place


def _passed(bench: Workbench, results: Path) -> set[str]:
    """GoogleTest's own word that a test ran, since a command can succeed without running anything."""
    titles = set()
    for report in results.glob("*.xml"):
        try:
            cases = ElementTree.fromstring(bench.workspace.read(report) or b"").iter("testcase")
        except ElementTree.ParseError:
            continue
        ran = (case for case in cases if case.get("result") == "completed" and case.find("failure") is None)
        titles |= {f"{case.get('classname')}.{case.get('name')}" for case in ran}
    return titles
