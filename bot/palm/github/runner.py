"""The workflow runner: its variables, its log, and the files that take outputs and the summary."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, Self

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from palm.delivery.report.inert import clipped, printable
from palm.domain.errors import ExitCode, InputError, PalmError
from palm.github.payloads import Commit, Event

Level = Literal["notice", "warning", "error"]
_MOST_ANNOTATIONS = 10
_LOG_CHARACTERS = 6000


class Variables(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GITHUB_", env_ignore_empty=True, frozen=True)

    event_name: str
    event_path: Path
    repository: str
    run_id: int
    sha: Commit
    workspace: Path
    api_url: str = "https://api.github.com"
    server_url: str = "https://github.com"
    output: Path | None = None
    step_summary: Path | None = None

    @classmethod
    def read(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            raise InputError(
                f"GITHUB_{str(error.errors()[0]['loc'][0]).upper()} is missing or not valid.",
                "This command runs in a GitHub Actions job. In a terminal, run `palm generate`.",
            ) from None

    def event(self) -> Event:
        try:
            return Event.model_validate_json(self.event_path.read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self.event_path} holds no `{self.event_name}` event.", "Check GITHUB_EVENT_PATH.", str(error)
            ) from error

    @property
    def repository_url(self) -> str:
        return f"{self.server_url}/{self.repository}"

    def run_url(self, run: int) -> str:
        return f"{self.repository_url}/actions/runs/{run}"


class Runner:
    """Annotations wait until the end, because the runner ignores all commands while project text is logged."""

    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self._annotations: list[tuple[Level, str]] = []
        self.failure: ExitCode | None = None

    @contextmanager
    def commands_stopped(self) -> Iterator[None]:
        token = secrets.token_hex(16)
        print(f"::stop-commands::{token}", flush=True)
        try:
            yield
        finally:
            print(f"\n::{token}::", *(command for _, command in self._annotations), sep="\n", flush=True)

    def log(self, text: str) -> None:
        print(printable(text), flush=True)

    def annotate(self, level: Level, message: str, **properties: str | int) -> None:
        if sum(other == level for other, _ in self._annotations) < _MOST_ANNOTATIONS:
            listed = ",".join(
                f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
                for name, value in {"title": "palm", **properties}.items()
            )
            self._annotations.append((level, f"::{level} {listed}::{_escaped(clipped(message, 4000))}"))

    def fail(self, error: PalmError, *, fatal: bool) -> None:
        """Shows an error of palm's own. Only a fatal one turns the check red."""
        if error.log:
            self.log(error.log[-_LOG_CHARACTERS:])
        # First in line, so that findings cannot use up the annotations that the runner accepts.
        others, self._annotations = self._annotations, []
        self.annotate("error" if fatal else "warning", f"{error.cause} {error.next_step}")
        self._annotations += others
        if fatal:
            self.failure = error.exit_code

    def set_outputs(self, **outputs: str | int) -> None:
        for name, value in outputs.items():
            end = secrets.token_hex(16)
            _append(self._variables.output, f"{name}<<{end}\n{value}\n{end}\n")

    def summarize(self, markdown: str) -> None:
        _append(self._variables.step_summary, markdown + "\n")


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")


def _append(file: Path | None, text: str) -> None:
    if file is not None:
        with file.open("a", encoding="utf-8") as stream:
            stream.write(text)
