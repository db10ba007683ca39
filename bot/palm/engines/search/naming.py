"""Name a test after its outcome and the case that brings it about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

from palm.domain.function import Function
from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.circumstances import ONE_MARK, Circumstances, circumstances_of
from palm.engines.search.codec import Codec
from palm.engines.search.distilling import Specimen
from palm.engines.search.outcome import call_key
from palm.engines.search.plainness import is_legible
from palm.engines.search.purposes import Purpose
from palm.engines.search.shapes.buffers import Length
from palm.engines.search.shapes.scalars import Character, Integer
from palm.engines.search.shapes.spoken_outputs import describe_reason, without_place
from palm.engines.search.shapes.spoken_samples import describe_sample
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS, describe_setting
from palm.engines.search.spoken_calls import command_of, is_a_command, spoken_name, texts_given
from palm.engines.search.spoken_outcomes import is_refusal, speak_outcome, speak_subject
from palm.engines.search.vagueness import is_superficial, is_vague, needs_no_case
from palm.engines.search.words import camel_case, has_word, words_of

_LONGEST_NAME = 100
_MOST_NAMES = 5
_BARE_STATUS = re.compile(r"returns +\d+$")
_READ_AFTERWARDS = re.compile(r"returns (?:null|empty text) after ")
_RANGE = re.compile(r" is (?:below|above|at least|at most|not) ")
_POLISH = (
    (r" is a$", " is one letter"),
    (r"(?<=\w)(?:Ptr|_ptr| ptr)\b", ""),
    (r"accepts input when input is (?=[a-z]{4,} [a-z]{3})", "accepts "),
    (r"accepts input when input has ", "accepts input with "),
    (r"accepts input when input (?=ends in |starts with )", "accepts input that "),
    (r" when input is valid$", " even for valid input"),
    (r"^write writes ", "writes "),
    (r"^(writing .*) writes extra ", r"\1 adds "),
    (r" after set (.+?)(?= when \1 is )", ""),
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
    texts = zip(_all_texts(specimen), _all_texts(others[0][0]), strict=False)
    settings = [f"{first}And{camel_case(words)}" for pair in texts if (words := describe_setting(*pair))]
    longer = sorted([*settings[:1], *longer], key=lambda name: all(name in its.names for _, its in others))
    return replace(naming, names=(first, *(name for name in longer if len(name) <= _LONGEST_NAME))[:_MOST_NAMES])


def _all_texts(specimen: Specimen) -> list[bytes]:
    return [value for call in reversed(specimen.calls) for value in call.arguments if isinstance(value, bytes)]


class _Namer:
    def __init__(self, catalog: Catalog, specimen: Specimen, purpose: Purpose) -> None:
        self.call = specimen.calls[-1]
        self.own = circumstances_of(catalog, specimen)
        self.outcome = speak_outcome(catalog, specimen)
        self._specimen = specimen
        self._purpose = purpose
        self._appraisal = specimen.appraisal
        self._operation = catalog.operations[self.call.operation]
        self._command = command_of(catalog, specimen.calls, len(specimen.calls) - 1)
        self._is_a_command = is_a_command(catalog, specimen.calls, len(specimen.calls) - 1)
        self._texts = [value for value in self.call.arguments if isinstance(value, bytes)]
        self._refuses = is_refusal(self.outcome) or self._gives_only_a_status()

    def name(self, telling: Sequence[str]) -> Naming:
        """`telling` are those of its unusual inputs that no test with another outcome has."""
        own, specimen = self.own, self._specimen
        outcome = _BARE_STATUS.sub("fails", self.outcome) if self._gives_only_a_status() else self.outcome
        if _READ_AFTERWARDS.search(outcome) and not (self._nulls() or own.unusual):
            steps = "".join(f"{step} and " for step in own.steps[:1])
            return Naming((camel_case(outcome.replace(" after ", f" after {steps}", 1)),), is_explained=True)
        if specimen.round_trip:
            first = " after ".join([outcome, *own.steps[:1]])
            names = (first, f"{first} when input has {len(self._texts[0])} bytes")
            return Naming(tuple(map(camel_case, names)), is_explained=True)
        if specimen.encoded_input:
            original, is_refused = specimen.encoded_input.original, specimen.encoded_input.fate == "refused"
            case = self._appraisal.room.words or "output is too small" if is_refused else self._cause()
            first = " when ".join(filter(None, [" after ".join([outcome, *own.steps[:1]]), case]))
            names = (
                first,
                f"{first} for {describe_sample(original)}" if is_refused else f"{first} of {len(original)} bytes",
            )
            return Naming(tuple(map(camel_case, names)), is_explained=True)
        causes = self._causes()
        is_described = self._appraisal.differing and any(not is_superficial(words) for words in own.unusual[:1])
        if specimen.preconditions.is_in_error and not self._nulls():
            return self._after_an_error(outcome)
        if not any(causes) and not is_described and (reason := describe_reason(self._message())):
            details = (f"{outcome} when {words}" for words in own.exact[:1])
            quoting = tuple(map(camel_case, (f"{outcome} for {reason}", *details)))
            return Naming(quoting, is_explained=True, message=without_place(self._message()))
        shows_its_inputs = bool(self._texts) or len(specimen.calls) == 1
        has_a_reason = not self._refuses or any(causes) or shows_its_inputs
        is_explained = specimen.is_direct or (has_a_reason and all(map(is_legible, self._texts)))
        cases = [*causes, *self._hints(telling)]
        if not any(cases) and not own.steps and not own.despite:
            cases = self._last_resorts()
        if not any(cases) and not own.steps and self._appraisal.differing and self._refuses:
            cases = [self._no_nulls()]
        # A flag decides only together with the text that it is applied to.
        if own.modes or (own.despite and not any(cases)):
            cases = [words for words in cases if words not in own.modes]
            cases = cases if any(cases) else [words for words in own.unusual if words not in own.modes]
        if needs_no_case(outcome):
            said = [words for words in cases if words.endswith(" character") and words.partition(" has ")[2] in outcome]
            cases = [words for words in cases if not is_superficial(words) and words not in said]
        # New behaviour that takes an earlier step comes from that step, and not from the kind of an object.
        if self._appraisal.differing and own.steps and not self._relations():
            outcome, own = f"{outcome} after {own.steps[0]}", replace(own, steps=[])
            cases = [words for words in cases if words not in own.kinds]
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
        return Naming(fitting[:_MOST_NAMES], is_explained, is_bland, outcome, has_a_cause=any(causes))

    def _steps(self) -> list[str]:
        return [step for words in self.own.steps for step in words.split(" and ")]

    def _after_an_error(self, outcome: str) -> Naming:
        """How the object came to fail is beside the point."""
        subject = speak_subject(self._operation, self._command, is_direct=self._specimen.is_direct)
        if self._specimen.preconditions.clears_the_error:
            first = f"{subject} clears earlier error"
        else:
            first = f"{re.sub('leaves .* unchanged', 'does nothing', outcome)} after an error"
        details = [*(f"when {words}" for words in self.own.overload), *(f"in {step}" for step in self.own.steps)]
        names = (camel_case(f"{first} {words}") for words in ("", *details))
        return Naming(tuple(names)[:_MOST_NAMES], is_explained=True, outcome=outcome)

    def _message(self) -> bytes:
        """A parser's own message says what is wrong with a text better than its marks do."""
        thrown = self._specimen.outcome.seen.get(call_key(len(self._specimen.calls) - 1, "x"))
        return thrown[1] if thrown and self._texts and isinstance(thrown[1], bytes) else b""

    def _causes(self) -> list[str]:
        """Those that the source or an experiment gives, the surest first. Some may be empty."""
        own, nulls = self.own, self._nulls()
        failures = [words for words in own.unusual if words.endswith(" fails")]
        failures = [words for words in own.switches if words.endswith(" fails")] or failures
        reasons = [self._cause(), *self._relations()[:1]]
        # What a comparison looks at inside its two objects is known only to its source.
        reasons = reasons[::-1] if self._operation.compares_objects else reasons
        causes = [
            *failures,
            *nulls,
            self._lack_of_input(),
            self._appraisal.room.words,
            self._malformed(),
            *reasons,
            *own.switches,
        ]
        # Where the change makes a call refuse anything, no property of the input is to blame.
        if self._appraisal.causes.now_refuses_anything and not (nulls or own.unusual or own.steps):
            causes = [self._no_nulls()]
        elif self._appraisal.causes.now_refuses_any_text and len(self._text_names()) == 1 and self._is_plain():
            causes = [f"{self._text_names()[0]} is not empty"]
        # What is wrong with a text shows in the text, but not what is wrong with the objects that a call is given.
        if self._refuses and not self._texts and (self._specimen.is_direct or not self._appraisal.differing):
            reason = self._purpose.reason_to_leave
            is_understood = self._specimen.is_direct or reason.endswith(" is missing")
            causes += [self._purpose.remark, reason if is_understood and not self._is_belied(reason) else ""]
        return causes

    def _lack_of_input(self) -> str:
        if name := self._appraisal.causes.too_short:
            return f"{name if len(name) > 1 else 'input'} is too short"
        codec = Codec.of(self._operation) if has_word(self._operation.name, roles.ENCODES) else None
        is_empty = codec is not None and self.call.arguments[codec.source] == b""
        return f"{self._operation.members.items[codec.source].name} is empty" if codec and is_empty else ""

    def _malformed(self) -> str:
        """What is wrong with encoded bytes cannot be told from how they look."""
        is_alone = len(self._specimen.calls) == 1 and not self._appraisal.differing and not self._cause()
        is_decoder = has_word(self._operation.name, roles.DECODES) and len(self._texts) == 1 and self._texts[0]
        given = zip(self._operation.members.items, self.call.arguments, strict=False)
        numbers = (value for member, value in given if not isinstance(member.shape, Length))
        has_odd_number = any(isinstance(value, int) and value <= 0 for value in numbers)
        is_the_input = is_alone and not has_odd_number and not self._nulls() and not self._appraisal.room.words
        return "input is malformed" if self._refuses and is_decoder and is_the_input else ""

    def _hints(self, telling: Sequence[str]) -> list[str]:
        # A remark in a helper is in the helper's terms, so the inputs come first there.
        early = int(not self._specimen.is_direct)
        inner = "" if self._texts else self._in_the_calls_terms()
        return [
            inner,
            self._argument_at_the_limit(),
            *self.own.keywords,
            *telling[:early],
            self._purpose.remark,
            *telling[early:],
        ]

    def _argument_at_the_limit(self) -> str:
        """Its comment says that the test lies at that limit, so the name gives the value that does."""
        subject = self._purpose.inner_words.partition(" is ")[0] if self._purpose.is_at_a_limit else ""
        given = zip(self._operation.members.items, self.call.arguments, strict=False)
        numbers = ((one, value) for one, value in given if isinstance(one.shape, Integer) and not one.shape.has_effect)
        named = (
            f"{one.name} {one.shape.describe(value)}" for one, value in numbers if words_of(one.name) == subject.split()
        )
        return next(named, "") if self._specimen.is_direct and len(self._specimen.calls) > 1 else ""

    def _last_resorts(self) -> list[str]:
        # One mark that other outcomes share is a false reason, where the whole text is at least a true one.
        own = self.own
        whole = [words for words in own.unusual if not ONE_MARK.fullmatch(words)]
        # Where nothing in the inputs stands out, the function's own condition is the only cause that is known.
        inner = self._purpose.inner_words if self._refuses and self._specimen.is_direct and not whole else ""
        is_about_a_text = any(text not in PLAIN_WORDS for text in self._texts)
        inner = "" if inner.endswith((" set", " zero", " null")) or is_about_a_text else inner
        whole += [words for words in own.unusual if ONE_MARK.fullmatch(words) and self._has_one_mark()]
        resorts = [self._condition(), inner, *whole, *own.overload, *own.kinds, *own.exact, *own.unusual]
        return resorts if any(resorts) else own.state

    def _has_one_mark(self) -> bool:
        return [len(re.findall(rb"\W", text)) for text in _all_texts(self._specimen) if not text.isalnum()] == [1]

    def _condition(self) -> str:
        """A helper's names mean nothing to a reader of the test, unless the test's own call has them too."""
        words, members = self._purpose.words, self._operation.members.items
        is_about_an_argument = any(words.startswith(" ".join([*words_of(one.name), "is"])) for one in members)
        is_understood = self._specimen.is_direct or self._purpose.names_a_limit or is_about_an_argument
        is_idle = any(words_of(words) == [*words_of(name), "is", "null"] for name in self._appraisal.causes.idle)
        is_fit = not is_idle and not self._is_belied(words) and not self._names_its_only_argument()
        return words if is_understood and is_fit and not (self._is_a_command and self._command in words) else ""

    def _is_belied(self, words: str) -> bool:
        """A field or a local variable may be null where the parameter of the same name is not."""
        given = zip(self._operation.members.items, self.call.arguments, strict=False)
        present = (one.name for one, value in given if value is not None)
        return any(words_of(words) == [*words_of(name), "is", "null"] for name in present)

    def _cause(self) -> str:
        return "" if " is not " in self._condition() and not self._refuses else self._condition()

    def _nulls(self) -> list[str]:
        """Where a call goes ahead, a null is only an option that the test leaves out."""
        nulls = self.own.nulls if self._specimen.is_direct or self._refuses else []
        is_idle = not self._appraisal.shows_a_change and not self._specimen.outcome.seen.get(
            call_key(len(self._specimen.calls) - 1, 0)
        )
        if (self._refuses or is_idle) and len(nulls) == 2:
            return [f"{' and '.join(words.removesuffix(' is null') for words in nulls)} are null"]
        return sorted(nulls, key=lambda words: words != self._cause())

    def _relations(self) -> list[str]:
        is_surprise = self._refuses and not self._appraisal.differing
        relations = [words for words in self.own.relations if not (words.endswith("present") and is_surprise)]
        return [] if self.outcome.endswith(" itself") else relations

    def _text_names(self) -> list[str]:
        return [name for name, text in texts_given(self._operation, self.call) if text]

    def _is_plain(self) -> bool:
        return not (self._nulls() or self.own.steps or self.own.relations) and any(map(PLAIN_WORDS.count, self._texts))

    def _names_its_only_argument(self) -> bool:
        """A named constant or a character says more than the range that it lies in."""
        shapes = [member.shape for member in self._operation.members.items if member.name != "this"]
        if len(shapes) != 1 or not _RANGE.search(self._purpose.words):
            return False
        value = self.call.arguments[-1]
        return isinstance(shapes[0], Character) or (isinstance(shapes[0], Integer) and shapes[0].has_a_name_for(value))

    def _no_nulls(self) -> str:
        names = [member.name for member in self._operation.members.items if member.shape.type.kind == "pointer"]
        if len(names) not in (1, 2):
            return "input is valid"
        return f"{' and '.join(names)} {'is' if len(names) == 1 else 'are'} not null"

    def _gives_only_a_status(self) -> bool:
        """A call that is there to change an object, changes none and answers a number other than zero."""
        operation, specimen = self._operation, self._specimen
        status = specimen.outcome.seen.get(call_key(len(specimen.calls) - 1, 0))
        has_no_object = operation.changes_first and operation.acts_on(self.call) is None
        is_unchanged = any(key.startswith("p") for key in specimen.keys) and not self._appraisal.shows_a_change
        is_status = isinstance(operation.result.shape, Integer) and not roles.prints(operation.name)
        return is_status and bool(status) and (is_unchanged or has_no_object)

    def _in_the_calls_terms(self) -> str:
        """A helper's `child is first child` is understood in a test of `delete_child`."""
        words = self._purpose.inner_words.split()
        is_shared = bool(words) and words[0] in words_of(self._operation.name)[1:]
        return self._purpose.inner_words if is_shared and words[-1] not in ("set", "null", "zero") else ""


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
    yield first
    subjects = {words_of(case)[0] for case in cases[:1]}
    details = [words for words in (*cases[1:], *own.unusual) if words_of(words)[0] not in subjects]
    yield from (f"{first} {joint} {words}" for words in details if words not in first)
    yield from (f"{first} {lead}" for lead in (*despite, *steps) if lead not in first)
    for words in (*own.overload, *own.kinds, *own.exact):
        if words not in first:
            yield f"{outcome} when {words}" if _says_more(words, cases[:1]) else f"{first} {joint} {words}"


def _with_flags(words: str) -> str:
    return f"with {words.partition(' is ')[2]}"


def _says_more(words: str, lead: Sequence[str]) -> bool:
    """Whether it spells out the very text that the name so far describes by one of its marks."""
    subject = words.partition(" is ")[0]
    if any(case.startswith(f"{subject} is in ") for case in lead):
        return True
    leads = (f"{subject} has ", f"{subject} starts with ", f"{subject} ends in ")
    return any(case.startswith(leads) and case.split()[-1] in words.split() for case in lead)
