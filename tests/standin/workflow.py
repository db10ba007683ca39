"""The runner's side: events checked against GitHub's webhook schemas, a job's variables, and what a job leaves."""

import json
import re
from dataclasses import dataclass

import jsonschema

from standin.hub import ALL_PERMISSIONS, FORK, READ_ONLY, UPSTREAM
from standin.server import API_PREFIX, SCHEMAS

RUNNER_FOLDERS = ("workspace", "workflow", "file_commands", "runner_temp", "home")


@dataclass(frozen=True)
class Finished:
    run: int
    status: int
    log: str
    summary: str
    outputs: dict

    @property
    def commands(self):
        """The workflow commands that the runner would obey."""
        obeyed, resume = [], None
        for line in self.log.splitlines():
            if resume:
                resume = None if line == resume else resume
            elif line.startswith("::stop-commands::"):
                resume = f"::{line.rpartition('::')[2]}::"
            elif line.lstrip().startswith("::") or "##[" in line:
                obeyed.append(line)
        return obeyed


class Workflow:
    """`start(job_folder, variables)` runs palm, and returns its status and its log."""

    def __init__(self, hub, folder, start):
        self.hub, self.folder, self.start = hub, folder, start
        self.inputs, self.permissions = {}, dict(ALL_PERMISSIONS)
        self.prepare = lambda job_folder: None

    def pull_request(self, number, **options):
        pull = self.hub.pull(number)
        event = {"action": "synchronize", "number": number, "after": pull["head"]["sha"], "pull_request": pull}
        from_fork = pull["head"]["repo"]["full_name"] == FORK
        return self.run("pull_request", event, permissions=READ_ONLY if from_fork else None, **options)

    def command(self, number, body, login="maintainer"):
        return self.comment_event(number, self.hub.say(number, body, login))

    def comment_event(self, number, comment, **options):
        pull = self.hub.pull(number)
        shared = ("id", "number", "title", "body", "html_url", "user", "created_at", "updated_at", "state", "labels")
        issue = {**{name: pull[name] for name in shared}, "pull_request": {"html_url": pull["html_url"]}}
        return self.run("issue_comment", {"action": "created", "issue": issue, "comment": comment}, **options)

    def workflow_run(self, number, run, commit=None):
        head = self.hub.pull(number)["head"]
        repository = {name: head["repo"][name] for name in ("id", "name", "full_name", "private", "html_url")}
        described = {
            **dict.fromkeys(("created_at", "updated_at"), self.hub.now()),
            "id": run,
            "name": "palm",
            "event": "pull_request",
            "html_url": self.hub.url,
            "head_sha": commit or head["sha"],
            "head_branch": head["ref"],
            "head_repository": repository,
            "pull_requests": [],
        }
        return self.run("workflow_run", {"action": "completed", "workflow_run": described})

    def dispatch(self, **inputs):
        return self.run("workflow_dispatch", {"ref": "refs/heads/main", "inputs": inputs})

    def run(self, name, event, *, run=None, permissions=None):
        if name in SCHEMAS["events"]:
            jsonschema.Draft202012Validator(SCHEMAS["events"][name]).validate(event)
        run = run or next(self.hub.ids)
        job = self.folder / f"job-{next(self.hub.ids)}"
        for part in RUNNER_FOLDERS:
            (job / part).mkdir(parents=True)
        (job / "workflow" / "event.json").write_text(json.dumps(event))
        files = {name: job / "file_commands" / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV")}
        for file in files.values():
            file.touch()
        variables = {
            **files,
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": job / "workflow" / "event.json",
            "GITHUB_WORKSPACE": job / "workspace",
            "GITHUB_REPOSITORY": UPSTREAM,
            "GITHUB_RUN_ID": run,
            "GITHUB_SHA": self.hub.git("rev-parse", "main"),
            "GITHUB_SERVER_URL": self.hub.url,
            "GITHUB_API_URL": self.hub.url + API_PREFIX,
            "INPUT_GITHUB_TOKEN": self.hub.token,
            "INPUT_DELIVERY": "",
            **{f"INPUT_{name.upper()}": value for name, value in self.inputs.items()},
        }
        self.hub.permissions = permissions or self.permissions
        self.last_job = job
        self.prepare(job)
        status, log = self.start(job, {name: str(value) for name, value in variables.items()})
        if left := sorted((job / "workspace").glob("palm-out/*")):
            self.hub.upload(run, {file.name: file.read_bytes() for file in left})
        outputs = re.findall(r"^(\w+)<<(\w+)\n(.*?)\n\2$", files["GITHUB_OUTPUT"].read_text(), re.M | re.S)
        summary = files["GITHUB_STEP_SUMMARY"].read_text()
        return Finished(run, status, log, summary, {name: value for name, _, value in outputs})
