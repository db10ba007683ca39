"""What palm asks of one repository on GitHub."""

import base64
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from palm.domain.errors import InputError
from palm.github.payloads import Artifact, Comment, PullRequest, Repository, User
from palm.github.transport import Rejected, Transport

WORKFLOW_LOGIN = "github-actions[bot]"
_READ = "contents: read"
_PULLS = "pull-requests: write"
_ARTIFACTS = "actions: read"


class Api:
    def __init__(self, transport: Transport, repository: str) -> None:
        self._transport = transport
        self._send = transport.send
        self._root = f"/repos/{repository}"

    def repository(self) -> Repository:
        return Repository.model_validate(self._send("GET", self._root, _READ))

    def own_login(self) -> str:
        """Only a person's token may ask who it is."""
        user = self._find("/user", _READ, absent=HTTPStatus.FORBIDDEN)
        return WORKFLOW_LOGIN if user is None else User.model_validate(user).login

    def can_write(self, login: str) -> bool:
        answer = self._find(f"{self._root}/collaborators/{quote(login)}/permission", _READ)
        return answer is not None and answer["permission"] in ("admin", "write")

    def file(self, path: str, ref: str) -> bytes | None:
        entry = self._find(f"{self._root}/contents/{quote(path)}", _READ, query={"ref": ref})
        if entry is None:
            return None
        if not isinstance(entry, dict) or entry.get("encoding") != "base64":
            raise InputError(f"{path} is not a small, regular file.", "Make it one.")
        return base64.b64decode(entry["content"])

    def pull(self, number: int) -> PullRequest:
        return PullRequest.model_validate(self._send("GET", f"{self._root}/pulls/{number}", _PULLS))

    def pulls_from(self, repository: str, branch: str) -> list[PullRequest]:
        """Open or closed, the newest first."""
        query = {"head": f"{repository.partition('/')[0]}:{branch}", "state": "all"}
        pulls = map(PullRequest.model_validate, self._transport.pages(f"{self._root}/pulls", _PULLS, query))
        return [pull for pull in pulls if pull.head.repo and pull.head.repo.full_name == repository]

    def open_pull(self, repository: str, branch: str, base: str, title: str, body: str) -> PullRequest:
        def existing() -> PullRequest | None:
            return next((pull for pull in self.pulls_from(repository, branch) if pull.is_open), None)

        fields = {"head": branch, "base": base, "title": title, "body": body}
        try:
            return PullRequest.model_validate(
                self._send("POST", f"{self._root}/pulls", _PULLS, body=fields, created=existing)
            )
        except Rejected as error:
            if "already exists" in error.reason and (pull := existing()):
                return pull
            raise

    def edit_pull(self, number: int, **fields: str) -> PullRequest:
        return PullRequest.model_validate(self._send("PATCH", f"{self._root}/pulls/{number}", _PULLS, body=fields))

    def comments(self, number: int) -> list[Comment]:
        """The oldest first."""
        return list(map(Comment.model_validate, self._transport.pages(self._comments_of(number), _PULLS)))

    def add_comment(self, number: int, body: str, author: str) -> Comment:
        """The body's first line must identify it."""

        def existing() -> Comment | None:
            own = (comment for comment in self.comments(number) if comment.user and comment.user.login == author)
            return next((comment for comment in own if comment.body.startswith(body.partition("\n")[0])), None)

        return Comment.model_validate(
            self._send("POST", self._comments_of(number), _PULLS, body={"body": body}, created=existing)
        )

    def edit_comment(self, comment: Comment, body: str) -> Comment:
        return Comment.model_validate(self._send("PATCH", self._path_of(comment), _PULLS, body={"body": body}))

    def delete_comment(self, comment: Comment) -> None:
        self._find(self._path_of(comment), _PULLS, verb="DELETE")

    def acknowledge(self, comment: Comment) -> None:
        self._send("POST", f"{self._path_of(comment)}/reactions", _PULLS, body={"content": "eyes"})

    def artifact(self, run: int, name: str) -> Artifact | None:
        """The newest of that name: each attempt of a run may have left one."""
        listing = self._find(f"{self._root}/actions/runs/{run}/artifacts", _ARTIFACTS, query={"name": name})
        artifacts = map(Artifact.model_validate, listing["artifacts"] if listing else ())
        return max(artifacts, key=lambda artifact: artifact.id, default=None)

    def download(self, artifact: Artifact, limit: int) -> bytes | None:
        return self._transport.download(f"{self._root}/actions/artifacts/{artifact.id}/zip", _ARTIFACTS, limit)

    def _comments_of(self, number: int) -> str:
        return f"{self._root}/issues/{number}/comments"

    def _path_of(self, comment: Comment) -> str:
        return f"{self._root}/issues/comments/{comment.id}"

    def _find(
        self,
        path: str,
        needs: str,
        *,
        verb: str = "GET",
        query: dict[str, str] | None = None,
        absent: HTTPStatus = HTTPStatus.NOT_FOUND,
    ) -> Any:
        try:
            return self._send(verb, path, needs, query=query)
        except Rejected as error:
            if error.status == absent:
                return None
            raise
