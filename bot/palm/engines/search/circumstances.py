"""What is special about a test's inputs, in words that continue "when"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from palm.domain.api import Callable
from palm.engines.search import roles
from palm.engines.search.by_address import empty_head
from palm.engines.search.catalog import Catalog
from palm.engines.search.operations import FunctionCall, Operation
from palm.engines.search.outcome import call_key
from palm.engines.search.parameter_names import telling_parameters
from palm.engines.search.relations import relations_in
from palm.engines.search.sequence import Call, Kind
from palm.engines.search.setups import FakeConstruction
from palm.engines.search.shapes.buffers import Length
from palm.engines.search.shapes.files import OpenFile, Path
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.objects import ObjectArgument
from palm.engines.search.shapes.scalars import Integer
from palm.engines.search.shapes.spoken_texts import describe_text, has_keyword
from palm.engines.search.specimen import Specimen
from palm.engines.search.spoken_calls import command_of, short_name
from palm.engines.search.spoken_inputs import is_filler, speak_inputs, without_filler
from palm.engines.search.spoken_objects import makes_a_new_one, speak_contents, speak_newness, speak_objects
from palm.engines.search.variable_names import product_noun
from palm.engines.search.words import has_word, unqualified, words_of

ONE_MARK = re.compile(r"(\w+) (?:has|starts with) (?:slash|colon|dot|minus|plus|comma|space|underscore)")
_ONE_CHARACTER = re.compile(r" is (?:newline|tab|quote|backslash|carriage return|control character)$")
_ROUTINE_STEP = re.compile(r"(?:begin|end|open|close) \w+|bool|number|character|text|key|value")
"""Any output takes such steps, so another one is the likelier cause."""
_COUNTS = re.compile(r" (?:has|array of) (?:one|\d+) (?:key|item|number)s?$")


@dataclass(frozen=True)
class Circumstances:
    """Each list has the most telling first."""

    nulls: list[str]
    switches: list[str]
    """Flags and earlier settings that were found to decide the result."""
    relations: list[str]
    keywords: list[str]
    """Words in a text that say what is asked of the call."""
    unusual: list[str]
    """What shrinking could not make plain, and so has to be as it is."""
    steps: list[str]
    """The earlier calls that changed something. They continue "after"."""
    overload: list[str]
    exact: list[str]
    kinds: list[str]
    """What each object is, whether or not that matters."""
    modes: list[str]
    """Flags without which the outcome would be another."""
    despite: list[str]
    """Flags that are set, and change nothing."""
    state: list[str]
    """What can still be said where nothing else is special."""


def circumstances_of(catalog: Catalog, specimen: Specimen) -> Circumstances:
    call = specimen.calls[-1]
    operation = catalog.operations[call.operation]
    causes = specimen.appraisal.causes
    given = list(zip(operation.members.items, operation.domain.parts, call.arguments, strict=False))
    nulls = [
        f"{member.name} is null"
        for member, domain, value in given
        if domain.kind == Kind.OPTIONAL and value is None and not domain.absence_is_plain
        if member.name not in causes.idle
    ]
    switches = [f"{one.name} {one.shape.describe(value)}" for one, _, value in given if one.name in causes.switches]
    switches += filter(None, (_setting(catalog, specimen.calls[index]) for index in causes.settings))
    idle = {f"{name} is null" for name in causes.idle}
    if any(
        isinstance(without_null(one.shape), OpenFile | Path)
        and (
            (key := call_key(len(specimen.calls) - 1, place)) in specimen.keys
            or (isinstance(content := specimen.outcome.seen.get(key), bytes) and content)
        )
        for place, one in enumerate(operation.members.items, 1)
    ):
        idle |= {"file is empty", "file content is empty"}
    own, earlier = speak_inputs(catalog, specimen, exact=False)
    objects = list(speak_objects(catalog, specimen, every=False))
    empty = [words for words in objects if " is empty" in words and not operation.parses]
    others = [words for words in objects if " is empty" not in words]
    last, before = speak_inputs(catalog, specimen, exact=True)
    # One mark says little of a short text that has several, and a mere count says less than anything else.
    spelled = {words.partition(" is ")[0]: words for words in last if len(words.partition(" is ")[2].split()) == 3}
    if not has_one_mark(specimen):
        own = [spelled.get(found[1], words) if (found := ONE_MARK.fullmatch(words)) else words for words in own]
    marked = [words for words in earlier if _ONE_CHARACTER.search(words)]
    unusual = sorted(
        dict.fromkeys(words for words in (*own, *empty, *marked, *others, *earlier) if words not in idle),
        key=lambda words: bool(_COUNTS.search(words)),
    )
    last = [words for words in last if words not in idle]
    exact = [*map(without_filler, last), *(words for words in before if not is_filler(words))]
    relations = list(relations_in(catalog, specimen))
    kinds = [] if operation.parses else list(speak_objects(catalog, specimen, every=True))
    texts = (text for one in specimen.calls for text in one.arguments if isinstance(text, bytes) and has_keyword(text))
    endings = tuple(map(describe_text, texts))
    keywords = [words for words in unusual if words.endswith(endings)]
    steps = _steps(catalog, specimen)
    # `set_bom(true)` is said in full by the step.
    unusual = [
        words
        for words in unusual
        if not (words in earlier and words.endswith(" is true") and any(step.startswith("set ") for step in steps[:1]))
    ]
    overload = [] if command_of(catalog, specimen.calls, len(specimen.calls) - 1) else _overload(catalog, operation)
    modes, despite = (list(_set_flags(catalog, specimen, idle=is_idle)) for is_idle in (False, True))
    return Circumstances(
        nulls,
        switches,
        relations,
        keywords,
        unusual,
        steps,
        overload,
        exact,
        kinds,
        modes,
        despite,
        list(_state(catalog, specimen)),
    )


def all_texts(specimen: Specimen) -> list[bytes]:
    return [value for call in reversed(specimen.calls) for value in call.arguments if isinstance(value, bytes)]


def has_one_mark(specimen: Specimen) -> bool:
    return [len(re.findall(rb"\W", text)) for text in all_texts(specimen) if not text.isalnum()] == [1]


def _state(catalog: Catalog, specimen: Specimen) -> Iterator[str]:
    if specimen.appraisal.causes.has_an_indifferent_text:
        return
    calls = specimen.calls
    members = catalog.operations[calls[-1].operation].members.items
    given = [(place[0], slot) for place, _, slot in catalog.objects_in(calls, len(calls) - 1)]
    # A fake that the last call is given is no step.
    steps = [call for call in calls[:-1] if not isinstance(catalog.operations[call.operation], FakeConstruction)]
    first = (*steps, calls[0])[0]
    maker, is_untouched = catalog.operations[first.operation], len(steps) == 1 and bool(given)
    is_initialised = has_word(maker.name, roles.INITIALISES) and not any(first.arguments[1:])
    # That the object is new would pass for the cause, where the call is given a number as well.
    numbers = [
        (one, value)
        for place, (one, value) in enumerate(zip(members, calls[-1].arguments, strict=False))
        if isinstance(one.shape, Integer)
        if (len(calls) - 1, place) not in specimen.appraisal.causes.indifferent or one.shape.has_a_name_for(value)
    ]
    if numbers and not command_of(catalog, calls, len(calls) - 1):
        yield from (f"{one.name} {one.shape.describe(value)}" for one, value in numbers[:1])
    elif is_untouched and is_initialised and not makes_a_new_one(maker):
        yield "just initialised"
    elif is_untouched and members and makes_a_new_one(maker):
        name = product_noun(maker) or members[given[0][0]].name
        yield speak_newness(maker) if name in ("this", "self") or len(name) < 3 else f"{name} is new"
    else:
        yield from speak_contents(catalog, calls)


def _set_flags(catalog: Catalog, specimen: Specimen, *, idle: bool) -> Iterator[str]:
    causes = specimen.appraisal.causes
    for slot, call in enumerate(specimen.calls):
        operation = catalog.operations[call.operation]
        given = zip(operation.members.items, operation.domain.parts, call.arguments, strict=False)
        for place, (member, domain, value) in enumerate(given):
            is_set = domain.kind == Kind.FLAGS and value and ((slot, place) in causes.indifferent) == idle
            if is_set or (not idle and (slot, place) in causes.modes):
                yield f"{member.name} {member.shape.describe(value)}"


def _setting(catalog: Catalog, call: Call) -> str:
    """`set_block_size(parser, 0)` gives "block size is zero"."""
    operation = catalog.operations[call.operation]
    words, described = words_of(operation.name), operation.members.items[1].shape.describe(call.arguments[1])
    return described and without_filler(f"{' '.join(words[words.index('set') + 1 :])} {described}")


def _steps(catalog: Catalog, specimen: Specimen) -> list[str]:
    calls = specimen.calls
    used = {slot for index in range(len(calls)) for _, _, slot in catalog.objects_in(calls, index)}
    earlier = {slot: catalog.operations[calls[slot].operation] for slot in reversed(range(len(calls) - 1))}
    acts = (
        command_of(catalog, calls, slot) or _adding(catalog, specimen, slot) or short_name(one)
        for slot, one in earlier.items()
        if isinstance(one, FunctionCall) and (slot not in used or one.rebinds or empty_head(one))
    )
    steps = [words for words in dict.fromkeys(acts) if words.split()[:1] != ["get"]]
    if len(steps) == 1 and (count := sum(short_name(one) == steps[0] for one in earlier.values())) > 1:
        return [f"{count} {steps[0]} calls"]
    if len(steps) == 2:
        return [" and ".join(reversed(steps))]
    # Of many, those that the function is named after say most.
    own = set(words_of(unqualified(specimen.function.name)))
    steps.sort(key=lambda words: bool(_ROUTINE_STEP.fullmatch(words)))
    return sorted(steps, key=lambda words: -len(words.split()) * own.issuperset(words.split()))


def _adding(catalog: Catalog, specimen: Specimen, step: int) -> str:
    """Where a step puts in an object of a special kind, that kind says more than the step's name."""
    calls, last = specimen.calls, len(specimen.calls) - 1
    operation = catalog.operations[calls[step].operation]
    added = [(place[0], slot) for place, _, slot in catalog.objects_in(calls, step) if place[0]]
    is_given_later = any(slot == later for _, slot in added for _, _, later in catalog.objects_in(calls, last))
    if len(added) != 1 or is_given_later or specimen.outcome.edges[step] or not has_word(operation.name, roles.ADDS):
        return ""
    place, slot = added[0]
    shape, made = without_null(operation.members.items[place].shape), catalog.operations[calls[slot].operation].product
    is_special = isinstance(shape, ObjectArgument) and made and made.name != shape.wanted.name
    return f"adding {words_of(unqualified(made.name))[-1]}" if made and is_special else ""


def _overload(catalog: Catalog, operation: Operation) -> list[str]:
    """A parameter's type is a case only where another overload has another type in its place."""
    callable = operation.callable
    if not callable or not callable.overloaded:
        return []
    namesakes = (one.callable for one in catalog.operations if one.callable and one.callable.name == callable.name)
    rivals = [one for one in namesakes if len(one.parameters) == len(callable.parameters) and not _only_copies(one)]
    given = [
        one
        for place, one in enumerate(telling_parameters(callable)[: len(operation.members.items)])
        if any(rival.parameters[place].type.canonical != one.type.canonical for rival in rivals)
    ]
    names = {member.name for member in operation.members.items if not isinstance(member.shape, Length)}
    values = [
        f"{f'{one.name} is' if len(one.name) > 1 else 'given'} {unqualified(one.type.spelling).removesuffix('_t')}"
        for one in given
        if one.name in names and not one.type.element
    ]
    objects = [
        f"given {words_of(unqualified(one.type.element.canonical))[-1]}"
        for one in given
        if one.type.element and one.type.element.kind == "record" and not one.type.element.template
    ]
    return values[-1:] or objects[:1]


def _only_copies(callable: Callable) -> bool:
    targets = [one.type.element.canonical for one in callable.parameters if one.type.element]
    return callable.kind == "constructor" and targets == [callable.owner]
