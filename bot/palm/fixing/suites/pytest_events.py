"""Talk to the plugin that palm puts into the project's pytest."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel, ValidationError

from palm.fixing.logs.cleaning import cleaned
from palm.fixing.logs.tracebacks import python_failure
from palm.fixing.values import FailedTest, Phase
from palm.workspace import Workspace


class _Event(BaseModel):
    outcome: str
    test: str = ""
    phase: Phase = "call"
    text: str = ""
    executed: tuple[tuple[str, int], ...] = ()


@dataclass
class PytestRun:
    passed: set[str] = field(default_factory=set)
    failures: list[FailedTest] = field(default_factory=list)
    unfinished: set[str] = field(default_factory=set)
    executed: dict[str, tuple[tuple[str, int], ...]] = field(default_factory=dict)


def install_plugin(workspace: Workspace, folder: Path, only: Collection[str], *, trace: bool = False) -> dict[str, str]:
    """The variables that load it, once `folder` is on PYTHONPATH."""
    workspace.write(folder / "palm_recorder.py", files(__package__).joinpath("pytest_plugin.py").read_bytes())
    workspace.write(folder / "wishes.json", json.dumps({"only": sorted(only), "trace": trace}).encode())
    return {"PYTEST_PLUGINS": "palm_recorder"}


def read_run(workspace: Workspace, folder: Path) -> PytestRun:
    run = PytestRun()
    for event in _events(workspace, folder):
        if event.outcome == "traced":
            run.executed[event.test] = event.executed
        elif event.outcome == "started":
            run.unfinished.add(event.test)
        elif event.outcome == "failed" or event.phase == "teardown":
            run.unfinished.discard(event.test)
        if event.outcome == "failed":
            run.failures.append(python_failure(event.test, cleaned(event.text), event.phase))
        elif event.outcome == "passed" and event.phase == "call":
            run.passed.add(event.test)
    return run


def _events(workspace: Workspace, folder: Path) -> Iterator[_Event]:
    for file in sorted(folder.glob("events-*.jsonl")):
        for line in (workspace.read(file) or b"").decode(errors="replace").split("\n"):
            # A process that is killed may leave half a line.
            with suppress(ValidationError):
                yield _Event.model_validate_json(line)
