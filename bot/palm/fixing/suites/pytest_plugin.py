"""Runs inside the project's pytest, whatever its command line: selects tests, and records how each one ended.

It is copied out of palm, and so imports nothing of it and suits old Pythons.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any


def pytest_configure(config: Any) -> None:
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    if config.option.tbstyle in ("no", "line"):
        config.option.tbstyle = "short"
    config.pluginmanager.register(_Recorder(Path(__file__).parent, hasattr(config, "workerinput")))


class _Recorder:
    def __init__(self, folder: Path, is_worker: bool) -> None:
        self._folder, self._is_worker = folder, is_worker
        self._wishes = json.loads((folder / "wishes.json").read_text())
        self._executed: set[Any] = set()

    def pytest_collection_modifyitems(self, items: Any) -> None:
        if self._wishes["only"]:
            names = set(self._wishes["only"])
            holders = tuple(name + separator for name in names for separator in ("::", "/"))
            items[:] = [item for item in items if item.nodeid in names or item.nodeid.startswith(holders)]

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._write_report(report, "collection")

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if not self._is_worker:
            self._write(test=nodeid, outcome="started")

    def pytest_runtest_setup(self) -> None:
        # A test that starts pytest itself must not pass this plugin on.
        os.environ.pop("PYTEST_PLUGINS", None)
        if self._wishes["trace"]:
            sys.setprofile(lambda frame, _event, _argument: self._executed.add(frame.f_code))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "teardown" and self._executed:
            sys.setprofile(None)
            functions = sorted({(code.co_filename, code.co_firstlineno) for code in self._executed})
            self._write(test=report.nodeid, outcome="traced", executed=functions)
            self._executed.clear()
        self._write_report(report, report.when if report.when in ("setup", "teardown") else "call")

    def _write_report(self, report: Any, phase: str) -> None:
        if not self._is_worker:
            printed = "".join(f"\n--- {title} ---\n{text}" for title, text in report.sections)
            text = (report.longreprtext + printed).encode(errors="replace").decode() if report.failed else ""
            self._write(test=report.nodeid, outcome=report.outcome, phase=phase, text=text)

    def _write(self, **record: object) -> None:
        with (self._folder / f"events-{os.getpid()}.jsonl").open("a") as file:
            file.write(json.dumps(record) + "\n")
