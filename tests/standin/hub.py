"""What GitHub knows about one repository and its fork, and how it answers each operation."""

import base64
import io
import itertools
import subprocess
import zipfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta

from repositories import Repository
from standin.server import Answer, Fault, Refused, serve

UPSTREAM, FORK = "upstream/project", "contributor/project"
BOT = "github-actions[bot]"
ALL_PERMISSIONS = {"contents": "write", "pull-requests": "write", "actions": "read"}
READ_ONLY = dict.fromkeys(ALL_PERMISSIONS, "read")
ROLES = {"maintainer": "write", "owner": "admin", "contributor": "read"}


def invalid(message):
    return Refused(422, "Validation Failed", errors=[{"code": "custom", "message": message}])


class Hub:
    token = "dummy-workflow-token"

    def __init__(self, folder):
        self.folder = folder
        self.repositories = {name: Repository(folder / f"{name}.git") for name in (UPSTREAM, FORK)}
        for repository in self.repositories.values():
            repository.path.mkdir(parents=True)
            repository.git("init", "-q", "--bare", "-b", "main", "--template=")
        self.git = self.repositories[UPSTREAM].git
        self.permissions = dict(ALL_PERMISSIONS)
        self.login, self.private, self.may_open_pulls = BOT, False, True
        self.pulls, self.comments, self.artifacts, self.reactions = {}, {}, {}, []
        self.requests, self.violations, self.faults = [], [], defaultdict(list)
        self.ids = itertools.count(1000)
        self.server = serve(self)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()
        assert not self.violations

    # What people and other parts of GitHub do.

    def push(self, clone, branch, repository=UPSTREAM):
        """A fork's commits can be fetched from upstream too, as on GitHub."""
        clone.git("push", "-qf", str(self.repositories[repository].path), f"HEAD:refs/heads/{branch}")
        if repository == FORK:
            clone.git("push", "-qf", str(self.repositories[UPSTREAM].path), f"HEAD:refs/pull/{branch}/head")

    def open_pull(self, branch, repository=UPSTREAM, base="main", **fields):
        number = len(self.pulls) + 1
        defaults = {"state": "open", "draft": False, "merged_at": None, "labels": [], "title": "Change", "body": ""}
        self.pulls[number] = {"branch": branch, "repository": repository, "base": base, **defaults, **fields}
        return number

    def merge(self, number):
        pull = self.pulls[number]
        pull.update(sha=self.head_of(number), state="closed", merged_at=self.now())
        self.git("update-ref", f"refs/heads/{pull['base']}", pull["sha"])

    def say(self, number, body, login):
        now, id_ = self.now(), next(self.ids)
        user = {"login": login, "id": 1, "type": "User", "html_url": self.url}
        fields = {"id": id_, "body": body, "user": user, "html_url": f"{self.url}/comment/{id_}"}
        self.comments[id_] = number, {**fields, "created_at": now, "updated_at": now}
        return self.comments[id_][1]

    def upload(self, run, files):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        self.artifacts[next(self.ids)] = {"run": run, "zip": packed.getvalue(), "expired": False}

    def fail(self, operation, status, message="Server Error", *, times=1, after=False, headers=None):
        self.faults[operation] += [Fault(Answer(status, {"message": message}, headers or {}), after)] * times

    # What a test asks.

    def head_of(self, number):
        pull = self.pulls[number]
        return pull.get("sha") or self.repositories[pull["repository"]].git("rev-parse", pull["branch"])

    def said_by_palm(self, number):
        mine = (comment for on, comment in self.comments.values() if on == number)
        return [comment["body"] for comment in mine if comment["user"]["login"] == self.login]

    def now(self):
        """Later at every call, so that no test has to wait."""
        return f"{datetime(2030, 1, 1, tzinfo=UTC) + timedelta(seconds=next(self.ids)):%Y-%m-%dT%H:%M:%SZ}"

    def repository(self, name=UPSTREAM):
        names = {"full_name": name, "name": name.partition("/")[2], "html_url": f"{self.url}/{name}"}
        times = dict.fromkeys(("created_at", "updated_at"), "2030-01-01T00:00:00Z")
        return {"id": 1 if name == UPSTREAM else 2, "private": self.private, **names, **times}

    def pull(self, number):
        pull = self.pulls[number]
        user = {"login": "contributor", "id": 1, "type": "User", "html_url": self.url}
        head = {"ref": pull["branch"], "sha": self.head_of(number), "repo": self.repository(pull["repository"])}
        base = {"ref": pull["base"], "sha": self.git("rev-parse", pull["base"]), "repo": self.repository()}
        return {
            **{name: pull[name] for name in ("state", "draft", "merged_at", "title", "body")},
            **dict.fromkeys(("created_at", "updated_at"), "2030-01-01T00:00:00Z"),
            "id": number,
            "number": number,
            "html_url": f"{self.url}/{UPSTREAM}/pull/{number}",
            "labels": [{"id": 1, "name": name} for name in pull["labels"]],
            "user": user,
            "head": {**head, "user": user},
            "base": {**base, "user": user},
        }

    # What the server asks.

    def next_fault(self, operation):
        return self.faults[operation].pop(0) if self.faults[operation] else None

    def may_push(self, repository):
        return repository == UPSTREAM and self.permissions.get("contents") == "write"

    def handle(self, operation, owner=None, repo=None, **arguments):
        if owner and f"{owner}/{repo}" != UPSTREAM:
            raise Refused(403, "Resource not accessible by integration")
        return getattr(self, "_" + operation.replace("/", "_").replace("-", "_"))(**arguments)

    def _need(self, scope, level):
        if self.permissions.get(scope) not in (level, "write"):
            raise Refused(403, "Resource not accessible by integration")

    def _check_write(self, body=""):
        self._need("pull-requests", "write")
        if len(body) > 65_536:
            raise invalid("Body is too long")

    def _page(self, items, page, per_page):
        end = int(page) * min(int(per_page), 100)
        links = {"Link": f'<{self.url}/?page={int(page) + 1}>; rel="next"'} if len(items) > end else {}
        return Answer(200, items[end - min(int(per_page), 100) : end], links)

    def _repos_get(self):
        return Answer(200, self.repository())

    def _users_get_authenticated(self):
        if self.login.endswith("[bot]"):
            raise Refused(403, "Resource not accessible by integration")
        times = dict.fromkeys(("created_at", "updated_at"), self.now())
        return Answer(200, {"login": self.login, "id": 1, "type": "User", "name": "", "html_url": self.url, **times})

    def _repos_get_collaborator_permission_level(self, username):
        if username not in ROLES:
            raise Refused(404, "Not Found")
        return Answer(200, {"permission": ROLES[username], "user": None})

    def _repos_get_content(self, path, ref):
        self._need("contents", "read")
        shown = subprocess.run(
            ["git", "show", f"{ref}:{path}"], cwd=self.repositories[UPSTREAM].path, capture_output=True
        )
        if shown.returncode:
            raise Refused(404, "Not Found")
        content = base64.encodebytes(shown.stdout).decode()
        return Answer(
            200, {"type": "file", "encoding": "base64", "content": content, "name": path, "sha": "", "html_url": None}
        )

    def _pulls_get(self, pull_number):
        if int(pull_number) not in self.pulls:
            raise Refused(404, "Not Found")
        return Answer(200, self.pull(int(pull_number)))

    def _pulls_list(self, head, state="open", page=1, per_page=30):
        numbers = [
            number
            for number, pull in reversed(self.pulls.items())
            if head == f"{pull['repository'].partition('/')[0]}:{pull['branch']}" and state in ("all", pull["state"])
        ]
        return self._page([self.pull(number) for number in numbers], page, per_page)

    def _pulls_create(self, head, base, title, body):
        self._check_write(body)
        if not self.may_open_pulls:
            raise Refused(403, "GitHub Actions is not permitted to create or approve pull requests.")
        if self._pulls_list(f"upstream:{head}").body:
            raise invalid(f"A pull request already exists for {head}.")
        return Answer(201, self.pull(self.open_pull(head, base=base, title=title, body=body)))

    def _pulls_update(self, pull_number, **fields):
        self._check_write(fields.get("body", ""))
        self.pulls[int(pull_number)].update(fields)
        return self._pulls_get(pull_number)

    def _issues_list_comments(self, issue_number, page=1, per_page=30):
        return self._page(
            [comment for on, comment in self.comments.values() if on == int(issue_number)], page, per_page
        )

    def _issues_create_comment(self, issue_number, body):
        self._check_write(body)
        return Answer(201, self.say(int(issue_number), body, self.login))

    def _issues_update_comment(self, comment_id, body):
        self._check_write(body)
        _, comment = self.comments[int(comment_id)]
        comment.update(body=body, updated_at=self.now())
        return Answer(200, comment)

    def _issues_delete_comment(self, comment_id):
        self._check_write()
        del self.comments[int(comment_id)]
        return Answer(204)

    def _reactions_create_for_issue_comment(self, comment_id, content):
        self._check_write()
        self.reactions.append((int(comment_id), content))
        return Answer(201, {"id": 1, "user": None, "content": content, "created_at": self.now()})

    def _actions_list_workflow_run_artifacts(self, run_id, name):
        self._need("actions", "read")
        found = [
            {"id": id_, "name": "palm", "expired": artifact["expired"], "created_at": None, "updated_at": None}
            for id_, artifact in self.artifacts.items()
            if artifact["run"] == int(run_id) and name == "palm"
        ]
        return Answer(200, {"total_count": len(found), "artifacts": found})

    def _actions_download_artifact(self, artifact_id, archive_format):
        if self.artifacts[int(artifact_id)]["expired"]:
            raise Refused(410, "Artifact has expired")
        return Answer(302, headers={"Location": f"{self.url}/storage/{artifact_id}"})
