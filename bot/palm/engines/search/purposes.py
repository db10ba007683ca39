"""What sets a test apart from the others of its function: the condition that it takes and few of them do."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from palm.domain.mutant import Condition, Faults, Mutant
from palm.engines.search.specimen import Specimen
from palm.engines.search.spoken_conditions import as_code, as_words
from palm.engines.search.words import words_of

_MOVES_A_LIMIT = ("boundary", "constant")
_LONGEST_CODE = 80
_MOST_WITH_ONE_COMMENT = 2
"""A case that more tests take is not what any of them adds."""
_ORDERING = re.compile(r" [<>]=? ")
_LOOP_BOUND = re.compile(r"[ijk] <")
_NAMED_LIMIT = re.compile(r"\b(?:[A-Z\d]+_)*(?:MIN|MAX|LIMIT)(?:_[A-Z\d]+)*\b(?! ?\()")
_BARE_TEST = re.compile(r"[(!* ]*\w+(?:(?:->|\.)\w+| (?:&&|\|\|) \w+)*( [!=]= (NULL|nullptr|0))?[) ]*")
_FIELD = re.compile(r"^[(! ]*\w+->\w+\b(?! ?\()")
_STEP = re.compile(r"[(! ]*[\w:]+ ?\((?:[^,]*,){2}.*")
"""A call with several arguments is a piece of the work, and no property of the input."""
_FAILED_CALL = re.compile(r"![( ]*(?:\w+::)*([A-Za-z]\w*) ?\([^=<>]*")
_STEPS = {"to": "conversion fails", "convert": "conversion fails", "parse": "parsing fails", "read": "reading fails"}
_PLAIN_REMARK = re.compile(r"(?:[A-Za-z]+[ -]){1,6}[A-Za-z]+\.?")


@dataclass(frozen=True)
class Purpose:
    """`words` continue "when", and are empty if they would name something that a caller cannot see."""

    words: str = ""
    remark: str = ""
    """The author's own comment on the case."""
    comment: str = ""
    names_a_limit: bool = False
    """Such words are understood wherever in the library the condition stands."""
    reason_to_leave: str = ""
    """The condition of the early exit that it takes, in the function's own terms."""
    inner_words: str = ""
    """The condition in the function's own terms, whether or not a caller can see them."""
    change: str = ""
    """For a test of new behaviour, the case in the source that it comes from."""
    is_at_a_limit: bool = False
    reads_a_field: bool = False
    """Whether `words` are about a field of an argument, which the test may never mention."""
    present: str = ""
    """For a test of new behaviour, the pointer for which the edited line now leaves because it is not null."""
    leaves_early: bool | None = None
    """Whether the function takes one of its early exits. None where it comes to none."""


def find_purposes(specimens: Sequence[Specimen], faults: Faults) -> list[Purpose]:
    known = {condition.number: condition for condition in faults.conditions}
    mutants = {mutant.number: mutant for mutant in faults.mutants}
    spellings = Counter((condition.function, condition.text) for condition in faults.conditions)
    taken = [_decisions(specimen, known) for specimen in specimens]
    tests = Counter(specimen.function.id for specimen in specimens)
    takers: dict[str, Counter[int]] = defaultdict(Counter)
    for specimen, decisions in zip(specimens, taken, strict=True):
        takers[specimen.function.id].update(decisions)

    def purpose(specimen: Specimen, decisions: list[int]) -> Purpose:
        if specimen.appraisal.differing and (changed := _on_changed_line(specimen, decisions, known)):
            condition, holds = known[abs(changed)], changed > 0
            own = _describe(condition, holds=holds, is_helper=not specimen.is_direct)
            is_the_case = _settles_something(condition, holds=holds) or (holds and condition.exits)
            present = own.inner_words if holds and condition.exits and own.inner_words.endswith(" is not null") else ""
            own = replace(own, present=present) if is_the_case else Purpose()
            # That one part of a longer condition is false says nothing of the part that matters.
            is_a_part = (
                sum((one.function, one.line) == (condition.function, condition.line) for one in known.values()) > 1
            )
            parts = [one for one in decisions if known[abs(one)].line == condition.line and -one not in decisions]
            if holds and len(parts) > 1 and min(parts) > 0 and (whole := _as_joint_case([known[one] for one in parts])):
                return replace(own, change=whole)
            return replace(own, change="" if is_a_part and not holds else _as_case(condition, holds))
        count = takers[specimen.function.id]
        # A loop takes its condition both ways, which says nothing about the case.
        one_way = [one for one in decisions if -one not in decisions]
        # A function's only test may still be about the exit that it takes.
        is_alone = tests[specimen.function.id] == 1
        decisive = [one for one in one_way if count[one] <= count[-one] or (is_alone and one > 0 and known[one].exits)]
        decisive = [one for one in decisive if _settles_something(known[abs(one)], holds=one > 0)]
        # A length that is handed back as it came shows neither side of a limit on it.
        if specimen.appraisal.causes.echoed.isidentifier():
            decisive = [one for one in decisive if specimen.appraisal.causes.echoed not in known[abs(one)].text]
        met = [known[abs(one)] for one in decisions]
        limit = _pinned_limit(met, [mutants[number] for number in sorted(specimen.caught)])
        limit = limit if specimen.is_direct else None
        if not decisive or (limit and min(count[one] for one in decisive) > 1):
            code = as_code(limit.text, holds=True) if limit else ""
            sides = [one > 0 for one in decisions if limit and abs(one) == limit.number]
            side = as_words(limit.text, sides[0]) if limit and len(sides) == 1 else ""
            return Purpose(
                comment=code and _quoting("Lies at the limit in", code),
                inner_words=side,
                is_at_a_limit=bool(limit),
            )
        # Of those that are equally rare, the first is the cause and the others follow from it.
        rarest = min(decisive, key=lambda one: count[one])
        exits = [one for one in decisive if one > 0 and known[one].exits]
        cause = exits[-1] if exits and not specimen.appraisal.shows_a_change else rarest
        own = _describe(known[abs(cause)], holds=cause > 0, is_helper=not specimen.is_direct)
        # A reader could not tell which of two conditions with one text is meant.
        is_ambiguous = spellings[specimen.function.id, known[abs(cause)].text] > 1
        own = replace(own, is_at_a_limit=bool(limit))
        # A comment may claim only a case that the checks would tell from its opposite.
        is_unproven = abs(cause) in specimen.unheeded
        return replace(own, comment="") if is_ambiguous or is_unproven or count[cause] > _MOST_WITH_ONE_COMMENT else own

    return [
        replace(purpose(specimen, decisions), leaves_early=_leaves_early(decisions, known))
        for specimen, decisions in zip(specimens, taken, strict=True)
    ]


def _decisions(specimen: Specimen, known: dict[int, Condition]) -> list[int]:
    """Those in its function, during the last call that got there."""
    by_call = (
        [one for one in own if abs(one) in known and known[abs(one)].function == specimen.function.id]
        for own in reversed(specimen.outcome.decisions)
    )
    return next(filter(None, by_call), [])


def _leaves_early(decisions: Sequence[int], known: dict[int, Condition]) -> bool | None:
    return max((one > 0 for one in decisions if known[abs(one)].exits), default=None)


def _on_changed_line(specimen: Specimen, decisions: list[int], known: dict[int, Condition]) -> int:
    """The last decision that it takes one way only, in a line that was edited. Zero if there is none."""
    edited = [one for one in decisions if known[abs(one)].line in specimen.function.changed_lines]
    return next((one for one in reversed(edited) if -one not in edited), 0)


def _as_case(condition: Condition, holds: bool) -> str:
    quoted = _quoted(as_code(condition.text, holds=True))
    return quoted and f"{quoted} is {'true' if holds else 'false'}"


def _as_joint_case(parts: Sequence[Condition]) -> str:
    """The last of several that hold is only half of the case."""
    codes = [as_code(part.text, holds=True) for part in parts]
    return f"{' and '.join(map(_quoted, codes))} are true" if _quoted(" ".join(codes)) else ""


def _settles_something(condition: Condition, *, holds: bool) -> bool:
    """Getting past a check is what most tests do, and no case of its own."""
    if condition.passes_on == holds or "&&" in condition.text or "||" in condition.text:
        return False
    return not as_words(condition.text, holds).endswith(" is not null")


def _pinned_limit(conditions: Sequence[Condition], caught: Sequence[Mutant]) -> Condition | None:
    """An ordering whose sign or constant cannot move without this test noticing."""
    moved = [mutant for mutant in caught if mutant.operator in _MOVES_A_LIMIT]
    orderings = (condition for condition in conditions if _ORDERING.search(condition.text))
    orderings = (condition for condition in orderings if not _LOOP_BOUND.match(condition.text))
    return next((c for c in orderings if any(m.line == c.line and m.original in c.text for m in moved)), None)


def _quoting(lead: str, code: str, ending: str = "") -> str:
    return f"{lead} {quoted}{ending}." if (quoted := _quoted(code)) else ""


def _quoted(code: str) -> str:
    return f"`{code}`" if len(code) <= _LONGEST_CODE and code.isprintable() else ""


def _describe(condition: Condition, *, holds: bool, is_helper: bool) -> Purpose:
    is_bare = (condition.reads_internals or is_helper) and _BARE_TEST.fullmatch(condition.text)
    comment = (
        "" if is_bare or _STEP.fullmatch(condition.text) or " = " in condition.text else _covering(condition, holds)
    )
    words = inner_words = as_words(condition.text, holds)
    leaves = holds and condition.exits and not words.endswith((" set", " zero"))
    reason = re.sub(r" is null$", " is missing", words) if leaves else ""
    names_a_limit = bool(_ORDERING.search(condition.text) and _NAMED_LIMIT.search(condition.text))
    words = "" if condition.reads_internals and not words.endswith(" empty") and not names_a_limit else words
    # A helper's flag is set by its caller, and not by the test.
    words = "" if is_helper and words.endswith(" set") else words
    has_remark = holds and _PLAIN_REMARK.fullmatch(condition.remark)
    remark = condition.remark.replace("-", " ") if has_remark else _failed_step(condition, holds)
    return Purpose(
        words, remark, comment, names_a_limit, reason, inner_words, reads_a_field=bool(_FIELD.search(condition.text))
    )


def _covering(condition: Condition, holds: bool) -> str:
    """Quotes only what the source has, since a reader will look for it there."""
    code = as_code(condition.text, holds)
    if code in condition.text:
        return _quoting("Covers the case", code)
    # Two negations are harder to read than no comment, and a count that "is false" reads oddly.
    if "!" in condition.text or condition.text.isidentifier():
        return ""
    return _quoting("Covers the case where", as_code(condition.text, holds=True), " is false")


def _failed_step(condition: Condition, holds: bool) -> str:
    call = _FAILED_CALL.fullmatch(as_code(condition.text, holds))
    return _STEPS.get(words_of(call[1])[0], "") if call else ""
