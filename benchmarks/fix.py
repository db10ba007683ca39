"""Measure `palm fix` on the tasks in fix_tasks/: the rank of the faulty file, and repairs by a model.

    ranks    needs the retrieval extra, and no model
    repairs  writes each request to WORK/GROUP/requests/ID.txt and waits for WORK/GROUP/replies/ID.txt

A reply must come from a model that sees no more than the requests of one group. Tasks share projects, so one task's
files show another's answer, and a group has at most one task of each project. WORK/GROUP/DONE appears when a group
ends, and WORK/DONE at the very end. Replies that are there are used again.
Settings come from PALM_* variables, as they do for palm.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import threading
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import zip_longest
from pathlib import Path
from typing import Any

from palm.fixing.diagnosing import find_suspects, query_for
from palm.fixing.ranking import is_test_file
from palm.fixing.run import PATCH_FILE, fix
from palm.fixing.sources import Sources
from palm.fixing.values import FixReport, Suspect
from palm.retrieval import open_index
from palm.settings import Settings
from palm.workbench import Progress
from palm.workspace import digest, write_atomically

TASKS = Path(__file__).with_name("fix_tasks")
HOW_TO_REPLY = """Write the assistant's next turn as one JSON object, and nothing else:

{"content": "your words, which may be empty", "tool_calls": [{"name": "TOOL", "arguments": {"NAME": "VALUE"}}]}

Leave tool_calls empty to end your work. The results of your calls come in a later request."""
ONE_AT_A_TIME = threading.Lock()
"""Held by the task that computes, and given up while it waits for a reply."""


@dataclass(frozen=True)
class Task:
    name: str
    project: str
    command: str
    editable: str
    file: str
    right: str
    wrong: str
    far: bool = False

    def check_out(self, work: Path) -> Path:
        """One commit, so that no diff gives the fault away."""
        folder = work / self.name
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(TASKS / self.project / "project", folder)
        text = (folder / self.file).read_text()
        assert text.count(self.right) == 1, self.name
        (folder / self.file).write_text(text.replace(self.right, self.wrong))
        identity = ["-c", "user.name=palm", "-c", "user.email=palm@example.invalid"]
        for arguments in (["init", "-qb", "main"], ["add", "."], [*identity, "commit", "-qm", "Start"]):
            subprocess.run(["git", *arguments], cwd=folder, check=True)
        return folder

    def settings(self, folder: Path, **more: Any) -> Settings:
        fixed = {"test_command": self.command, "fix_editable": (self.editable,), "retrieval": False}
        return Settings(**fixed | {"out": folder.with_suffix(".out"), "fix_reruns": 1} | more)

    def with_hidden_checks(self, folder: Path) -> FixReport:
        shutil.copytree(TASKS / self.project / "hidden", folder, dirs_exist_ok=True)
        settings = self.settings(folder, out=folder.with_suffix(".hidden"), fix_reruns=0)
        return fix(folder, settings, Progress(), repair=False)


def load_tasks() -> list[Task]:
    listed = tomllib.loads((TASKS / "tasks.toml").read_text())
    return [Task(name, **listed["projects"][task["project"]], **task) for name, task in listed["tasks"].items()]


def ranks(task: Task, checkouts: Path) -> str:
    def place(ranked: tuple[Suspect, ...] | list[str]) -> str:
        paths = [one if isinstance(one, str) else one.path for one in ranked]
        return str(paths.index(task.file) + 1) if task.file in paths else f">{len(paths)}"

    folder, progress = task.check_out(checkouts), Progress()
    settings = task.settings(folder)
    run = fix(folder, settings, progress, repair=False)
    sources = Sources.read(folder, settings, progress.warn)
    with open_index(settings, folder, sources.code) as index:
        hits = index.search(query_for(run.failures[0], sources), 1000)
        columns = [
            place(find_suspects(run.failures, sources, settings, progress, searcher, ran))
            for ran in ({}, run.executed)
            for searcher in (None, index)
        ]
    columns.append(place(list(dict.fromkeys(hit.path for hit in hits if not is_test_file(hit.path)))))
    seen_by = [one.test for one in task.with_hidden_checks(folder).failures if "hidden" in one.test.lower()]
    assert seen_by, f"no hidden check sees the fault of {task.name}"
    files = sum(not is_test_file(path) for path in sources.code)
    return f"| {task.name} | {'yes' if task.far else ''} | {files} | {' | '.join(columns)} |"


def request_text(body: dict[str, Any]) -> str:
    parts = ["[tools]\n" + "\n".join(json.dumps(tool["function"]) for tool in body["tools"])]
    for message in body["messages"]:
        calls = (
            f"\n{call['id']}: {call['function']['name']} {call['function']['arguments']}"
            for call in message.get("tool_calls", ())
        )
        speaker = f"result of {message['tool_call_id']}" if message["role"] == "tool" else message["role"]
        parts.append(f"[{speaker}]\n{message['content']}{''.join(calls)}")
    return "\n\n".join([*parts, f"[how to reply]\n{HOW_TO_REPLY}\n"])


def completion(reply: str, turn: int) -> dict[str, Any]:
    """A reply that is not in the format counts as plain words, as it would from a provider."""
    try:
        said = json.loads(reply[reply.index("{") : reply.rindex("}") + 1], strict=False)
        calls = [
            {
                "id": f"call_{turn}_{number}",
                "function": {"name": call["name"], "arguments": json.dumps(call.get("arguments", {}))},
            }
            for number, call in enumerate(said.get("tool_calls") or (), 1)
        ]
        return {"choices": [{"message": {"content": said.get("content"), "tool_calls": calls}}]}
    except (ValueError, KeyError, TypeError):
        return {"choices": [{"message": {"content": reply}}]}


def endpoint(work: Path) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            text = request_text(body)
            request, reply = (work / folder / f"{digest(text)[:12]}.txt" for folder in ("requests", "replies"))
            if not reply.exists():
                write_atomically(request, text.encode())
                ONE_AT_A_TIME.release()
                while not (reply.exists() and reply.stat().st_size):
                    time.sleep(2)
                ONE_AT_A_TIME.acquire()
                request.unlink(missing_ok=True)
            turn = 1 + sum(message["role"] == "assistant" for message in body["messages"])
            content = json.dumps(completion(reply.read_text(encoding="utf-8-sig"), turn)).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def repair(task: Task, checkouts: Path, port: int, retrieval: bool) -> str:
    with ONE_AT_A_TIME:
        folder, out = task.check_out(checkouts), checkouts / "results" / task.name
        model = {"llm_model": "files", "llm_base_url": f"http://127.0.0.1:{port}/v1", "llm_timeout": 86400}
        settings = task.settings(folder, out=out, retrieval=retrieval, **model)
        report = fix(folder, settings, Progress(), repair=True)
        if report.patch:
            subprocess.run(["git", "apply", out / PATCH_FILE], cwd=folder, check=True)
        solved = bool(report.patch) and task.with_hidden_checks(folder).outcome == "passing"
    metrics = report.metrics
    assert metrics.model is not None
    cells = [task.name, report.outcome, "yes" if solved else "no", len(report.attempts), metrics.model.requests]
    cells += [metrics.tool_calls.get("code_search", 0), metrics.refused_tool_calls, metrics.model.estimated_tokens]
    return f"| {' | '.join(map(str, cells))} | +{metrics.lines_added} -{metrics.lines_removed} |"


def repair_group(tasks: list[Task], checkouts: Path, work: Path, retrieval: bool) -> list[str]:
    (work / "replies").mkdir(parents=True, exist_ok=True)
    (work / "DONE").unlink(missing_ok=True)
    port = endpoint(work).server_port
    try:
        with ThreadPoolExecutor(len(tasks)) as pool:
            return list(pool.map(lambda task: repair(task, checkouts, port, retrieval), tasks))
    finally:
        (work / "DONE").touch()


def grouped(tasks: list[Task]) -> list[list[Task]]:
    by_project = [[task for task in tasks if task.project == name] for name in sorted({one.project for one in tasks})]
    return [[task for task in group if task] for group in zip_longest(*by_project)]


def heading(*titles: str) -> str:
    return f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("ranks", "repairs"))
    parser.add_argument("--work", type=Path, default=Path("build/fix"), help="for requests, replies and results")
    parser.add_argument("--task", action="append", help="default: all")
    parser.add_argument("--retrieval", action="store_true", help="repair with the index")
    options = parser.parse_args()
    tasks = [task for task in load_tasks() if task.name in (options.task or [task.name])]
    # Away from WORK, where whoever answers must not find the sources.
    with tempfile.TemporaryDirectory(prefix="palm-fix-") as name:
        if options.measure == "ranks":
            print(heading("task", "far", "files", "log", "log, index", "run", "run, index", "index alone"))
            for task in tasks:
                print(ranks(task, Path(name)), flush=True)
            return
        work, groups = options.work.resolve(), grouped(tasks)
        (work / "DONE").unlink(missing_ok=True)
        counts = ("attempts", "requests", "code_search", "refused", "estimated tokens", "lines")
        print(heading("task", "outcome", "hidden checks pass", *counts))
        with ThreadPoolExecutor(len(groups)) as pool:
            runs = [
                pool.submit(repair_group, group, Path(name), work / str(number), options.retrieval)
                for number, group in enumerate(groups, 1)
            ]
            for run in runs:
                print(*run.result(), sep="\n", flush=True)
        shutil.copytree(Path(name) / "results", work / "results", dirs_exist_ok=True)
        (work / "DONE").touch()


if __name__ == "__main__":
    main()
