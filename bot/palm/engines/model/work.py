"""The model engine's work on one function in one mode."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from palm.domain.candidate import Candidate
from palm.domain.coverage import Coverage
from palm.domain.verdict import Verdict
from palm.engines.model.focus import Focus
from palm.engines.model.manifest import Answered, Entry, Ledger
from palm.engines.model.planning import CHAIN_MODES, INTENTION, Ask, lines_of, nearest
from palm.engines.model.prompting import Prompter
from palm.llm.messages import Reply, Request
from palm.repair.case import Spent
from palm.repair.names import suite_of, without_clashes
from palm.repair.rounds import Job
from palm.repair.splitting import split_reply, without_reasoning
from palm.workspace import digest

FOLLOW_UP = "more"
_LONGEST_INTENTION = 2000


class Roster:
    """The newest version of every test of a subject, so that no two clash."""

    def __init__(self, known: Iterable[Candidate]) -> None:
        self._tests: dict[object, Candidate] = {candidate.id: candidate for candidate in known}

    def place(self, owner: object, suite: str, candidate: Candidate) -> Candidate:
        others = (test for key, test in self._tests.items() if key != owner)
        placed = self._tests[owner] = without_clashes(candidate, suite, others)
        return placed


class Work:
    def __init__(self, focus: Focus, mode: str, prompter: Prompter, ledger: Ledger, roster: Roster) -> None:
        self.focus = focus
        self.mode = mode
        self.prompter = prompter
        self.ledger = ledger
        self._roster = roster
        self.trouble = ""
        """Why a prompt of this run gave no test."""
        self.unanswered = False
        self.wanted = True

    @property
    def entries(self) -> dict[str, Entry]:
        return self.ledger.manifest.tests

    def enrol(self) -> None:
        """Takes over the tests of an earlier run."""
        for name, entry in self.entries.items():
            tidy = self.focus.rules.tidy(entry.candidate) if entry.workflow_status == "pending" else entry.candidate
            entry.candidate = self._place(name, tidy)

    def is_answered(self, ask: Ask, model: str) -> bool:
        answered = self.ledger.manifest.asks.get(ask.label)
        return answered is not None and answered.request == _identity(ask, model)

    def take_reply(self, ask: Ask, model: str, request: Request, reply: Reply) -> None:
        self.ledger.forget(ask.label)
        self.ledger.write_prompt(ask.label, request)
        names = []
        for test in split_reply(reply.text, self.focus.function.id)[: ask.most_tests]:
            names.append(name := self.ledger.add(ask.label, test, ask.path))
            self.entries[name].candidate = self._place(name, self.focus.rules.tidy(test))
        if ask.most_tests and not names and reply.truncated:
            self.trouble = "the model's reply was cut off before its first test; raise --llm-reply-tokens"
        self.ledger.manifest.asks[ask.label] = Answered(
            request=_identity(ask, model), reply=reply.text, spent=Spent.on(request, reply)
        )
        self.ledger.save()
        for name in names:
            self.ledger.save_test(name)

    def after_intention(self) -> list[Ask]:
        if answered := self.ledger.manifest.asks.get(INTENTION):
            return [Ask("whole", self.prompter.from_intention(without_reasoning(answered.reply)[:_LONGEST_INTENTION]))]
        return []

    def follow_up(
        self, number: int, missing: set[int], verdicts: Mapping[str, Verdict], known: Sequence[Verdict]
    ) -> list[Ask]:
        """It rests on the tests of earlier prompts alone, so that a resumed run asks the same."""
        label = f"{FOLLOW_UP}{number}"
        earlier = [
            entry
            for entry in self.entries.values()
            if not entry.ask.startswith(FOLLOW_UP) or int(entry.ask.removeprefix(FOLLOW_UP)) < number
        ]
        if self.mode not in CHAIN_MODES or self.unanswered or any(e.workflow_status == "interrupted" for e in earlier):
            return []
        passed = [verdicts[entry.candidate.id] for entry in earlier if entry.workflow_status == "passed"]
        function = self.focus.function
        lines = sorted(missing.difference(*(lines_of(function, verdict.coverage) for verdict in passed)))
        if not lines:
            return []
        path = next((chain.lines for chain in self.focus.chains if lines[0] in chain.lines), range(lines[0]))
        missed_paths = sum(entry.took_path is False for entry in earlier)
        return [Ask(label, self.prompter.uncovered(lines, nearest(function, [*passed, *known], path), missed_paths))]

    def note_paths(self, verdicts: Mapping[str, Verdict], coverable: Coverage) -> None:
        function = self.focus.function
        for entry in self.entries.values():
            entry.took_path = None
            if entry.path and entry.workflow_status == "passed":
                ran = lines_of(function, verdicts[entry.candidate.id].coverage)
                entry.took_path = lines_of(function, coverable).intersection(entry.path) <= ran
        self.ledger.save()

    def jobs(self) -> list[Job]:
        return [
            Job(
                case=entry,
                rules=self.focus.rules,
                guard=self.focus.guard,
                requests=self.prompter.repair,
                place=partial(self._place, name),
                save=partial(self.ledger.save_test, name),
                repairs_runs=self.mode != "chattester",
            )
            for name, entry in self.entries.items()
        ]

    def _place(self, name: str, candidate: Candidate) -> Candidate:
        return self._roster.place((self.ledger.folder, name), suite_of(self.focus.function), candidate)


def _identity(ask: Ask, model: str) -> str:
    return digest(model, ask.versions[0].model_dump_json())
