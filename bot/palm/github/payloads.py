"""The parts of GitHub's events and replies that palm reads."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from palm.domain.value import Value

Commit = Annotated[str, Field(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")]


class User(Value):
    login: str
    type: str = "User"


class Repository(Value):
    id: int
    full_name: str
    private: bool = False


class Branch(Value):
    ref: str
    sha: Commit
    repo: Repository | None
    """None once a fork is deleted."""


class Label(Value):
    name: str


class PullRequest(Value):
    number: int
    html_url: str
    title: str
    state: str
    draft: bool = False
    merged_at: datetime | None = None
    labels: tuple[Label, ...] = ()
    head: Branch
    base: Branch

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    @property
    def from_fork(self) -> bool:
        return self.head.repo is None or self.base.repo is None or self.head.repo.id != self.base.repo.id


class Comment(Value):
    id: int
    html_url: str
    body: str = ""
    user: User | None
    created_at: datetime
    updated_at: datetime


class Artifact(Value):
    id: int
    expired: bool


class Issue(Value):
    number: int
    pull_request: dict[str, object] | None = None


class WorkflowRun(Value):
    id: int
    event: str
    head_sha: Commit
    head_branch: str | None
    head_repository: Repository | None


class Event(Value):
    """Each kind of event fills only its own fields."""

    action: str | None = None
    pull_request: PullRequest | None = None
    issue: Issue | None = None
    comment: Comment | None = None
    workflow_run: WorkflowRun | None = None
    inputs: dict[str, object] | None = None
