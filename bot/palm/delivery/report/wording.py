"""The sentences and figures that the comment, the page and the terminal share."""

import difflib
import re
from collections.abc import Iterable

from palm.domain.coverage import Tally
from palm.domain.delivery import BrokenTest
from palm.domain.finding import Finding
from palm.domain.matrix import MatrixRow
from palm.domain.report import FunctionReport, Gap, Report, Survivor

_BEYOND_ANY_BUDGET = ("needs hardware", "its failing tests", "it is listed in", "it was dismissed")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def total(tallies: Iterable[Tally | None]) -> Tally:
    measured = [tally for tally in tallies if tally and tally.total]
    known = [tally.before for tally in measured if tally.before is not None]
    return Tally(
        before=sum(known) if len(known) == len(measured) else None,
        after=sum(tally.after for tally in measured),
        total=sum(tally.total for tally in measured),
    )


def percentages(tally: Tally | None) -> str:
    """Rounded so that 0% means none and 100% means all."""
    if not tally or not tally.total:
        return "n/a"

    def percent(hit: int) -> str:
        share = round(100 * hit / tally.total)
        return f"{min(max(share, 1), 99) if 0 < hit < tally.total else share}%"

    return _before_and_after("unknown" if tally.before is None else percent(tally.before), percent(tally.after))


def fractions(tally: Tally | None) -> str:
    if not tally or not tally.total:
        return "n/a"
    before = "unknown" if tally.before is None else f"{tally.before}/{tally.total}"
    return _before_and_after(before, f"{tally.after}/{tally.total}")


def _before_and_after(before: str, after: str) -> str:
    """An unknown share to which nothing was added is still unknown."""
    if before == "unknown" and re.match("0[%/]", after):
        return before
    return after if before == after else f"{before} → {after}"


def headline(report: Report) -> str:
    if not report.functions:
        return "no C or C++ function changed." if report.base_commit else "no function in scope."
    functions = count(len(report.functions), "changed function" if report.base_commit else "function")
    if report.findings_only:
        return f"{count(len(report.findings), 'finding') if report.findings else 'no findings'} in {functions}."
    return f"{count(len(report.tests), 'test') if report.tests else 'no new tests'} for {functions}."


def figures(report: Report) -> str:
    if report.findings_only:
        missed = sum(function.status == "not_reached" for function in report.functions)
        return f"{count(missed, 'function')} could not be reached." if missed else ""
    changed = total(function.changed_lines for function in report.functions)
    lines = total(function.lines for function in report.functions)
    faults = total(function.faults for function in report.functions)
    sentences = []
    if report.base_commit and changed.total:
        sentences.append(f"Changed lines covered {percentages(changed)}.")
    elif lines.total:
        sentences.append(f"Lines covered {percentages(lines)}.")
    if faults.total:
        sentences.append(f"Seeded faults caught {fractions(faults)}.")
    if report.missing_shards:
        several = len(report.missing_shards) > 1
        sentences.append(
            f"Shard{'s' * several} {', '.join(report.missing_shards)} {'are' if several else 'is'} missing."
        )
    if unmeasured := sum(function.lines is None for function in report.functions):
        sentences.append(f"{count(unmeasured, 'function')} could not be measured.")
    return " ".join(sentences)


def no_difference(report: Report) -> str:
    differs = any(not finding.base_crashes_too for finding in report.findings)
    differs = differs or bool(report.broken_tests) or any(test.pins_new_behaviour for test in report.tests)
    if differs or report.missing_shards or not report.inputs_compared:
        return ""
    return f"No difference from the base branch on {count(report.inputs_compared, 'input')}."


def outcome(function: FunctionReport) -> str:
    if function.status == "not_reached" and function.lines and function.lines.after:
        return "none found"
    words = {"already_covered": "covered already", "not_reached": "not reached", "searched": "not asked for"}
    return words.get(function.status, str(function.tests))


def gaps(function: FunctionReport) -> list[tuple[int, str, str]]:
    """Each reason with its first line and all its lines. Missed lines that nothing explains have an empty reason."""
    explained = {gap.line for gap in function.not_reached}
    missed = [line.number for line in function.source if line.state == "missed" and line.number not in explained]
    unexplained = [] if None in explained else [Gap(reason="", line=number) for number in missed]
    lines: dict[str, list[int]] = {}
    for gap in (*function.not_reached, *unexplained):
        lines.setdefault(gap.reason, []).append(gap.line or function.line)
    return [(min(numbers), _ranges(numbers), reason) for reason, numbers in lines.items()]


def _ranges(numbers: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)


def by_urgency(findings: Iterable[Finding]) -> list[Finding]:
    """What this change breaks comes before what was broken already, and fixes come last."""
    order = {"broken_build": -1, "crash": 0, "behaviour_change": 1, "fixed_crash": 3}
    return sorted(findings, key=lambda finding: 2 if finding.base_crashes_too else order[finding.kind])


def what_happens(finding: Finding) -> str:
    """Completes a sentence that starts with the function's name."""
    if finding.kind == "broken_build":
        return "builds on the base branch, but not with this change"
    if finding.kind == "behaviour_change":
        return "behaves differently from the base branch"
    if finding.kind == "fixed_crash":
        return "no longer crashes where the base branch does"
    return "crashes, as it does on the base branch" if finding.base_crashes_too else "crashes"


def location(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}" if finding.path else ""


def is_withheld(finding: Finding) -> bool:
    return finding.memory_error and not finding.reproducer


def details(report: Report, finding: Finding) -> str:
    return withheld(report, finding) if is_withheld(finding) else example(finding)


def example(finding: Finding) -> str:
    sides = [("base:", finding.before), ("this change:", finding.after)]
    remark = "#" if finding.kind == "broken_build" else "//"
    notes = [f"{remark} {side:<12} {' '.join(value.split())}" for side, value in sides if value]
    return "\n".join([finding.reproducer.rstrip(), *notes]).lstrip("\n")


def withheld(report: Report, finding: Finding) -> str:
    base = f" --base {report.base_commit[:12]}" if report.base_commit else ""
    return (
        "The input is withheld, because a memory error in published code may be a vulnerability. "
        f"To see it, run `palm generate{base} --seed {report.seed} --function {finding.function}` on your machine."
    )


def broken_headline(report: Report) -> str:
    number = len(report.broken_tests)
    return f"{count(number, 'test')} that palm wrote earlier now {'fails' if number == 1 else 'fail'}"


def remedy(test: BrokenTest, *, done: bool = False) -> str:
    """Goes on from the test's problem."""
    if not test.is_refreshed:
        return "and needs a person's look"
    if done:
        return "and now expects that" if test.after else "and is removed"
    return "so an update would change it like this" if test.after else "so an update would remove it"


def before_and_after(test: BrokenTest) -> list[tuple[str, str]]:
    """Every line of the test, with the sign that a diff gives it."""
    lines = difflib.unified_diff(test.before.splitlines(), test.after.splitlines(), n=len(test.before))
    return [(line[0], line[1:]) for line in list(lines)[3:]] or [(" ", line) for line in test.before.splitlines()]


def matrix_headline(report: Report) -> str:
    passing = sum(row.outcome in ("passed", "tests_dropped") for row in report.matrix)
    return f"Build matrix: {passing} of {count(len(report.matrix), 'configuration')} pass"


def configuration(row: MatrixRow) -> str:
    return " ".join(f"{name}={value}" for name, value in row.values.items())


def row_outcome(row: MatrixRow) -> str:
    outcomes = {"tests_dropped": "passes without some tests", "does_not_build": "does not build", "not_run": "not run"}
    return ": ".join(filter(None, (outcomes.get(row.outcome, "passes"), row.detail)))


def run_facts(report: Report) -> list[str]:
    edits = " with uncommitted edits" if report.has_uncommitted_edits else ""
    base = f" against `{report.base_commit[:12]}`" if report.base_commit else ""
    facts = [f"Commit `{report.head_commit[:12]}`{edits}{base}, seed {report.seed}."]
    if report.inputs_compared:
        facts.append(f"{count(report.inputs_compared, 'input')} ran on both commits.")
    if usage := report.model:
        read, written = ("unknown" if n is None else f"{n:,}" for n in (usage.input_tokens, usage.output_tokens))
        cost = "" if usage.cost is None else f", cost {usage.cost:.2f}"
        facts.append(
            f"Model `{usage.model}`: {count(usage.requests, 'request')}, {usage.cached_replies:,} from the cache; "
            f"tokens in {read}, out {written}{cost}."
        )
    if report.machine:
        facts.append(f"The results hold for this machine's type sizes: {report.machine}.")
    if report.protections:
        facts.append(f"Sandbox: {'; '.join(report.protections)}.")
    return facts


def is_cut_short(report: Report) -> bool:
    """Most searches end at a budget, which is news only where a function got no test that more work might find."""
    gaps = (gap for function in report.functions if function.status == "not_reached" for gap in function.not_reached)
    return bool(report.stopped_by) and any(not gap.reason.startswith(_BEYOND_ANY_BUDGET) for gap in gaps)


def survivors_in_tested_code(report: Report) -> list[Survivor]:
    """That a function which no test runs keeps all its faults tells nothing new."""
    never_run = {function.name for function in report.functions if function.lines and not function.lines.after}
    return [fault for fault in report.survivors if fault.function not in never_run]


def stopped(report: Report) -> str:
    return f"The budget `{report.stopped_by}` ended the work early. Raise it for more." if report.stopped_by else ""
