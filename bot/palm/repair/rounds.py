"""Check tests, and repair those that fail: by rule first, then by the model in bounded rounds.

All tests advance in step, so that the gate compiles many at once and requests overlap. A step tries one new version of
each test. The version is kept if it gets further or fails in a new way, and is otherwise rolled back.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from palm.domain.candidate import Candidate
from palm.domain.failure import Failure
from palm.domain.verdict import BaseComparison, Verdict
from palm.llm.client import Client
from palm.llm.errors import NoReply
from palm.llm.messages import Reply, Request
from palm.repair.assertions import replaced_expectations
from palm.repair.case import Attempt, Author, Case, Spent
from palm.repair.cheating import Guard
from palm.repair.edits import EditRefused, repaired
from palm.repair.rules import Rules
from palm.testcode.compose import compose
from palm.testcode.frameworks import Framework

Judge = Callable[[Sequence[Candidate]], Sequence[Verdict]]
OnBase = Callable[[Sequence[Candidate]], BaseComparison]

RUN_FAILURES = ("assertion", "sanitizer", "crash", "timeout")
STALLED_ROUNDS = 2
_RULE_PASSES = 3
_LONGEST_LOG = 4000
_PROGRESS = {"compile": 1, "link": 2, "not_run": 3, "not_executed": 3, "no_assertion": 3}
_RAN = 4


@dataclass(frozen=True)
class Job:
    """A test, and what its function brings to its repair."""

    case: Case
    rules: Rules
    guard: Guard
    requests: Callable[[Case], Iterable[Request]]
    """Ever shorter versions of the repair request."""
    place: Callable[[Candidate], Candidate]
    """Frees a new version's names of clashes with all other tests."""
    save: Callable[[], None]
    repairs_runs: bool = True


@dataclass(frozen=True)
class _Outcome:
    job: Job
    verdict: Verdict
    passes_on_base: bool


class Repairer:
    def __init__(self, judge: Judge, on_base: OnBase | None, framework: Framework) -> None:
        self._judge = judge
        self._on_base = on_base
        self._framework = framework
        self.verdicts: dict[str, Verdict] = {}
        """Of the tests that passed in this run, by id."""

    def check(self, jobs: Sequence[Job]) -> None:
        """Judges each test as it stands, and applies the rules. No request is made."""
        honest = []
        for job in jobs:
            if offence := job.guard.check(job.case.candidate):
                job.case.compile = job.case.run = ""
                self._adopt(job.case, job.case.candidate, offence, _first_author(job.case))
                job.save()
            else:
                honest.append((job, job.case.candidate))
        for outcome in self._outcomes(honest):
            case = outcome.job.case
            if case.workflow_status == "passed" and outcome.verdict.passed:
                self.verdicts[case.candidate.id] = outcome.verdict
            else:
                self._accept(outcome, _first_author(case))
        self._apply_rules(jobs)

    def build(self, jobs: Sequence[Job], build: Judge) -> None:
        """Only notes whether each test builds. It stays pending, so that `check` still takes it."""
        honest = {job.case.candidate.id: job for job in jobs if job.guard.check(job.case.candidate) is None}
        for verdict in build([job.case.candidate for job in honest.values()]) if honest else ():
            job = honest[verdict.candidate.id]
            if verdict.failure is None or verdict.failure.stage != "infrastructure":
                job.case.compile, job.case.failure = "pass" if verdict.passed else "fail", verdict.failure
                job.save()

    def repair(self, jobs: Sequence[Job], client: Client, rounds: int, choices: int) -> list[NoReply]:
        """Gives the reasons for which tests had to be left unfinished."""
        unanswered: list[NoReply] = []
        while active := [job for job in jobs if _goes_on(job, rounds)]:
            answers = client.each(lambda job: client.ask_fitting(job.requests(job.case)), active)
            trials: list[tuple[Job, Candidate]] = []
            spent: dict[str, Spent] = {}
            for job, answer in zip(active, answers, strict=True):
                if isinstance(answer, NoReply):
                    unanswered.append(answer)
                    job.case.end("interrupted", "no_reply")
                    job.save()
                elif trial := self._trial(job, answer[1], choices):
                    trials.append((job, trial))
                    spent[trial.id] = Spent.on(*answer)
                else:
                    job.case.spent += Spent.on(*answer)
                    job.save()
            for outcome in self._outcomes(trials):
                outcome.job.case.spent += spent[outcome.verdict.candidate.id]
                self._weigh(outcome, choices)
            self._apply_rules([job for job, _ in trials])
        return unanswered

    def _trial(self, job: Job, reply: Reply, choices: int) -> Candidate | None:
        case = job.case
        assert case.failure is not None
        try:
            trial = job.place(job.rules.tidy(repaired(case.candidate, self._text(case.candidate), reply.text)))
        except EditRefused as refusal:
            _roll_back(case, reply.text[:_LONGEST_LOG], str(refusal), choices)
            return None
        if case.failure.stage == "assertion" and (expected := replaced_expectations(case.candidate, trial)):
            note = trial.comment or f"Records what the code does. The model first expected: {'; '.join(expected)[:300]}"
            trial = trial.model_copy(update={"comment": note})
        text = self._text(trial)
        if trial == case.candidate or any(attempt.text == text for attempt in case.attempts):
            # A model that repeats itself will not do better on the same prompt, so the round ends.
            _roll_back(case, text, "The repair gives a version that was tried before.", choices=1)
        elif objection := job.guard.check_repair(case.candidate, trial, case.failure.stage):
            _roll_back(case, text, objection, choices)
        else:
            return trial
        return None

    def _weigh(self, outcome: _Outcome, choices: int) -> None:
        case, failure = outcome.job.case, outcome.verdict.failure
        if failure is None or outcome.passes_on_base or _is_progress(case, failure):
            case.repair_rounds += 1
            case.choice = case.stalled_rounds = 0
            self._accept(outcome, "repair")
        else:
            _roll_back(case, self._text(outcome.verdict.candidate), failure.summary, choices, failure.log)
            outcome.job.save()

    def _apply_rules(self, jobs: Sequence[Job]) -> None:
        for _ in range(_RULE_PASSES):
            trials = []
            for job in jobs:
                case = job.case
                if case.workflow_status == "checking" and case.failure:
                    fixed = job.rules.fix(case.candidate, case.failure)
                    if fixed != case.candidate and all(each.text != self._text(fixed) for each in case.attempts):
                        trials.append((job, job.place(fixed)))
            for outcome in self._outcomes(trials):
                self._accept(outcome, "rules")

    def _outcomes(self, trials: list[tuple[Job, Candidate]]) -> list[_Outcome]:
        """A fault of the machine says nothing of a test: it gives no outcome, and the next run tries again."""
        if not trials:
            return []
        verdicts = {verdict.candidate.id: verdict for verdict in self._judge([each for _, each in trials])}
        if again := _failing(verdicts.values(), ("infrastructure",)):
            verdicts |= {verdict.candidate.id: verdict for verdict in self._judge(again)}
        # Leaks are not looked for on the base, so passing there says nothing about one.
        failed = _failing((verdict for verdict in verdicts.values() if not _only_leaks(verdict)), RUN_FAILURES)
        regressions = self._on_base(failed).passing if failed and self._on_base else frozenset()
        outcomes = []
        for job, candidate in trials:
            verdict = verdicts[candidate.id]
            if verdict.failure and verdict.failure.stage == "infrastructure":
                job.case.end("interrupted", "infrastructure")
                job.save()
            else:
                outcomes.append(_Outcome(job, verdict, candidate.id in regressions))
        return outcomes

    def _accept(self, outcome: _Outcome, author: Author) -> None:
        case, verdict = outcome.job.case, outcome.verdict
        built = verdict.failure is None or verdict.failure.stage not in ("compile", "link")
        case.compile = "pass" if built else "fail"
        case.run = "pass" if verdict.passed else "fail" if built else ""
        self._adopt(case, verdict.candidate, verdict.failure, author)
        if verdict.passed:
            self.verdicts[verdict.candidate.id] = verdict
        elif outcome.passes_on_base:
            case.end("filtered", "passes_on_base")
        outcome.job.save()

    def _adopt(self, case: Case, candidate: Candidate, failure: Failure | None, author: Author) -> None:
        log = failure.log[-_LONGEST_LOG:] if failure else ""
        summary = failure.summary if failure else ""
        case.candidate = candidate
        case.failure = failure.model_copy(update={"log": ""}) if failure else None
        case.attempts.append(
            Attempt(author=author, round=case.repair_rounds, text=self._text(candidate), outcome=summary, log=log)
        )
        case.end("checking" if failure else "passed")

    def _text(self, candidate: Candidate) -> str:
        return compose([candidate], self._framework).text


def _failing(verdicts: Iterable[Verdict], stages: Collection[str]) -> list[Candidate]:
    return [verdict.candidate for verdict in verdicts if verdict.failure and verdict.failure.stage in stages]


def _only_leaks(verdict: Verdict) -> bool:
    failure = verdict.failure
    return bool(failure and failure.sanitizer and failure.sanitizer.kind == "memory-leak" and not failure.assertions)


def _first_author(case: Case) -> Author:
    return "hand" if case.edited_by_hand else "model"


def _goes_on(job: Job, rounds: int) -> bool:
    case = job.case
    if case.workflow_status != "checking" or case.failure is None:
        return False
    if case.compile != "fail" and not job.repairs_runs:
        case.end("filtered", "not_repaired_in_this_mode")
    elif case.stalled_rounds >= STALLED_ROUNDS:
        case.end("filtered", "repeated_failure")
    elif case.repair_rounds >= rounds:
        case.end("filtered", "max_repair_rounds")
    else:
        return True
    job.save()
    return False


def _is_progress(case: Case, new: Failure) -> bool:
    assert case.failure is not None
    if any(attempt.accepted and attempt.outcome == new.summary for attempt in case.attempts):
        return _standing(new) > _standing(case.failure)
    refused_unbuilt = case.compile == ""
    return refused_unbuilt or _standing(new) >= _standing(case.failure)


def _standing(failure: Failure) -> tuple[int, int]:
    return _PROGRESS.get(failure.stage, _RAN), -len(failure.errors) - len(failure.undefined)


def _roll_back(case: Case, text: str, outcome: str, choices: int, log: str = "") -> None:
    round_ = case.repair_rounds + 1
    case.attempts.append(
        Attempt(author="repair", round=round_, text=text, outcome=outcome, accepted=False, log=log[-_LONGEST_LOG:])
    )
    case.choice += 1
    if case.choice >= choices:
        case.repair_rounds, case.choice = round_, 0
        case.stalled_rounds += 1
