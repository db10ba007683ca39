"""How far a sequence is from what a person would write. Shrinking only ever lowers this cost."""

import math
import re
from functools import cache, lru_cache
from itertools import pairwise

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.operations import Construction, Operation
from palm.engines.search.sequence import Call, Calls, Datum, Domain, Kind, real_of, walk
from palm.engines.search.shapes.files import OpenFile, Path, Stream
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.markup import BARE_REFERENCE, CONTROL_REFERENCE, Markup
from palm.engines.search.shapes.spoken_json import KEY, count_duplicate_keys
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS, is_padded
from palm.engines.search.shapes.texts import String
from palm.engines.search.words import has_word, words_of

EMPTY_PAIRS = (b'""', b"''", b"??")
HOLLOW = re.compile(
    rb'(?<=<!--)(?=-->)|(?<=<!)(?=>)|(?<=CDATA\[)(?=\])|(?<=/)(?=["/])|(?<=/\d/)\Z|(?<=\b0[xX])(?![0-9a-fA-F])'
)
"""A place where a person would have put something: an empty comment or path segment, or a prefix with no number."""
STAND_IN_FOR_A_DOT = re.compile(rb"(?<=\b\d)(?![ex])[a-z](?=\d\b)")
PLAIN_REALS = (2.5, 1.5, 4.0, 10.0, 20.0, 0.5, 100.0, 3.0, 1.0, 0.0, -1.5, -10.0)
_UNFINISHED = 3.0
_FLAW_IN_MARKUP = 24.0
"""More than the tags that mend it."""
_MISFIT = 150.0
_CALL = 60.0
_DETOUR = 6.0
_WORD_STARTS = "_ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_CLOSERS = {b'"': b'"', b"[": b"]", b"{": b"}"}
_CAST = 1.0
_FILE = 30.0
_STREAM = 3.0
_GUESSED_SIZE = 15.0
_DERIVED = 25.0
"""An object that is taken out of another one is harder to picture than one that is made for the purpose."""
_COMPUTED = 200.0
"""And one that is computed from several others cannot be pictured at all."""
_ORDINARY_LENGTH = 4
_ODDNESS = 40.0
_ARGUMENT = 1.5
_NULL = 45.0
_NULL_OBJECT = 75.0
"""More than the call that makes an object, so that a null stays only where it matters."""
_REPETITION = 4.0
_NAMESAKE = 1.0
_OWN_SETTER = 8
_LONG_DOCUMENT = 64
_MOST_OPEN_FILES = 256
_LARGE_NUMBER = 100_000


def letter_at(position: int) -> int:
    return ord("a") + position % 26


def plain_letters(text: bytes) -> bytes:
    """For each place the letter that reads best there, so that `{"a":2,"b":3}` does."""
    letters = bytearray(b"a" * len(text))
    names = 0
    for word in re.finditer(rb"[A-Za-z]+", text):
        letters[word.start() : word.end()] = (letter_at(names + place) for place in range(len(word[0])))
        names += len(word[0]) == 1
    return bytes(letters)


def _character_cost(byte: int, plain: int) -> float:
    if byte == plain:
        return 0.0
    if 97 <= byte <= 122:
        return 0.2 + (byte - 97) / 200
    if 48 <= byte <= 57:
        return 0.4 + b"2351476890".index(byte) / 100
    if 65 <= byte <= 90 or byte == 32:
        return 0.7 + byte / 1000
    return 1.0 + byte / 1000 if 32 < byte < 127 else 2.0 if byte in b"\t\n\r" else 4.0 + byte / 256


@lru_cache(maxsize=1 << 14)
def _text_cost(text: bytes, prefers_empty: bool) -> float:
    if text in PLAIN_WORDS and not prefers_empty:
        return PLAIN_WORDS.index(text) / 10
    if not text:
        return 0.0 if prefers_empty else _UNFINISHED + 2
    characters = sum(map(_character_cost, text, plain_letters(text)))
    # In a long text, one letter repeated reads better than the alphabet, since it is written as a count.
    if len(text) >= 12 and len(set(text[1:-1])) == 1:
        characters = min(characters, sum(_character_cost(byte, letter_at(0)) for byte in {*text}) - 0.4)
    # The shortest text is seldom the most natural: `2.5` reads better than `2.`, and `{"a":2}` than `{"":2}`.
    trails_off = 32 <= text[-1] < 127 and not text[-1:].isalnum() and text[-1:] not in b"]})>\"';"
    trails_off = trails_off and not is_padded(text)
    # A text that is cut short as well as wrong has two faults, and a reader cannot tell which one is meant.
    unfinished = trails_off + sum(map(text.count, EMPTY_PAIRS)) + len(missing_closers(text))
    unfinished += len(HOLLOW.findall(text)) + len(STAND_IN_FOR_A_DOT.findall(text)) + bool(BARE_REFERENCE.match(text))
    unfinished += 2 * len(CONTROL_REFERENCE.findall(text))
    # A letter is a stand-in, and reads best once. A word is left only where the code asks for it.
    letters = [key for key in KEY.findall(text) if len(key) == 1]
    unfinished += max(count_duplicate_keys(text), len(letters) - len(set(letters)))
    numbers = re.findall(rb"\b\d+\b", text)
    blemishes = _UNFINISHED * unfinished + _FLAW_IN_MARKUP * Markup(text).flaws
    return 0.5 + 1.5 * len(text) + characters + blemishes + (len(numbers) - len(set(numbers))) / 2


def missing_closers(text: bytes) -> bytes:
    """The quote and brackets that would close what it opens."""
    wanted = b""
    for mark in re.findall(rb'["\[\]{}]', text):
        if wanted.startswith(mark):
            wanted = wanted[1:]
        elif not wanted.startswith(b'"'):
            wanted = _CLOSERS.get(mark, b"") + wanted
    return wanted


def _number_cost(number: float, preferred: tuple[float, ...]) -> float:
    if number in preferred:
        return preferred.index(number) / 4
    if not math.isfinite(number):
        return 60.0
    digits = len(repr(abs(number)).split("e")[0].replace(".", "").strip("0"))
    return 6 + (number < 0) + digits + abs(math.log10(abs(number) or 1))


def own_cost(domain: Domain, value: Datum) -> float:
    """Of one node, without its parts."""
    if domain.kind == Kind.OPTIONAL:
        null = _NULL_OBJECT if domain.core.kind == Kind.OBJECT else _NULL
        return (0.0 if domain.absence_is_plain else null) if value is None else float(domain.absence_is_plain)
    if value is None:
        return 0.0
    prefers_empty = domain.preferred[:1] == (0,)
    if domain.kind in (Kind.INTEGER, Kind.NAMED):
        return _number_cost(value, domain.preferred)
    if domain.kind == Kind.FLAGS:
        return 2.0 * int(value).bit_count()
    if domain.kind == Kind.REAL:
        return _number_cost(real_of(value), (0.0, *PLAIN_REALS) if prefers_empty else PLAIN_REALS)
    if domain.kind in (Kind.TEXT, Kind.BYTES):
        return _text_cost(value, prefers_empty)
    if domain.kind == Kind.LIST:
        return 3.0 * len(value) + (12.0 * (2 - len(value)) if len(value) < 2 and not prefers_empty else 0.0)
    return 8.0 * value[0] if domain.kind == Kind.CHOICE else 0.0


def is_repeatable(domain: Domain, value: Datum) -> bool:
    """Whether the same value twice in a test would hide a mix-up of the two."""
    return domain.kind in (Kind.INTEGER, Kind.REAL, Kind.TEXT, Kind.BYTES) and bool(value)


def _is_document(value: Datum) -> bool:
    return isinstance(value, bytes) and value.startswith((b"{", b"[", b"<"))


def is_legible(text: bytes) -> bool:
    return text.decode(errors="replace").replace("\ufffd", "\0").translate({9: 32, 10: 32, 13: 32}).isprintable()


def count_files(operation: Operation) -> int:
    return sum(isinstance(without_null(member.shape), OpenFile | Path) for member in operation.members.items)


class Plainness:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._cost_of_call = lru_cache(maxsize=1 << 14)(self._measure_call)
        self._cost_of_operation = cache(self.of_operation)

    def cost(self, calls: Calls) -> float:
        parts = [self._cost_of_call(call) for call in calls]
        values = [value for _, own in parts for value in own]
        values += [call for call in calls if not call.arguments]
        repetitions = len(values) - len(set(values)) - self._likenesses(calls)
        whole = _REPETITION * repetitions + _MISFIT * self.misfits(calls) + self._derivation_cost(calls)
        whole += _MISFIT * (len(self.variables_left_open(calls)) + self._second_parts(calls))
        whole -= _NAMESAKE * self._named_as_made(calls)
        return sum(cost for cost, _ in parts) + whole

    def variables_left_open(self, calls: Calls) -> list[int]:
        """The settings without which a test would depend on who starts it."""
        used = [call.operation for call in calls] if self._catalog.variable_settings else []
        read = ((at, self._catalog.settings_for(self._catalog.operations[one])) for at, one in enumerate(used))
        return sorted({setting for at, settings in read for setting in settings if setting not in used[:at]})

    def _likenesses(self, calls: Calls) -> int:
        """The two sides of a comparison should differ only where it matters."""
        operations = self._catalog.operations
        if not calls or not has_word(operations[calls[-1].operation].name, roles.COMPARES):
            return 0
        given = [
            (operations[call.operation].name, position, value)
            for call in calls[:-1]
            for position, domain, value in walk(operations[call.operation].domain, call.arguments)
            if is_repeatable(domain, value) and not _is_document(value)
        ]
        return len(given) - len(set(given))

    def _named_as_made(self, calls: Calls) -> int:
        """What `new_list()` makes suits a parameter named `list`, and still more the function `set_list`."""
        operations = self._catalog.operations
        members = operations[calls[-1].operation].members.items if calls else ()
        given = self._catalog.objects_in(calls, len(calls) - 1) if members else ()
        nouns = {at[0]: "".join(words_of(operations[calls[slot].operation].name)[-1:]) for at, _, slot in given}
        is_its_setter = 0 in nouns and ("set", nouns[0]) in pairwise(words_of(operations[calls[-1].operation].name))
        return sum(noun == members[place].name for place, noun in nouns.items()) + _OWN_SETTER * is_its_setter

    def _derivation_cost(self, calls: Calls) -> float:
        taken = [[slot for _, _, slot in self._catalog.objects_in(calls, index)] for index in range(len(calls))]
        used = {slot for slots in taken for slot in slots}
        return sum(_COMPUTED if len(taken[slot]) > 1 else _DERIVED for slot in used if taken[slot])

    def _second_parts(self, calls: Calls) -> int:
        """Objects that were copied into another, and that the last call then changes by that other."""
        given = list(self._catalog.objects_in(calls, len(calls) - 1)) if calls else []
        changed, beside = {slot for _, domain, slot in given if domain.high}, {slot for *_, slot in given}
        return sum(
            slot in changed
            and not domain.high
            and self._catalog.operations[call.operation].acts_on(call) in beside - {slot}
            for index, call in enumerate(calls[:-1])
            for _, domain, slot in self._catalog.objects_in(calls, index)
        )

    def of_operation(self, index: int) -> float:
        """Of a call, apart from its values."""
        operation = self._catalog.operations[index]
        cost = _CALL + _ODDNESS * operation.oddness + _ARGUMENT * len(operation.domain.parts)
        cost += _STREAM * sum(isinstance(member.shape, Stream) for member in operation.members.items)
        cost += (
            _FILE * (count_files(operation) + 2 * operation.has_a_twin_with_files)
            + _GUESSED_SIZE * operation.members.uncertain
        )
        # An object that stands for null is easily taken for a null pointer.
        cost += _NAMESAKE * ("null" in words_of(operation.name))
        if operation.callable and operation.callable.overloaded:
            types = (member.shape.type for member in operation.members.items)
            cost += _CAST * sum(type.kind in ("integer", "real") and type.canonical != "int" for type in types)
            cost += _CAST * sum(isinstance(member.shape, String) for member in operation.members.items)
        if index in self._catalog.operators and self._catalog.distance(operation) != 0:
            cost += 2 * _DETOUR
        # A traits class is there for the library to call.
        if operation.callable and operation.callable.kind == "static_method" and self._catalog.distance(operation) != 0:
            cost += 2 * _DETOUR * ("<" in operation.callable.owner and operation.product is not None)
        # A view of nothing is an empty text, which is no plainer than a word.
        if isinstance(operation, Construction) and not operation.members.items and "view" in words_of(operation.name):
            cost += 2 * _UNFINISHED
        return cost + _DETOUR * min(self._catalog.distance(operation) or 0, 3) + len(operation.name) / 100

    def is_variant(self, index: int) -> bool:
        """Such as `create_string_reference` beside `create_string`, where it is no nearer to the functions in scope."""
        catalog = self._catalog
        own = catalog.operations[index]
        return catalog.distance(own) != 0 and any(
            own.name != other.name
            and own.name.startswith(other.name)
            and own.name[len(other.name)] in _WORD_STARTS
            and own.product == other.product
            and (own.domain.parts[:1] == other.domain.parts[:1] if other.domain.parts else own.takes_objects)
            and (catalog.distance(own) is None or catalog.distance(other) is not None)
            for other in catalog.operations
        )

    def _measure_call(self, call: Call) -> tuple[float, list[Datum]]:
        """Its cost, and those of its values that should not appear twice."""
        operation = self._catalog.operations[call.operation]
        nodes = list(walk(operation.domain, call.arguments))
        cost = self._cost_of_operation(call.operation) + 2 * _ODDNESS * self.makes_up_a_descriptor(call)
        # Two equal documents are a case of their own, which a stray character on one of them would only hide.
        repeatable = [one for _, domain, one in nodes if is_repeatable(domain, one) and not _is_document(one)]
        return cost + sum(own_cost(domain, value) for _, domain, value in nodes), repeatable

    def makes_up_a_descriptor(self, call: Call) -> bool:
        """One that is open is the test runner's own."""
        is_used = self._catalog.operations[call.operation].has_a_twin_with_files
        maybe_open = range(_MOST_OPEN_FILES if is_used else 3)
        given = self._catalog.named_arguments((call,))
        return any(
            isinstance(value, int) and value in maybe_open and has_word(name, roles.DESCRIPTORS)
            for name, value in given
        )

    def oddness(self, calls: Calls) -> int:
        """Counts what a reviewer would stop at, apart from misfits."""
        count = sum(self._catalog.operations[call.operation].oddness for call in calls)
        count += sum(
            not is_legible(value)
            for *_, domain, value in self._catalog.values_in(calls)
            if domain.kind == Kind.TEXT and value
        )
        count += any(
            domain.kind == Kind.TEXT and value and HOLLOW.search(value) is not None
            for *_, domain, value in self._catalog.values_in(calls)
        )
        count += 2 * any(
            _is_document(value) and len(value) > _LONG_DOCUMENT for *_, value in self._catalog.values_in(calls)
        )
        return count + self.has_extreme_numbers(calls) + max(0, len(calls) - _ORDINARY_LENGTH + 1) // 2

    def is_long(self, calls: Calls) -> bool:
        return len(calls) > _ORDINARY_LENGTH

    def has_extreme_numbers(self, calls: Calls) -> bool:
        return any(
            not abs(real_of(value) if domain.kind == Kind.REAL else value) < _LARGE_NUMBER and value not in domain.named
            for *_, domain, value in self._catalog.values_in(calls)
            if domain.kind in (Kind.INTEGER, Kind.REAL) and value is not None
        )

    def misfits(self, calls: Calls) -> int:
        """Objects passed as a kind that they were not made as, such as a number for a parameter named `array`.

        An object that could be any kind is still only one, so it counts if it is passed as two.
        """
        uses = [
            (slot, fitting)
            for call in calls
            for member, fitting in self._catalog.pairings[call.operation].items()
            if fitting and (slot := call.arguments[member]) is not None
        ]
        kinds = set(uses)
        return sum(calls[slot].operation not in fitting for slot, fitting in uses) + len(kinds) - len(dict(kinds))
