"""Put the numbers and texts that a test's calls are given into words, the most surprising first."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.operations import Operation
from palm.engines.search.parameter_names import property_of
from palm.engines.search.parsed_objects import is_parser
from palm.engines.search.plainness import own_cost
from palm.engines.search.sequence import Call, Datum, Domain, Kind, walk
from palm.engines.search.setups import FakeConstruction, Setup
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.buffers import OutputBytes
from palm.engines.search.shapes.callbacks import Callback
from palm.engines.search.shapes.containers import count_words
from palm.engines.search.shapes.cursors import Cursor
from palm.engines.search.shapes.files import OpenFile, Path
from palm.engines.search.shapes.indirect import Indirect, without_null
from palm.engines.search.shapes.records import Struct, is_all_zeros
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS
from palm.engines.search.shapes.spoken_yaml import describe_yaml
from palm.engines.search.simpler_values import plainest
from palm.engines.search.specimen import Specimen
from palm.engines.search.spoken_calls import is_a_command
from palm.engines.search.words import has_word, vocabulary, words_of

_PLAIN_ENOUGH = 1.0
_PLAINEST_NUMBER = b"2"
_FILLER_LETTERS = re.compile(r" is [a-z]{1,2}$")
_LISTS_MARKS = re.compile(r" has .* and ")
_SETTINGS = vocabulary("options opts preferences prefs")
_YAML = vocabulary("yaml yml")
_TAKES_ANY_BYTES = (roles.ENCODES | roles.DECODES) - vocabulary("encode decode")
_WRAPS = vocabulary("encode wrap from of")


def speak_inputs(catalog: Catalog, specimen: Specimen, *, exact: bool) -> tuple[list[str], list[str]]:
    """Those of the last call and of the objects that were made from one value for it, and those of the other calls."""

    calls, last = specimen.calls, len(specimen.calls) - 1
    members = catalog.operations[calls[last].operation].members.items
    # The one value that an object is made from goes by the name that the last call has for the object.
    labels = {
        slot: members[position[0]].name
        for position, _, slot in catalog.objects_in(calls, last)
        if _is_made_from_one_value(catalog.operations[calls[slot].operation]) and members[position[0]].name != "this"
    }
    settings = catalog.settings_for(catalog.operations[calls[last].operation])
    labels |= {slot: "" for slot, call in enumerate(calls) if call.operation in settings}

    # A command is named as a step or as the outcome.
    commands = {slot for slot in range(len(calls)) if is_a_command(catalog, calls, slot)}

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
    starts_afresh = catalog.operations[calls[last].operation].parses
    afresh = {slot for slot in range(last) if catalog.operations[calls[slot].operation].parses}
    earlier = ranked(slot for slot in range(last) if slot not in labels and not (starts_afresh and slot in afresh))
    # Under a name that the last call has too, it would pass for that call's argument.
    own = tuple(f"{member.name} " for member in members if member.shape.type.kind in ("integer", "real"))
    earlier = [f"earlier {words}" if words.startswith(own) else words for words in earlier]
    return ranked([last, *labels]), [words for words in earlier if exact or not _FILLER_LETTERS.search(words)]


def without_filler(words: str) -> str:
    start, _, last = words.rpartition(" ")
    return f"{start} plain text" if last.encode() in PLAIN_WORDS and start.endswith(" is") else words


def is_filler(words: str) -> bool:
    return without_filler(words) != words or bool(_FILLER_LETTERS.search(words))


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
        if shape.has_effect and isinstance(without_null(shape), Indirect) and value in (b"", ()) and place:
            continue
        # Whether a buffer's size matters is found by experiment.
        if isinstance(without_null(shape), OutputBytes) or (domain.kind == Kind.FLAGS and not value and not exact):
            continue
        # Options that are all zero are the defaults, and a later struct that is so is there to be filled in.
        is_to_be_filled = shape.has_effect and place > 0 and operation.changes_first
        if (
            isinstance(value, tuple)
            and is_all_zeros(value)
            and (is_to_be_filled or has_word(shape.type.spelling, _SETTINGS))
        ):
            continue
        in_its_format = _in_its_format(operation, value) if isinstance(value, bytes) else ""
        # Shrinking makes this of any number whose value is beside the point.
        in_its_format = in_its_format or ("is a number" if value == _PLAINEST_NUMBER and not exact else "")
        described = (
            in_its_format or (exact and shape.spell_out(value)) or _course(domain, value) or shape.describe(value)
        )
        if described:
            unnamed = "callback" if isinstance(without_null(shape), Callback) else "input"
            label = "file" if isinstance(without_null(shape), OpenFile | Path) else name if len(name) > 1 else unnamed
            label = "input" if isinstance(without_null(shape), Cursor) else label
            label = "" if isinstance(operation, Setup) and isinstance(shape, Struct) else label
            surprise = abs(_cost(domain, value) - _cost(domain, plainest(domain)))
            surprise += 2 * (domain.kind == Kind.NAMED and value != plainest(domain))
            yield place, (surprise, f"{label} {described}")


def _in_its_format(operation: Operation, text: bytes) -> str:
    """The same marks and bytes mean something else to another function."""
    if has_word(operation.name, _TAKES_ANY_BYTES) and not text.isascii():
        return count_words(len(text), "byte")
    if not operation.parses and "parser" not in words_of(operation.name):
        return ""
    if text == b'"':
        return "has unclosed quote"
    return describe_yaml(text) if operation.callable and has_word(operation.callable.name, _YAML) else ""


def _course(domain: Domain, value: Datum) -> str:
    """Shrinking leaves a few numbers out of order, equal or below one only where that matters."""
    if domain.core.kind != Kind.LIST or domain.core.parts[0].kind != Kind.INTEGER or len(value or ()) not in (2, 3, 4):
        return ""
    if len(value) == 2:
        return "" if max(value) <= 0 else "has negative number" if min(value) < 0 else "has zero" if 0 in value else ""
    steps = ("rises" if one < after else "falls" if one > after else "stays level" for one, after in pairwise(value))
    course = " then ".join(step for step, _ in groupby(steps))
    return "" if course == "rises" else course


def _cost(domain: Domain, value: Datum) -> float:
    return sum(own_cost(part, one) for _, part, one in walk(domain, value))
