"""Name a test after its outcome and the case that brings it about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from palm.domain.function import Function
from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.circumstances import ONE_MARK, Circumstances, circumstances_of
from palm.engines.search.distilling import Specimen
from palm.engines.search.outcome import call_key
from palm.engines.search.plainness import is_legible
from palm.engines.search.purposes import Purpose
from palm.engines.search.shapes.scalars import Integer
from palm.engines.search.spoken_outcomes import is_refusal, speak_outcome, spoken_name
from palm.engines.search.words import camel_case, has_word, words_of

_LONGEST_NAME = 100
_MOST_NAMES = 5
_BARE_STATUS = re.compile(r"returns +\d+$")
_ANY_LETTER = re.compile(r" is a$")


def suite_name(function: Function) -> str:
    *scopes, own = function.name.replace("::operator", "\0operator").replace("::", "\0").split("\0")
    owner = scopes[-1] if scopes and scopes[-1][:1].isupper() else ""
    own = "constructor" if own == owner else "destructor" if own.startswith("~") else spoken_name(own)
    joined = "".join(part[:1].upper() + part[1:] for part in f"{owner} {own}".replace("_", " ").split())
    return "".join(filter(str.isalnum, joined.encode("ascii", "ignore").decode())) + "Test"


@dataclass(frozen=True)
class Naming:
    names: tuple[str, ...]
    """The best one, and then longer ones for where a delivered test has that already."""
    is_explained: bool
    """False where a caller refuses for no reason that could be put into words, or is given illegible bytes."""


def name_tests(catalog: Catalog, specimens: Sequence[Specimen], purposes: Sequence[Purpose]) -> list[Naming]:
    circumstances = [circumstances_of(catalog, specimen) for specimen in specimens]
    outcomes = [speak_outcome(catalog, specimen) for specimen in specimens]
    # What holds for tests with different outcomes cannot be the reason for either.
    ends: defaultdict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for specimen, own, outcome in zip(specimens, circumstances, outcomes, strict=True):
        for words in own.unusual:
            ends[specimen.calls[-1].operation, words][outcome] += 1

    def names(specimen: Specimen, own: Circumstances, outcome: str, purpose: Purpose) -> Naming:
        refuses = is_refusal(outcome) or _gives_only_a_status(catalog, specimen)
        outcome = _BARE_STATUS.sub("fails", outcome) if _gives_only_a_status(catalog, specimen) else outcome
        telling = [words for words in own.unusual if len(ends[specimen.calls[-1].operation, words]) == 1]
        is_understood = specimen.is_direct or purpose.names_a_limit or _is_about_an_argument(catalog, specimen, purpose)
        is_idle = any(
            words_of(purpose.words) == [*words_of(name), "is", "null"] for name in specimen.appraisal.causes.idle
        )
        condition = purpose.words if is_understood and not is_idle else ""
        cause = "" if " is not " in condition and not refuses else condition
        # Where a call goes ahead, a null is only an option that the test leaves out.
        nulls = sorted(own.nulls if specimen.is_direct or refuses else [], key=lambda words: words != cause)
        is_surprise = refuses and not specimen.appraisal.differing
        relations = [words for words in own.relations if not (words.endswith("present") and is_surprise)]
        relations = [] if outcome.endswith(" itself") else relations
        # A remark in a helper is in the helper's terms, so the inputs come first there.
        early = telling[: int(not specimen.is_direct)]
        failures = [words for words in own.unusual if words.endswith(" fails")]
        failures = [words for words in own.switches if words.endswith(" fails")] or failures
        cases = [*failures, *nulls, specimen.appraisal.room, cause, *relations[:1], *own.switches]
        if " after " in outcome and not (nulls or own.unusual):
            steps = "".join(f"{step} and " for step in own.steps[:1])
            return Naming((camel_case(outcome.replace(" after ", f" after {steps}", 1)),), is_explained=True)
        # Where the change makes a call refuse anything, no property of the input is to blame.
        is_indifferent = specimen.appraisal.causes.now_refuses_anything
        if is_indifferent and not (nulls or own.unusual or own.steps):
            cases = [_no_nulls(catalog, specimen)]
        # What is wrong with a text shows in the text, but not what is wrong with the objects that a call is given.
        if refuses and not _texts_of(specimen) and (specimen.is_direct or not specimen.appraisal.differing):
            cases += [purpose.remark, purpose.reason_to_leave]
        shows_its_inputs = bool(_texts_of(specimen)) or len(specimen.calls) == 1
        is_explained = not refuses or any(cases) or specimen.is_direct or shows_its_inputs
        is_explained &= specimen.is_direct or all(map(is_legible, _texts_of(specimen)))
        cases += [_in_the_calls_terms(catalog, specimen, purpose)] if not _texts_of(specimen) else []
        cases += [*own.keywords, *early, purpose.remark, *telling[len(early) :]]
        if not any(cases) and not own.steps:
            # One mark that other outcomes share is a false reason, where the whole text is at least a true one.
            whole = [words for words in own.unusual if not ONE_MARK.fullmatch(words)]
            cases = [condition, *whole, *own.overload, *own.kinds, *own.exact, *own.unusual]
        # New behaviour that takes an earlier step comes from that step, and not from the kind of an object.
        if specimen.appraisal.differing and own.steps and not relations:
            outcome, own = f"{outcome} after {own.steps[0]}", replace(own, steps=[])
            cases = [words for words in cases if words not in own.kinds]
        is_in_vain = specimen.appraisal.causes.is_refused_anyway
        sentences = _sentences(
            outcome, [*dict.fromkeys(filter(None, cases))], own, "even after" if is_in_vain else "after"
        )
        spoken = dict.fromkeys(camel_case(_ANY_LETTER.sub(" is one letter", one)) for one in sentences)
        fitting = tuple(name for number, name in enumerate(spoken) if not number or len(name) <= _LONGEST_NAME)
        return Naming(fitting[:_MOST_NAMES], is_explained)

    return [names(*one) for one in zip(specimens, circumstances, outcomes, purposes, strict=True)]


def _no_nulls(catalog: Catalog, specimen: Specimen) -> str:
    members = catalog.operations[specimen.calls[-1].operation].members.items
    names = [member.name for member in members if member.shape.type.kind == "pointer"]
    return (
        f"{' and '.join(names)} {'is' if len(names) == 1 else 'are'} not null"
        if len(names) in (1, 2)
        else "input is valid"
    )


def _texts_of(specimen: Specimen) -> list[bytes]:
    return [value for value in specimen.calls[-1].arguments if isinstance(value, bytes)]


def _gives_only_a_status(catalog: Catalog, specimen: Specimen) -> bool:
    """A call that is there to change an object, leaves it as it was and answers a number other than zero."""
    operation = catalog.operations[specimen.calls[-1].operation]
    status = specimen.outcome.seen.get(call_key(len(specimen.calls) - 1, 0))
    is_unchanged = any(key.startswith("p") for key in specimen.keys) and not specimen.appraisal.shows_a_change
    is_status = isinstance(operation.result.shape, Integer) and not has_word(operation.name, roles.PRINTS)
    return is_status and bool(status) and is_unchanged


def _is_about_an_argument(catalog: Catalog, specimen: Specimen, purpose: Purpose) -> bool:
    """A helper's names mean nothing to a reader of the test, unless the test's own call has them too."""
    members = catalog.operations[specimen.calls[-1].operation].members.items
    return any(purpose.words.startswith(" ".join([*words_of(member.name), "is"])) for member in members)


def _in_the_calls_terms(catalog: Catalog, specimen: Specimen, purpose: Purpose) -> str:
    """A helper's `child is first child` is understood in a test of `delete_child`."""
    words = purpose.inner_words.split()
    is_shared = bool(words) and words[0] in words_of(catalog.operations[specimen.calls[-1].operation].name)[1:]
    return purpose.inner_words if is_shared and words[-1] not in ("set", "null", "zero") else ""


def _sentences(outcome: str, cases: Sequence[str], own: Circumstances, after: str) -> Iterator[str]:
    """All but the first add to it, so that none trades the cause for a detail."""
    steps = [f"{after} {step}" for step in own.steps]
    leads = [*(f"when {case}" for case in cases), *steps, *(f"when {words}" for words in own.overload), ""]
    first = f"{outcome} {leads[0]}"
    yield first
    subjects = {words_of(case)[0] for case in cases[:1]}
    details = [words for words in (*cases[1:], *own.unusual) if words_of(words)[0] not in subjects]
    joint = "and" if leads[0].startswith("when") else "when"
    yield from (f"{first} {joint} {words}" for words in details if words not in first)
    yield from (f"{first} {step}" for step in steps if step not in first)
    for words in (*own.overload, *own.kinds, *own.exact):
        if words not in first:
            yield f"{outcome} when {words}" if _says_more(words, cases[:1]) else f"{first} {joint} {words}"


def _says_more(words: str, lead: Sequence[str]) -> bool:
    """Whether it spells out the very text that the name so far describes by one of its marks."""
    subject = words.partition(" is ")[0]
    leads = (f"{subject} has ", f"{subject} starts with ", f"{subject} ends in ")
    return any(case.startswith(leads) and case.split()[-1] in words.split() for case in lead)
