"""Compare the model engine's four modes on functions drawn by seed from tinyxml2, yaml-cpp and cJSON.

Nothing is sent anywhere. Each call takes the replies that are there, runs palm as far as they allow, and writes the
requests that are still open. Call it again after answering them, until none is left. For each mode, WORK/MODE holds:

    requests.jsonl     the open requests, as an OpenAI batch file
    requests/ID.txt    the same as plain text
    answers*.jsonl     your answers, as OpenAI batch output files
    replies/ID.txt     or as the plain text of each reply

A reply must come from a model that sees its request and nothing else, not even another mode's requests.
"""

import argparse
import csv
import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from palm.analysis import find_scope
from palm.change import copy_head, find_change
from palm.engines.model.focus import Focus
from palm.project import load_project
from palm.settings import Settings
from palm.workbench import Progress, open_workbench

MODES = ("base", "cxt", "req", "req-cxt")
SETS = {"tuning": slice(0, 2), "final": slice(2, 6)}
"""Places in each library's shuffled list of eligible functions, so the sets share none."""
LINES = range(12, 61)
CHAINS = range(3, 5)
Row = dict[str, str]


@dataclass(frozen=True)
class Library:
    name: str
    files: str
    configure_args: tuple[str, ...] = ()


LIBRARIES = (
    Library("tinyxml2", "tinyxml2.cpp"),
    Library("yaml-cpp", "src/*.cpp", ("-DYAML_CPP_BUILD_TESTS=OFF", "-DYAML_CPP_BUILD_TOOLS=OFF")),
    Library("cjson", "cJSON.c", ("-DENABLE_CJSON_TEST=OFF",)),
)


def draw(library: Library, folder: Path, seed: int) -> list[str]:
    """Eligible: a name of its own, 12 to 60 lines, 3 or 4 covering chains, and a public function that leads to it."""
    settings = Settings(all=True, files=(library.files,), configure_args=library.configure_args)
    change = find_change(folder, settings)
    with open_workbench(change.repository, settings, Progress()) as bench:
        project = load_project(bench, copy_head(bench, change), change.project_folder)
        scope = find_scope(bench, change, project, None)
        uses = Counter(function.name for function in scope.functions)
        pool = [(function, subject) for subject in scope.subjects for function in subject.functions]
        pool.sort(key=lambda item: item[0].id)
        random.Random(seed).shuffle(pool)
        names = []
        for function, subject in pool:
            if uses[function.name] == 1 and function.last_line - function.first_line + 1 in LINES:
                focus = Focus.analysed(project, subject, scope.scanner, function)
                if focus.entries and len(focus.chains) in CHAINS:
                    names.append(function.name)
            if len(names) == SETS["final"].stop:
                break
        return names


def drawn_functions(library: Library, folder: Path, options: argparse.Namespace) -> list[str]:
    saved = options.work / f"draw-{library.name}-{options.seed}.json"
    if not saved.exists():
        saved.write_text(json.dumps(draw(library, folder, options.seed)))
    return json.loads(saved.read_text())[SETS[options.set]]


def gather_answers(folder: Path) -> Path:
    lines = [line for file in sorted(folder.glob("answers*.jsonl")) for line in file.read_bytes().splitlines()]
    for reply in sorted(folder.glob("replies/*.txt")):
        body = {"choices": [{"message": {"content": reply.read_text(encoding="utf-8-sig")}}]}
        lines.append(json.dumps({"custom_id": reply.stem, "response": {"status_code": 200, "body": body}}).encode())
    gathered = folder / "gathered.jsonl"
    gathered.write_bytes(b"\n".join(lines))
    return gathered


def advance(library: Library, folder: Path, mode: str, options: argparse.Namespace) -> tuple[list[Row], list[str]]:
    """Runs palm, and gives its rows and its open requests."""
    out = options.work / mode / library.name
    requests = out / "requests.jsonl"
    command = [sys.executable, "-m", "palm", "generate", folder, "--engine", "model", "--ignore-existing-tests"]
    command += [f"--function={name}" for name in drawn_functions(library, folder, options)]
    command += [f"--configure-arg={argument}" for argument in library.configure_args]
    command += ["--file", library.files, "--model-mode", mode, "--llm-model", options.model, "--out", out]
    command += ["--llm-batch-requests", requests, "--llm-batch-answers", gather_answers(out.parent)]
    if not requests.exists() or requests.stat().st_size:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    with (out / "model" / mode / "result.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file)), requests.read_text().splitlines()


def write_open_requests(folder: Path, lines: list[str]) -> None:
    (folder / "requests.jsonl").write_text("".join(f"{line}\n" for line in lines))
    shutil.rmtree(folder / "requests", ignore_errors=True)
    (folder / "requests").mkdir()
    for request in map(json.loads, lines):
        text = "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in request["body"]["messages"])
        (folder / "requests" / f"{request['custom_id']}.txt").write_text(f"{text}\n", encoding="utf-8")


def summary(mode: str, rows: list[Row], still_open: int) -> str:
    def total(column: str) -> int:
        return sum(int(row[column]) for row in rows)

    def share(part: str, whole: str) -> str:
        return f"{total(part) / total(whole):.0%} ({total(part)}/{total(whole)})" if total(whole) else "-"

    counted = all(row["tokens"] for row in rows)
    tokens = f"{total('tokens' if counted else 'estimated_tokens') / len(rows):,.0f}{'' if counted else ' (estimated)'}"
    shares = [share(column, "tests_gen") for column in ("compile", "tests_pass", "pass_unrepaired")]
    shares += [share("lines_covered", "lines"), share("branches_covered", "branches")]
    return f"| {mode} | {len(rows)} | {' | '.join(shares)} | {tokens} | {still_open} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, help="a folder for this set's requests, answers and results")
    for library in LIBRARIES:
        parser.add_argument(f"--{library.name}", dest=library.name, type=Path, help="a git checkout of it")
    parser.add_argument("--set", choices=SETS, default="final")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--model", default="batch", help="the name to put in the requests")
    parser.add_argument("--mode", choices=MODES, action="append", help="default: all four")
    options = parser.parse_args()
    options.work = options.work.resolve()
    folders = {library: folder for library in LIBRARIES if (folder := getattr(options, library.name))}
    if not folders:
        parser.error("name at least one library")

    table = [
        "| mode | functions | compile | pass | pass unrepaired | lines | branches | tokens a function | still open |",
        "|---|---|---|---|---|---|---|---|---|",
    ]
    for mode in options.mode or MODES:
        (options.work / mode / "replies").mkdir(parents=True, exist_ok=True)
        runs = [advance(library, folder, mode, options) for library, folder in folders.items()]
        still_open = [line for _, lines in runs for line in lines]
        write_open_requests(options.work / mode, still_open)
        table.append(summary(mode, [row for rows, _ in runs for row in rows], len(still_open)))
    print("\n".join(table))


if __name__ == "__main__":
    main()
