"""Turn specimens into candidates."""

from collections import Counter
from collections.abc import Hashable, Sequence

from palm.domain.candidate import TOO_ODD, Candidate, Include
from palm.domain.mutant import Faults
from palm.engines.search.distilling import Specimen
from palm.engines.search.faithful_texts import has_several_gaps, loses_a_value
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.naming import Naming, name_tests, suite_name
from palm.engines.search.plainness import is_legible
from palm.engines.search.printing import Printer
from palm.engines.search.purposes import Purpose, find_purposes
from palm.engines.search.script import standard_includes
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS
from palm.testcode.frameworks import Framework

_MOST_VARIATIONS = 3
"""Of tests through a caller that differ only in a number or a character."""


def write_candidates(
    lab: Laboratory, framework: Framework, specimens: Sequence[Specimen], faults: Faults
) -> list[Candidate]:
    candidates = []
    declarations = lab.catalog.declarations
    # Every test program links the code that calls these, whether or not its tests get there.
    stub_needs = [need for script in lab.catalog.stubs for need in (*script.needs, script.stub.test_definition())]
    purposes = find_purposes(specimens, faults)
    namesakes: Counter[tuple[str, str]] = Counter()
    variations: Counter[Hashable] = Counter()
    for specimen, purpose, naming in zip(
        specimens, purposes, name_tests(lab.catalog, specimens, purposes), strict=True
    ):
        printer = Printer(lab.catalog, lab.releasers, framework, specimen.calls, specimen.outcome, specimen.keys)
        printer.write_test(specimen.restorers, specimen.round_trip, specimen.error_code)
        script = printer.script
        if not script.assertions:
            continue
        needs = [*script.needs, *lab.catalog.variables, *stub_needs]
        body, helpers = "\n".join(script.lines), declarations.helpers(needs)
        code = "\n".join([body, *helpers])
        mocks = [Include(spelling=framework.mock_header, system=True)] if "MOCK_METHOD" in code else []
        suite, names = suite_name(specimen.function), naming.names
        number = namesakes[suite, names[0].lower()] = namesakes[suite, names[0].lower()] + 1
        theme = specimen.function.id, naming.outcome, tuple(call.operation for call in specimen.calls)
        variations[theme] += 1
        on_a_pull_request = _on_a_pull_request(lab, specimen, naming, number, variations[theme])
        candidate = Candidate(
            function=specimen.function.id,
            suite=suite,
            name=f"{names[0]}Variant{number}" if number > 1 else names[0],
            preferred_names=names,
            body=body,
            engine="search",
            includes=(*mocks, *standard_includes(code), *declarations.includes(needs)),
            helpers=tuple(helpers),
            comment=_comment(specimen, purpose),
            oddness=max(_oddness(specimen, naming, number), on_a_pull_request),
            catches=tuple(sorted(specimen.caught)),
        )
        candidates.append(candidate)
    return candidates


def _comment(specimen: Specimen, purpose: Purpose) -> str:
    if not (old := specimen.appraisal.on_base):
        return purpose.comment
    return f"Pins new behaviour{f' where {purpose.change}' if purpose.change else ''}: {old}."


def _oddness(specimen: Specimen, naming: Naming, number: int) -> int:
    """A test that is contrived, unexplained or a namesake has to earn its place on changed lines."""
    has_own_name = number <= len(naming.names)
    if number == 1 and naming.is_explained and not specimen.appraisal.is_contrived:
        return specimen.oddness
    # Where it calls the function itself, its longer name shows what sets it apart.
    is_told_apart = has_own_name and specimen.is_direct and not specimen.appraisal.is_contrived
    if specimen.function.cause == "requested" or is_told_apart:
        return max(specimen.oddness, TOO_ODD - 1)
    return max(specimen.oddness, TOO_ODD + (not (has_own_name or specimen.is_direct or specimen.appraisal.differing)))


def _on_a_pull_request(lab: Laboratory, specimen: Specimen, naming: Naming, number: int, variation: int) -> int:
    """What a reviewer would send back is worth that only where nothing else runs a changed line."""
    if specimen.function.cause == "requested" or specimen.shows_the_change:
        return 0
    calls, outcome = specimen.calls, specimen.outcome
    given = (value for _, _, value in lab.plainness.nodes(calls) if isinstance(value, bytes))
    is_opaque = any(map(_is_opaque, given)) or (specimen.appraisal.checks_illegible_bytes and not specimen.round_trip)
    is_junk = loses_a_value(lab.catalog, calls, outcome) or has_several_gaps(lab.catalog, calls, outcome)
    # The reproducer has shown that the text makes no difference.
    is_junk |= specimen.appraisal.causes.now_refuses_any_text and not any(
        one in PLAIN_WORDS for one in calls[-1].arguments
    )
    is_simple = specimen.is_direct and len(calls) == 1
    if is_junk or (not is_simple and (is_opaque or number > len(naming.names))):
        return TOO_ODD + 1
    if naming.is_vague or is_opaque:
        return TOO_ODD + (not specimen.is_direct)
    has_texts = any(isinstance(value, bytes) for call in calls for value in call.arguments)
    return TOO_ODD if variation > _MOST_VARIATIONS and not (specimen.is_direct or has_texts) else 0


def _is_opaque(data: bytes) -> bool:
    """One character that cannot be printed is a case."""
    return sum(not is_legible(character.encode()) for character in data.decode(errors="replace")) > 1
