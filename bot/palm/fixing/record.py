"""The log of a run, which is only ever added to, and the counts for its metrics."""

import json
import time
import uuid
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path

from palm.fixing.suites import Suite, SuiteResult, Traces
from palm.fixing.values import FailedTest

FORMAT_VERSION = 1


class Record:
    """Several runs may share the file. Each event is one line of JSON, written when it happens."""

    def __init__(self, path: Path) -> None:
        self._path, self._run, self._started = path, uuid.uuid4().hex[:12], time.monotonic()
        self.tool_calls: Counter[str] = Counter()
        self.refused_tool_calls = self.compacted_requests = self.test_runs = 0
        self.test_seconds = 0.0
        path.parent.mkdir(parents=True, exist_ok=True)

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self._started, 3)

    def add(self, event: str, **facts: object) -> None:
        line = {"version": FORMAT_VERSION, "run": self._run, "seconds": self.seconds, "event": event, **facts}
        with self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")


class RecordedSuite:
    def __init__(self, suite: Suite, record: Record) -> None:
        self._suite, self._record = suite, record

    def run(self, replacements: Mapping[str, bytes], only: Collection[FailedTest] = ()) -> SuiteResult:
        started = self._record.seconds
        result = self._suite.run(replacements, only)
        self._record.test_runs += 1
        self._record.test_seconds += self._record.seconds - started
        facts = {"edited": sorted(replacements), "passed": len(result.passed), "failed": sorted(result.failed)}
        self._record.add("tests", whole_suite=not only, **facts)
        return result

    def trace(self, tests: Collection[str]) -> Traces:
        started = self._record.seconds
        traces = self._suite.trace(tests)
        self._record.test_runs += bool(traces)
        self._record.test_seconds += self._record.seconds - started
        return traces
