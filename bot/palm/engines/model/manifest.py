"""One function's folder: its prompts, replies, tests and logs, and the manifest that a run resumes from."""

import hashlib
import re
from itertools import count
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints, ValidationError

from palm.domain.candidate import Candidate
from palm.domain.errors import InputError
from palm.domain.function import Function
from palm.domain.value import Value
from palm.llm.messages import Request
from palm.repair.case import Case, Spent
from palm.repair.splitting import LONGEST_REPLY, split_file
from palm.testcode.compose import compose
from palm.testcode.frameworks import Framework
from palm.workspace import digest, write_atomically

MANIFEST = "manifest.json"
FileName = Annotated[str, StringConstraints(pattern=r"^test_\w+\.cpp$")]


class Answered(Value):
    """`request` is a digest of the prompt and the model."""

    request: str
    reply: str
    spent: Spent


class Entry(Case):
    ask: str
    path: tuple[int, ...] = ()
    """The lines that it was written to run, in the chain modes."""
    took_path: bool | None = None
    content_hash: str = ""
    """Empty while the file is being replaced, so that a kill at that moment does not look like an edit by hand."""


class Manifest(BaseModel):
    format: Literal[1] = 1
    function: str
    signature: str
    file: str
    definition: str = ""
    """A digest of the function. When it changes, the model's tests are dropped."""
    sources: str = ""
    """A digest of the code around it. When it changes, every test is checked again."""
    asks: dict[str, Answered] = {}
    tests: dict[FileName, Entry] = {}

    @property
    def spent(self) -> Spent:
        on_asks = sum((answered.spent for answered in self.asks.values()), Spent())
        return sum((entry.spent for entry in self.tests.values()), on_asks)


def read_manifest(path: Path) -> Manifest:
    try:
        return Manifest.model_validate_json(path.read_bytes())
    except ValidationError:
        raise InputError(
            f"{path} is damaged, or was written by a newer palm.", "Move its folder away; cached replies are kept."
        ) from None


def render_prompt(request: Request) -> str:
    return "\n\n".join(f"[{message.role}]\n{message.content}" for message in request.messages) + "\n"


class Ledger:
    """Every change is on disk before the next request is sent."""

    def __init__(self, mode_folder: Path, function: Function, framework: Framework) -> None:
        name = re.sub(r"\W+", "_", function.name, flags=re.ASCII).strip("_")[-60:]
        self.folder = mode_folder / f"{name}-{digest(function.id)[:8]}"
        self._function = function
        self._framework = framework
        self.folder.mkdir(parents=True, exist_ok=True)
        if (self.folder / MANIFEST).exists():
            self.manifest = read_manifest(self.folder / MANIFEST)
        else:
            self.manifest = Manifest(function=function.name, signature=function.signature, file=function.path)

    def resume(self, definition: str, sources: str) -> list[str]:
        """Brings the manifest in line with the files and the project. Gives the files that were edited by hand."""
        manifest = self.manifest
        edited = [name for name in list(manifest.tests) if self._take_edit(name)]
        if manifest.definition != definition:
            for label in list(manifest.asks):
                self.forget(label)
        for entry in manifest.tests.values():
            if entry.terminal_reason in ("deleted", "unreadable_edit"):
                continue
            if manifest.sources != sources or manifest.definition != definition:
                entry.restart()
            elif entry.workflow_status == "interrupted" or entry.terminal_reason == "max_repair_rounds":
                entry.end("checking" if entry.failure and entry.attempts else "pending")
        manifest.definition, manifest.sources = definition, sources
        self.save()
        return edited

    def forget(self, label: str) -> None:
        """Drops an answer and the tests that came of it, but never one that a person edited."""
        self.manifest.asks.pop(label, None)
        stale = [name for name, entry in self.manifest.tests.items() if entry.ask == label and not entry.edited_by_hand]
        for name in stale:
            del self.manifest.tests[name]
        self.save()
        for name in stale:
            (self.folder / name).unlink(missing_ok=True)

    def add(self, label: str, candidate: Candidate, path: tuple[int, ...]) -> str:
        name = next(name for n in count(1) if (name := f"test_{label}_{n}.cpp") not in self.manifest.tests)
        self.manifest.tests[name] = Entry(candidate=candidate, ask=label, path=path)
        return name

    def write_prompt(self, label: str, request: Request) -> None:
        write_atomically(self.folder / f"prompt_{label}.txt", render_prompt(request).encode())

    def save_test(self, name: str) -> None:
        """A person's own text stays as they saved it until a repair changes the test."""
        entry = self.manifest.tests[name]
        text = compose([entry.candidate], self._framework).text.encode()
        as_edited = entry.edited_by_hand and entry.content_hash and not _repaired_since(entry)
        if not as_edited and _hash(text) != entry.content_hash:
            entry.content_hash = ""
            self.save()
            write_atomically(self.folder / name, text)
            entry.content_hash = _hash(text)
        self.save()

    def save(self) -> None:
        write_atomically(self.folder / MANIFEST, self.manifest.model_dump_json(indent=1).encode())

    def _take_edit(self, name: str) -> bool:
        entry, file = self.manifest.tests[name], self.folder / name
        if not entry.content_hash:
            self.save_test(name)
            return False
        if file.is_symlink() or not file.is_file():
            entry.end("filtered", "deleted")
            return False
        content = file.read_bytes() if file.stat().st_size <= LONGEST_REPLY else b""
        if _hash(content) == entry.content_hash and entry.terminal_reason != "deleted":
            return False
        entry.restart()
        entry.edited_by_hand, entry.content_hash = True, _hash(content)
        tests = split_file(content.decode("utf-8-sig", errors="replace"), self._function.id)
        if len(tests) == 1:
            keeps_name = {} if self._framework.name == "googletest" else {"name": entry.candidate.name}
            entry.candidate = tests[0].model_copy(update=keeps_name)
        else:
            entry.end("filtered", "unreadable_edit")
        return True


def _repaired_since(entry: Entry) -> bool:
    accepted = [attempt for attempt in entry.attempts if attempt.accepted]
    return entry.workflow_status != "pending" and bool(accepted) and accepted[-1].author in ("rules", "repair")


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
