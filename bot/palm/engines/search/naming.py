"""Name a test after its outcome and the case that brings it about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

from palm.domain.function import Function
from palm.engines.search.cases import Cases, is_about_newness
from palm.engines.search.catalog import Catalog
from palm.engines.search.circumstances import Circumstances, all_texts
from palm.engines.search.outcome import call_key
from palm.engines.search.plainness import is_legible, missing_closers
from palm.engines.search.purposes import Purpose
from palm.engines.search.shapes.spoken_outputs import describe_reason, without_place
from palm.engines.search.shapes.spoken_samples import describe_sample
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS, describe_setting
from palm.engines.search.specimen import Specimen
from palm.engines.search.spoken_calls import spoken_name
from palm.engines.search.spoken_outcomes import speak_subject
from palm.engines.search.vagueness import is_superficial, is_vague, needs_no_case
from palm.engines.search.words import camel_case, words_of

_LONGEST_NAME = 100
_MOST_NAMES = 5
_BARE_STATUS = re.compile(r"returns +\d+$")
_READ_AFTERWARDS = re.compile(r"returns (?:null|empty text) after ")
_BY_ITS_LENGTH = re.compile(r" has \d+ bytes$")
_BY_ITS_SIZE = re.compile(r"(.+) (?:has \d+ digits|is huge|is very negative)")
_NAMES_AN_END = re.compile(rb"end|eof|clos|termin|finish|missing|expect", re.IGNORECASE)
_PLAIN_WORD = f"(?:{b'|'.join(PLAIN_WORDS).decode()})"
_SWITCHED = {"true": "on", "false": "off"}
_POLISH = (
    (r" is a$", " is one letter"),
    (r"(?<=\w)(?:Ptr|_ptr| ptr)\b", ""),
    (r"accepts input when input is (?=[a-z]{4,} [a-z]{3})", "accepts "),
    (r"accepts input when input has ", "accepts input with "),
    (r"accepts input when input (?=ends in |starts with )", "accepts input that "),
    (r" when input is valid$", " even for valid input"),
    (r"starts with defaults when (.*) holds stale bytes", r"overwrites stale bytes in \1"),
    (r"^write writes ", "writes "),
    (r"\bwhen when\b", "when"),
    (r" when in (?=is |has |starts |ends )", " when input "),
    (rf" is {_PLAIN_WORD} then {_PLAIN_WORD}$", " has 2 texts"),
    (r" is (?:2 then 3|2 ?point ?5 then 1 ?point ?5)$", " has 2 numbers"),
    (r"sets elements to (?=empty)", "ends up "),
    (r"sets elements to ", "ends up with "),
    (r"^(writing .*) writes extra ", r"\1 adds "),
    (r" after set (.+?)(?= when \1 is )", ""),
    (r"(never calls (\w+)) when (?:\w+ )?\2 succeeds$", r"\1 even when it is given"),
    (r"(calls (\w+)) when (?:\w+ )?\2 succeeds$", r"\1 when it is given"),
)


def suite_name(function: Function, classes: Set[str]) -> str:
    *scopes, own = function.name.replace("::operator", "\0operator").replace("::", "\0").split("\0")
    owner = scopes[-1] if scopes and (scopes[-1][:1].isupper() or scopes[-1] in classes) else ""
    own = "constructor" if own == owner else "destructor" if own.startswith("~") else spoken_name(own)
    joined = "".join(part[:1].upper() + part[1:] for part in f"{owner} {own}".replace("_", " ").split())
    return "".join(filter(str.isalnum, joined.encode("ascii", "ignore").decode())) + "Test"


@dataclass(frozen=True)
class Naming:
    names: tuple[str, ...]
    """The best one, and then longer ones for where a delivered test has that already."""
    is_explained: bool
    """False where a caller refuses for no reason that could be put into words, or is given illegible bytes."""
    is_vague: bool = False
    outcome: str = ""
    message: bytes = b""
    """The part of an exception's message that the name quotes, and that the test therefore has to check."""
    has_a_cause: bool = True
    """False where the name only describes the inputs, as no reason for the outcome was found."""


def name_tests(catalog: Catalog, specimens: Sequence[Specimen], purposes: Sequence[Purpose]) -> list[Naming]:
    namers = [_Namer(catalog, specimen, purpose) for specimen, purpose in zip(specimens, purposes, strict=True)]
    # What holds for tests with different outcomes cannot be the reason for either.
    ends: defaultdict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for namer in namers:
        for words in namer.own.unusual:
            ends[namer.call.operation, words][namer.outcome] += 1
    namings = [
        namer.name([words for words in namer.own.unusual if len(ends[namer.call.operation, words]) == 1])
        for namer in namers
    ]
    namesakes: defaultdict[tuple[str, str], list[tuple[Specimen, Naming]]] = defaultdict(list)
    for specimen, naming in zip(specimens, namings, strict=True):
        namesakes[specimen.function.id, naming.names[0]].append((specimen, naming))
    return [
        _set_apart(specimen, naming, namesakes[specimen.function.id, naming.names[0]])
        for specimen, naming in zip(specimens, namings, strict=True)
    ]


def _set_apart(specimen: Specimen, naming: Naming, namesakes: Sequence[tuple[Specimen, Naming]]) -> Naming:
    """A detail that its namesakes have too would pass for the difference between them."""
    others = [(other, its) for other, its in namesakes if other is not specimen]
    if not others:
        return naming
    first, *longer = naming.names
    texts = zip(all_texts(specimen), all_texts(others[0][0]), strict=False)
    settings = [f"{first}And{camel_case(words)}" for pair in texts if (words := describe_setting(*pair))]
    longer = sorted([*settings[:1], *longer], key=lambda name: all(name in its.names for _, its in others))
    return replace(naming, names=(first, *(name for name in longer if len(name) <= _LONGEST_NAME))[:_MOST_NAMES])


class _Namer:
    def __init__(self, catalog: Catalog, specimen: Specimen, purpose: Purpose) -> None:
        self._cases = Cases(catalog, specimen, purpose)
        self.call, self.own, self.outcome = self._cases.call, self._cases.own, self._cases.outcome
        self._specimen = specimen
        self._purpose = purpose
        self._appraisal = specimen.appraisal

    def name(self, telling: Sequence[str]) -> Naming:
        """`telling` are those of its unusual inputs that no test with another outcome has."""
        own, specimen = self.own, self._specimen
        outcome = _BARE_STATUS.sub("fails", self.outcome) if self._cases.gives_only_a_status() else self.outcome
        if _READ_AFTERWARDS.search(outcome) and not (self._cases.nulls() or own.unusual):
            steps = "".join(f"{step} and " for step in own.steps[:1])
            return Naming((camel_case(outcome.replace(" after ", f" after {steps}", 1)),), is_explained=True)
        if self._appraisal.differing and " never calls " in outcome and not (self._cases.texts or own.steps):
            return Naming((camel_case(f"{outcome} even when it is given"),), is_explained=True, outcome=outcome)
        if ignored := self._appraisal.causes.ignored:
            first = f"{self._subject()} ignores {ignored}"
            names = (first, *(f"{first} when {words}" for words in own.exact[:1]))
            return Naming(tuple(map(camel_case, names)), is_explained=True, outcome=first)
        if specimen.round_trip:
            # With an option, the plainest text is no part of the case.
            outcome = outcome.replace(" text without repeats", "") if self._cases.options() else outcome
            first = " when ".join(filter(None, [" after ".join([outcome, *own.steps[:1]]), self._cases.options()]))
            joint = "and" if " when " in first else "when"
            settings = [words for words in own.exact if re.search(r" is \d+$", words) and words not in first][:1]
            sizes = (*settings, f"input has {len(self._cases.texts[0])} bytes")
            return Naming(
                tuple(map(camel_case, (first, *(f"{first} {joint} {one}" for one in sizes)))), is_explained=True
            )
        if specimen.encoded_input:
            original, is_refused = specimen.encoded_input.encoding.original, specimen.encoded_input.fate == "refused"
            case = self._appraisal.room.words or "output is too small" if is_refused else self._cases.cause()
            case = (
                case if is_refused or specimen.encoded_input.encoding.history else self._cases.idle_dictionary() or case
            )
            first = " when ".join(filter(None, [" after ".join([outcome, *own.steps[:1]]), case]))
            names = (
                first,
                f"{first} for {describe_sample(original)}" if is_refused else f"{first} of {len(original)} bytes",
            )
            return Naming(tuple(map(camel_case, names)), is_explained=True)
        # The error's own name has said that already.
        if specimen.error_code and "too small" in outcome and self._appraisal.room.words.endswith(" too small"):
            return self._for_lack_of_room(outcome)
        causes = self._cases.causes()
        is_described = self._appraisal.differing and any(not is_superficial(words) for words in own.unusual[:1])
        if specimen.preconditions.is_in_error and not self._cases.nulls():
            return self._after_an_error(outcome)
        # The message is then beside the point, which is that an ordinary text no longer passes.
        if (
            self._appraisal.differing
            and self._message()
            and self._cases.texts[0] in PLAIN_WORDS
            and len(specimen.calls) == 1
        ):
            return Naming((camel_case(f"{outcome} even for plain text"),), is_explained=True, outcome=outcome)
        if not any(causes) and not is_described and (reason := describe_reason(self._message())):
            details = (f"{outcome} when {words}" for words in own.exact[:1])
            quoting = tuple(map(camel_case, (f"{outcome} for {reason}", *details)))
            return Naming(quoting, is_explained=True, message=without_place(self._message()))
        shows_its_inputs = bool(self._cases.texts) or len(specimen.calls) == 1
        has_a_reason = not self._cases.refuses or any(causes) or shows_its_inputs
        is_explained = specimen.is_direct or (has_a_reason and all(map(is_legible, self._cases.texts)))
        cases = [*causes, *self._cases.hints(telling)]
        if not any(cases) and not own.steps and not own.despite:
            cases = self._cases.last_resorts()
        if not any(cases) and not own.steps and self._appraisal.differing and self._cases.refuses:
            cases = [self._cases.no_nulls()]
        # A flag decides only together with the text that it is applied to.
        if own.modes or (own.despite and not any(cases)):
            cases = [words for words in cases if words not in own.modes]
            cases = cases if any(cases) else [words for words in own.unusual if words not in own.modes]
        if needs_no_case(outcome):
            said = [words for words in cases if words.endswith(" character") and words.partition(" has ")[2] in outcome]
            said += [words for words in cases if words.endswith(" quote") and " quote" in outcome]
            said += [words for words in cases if words in outcome or _is_about_a_comment(words, outcome)]
            cases = [words for words in cases if not is_superficial(words) and words not in said]
        # New behaviour that takes an earlier step comes from that step, and not from the kind of an object.
        if self._appraisal.differing and own.steps and not self._cases.relations():
            outcome = outcome if " after " in outcome else f"{outcome} after {own.steps[0]}"
            own = replace(own, steps=[])
            cases = [words for words in cases if words not in own.kinds]
        # A buffer that is too small is refused without any steps, so their reader has to be told that they are meant.
        elif self._appraisal.room.half_written and self._appraisal.room.words and own.steps:
            outcome, own = f"{outcome} after {own.steps[0]}", replace(own, steps=own.steps[1:])
        # The base took it, so being unknown or of some length is not why it is refused.
        if self._appraisal.differing and self._cases.refuses:
            cases = [words.replace(" has unknown ", " has ") for words in cases]
            cases = ["input is valid" if _BY_ITS_LENGTH.search(words) and not any(causes) else words for words in cases]
        cases = self._for_new_behaviour(cases) if self._appraisal.differing else cases
        after = "even after" if self._appraisal.causes.is_refused_anyway else "after"
        sentences = _sentences(outcome, [*dict.fromkeys(filter(None, cases))], own, after)
        spoken = dict.fromkeys(camel_case(_polished(one)) for one in sentences)
        fitting = tuple(name for number, name in enumerate(spoken) if not number or len(name) <= _LONGEST_NAME)
        case = next(filter(None, cases), "")
        # A name that is a list of calls leaves the reader to work out what they come to.
        is_a_list = not case and len(self._steps()) > 1 and not specimen.is_direct
        # Through a caller, what a text looks like does not say why it belongs to this function.
        is_by_looks = bool(case) and (is_superficial(case) or case.endswith(" is plain text"))
        is_unrelated = is_by_looks and not (specimen.is_direct or self._appraisal.differing or needs_no_case(outcome))
        is_bland = not any(causes) and (is_a_list or is_unrelated or is_vague(outcome, case))
        # Any other flaw in the text would throw the same type.
        is_its_own = self._purpose.leaves_early and not specimen.is_direct and describe_reason(self._message())
        message = without_place(self._message()) if is_its_own else b""
        return Naming(fitting[:_MOST_NAMES], is_explained, is_bland, outcome, message, has_a_cause=any(causes))

    def _for_new_behaviour(self, cases: Sequence[str]) -> list[str]:
        """Other numbers of that size or length behave as they did, and what a command writes is its own case."""
        exact = {words.partition(" is ")[0]: words for words in self.own.exact}
        cases = [exact.get(found[1], one) if (found := _BY_ITS_SIZE.fullmatch(one)) else one for one in cases]
        is_plain_command = self._cases.command and " reports " not in self.outcome and not self._cases.refuses
        return [one for one in cases if not (is_plain_command and one in self.own.state and is_about_newness(one))]

    def _for_lack_of_room(self, outcome: str) -> Naming:
        steps, options = self._steps(), self._cases.options()
        plain = f"{outcome} when {self._appraisal.room.words}"
        first = f"{outcome} when {options}" if options else f"{outcome} after {steps[-1]}" if steps else plain
        names = (first, *(f"{first} and {words}" for words in self.own.exact[:1]))
        return Naming(tuple(map(camel_case, names)), is_explained=True, outcome=outcome)

    def _subject(self) -> str:
        return speak_subject(self._cases.operation, self._cases.command, is_direct=self._specimen.is_direct)

    def _steps(self) -> list[str]:
        return [step for words in self.own.steps for step in words.split(" and ")]

    def _after_an_error(self, outcome: str) -> Naming:
        """How the object came to fail is beside the point."""
        if self._specimen.preconditions.clears_the_error:
            kept = re.search(r"\bkeeps .+", outcome) if self._appraisal.keeps_differing else None
            first = f"{self._subject()} clears earlier error{f' but {kept[0]}' if kept else ''}"
        else:
            first = f"{re.sub('leaves .* unchanged', 'does nothing', outcome)} after an error"
        details = [*(f"when {words}" for words in self.own.overload), *(f"in {step}" for step in self.own.steps)]
        names = (camel_case(f"{first} {words}") for words in ("", *details))
        return Naming(tuple(names)[:_MOST_NAMES], is_explained=True, outcome=outcome)

    def _message(self) -> bytes:
        """A parser's own message says what is wrong with a text better than its marks do."""
        thrown = self._specimen.outcome.seen.get(call_key(len(self._specimen.calls) - 1, "x"))
        message: bytes = thrown[1] if thrown and self._cases.texts and isinstance(thrown[1], bytes) else b""
        # Any other message for a text that is cut short comes of where the parser happens to stop.
        return b"" if any(map(missing_closers, self._cases.texts)) and not _NAMES_AN_END.search(message) else message


def _is_about_a_comment(*phrases: str) -> bool:
    return all(phrase.endswith(" comment") for phrase in phrases)


def _polished(sentence: str) -> str:
    for pattern, replacement in _POLISH:
        sentence = re.sub(pattern, replacement, sentence)
    return sentence


def _sentences(outcome: str, cases: Sequence[str], own: Circumstances, after: str) -> Iterator[str]:
    """All but the first add to it, so that none trades the cause for a detail."""
    steps = [f"{after} {step}" for step in own.steps]
    despite = [f"even {_with_flags(words)}" for words in own.despite]
    leads = [*(f"when {case}" for case in cases), *despite, *steps, *(f"when {words}" for words in own.overload), ""]
    first = f"{outcome} {leads[0]}"
    joint = "and" if leads[0].startswith("when") else "when"
    first += "".join(f" {_with_flags(words)}" for words in own.modes[:1] if words not in first)
    if cases:
        first += "".join(f" {words}" for words in despite[:1])
    yield first
    subjects = {words_of(case)[0] for case in cases[:1]}
    details = [words for words in (*cases[1:], *own.unusual) if words_of(words)[0] not in subjects]
    yield from (f"{first} {joint} {words}" for words in details if words not in first)
    yield from (f"{first} {lead}" for lead in (*despite, *steps) if lead not in first)
    for words in (*own.overload, *own.kinds, *own.exact):
        if words not in first:
            yield f"{outcome} when {words}" if _says_more(words, cases[:1]) else f"{first} {joint} {words}"


def _with_flags(words: str) -> str:
    name, _, value = words.partition(" is ")
    return f"with {name} {_SWITCHED[value]}" if value in _SWITCHED else f"with {value}"


def _says_more(words: str, lead: Sequence[str]) -> bool:
    """Whether it spells out the very text that the name so far describes by one of its marks."""
    subject = words.partition(" is ")[0]
    if any(case.startswith(f"{subject} is in ") for case in lead):
        return True
    leads = (f"{subject} has ", f"{subject} starts with ", f"{subject} ends in ")
    return any(case.startswith(leads) and case.split()[-1] in words.split() for case in lead)
