"""What is special about a test's inputs, in words that continue "when"."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.distilling import Specimen
from palm.engines.search.operations import FakeConstruction, FunctionCall, Operation, Setup
from palm.engines.search.outcome import call_key
from palm.engines.search.parameter_names import property_of, telling_parameters
from palm.engines.search.parsed_objects import is_parser
from palm.engines.search.plainness import own_cost
from palm.engines.search.printing import product_noun
from palm.engines.search.relations import relations_in
from palm.engines.search.sequence import Call, Datum, Domain, Kind, walk
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.buffers import Length, OutputBytes
from palm.engines.search.shapes.callbacks import Callback
from palm.engines.search.shapes.containers import count_words
from palm.engines.search.shapes.files import OpenFile, Path
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.objects import ObjectArgument
from palm.engines.search.shapes.records import Struct
from palm.engines.search.shapes.scalars import Integer, Truth
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS, describe_text, has_keyword
from palm.engines.search.shapes.spoken_yaml import describe_yaml
from palm.engines.search.simpler_values import plainest
from palm.engines.search.spoken_calls import command_of, short_name
from palm.engines.search.words import has_word, unqualified, vocabulary, words_of

_PLAIN_ENOUGH = 1.0
_FILLER_LETTERS = re.compile(r" is [a-z]{1,2}$")
ONE_MARK = re.compile(r"(\w+) (?:has|starts with) (?:slash|colon|dot|minus|plus|comma|space|underscore)")
_ONE_CHARACTER = re.compile(r" is (?:newline|tab|quote|backslash|carriage return|control character)$")
_COUNTS = re.compile(r" (?:has|array of) (?:one|\d+) (?:key|item|number)s?$")
_LISTS_MARKS = re.compile(r" has .* and ")
_YAML = vocabulary("yaml yml")
_TAKES_ANY_BYTES = (roles.ENCODES | roles.DECODES) - vocabulary("encode decode")
_WRAPS = vocabulary("encode wrap from of")
_HOLDS_OTHERS = vocabulary("array object list map set vector queue stack table tree buffer document element sequence")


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
    own, earlier = _values(catalog, specimen, exact=False)
    objects = list(_objects(catalog, specimen, every=False))
    empty = [words for words in objects if " is empty" in words and not has_word(operation.name, roles.PARSES)]
    others = [words for words in objects if " is empty" not in words]
    last, before = _values(catalog, specimen, exact=True)
    # One mark says little of a short text that has several, and a mere count says less than anything else.
    spelled = {words.partition(" is ")[0]: words for words in last if len(words.partition(" is ")[2].split()) == 3}
    own = [spelled.get(found[1], words) if (found := ONE_MARK.fullmatch(words)) else words for words in own]
    marked = [words for words in earlier if _ONE_CHARACTER.search(words)]
    unusual = sorted(
        dict.fromkeys(words for words in (*own, *empty, *marked, *others, *earlier) if words not in idle),
        key=lambda words: bool(_COUNTS.search(words)),
    )
    last = [words for words in last if words not in idle]
    exact = [*map(_without_filler, last), *(words for words in before if not _is_filler(words))]
    relations = list(relations_in(catalog, specimen))
    kinds = [] if has_word(operation.name, roles.PARSES) else list(_objects(catalog, specimen, every=True))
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


def _state(catalog: Catalog, specimen: Specimen) -> Iterator[str]:
    calls = specimen.calls
    members = catalog.operations[calls[-1].operation].members.items
    given = [(place[0], slot) for place, _, slot in catalog.objects_in(calls, len(calls) - 1)]
    # That the object is new would pass for the cause, where the call is given a number as well.
    numbers = [
        (one, value)
        for place, (one, value) in enumerate(zip(members, calls[-1].arguments, strict=False))
        if isinstance(one.shape, Integer) and (len(calls) - 1, place) not in specimen.appraisal.causes.indifferent
    ]
    if numbers and not command_of(catalog, calls, len(calls) - 1):
        yield from (f"{one.name} {one.shape.describe(value)}" for one, value in numbers[:1])
    elif len(calls) == 2 and given and members and _makes_a_new_one(maker := catalog.operations[calls[0].operation]):
        name = product_noun(maker) or members[given[0][0]].name
        yield "newly made" if name == "this" or len(name) < 3 else f"{name} is new"


def _set_flags(catalog: Catalog, specimen: Specimen, *, idle: bool) -> Iterator[str]:
    for slot, call in enumerate(specimen.calls):
        operation = catalog.operations[call.operation]
        given = zip(operation.members.items, operation.domain.parts, call.arguments, strict=False)
        for place, (member, domain, value) in enumerate(given):
            if domain.kind == Kind.FLAGS and value and ((slot, place) in specimen.appraisal.causes.indifferent) == idle:
                yield f"{member.name} {member.shape.describe(value)}"


def _setting(catalog: Catalog, call: Call) -> str:
    """`set_block_size(parser, 0)` gives "block size is zero"."""
    operation = catalog.operations[call.operation]
    words, described = words_of(operation.name), operation.members.items[1].shape.describe(call.arguments[1])
    return described and _without_filler(f"{' '.join(words[words.index('set') + 1 :])} {described}")


def _without_filler(words: str) -> str:
    start, _, last = words.rpartition(" ")
    return f"{start} plain text" if last.encode() in PLAIN_WORDS and start.endswith(" is") else words


def _is_filler(words: str) -> bool:
    return _without_filler(words) != words or bool(_FILLER_LETTERS.search(words))


def _values(catalog: Catalog, specimen: Specimen, *, exact: bool) -> tuple[list[str], list[str]]:
    """Those of the last call and of the objects that were made from one value for it, and those of the other calls."""

    calls, last = specimen.calls, len(specimen.calls) - 1
    members = catalog.operations[calls[last].operation].members.items
    # The one value that an object is made from goes by the name that the last call has for the object.
    labels = {
        slot: members[position[0]].name
        for position, _, slot in catalog.objects_in(calls, last)
        if _is_made_from_one_value(catalog.operations[calls[slot].operation]) and members[position[0]].name != "this"
    }

    # A command is named as a step or as the outcome.
    commands = {slot for slot in range(len(calls)) if command_of(catalog, calls, slot)}

    def label(slot: int) -> str | None:
        return labels.get(slot) or (
            _property_set_by(catalog.operations[calls[slot].operation]) if slot < last else None
        )

    def ranked(slots: Iterable[int]) -> list[str]:
        found = (
            one
            for slot in slots
            for place, one in _inputs(catalog.operations[calls[slot].operation], calls[slot], label(slot), exact)
            if (slot, place) not in specimen.appraisal.causes.indifferent and slot not in commands
            if slot == last or calls[slot].arguments[place] or not _takes_flags(catalog, calls[slot], place)
        )
        return [
            words
            for surprise, words in sorted(found, key=lambda one: -one[0])
            if (exact or surprise > _PLAIN_ENOUGH) and not _LISTS_MARKS.search(words)
        ]

    # What was read before is no cause of how the next text is taken.
    starts_afresh = has_word(catalog.operations[calls[last].operation].name, roles.PARSES)
    afresh = {slot for slot in range(last) if has_word(catalog.operations[calls[slot].operation].name, roles.PARSES)}
    earlier = ranked(slot for slot in range(last) if slot not in labels and not (starts_afresh and slot in afresh))
    return ranked([last, *labels]), [words for words in earlier if exact or not _FILLER_LETTERS.search(words)]


def _property_set_by(operation: Operation) -> str:
    """The `size` of `set_block_size` would pass for a size that the last call is given."""
    names = [member.name for member in operation.members.items]
    property = property_of(operation.name, "set")
    return property if len(names) == 2 and operation.changes_first and property.endswith(f"_{names[1]}") else ""


def _takes_flags(catalog: Catalog, call: Call, place: int) -> bool:
    operation = catalog.operations[call.operation]
    names = [member.name for member in operation.members.items[place : place + 1]]
    return operation.domain.parts[place].kind == Kind.FLAGS or any(has_word(name, roles.OPTIONS) for name in names)


def _is_made_from_one_value(maker: Operation) -> bool:
    kinds = [part.core.kind for part in maker.domain.parts]
    return is_parser(maker) or (has_word(maker.name, _WRAPS) and len(kinds) == 1 and not maker.takes_objects)


def _objects(catalog: Catalog, specimen: Specimen, *, every: bool) -> Iterator[str]:
    calls = specimen.calls
    operation = catalog.operations[calls[-1].operation]
    changed = {slot for index in range(len(calls) - 1) for _, d, slot in catalog.objects_in(calls, index) if d.high}
    inputs = [member for member in operation.members.items if not member.shape.has_effect]
    is_asked_about = len(operation.members.items) == 1 and isinstance(operation.result.shape, Truth)
    for position, _, slot in catalog.objects_in(calls, len(calls) - 1) if operation.members.items else ():
        member, maker = operation.members.items[position[0]], catalog.operations[calls[slot].operation]
        shape = without_null(member.shape)
        type_name = words_of(unqualified(maker.product.name))[-1] if maker.product else ""
        kind = product_noun(maker) if isinstance(maker, FunctionCall) and has_word(maker.name, roles.CREATES) else ""
        if isinstance(shape, ObjectArgument) and maker.product and maker.product.name != shape.wanted.name:
            # What was put into the object since then is the likelier cause.
            is_inherited = member.name == "this" and operation.callable is not None and not operation.callable.virtual
            is_one_of_several = member.name != "this" and not (operation.callable and operation.callable.overloaded)
            is_beside_the_point = (
                slot in changed or ((is_inherited or is_one_of_several) and len(calls) > 3)
            ) and not every
            kind = "" if is_beside_the_point or type_name in words_of(specimen.function.name) else type_name
        elif slot not in specimen.appraisal.causes.telling_makers and not is_asked_about and not every:
            kind = ""
        if not maker.members.items and slot not in changed and (kind or type_name) in _HOLDS_OTHERS:
            own = kind if kind and kind != member.name else ""
            yield f"{kind or type_name} is empty" if member.name == "this" else f"{member.name} is empty {own}"
        elif kind and member.name not in words_of(kind):
            yield f"called on {kind}" if member.name == "this" else f"{member.name} is {kind}"
        elif kind and maker.members.items and member.name in _HOLDS_OTHERS and "reference" not in kind:
            rows = [
                value
                for part, value in zip(maker.domain.parts, calls[slot].arguments, strict=True)
                if part.core.kind == Kind.LIST
            ]
            is_counted = len(rows) == 1 and rows[0] and slot not in changed
            yield f"{member.name} {count_words(len(rows[0]), 'element') if is_counted else 'is not empty'}"
        elif every and slot == len(calls) - 2 and len(inputs) == 1 and _makes_a_new_one(maker):
            yield "newly made"


def _makes_a_new_one(maker: Operation) -> bool:
    return not maker.members.items or has_word(maker.name, roles.CREATES)


def _steps(catalog: Catalog, specimen: Specimen) -> list[str]:
    calls = specimen.calls
    used = {slot for index in range(len(calls)) for _, _, slot in catalog.objects_in(calls, index)}
    earlier = {slot: catalog.operations[calls[slot].operation] for slot in reversed(range(len(calls) - 1))}
    acts = (
        command_of(catalog, calls, slot) or short_name(one)
        for slot, one in earlier.items()
        if slot not in used and isinstance(one, FunctionCall)
    )
    steps = [words for words in dict.fromkeys(acts) if words.split()[:1] != ["get"]]
    return [" and ".join(reversed(steps))] if len(steps) == 2 else steps


def _overload(catalog: Catalog, operation: Operation) -> list[str]:
    """A parameter's type is no case where the other overloads lack that parameter."""
    callable = operation.callable
    if not callable or not callable.overloaded:
        return []
    others = [one.callable for one in catalog.operations if one.callable and one.callable.name == callable.name]
    counts = [len(one.parameters) for one in others if one.id != callable.id]
    if counts and max(counts) < len(callable.parameters):
        return []
    given = telling_parameters(callable)[: len(operation.members.items)]
    names = {member.name for member in operation.members.items if not isinstance(member.shape, Length)}
    values = [
        f"{one.name} is {unqualified(one.type.spelling).removesuffix('_t')}"
        for one in given
        if one.name in names and not one.type.element
    ]
    objects = [
        f"given {words_of(unqualified(one.type.element.canonical))[-1]}"
        for one in given
        if one.type.element and one.type.element.kind == "record" and not one.type.element.template
    ]
    return values[-1:] or objects[:1]


def _inputs(
    operation: Operation, call: Call, alias: str | None, exact: bool
) -> Iterator[tuple[int, tuple[float, str]]]:
    """By place, how surprising each is, and its words."""
    named: list[tuple[str, Shape | None]] = [(alias or one.name, one.shape) for one in operation.members.items]
    if isinstance(operation, FakeConstruction):
        named = [(method.name, method.result) for method in operation.fake.methods]
    given = zip(named, operation.domain.parts, call.arguments, strict=True)
    for place, ((name, shape), domain, value) in enumerate(given):
        if shape is None or (shape.has_effect and domain.preferred[:1] == (0,) and (not value or value == 1)):
            continue
        # Whether a buffer's size matters is found by experiment.
        if isinstance(without_null(shape), OutputBytes) or (domain.kind == Kind.FLAGS and not value and not exact):
            continue
        in_its_format = _in_its_format(operation, value) if isinstance(value, bytes) else ""
        described = (
            in_its_format or (exact and shape.spell_out(value)) or _course(domain, value) or shape.describe(value)
        )
        if described:
            unnamed = "callback" if isinstance(without_null(shape), Callback) else "input"
            label = "file" if isinstance(without_null(shape), OpenFile | Path) else name if len(name) > 1 else unnamed
            label = "" if isinstance(operation, Setup) and isinstance(shape, Struct) else label
            surprise = abs(_cost(domain, value) - _cost(domain, plainest(domain)))
            surprise += 2 * (domain.kind == Kind.NAMED and value != plainest(domain))
            yield place, (surprise, f"{label} {described}")


def _in_its_format(operation: Operation, text: bytes) -> str:
    """The same marks and bytes mean something else to another function."""
    if has_word(operation.name, _TAKES_ANY_BYTES) and not text.isascii():
        return count_words(len(text), "byte")
    if not has_word(operation.name, roles.PARSES):
        return ""
    if text == b'"':
        return "has unclosed quote"
    return describe_yaml(text) if operation.callable and has_word(operation.callable.name, _YAML) else ""


def _course(domain: Domain, value: Datum) -> str:
    """Shrinking leaves a few numbers out of order, or equal, only where that matters."""
    if domain.core.kind != Kind.LIST or domain.core.parts[0].kind != Kind.INTEGER or len(value or ()) not in (3, 4):
        return ""
    steps = ("rises" if one < after else "falls" if one > after else "stays level" for one, after in pairwise(value))
    course = " then ".join(step for step, _ in groupby(steps))
    return "" if course == "rises" else course


def _cost(domain: Domain, value: Datum) -> float:
    return sum(own_cost(part, one) for _, part, one in walk(domain, value))
