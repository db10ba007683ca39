"""Turn specimens into candidates."""

from collections import Counter
from collections.abc import Hashable, Sequence

from palm.domain.candidate import TOO_ODD, Candidate, Include
from palm.domain.mutant import Faults
from palm.engines.search import roles
from palm.engines.search.incidents import CRASHES
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.literals import text_literal
from palm.engines.search.naming import name_tests, suite_name
from palm.engines.search.oddness import find_avoidable, is_thrown_elsewhere, rate_oddness, with_spare_ones_put_back
from palm.engines.search.outcome import Fault, call_key
from palm.engines.search.printing import Printer
from palm.engines.search.purposes import Purpose, find_purposes
from palm.engines.search.script import Script, standard_includes
from palm.engines.search.sequence import Kind
from palm.engines.search.shapes.base import Written
from palm.engines.search.shapes.buffers import InputBytes, Length
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS
from palm.engines.search.specimen import Specimen
from palm.engines.search.spoken_outcomes import is_refusal
from palm.engines.search.tables import Row, with_tables
from palm.engines.search.words import unqualified
from palm.testcode.frameworks import Framework
from palm.testcode.opt_ins import with_opt_ins

_LONGEST_STATEMENT = 4000


def write_candidates(
    lab: Laboratory, framework: Framework, specimens: Sequence[Specimen], faults: Faults
) -> list[Candidate]:
    written, rows = [], []
    declarations = lab.catalog.declarations
    # Every test program links the code that calls these, whether or not its tests get there.
    stub_needs = [need for script in lab.catalog.stubs for need in (*script.needs, script.stub.test_definition())]
    classes = set(map(unqualified, declarations.records))
    avoidable = find_avoidable(lab, specimens)
    purposes = find_purposes(specimens, faults)
    namesakes: Counter[tuple[str, str]] = Counter()
    variations: Counter[Hashable] = Counter()
    pinned: set[tuple[str, str]] = set()
    for specimen, purpose, naming in zip(
        specimens, purposes, name_tests(lab.catalog, specimens, purposes), strict=True
    ):
        outcome = specimen.closing.outcome if specimen.closing else specimen.outcome
        printer = Printer(lab.catalog, lab.releasers, framework, specimen.calls, outcome, specimen.keys)
        printer.script.shows_overruns = specimen.appraisal.room.cut_text in specimen.keys
        printer.script.keeps_exact_lengths = specimen.appraisal.base_fault != Fault.NONE
        printer.script.shows_overreads = specimen.appraisal.base_fault == Fault.BAD_READ
        printer.script.shows_no_throw = specimen.appraisal.differing == call_key(len(specimen.calls) - 1, "x")
        _state_a_zero_length(lab, specimen, purpose, printer.script)
        if specimen.encoded_input:
            printer.write_encoding(specimen.encoded_input.encoding)
        afterwards = specimen.closing.calls if specimen.closing else specimen.restorers
        printer.write_test(afterwards, specimen.round_trip, specimen.error_code, specimen.preconditions, naming.message)
        script = printer.script
        if not script.assertions or max(map(len, script.lines)) > _LONGEST_STATEMENT:
            continue
        needs = [*script.needs, *lab.catalog.variables, *stub_needs]
        body, helpers = "\n".join(script.lines), declarations.helpers(needs)
        code = "\n".join([body, *helpers])
        mocks = [Include(spelling=framework.mock_header, system=True)] if "MOCK_METHOD" in code else []
        includes = [*mocks, *standard_includes(code), *declarations.includes(needs)]
        suite, names = suite_name(specimen.function, classes), naming.names
        number = namesakes[suite, names[0].lower()] = namesakes[suite, names[0].lower()] + 1
        theme = specimen.function.id, naming.outcome, tuple(call.operation for call in specimen.calls)
        variations[theme] += 1
        is_avoidable = specimen.calls in avoidable or is_thrown_elsewhere(specimen, purpose)
        oddness = rate_oddness(lab, specimen, naming, number, variations[theme], is_avoidable=is_avoidable)
        # A test of new behaviour has to be read closely, and one for each case in the source shows the change.
        is_a_new_refusal = specimen.appraisal.differing and is_refusal(naming.outcome)
        if case := purpose.change or (naming.outcome if is_a_new_refusal else ""):
            oddness = max(oddness, TOO_ODD * ((specimen.function.id, case) in pinned))
            pinned.add((specimen.function.id, case))
        candidate = Candidate(
            function=specimen.function.id,
            suite=suite,
            name=f"{names[0]}Variant{number}" if number > 1 else names[0],
            preferred_names=names,
            body=body,
            engine="search",
            includes=with_opt_ins(includes, declarations.headers.values(), code),
            helpers=tuple(helpers),
            comment=_comment(lab, specimen, purpose),
            oddness=oddness,
            catches=tuple(sorted(specimen.caught)),
        )
        written.append((specimen, candidate))
        if len(script.lines) == 1 and _takes_one_number(lab, specimen) and purpose.is_at_a_limit:
            rows.append(Row(candidate, naming.outcome, specimen.calls[0].arguments[0]))
    return with_tables(with_spare_ones_put_back(written, faults), rows)


def _takes_one_number(lab: Laboratory, specimen: Specimen) -> bool:
    kinds = [part.kind for call in specimen.calls for part in lab.catalog.operations[call.operation].domain.parts]
    return kinds == [Kind.INTEGER] and specimen.is_direct and not specimen.appraisal.differing


def _comment(lab: Laboratory, specimen: Specimen, purpose: Purpose) -> str:
    if specimen.appraisal.differing:
        old = specimen.closing.on_base if specimen.closing else specimen.appraisal.on_base
        return f"Pins new behaviour{purpose.change and f' where {purpose.change}'}{old and f': {old}'}."
    if crash := CRASHES.get(specimen.appraisal.base_fault):
        return f"Without the fix, this {crash}."
    # A helper's own status may say "failed" where the test is about a success.
    is_confusing = specimen.round_trip and not specimen.is_direct and not purpose.words
    return ("" if is_confusing else purpose.comment) or _way_in(lab, specimen) or _lack_of_room(specimen)


def _way_in(lab: Laboratory, specimen: Specimen) -> str:
    """The suite is named after a function that the test does not call."""
    act = specimen.outcome.acting_call
    called = lab.catalog.operations[specimen.calls[act].operation].callable
    own = unqualified(specimen.function.name)
    if specimen.is_direct or called is None or unqualified(called.name) == own or "~" in own:
        return ""
    return f"Reaches `{own}` through `{unqualified(called.name)}`."


def _lack_of_room(specimen: Specimen) -> str:
    """How much an encoder needs cannot be told from its input."""
    room = specimen.appraisal.room
    buffer, is_short, _ = room.words.partition(" is one byte short")
    return f"With one more byte in `{buffer}`, the call succeeds." if is_short and room.half_written else ""


def _state_a_zero_length(lab: Laboratory, specimen: Specimen, purpose: Purpose, script: Script) -> None:
    """An empty text may be refused for being that, where the test is about the check of its length."""
    members, values = lab.catalog.operations[specimen.calls[-1].operation].members.items, specimen.calls[-1].arguments
    is_the_only_one = len({node[:2] for node in lab.catalog.values_in(specimen.calls) if node[3] == b""}) == 1
    # The definition may have another name for it than the header.
    is_a_length = purpose.words.endswith(" is zero") and roles.names_a_size(purpose.words.removesuffix(" is zero"))
    if not (is_a_length and is_the_only_one):
        return
    for length in (one.shape for one in members):
        if not isinstance(length, Length) or not isinstance(length.buffer, InputBytes) or length.is_end:
            continue
        if values[length.sibling] == b"" and length.buffer.is_string(b""):
            script.prepared[b""] = Written(text_literal(PLAIN_WORDS[0]))
