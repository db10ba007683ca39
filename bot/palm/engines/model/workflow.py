"""The stages of one mode over all functions of a subject: generate, check, repair, and ask again."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from palm.domain.coverage import Coverage
from palm.engines.model.assignment import Assignment
from palm.engines.model.planning import Ask, first_asks, lines_of
from palm.engines.model.work import Work
from palm.llm.client import Client
from palm.llm.errors import NoReply
from palm.repair.rounds import Job, Repairer
from palm.settings.model import ModelSettings, Stage


class Workflow:
    """`client` is None in the stages that ask nothing."""

    def __init__(
        self,
        settings: ModelSettings,
        assignment: Assignment,
        works: Sequence[Work],
        client: Client | None,
        repairer: Repairer,
    ) -> None:
        self._settings = settings
        self._assignment = assignment
        self._works = works
        self._client = client
        self._repairer = repairer
        self._covered = assignment.covered or Coverage()
        for verdict in assignment.known:
            if verdict.passed:
                self._covered |= verdict.coverage
        self.unanswered: list[NoReply] = []

    def run(self) -> None:
        stages: dict[Stage, Callable[[], None]] = {
            "all": self._everything,
            "analyze": self._write_prompts,
            "generate": self._generate,
            "compile": self._compile,
            "run": lambda: self._check(("pending", "passed")),
            "export": lambda: self._check(("passed",)),
        }
        stages[self._settings.model_stage]()

    def _everything(self) -> None:
        self._generate()
        self._check_and_repair()
        known, verdicts = self._assignment.known, self._repairer.verdicts
        for number in range(1, self._settings.model_follow_ups + 1):
            asks = {work: work.follow_up(number, self._missing(work), verdicts, known) for work in self._works}
            if not any(asks.values()):
                return
            self._ask(asks.__getitem__)
            self._check_and_repair()

    def _write_prompts(self) -> None:
        for work in self._works:
            for ask in self._first_asks(work):
                work.ledger.write_prompt(ask.label, ask.versions[0])

    def _generate(self) -> None:
        self._ask(self._first_asks)
        self._ask(Work.after_intention)

    def _compile(self) -> None:
        self._repairer.build(self._jobs(("pending",)), self._assignment.build)

    def _check(self, statuses: tuple[str, ...]) -> None:
        """A test that passed in an earlier run is judged again, since the gate chooses among its own verdicts."""
        judged = {job.case.candidate.id for job in self._jobs(("passed",))} & self._repairer.verdicts.keys()
        self._repairer.check([job for job in self._jobs(statuses) if job.case.candidate.id not in judged])
        self._note_paths()

    def _check_and_repair(self) -> None:
        assert self._client is not None
        self._check(("pending", "passed"))
        rounds, choices = self._settings.repair_rounds, self._settings.repair_choices
        self.unanswered += self._repairer.repair(self._jobs(("checking",)), self._client, rounds, choices)
        self._note_paths()

    def _note_paths(self) -> None:
        for work in self._works:
            work.note_paths(self._repairer.verdicts, self._assignment.coverable())

    def _jobs(self, statuses: tuple[str, ...]) -> list[Job]:
        return [job for work in self._works for job in work.jobs() if job.case.workflow_status in statuses]

    def _missing(self, work: Work) -> set[int]:
        function = work.focus.function
        lines = set(filter(function.is_near_its_change, lines_of(function, self._assignment.coverable())))
        return lines if self._assignment.covered is None else lines - lines_of(function, self._covered)

    def _first_asks(self, work: Work) -> list[Ask]:
        # A function without counted lines, such as a template that nothing instantiates, is not thereby covered.
        measured = self._assignment.covered is not None and lines_of(work.focus.function, self._assignment.coverable())
        wanted = self._missing(work) if measured else None
        work.wanted = wanted is None or bool(wanted)
        most = self._settings.model_max_chains
        return first_asks(work.focus, work.prompter, work.mode, most, wanted, self._assignment.known)

    def _ask(self, asks_of: Callable[[Work], list[Ask]]) -> None:
        """Each function gets its first prompt before any gets its second, in case the budget runs out."""
        client, model = self._client, self._settings.llm_model
        assert client is not None
        queues = [[(work, ask) for ask in asks_of(work) if not work.is_answered(ask, model)] for work in self._works]
        order = [item for turn in zip_longest(*queues) for item in turn if item]
        answers = client.each(lambda item: client.ask_fitting(item[1].versions), order)
        for (work, ask), answer in zip(order, answers, strict=True):
            if isinstance(answer, NoReply):
                self.unanswered.append(answer)
                work.unanswered, work.trouble = True, answer.cause
            else:
                work.take_reply(ask, model, *answer)
