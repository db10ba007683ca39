"""Run tests on the base commit, and say where it behaves differently."""

from collections.abc import Sequence

from palm.builds import Builder
from palm.domain.candidate import Candidate
from palm.domain.errors import MachineError, ProjectError
from palm.domain.failure import Failure
from palm.domain.finding import Finding
from palm.domain.function import Function, Subject
from palm.domain.verdict import BaseComparison, Verdict
from palm.execution.diagnosis import run_failure
from palm.execution.session import Program, Session
from palm.execution.variants import sanitizer_environment
from palm.gate.checks import SANITIZED_LIMITS, sanitized_builder
from palm.gate.mutation import plainness
from palm.workbench import Workbench


def compare_with_base(
    bench: Workbench, builder: Builder, subject: Subject, functions: Sequence[Function], verdicts: Sequence[Verdict]
) -> BaseComparison:
    """`builder` and `subject` are the base's; `functions` and `verdicts` are the head's."""
    ran = [verdict for verdict in verdicts if not verdict.failure or verdict.failure.stage not in ("compile", "link")]
    try:
        results = _run_on_base(bench, builder, subject, [verdict.candidate for verdict in ran]) if ran else {}
    except (ProjectError, MachineError) as error:
        bench.progress.warn(f"The tests were not run on the base commit. {error.cause}")
        return BaseComparison()

    by_id = {function.id: function for function in functions}
    findings: dict[tuple[str, str], Finding] = {}
    for verdict in sorted(ran, key=lambda verdict: plainness(verdict.candidate)):
        candidate = verdict.candidate
        # Search compares its own inputs with the base, and can shrink what it finds.
        comparable = candidate.engine == "model" and candidate in results and candidate.function in by_id
        if comparable and (finding := _finding(verdict, results[candidate], by_id[candidate.function], functions)):
            findings.setdefault((finding.kind, finding.function), finding)
    differing = [verdict.candidate for verdict in ran if verdict.passed and results.get(verdict.candidate)]
    return BaseComparison(
        passing=frozenset(candidate.id for candidate, failure in results.items() if failure is None),
        differing=frozenset(candidate.id for candidate in differing),
        memory_errors=frozenset(each.id for each, failure in results.items() if failure and _is_memory_error(failure)),
        absent=frozenset(verdict.candidate.id for verdict in ran if verdict.candidate not in results),
        findings=tuple(findings.values()),
    )


def _run_on_base(
    bench: Workbench, builder: Builder, subject: Subject, candidates: Sequence[Candidate]
) -> dict[Candidate, Failure | None]:
    """Leaves out those that do not build there."""

    def run(program: Program) -> dict[Candidate, Failure | None]:
        # A leak on the base is no difference in behaviour, and the base's lines mean nothing on the head.
        with Session(bench, program, sanitizer_environment(None, leaks=False)) as session:
            outcomes = {each: session.run([each], SANITIZED_LIMITS) for each in program.source.candidates}
        return {each: run_failure(program.source, each, outcomes[each], builder.project.root) for each in outcomes}

    programs = sanitized_builder(bench, builder, subject).assemble(list(dict.fromkeys(candidates))).programs
    return {candidate: failure for result in bench.map(run, programs) for candidate, failure in result.items()}


def _finding(verdict: Verdict, base: Failure | None, target: Function, functions: Sequence[Function]) -> Finding | None:
    head = verdict.failure
    failure = head or base
    if failure is None or (head and base):
        return None
    function, line = target, min(target.changed_lines, default=target.first_line)
    if failure.assertions:
        first = failure.assertions[0]
        kind, place = "behaviour_change", first.place
        failing, passing = (first.actual, first.expected) if first.actual else (failure.summary, "the check holds")
    elif failure.stage in ("crash", "sanitizer") and not (
        failure.sanitizer and failure.sanitizer.kind == "memory-leak"
    ):
        kind, place = "crash" if head else "fixed_crash", failure.sanitizer.place if failure.sanitizer else None
        failing, passing = failure.summary, "the test passes"
        frames = failure.sanitizer.frames if head and failure.sanitizer else ()
        inside = [(each, frame.line) for frame in frames for each in functions if _holds(each, frame.path, frame.line)]
        function, line = inside[0] if inside else (function, line)
    else:
        return None
    statements = verdict.candidate.body.strip().split("\n")
    if place and place.helper is None:
        ends = (number for number, text in enumerate(statements, 1) if number >= place.line and ";" in text)
        statements = statements[: next(ends, None)]
    return Finding.model_validate(
        {
            "kind": kind,
            "function": function.name,
            "path": function.path,
            "line": line,
            "reproducer": "\n".join(statements),
            "before": passing if head else failing,
            "after": failing if head else passing,
            "memory_error": _is_memory_error(failure),
        }
    )


def _holds(function: Function, path: str, line: int) -> bool:
    return function.path == path and function.first_line <= line <= function.last_line


def _is_memory_error(failure: Failure) -> bool:
    kind = failure.sanitizer.kind if failure.sanitizer else ""
    return any(word in kind for word in ("buffer-", "use-after", "free", "SEGV", "index", "null pointer"))
