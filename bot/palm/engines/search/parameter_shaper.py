"""Choose how each parameter is supplied."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from palm.domain.api import Api, Parameter, Type
from palm.engines.search import roles
from palm.engines.search.callback_shaper import CallbackShaper
from palm.engines.search.data_shaper import SMART_POINTERS, DataShaper, UnsupportedMember, row_domain
from palm.engines.search.declarations import Declarations
from palm.engines.search.handed_back import holds_bytes
from palm.engines.search.object_model import ObjectModel
from palm.engines.search.sequence import NOTHING, Domain, Kind
from palm.engines.search.shapes.base import Shape, Unsupported
from palm.engines.search.shapes.buffers import (
    CAPACITY,
    LENGTHS_OF_NULL,
    Array,
    ArrayReference,
    Buffer,
    CountedBytes,
    InputBytes,
    Length,
    OutputBytes,
)
from palm.engines.search.shapes.cursors import Cursor
from palm.engines.search.shapes.enumerations import with_a_stranger
from palm.engines.search.shapes.files import NO_CONTENT, OPEN_MODES, Descriptor, OpenFile, OpenMode, Path, Stream
from palm.engines.search.shapes.indirect import Indirect, Null, Nullable, Unset, Verbatim, without_null
from palm.engines.search.shapes.members import Member, Members
from palm.engines.search.shapes.objects import (
    MEMORY_TYPE,
    PAYLOAD_TYPE,
    ContentHandout,
    Handout,
    ObjectArgument,
    ObjectType,
)
from palm.engines.search.shapes.scalars import Integer
from palm.engines.search.shapes.text_lists import CommandLine, NullEnded
from palm.engines.search.shapes.texts import BYTES, TEXT, CString, MutableText, Text, TextLiteral, ViewedText
from palm.engines.search.shapes.wide_texts import PREFIXES, WideCString
from palm.engines.search.text_views import TextViews, is_c_string
from palm.engines.search.words import has_word, vocabulary

_FILE_OR_TEXT = Domain(Kind.CHOICE, parts=(BYTES, TEXT))
_GUESSED_CAPACITY = 1024
_NULL_ONCE_IN = 14
_CURSORS = vocabulary("cursor cur pos position it src source input text str s p ptr")
_CAPACITIES = vocabulary("cap capacity")
_ZERO = Domain(Kind.NAMED, named=(0,), preferred=(0,))
_RESULTS = roles.OUTPUT | roles.END | vocabulary("err error")
_DIGESTS = vocabulary("digest hash md mac checksum")
_PAYLOADS = vocabulary("value val data item element elem payload entry obj")
_STREAMS = {
    "std::basic_istream": "istringstream",
    "std::basic_istringstream": "istringstream",
    "std::basic_ostream": "ostringstream",
    "std::basic_ostringstream": "ostringstream",
    "std::basic_iostream": "stringstream",
    "std::basic_stringstream": "stringstream",
}


@dataclass(frozen=True)
class Reading:
    """One way to understand a parameter list."""

    nested: bool = False
    """They are fields, or parameters of an element's constructor, so objects are made in place."""
    retained: bool = False
    """The call makes an object, which may keep references to its arguments."""
    unusual: bool = False
    """Text and a size are unrelated, and a writable buffer is input too."""
    may_hand_out: bool = False
    """The call makes no other object, so a `char**` can be its product."""
    count_out: str = ""
    """Thunk code for the number of bytes that the call says it has handed back."""
    has_an_end: bool = False
    """A parameter points at the end of some text, so a text of its own would not do as a cursor."""
    has_payloads: bool = False
    """A `void*` may be what a container is to keep."""
    opens_a_file: bool = False
    """A text named `mode` is one of those of `fopen`."""
    converts_texts: bool = False
    """A literal stands for the library's own view of a text."""
    descriptors_are_files: bool = False
    """Otherwise they are numbers like any other."""


class ParameterShaper:
    def __init__(self, api: Api, declarations: Declarations, objects: ObjectModel, *, opens_files: bool) -> None:
        self.objects = objects
        self.data = DataShaper(api, declarations, lambda fields: self.members(fields, Reading(nested=True)))
        self.callbacks = CallbackShaper(self.data)
        self._opens_files = opens_files
        self._enumerations = declarations.enumerations
        self.views = TextViews(api)

    def members(
        self, parameters: Sequence[Parameter], reading: Reading, verbatim: Mapping[int, str] | None = None
    ) -> Members:
        """Raises UnsupportedMember with the first one that cannot be supplied."""
        given = verbatim or {}
        rows = [at for at, one in enumerate(parameters) if self._may_be_row(one, reading) and at not in given]
        lengths = {length: row for length, row in roles.pair_lengths(parameters, rows).items() if length not in given}
        shapes: dict[int, Shape] = {}
        for index in sorted(range(len(parameters)), key=lambda index: index in lengths):
            parameter = parameters[index]
            try:
                if index in given:
                    shapes[index] = Verbatim(parameter.type, given[index], domain=NOTHING)
                elif index in lengths:
                    buffer = without_null(shapes[lengths[index]])
                    assert isinstance(buffer, Buffer)
                    may_claim = (
                        buffer is not shapes[lengths[index]] and parameter.type.kind == "integer" and not reading.nested
                    )
                    domain = LENGTHS_OF_NULL if may_claim else NOTHING
                    is_end = roles.is_end_of(parameter, parameters[lengths[index]])
                    shapes[index] = Length(parameter.type, buffer, lengths[index], is_end, domain=domain)
                elif index in lengths.values():
                    length = next(parameters[at] for at, row in lengths.items() if row == index)
                    shapes[index] = self._nullable(parameter, self._row(parameter, length, reading))
                elif index + 1 in lengths.values() and _is_a_twin_block(parameter, parameters[index + 1]):
                    shapes[index] = self._nullable(parameter, _uncertain(InputBytes(parameter.type, domain=BYTES)))
                else:
                    shapes[index] = self._single(parameter, reading)
            except Unsupported as cause:
                raise UnsupportedMember(index, cause) from cause
        if reading.count_out and any(isinstance(shape, ContentHandout) for shape in shapes.values()):
            _start_at_zero(shapes[len(parameters) - 1])
        names = (parameter.name or "argument" for parameter in parameters)
        return Members(tuple(Member(name, shapes[index]) for index, name in enumerate(names)))

    def object_argument(self, type: Type, wanted: ObjectType, *, moved: bool = False) -> Shape:
        domain = Domain(Kind.OBJECT, self.objects.number(wanted), int(not wanted.const))
        return ObjectArgument(type, wanted, moved, domain=domain)

    def _may_be_row(self, parameter: Parameter, reading: Reading) -> bool:
        element = parameter.type.element
        if parameter.type.kind != "pointer" or element is None or roles.is_context(parameter):
            return False
        if self.objects.is_bare_handle(parameter):
            return False
        if element.canonical == "char" and element.const:
            return not reading.unusual and not has_word(parameter.name, roles.PATH)
        if record := self.objects.record_of(element):
            return self.objects.is_in_a_row(parameter, record) or (
                reading.nested and self.objects.has_literals(record) and parameter.name.endswith("s")
            )
        if element.kind == "pointer":
            is_walked = parameter.indexed or parameter.name == "argv"
            return element.element is not None and element.element.canonical == "char" and is_walked
        if roles.is_byte(element) or element.const or parameter.indexed or reading.nested:
            return element.kind != "function" and element.canonical != "FILE"
        return False

    def _row(self, parameter: Parameter, length: Parameter, reading: Reading) -> Shape:
        type, element = parameter.type, parameter.type.element
        assert element is not None
        if roles.is_cursor(parameter, length):
            if reading.nested:
                raise Unsupported(f"a value of type `{type.spelling}`")
            return Cursor(type, InputBytes(element), domain=BYTES)
        if roles.is_byte(element) and not element.const and not reading.unusual:
            return OutputBytes(type, domain=CAPACITY)
        if element.canonical in ("char", "void"):
            return InputBytes(type, domain=BYTES)
        if parameter.name == "argv" and element.element:
            text = CString(element, domain=TEXT) if element.element.const else MutableText(element, domain=TEXT)
            return CommandLine(type, text, domain=row_domain(text))
        is_room = roles.is_room(parameter, length)
        is_room |= element.kind == "pointer" and not element.const and has_word(length.name, _CAPACITIES)
        if not reading.nested and (special := self._element(element, is_room=is_room)):
            return Array(type, special, domain=row_domain(special))
        return self._array(type, element, parameter.name)

    def _element(self, type: Type, *, is_room: bool) -> Shape | None:
        """Of a row that is only there to be filled, or that holds texts which are not constant."""
        if is_room and type.kind == "integer":
            return Integer(type, domain=_ZERO)
        if type.element is None or type.element.canonical != "char":
            return None
        if is_room:
            return Unset(type, CString(type), domain=NOTHING)
        if type.element.const:
            return None
        text = MutableText(type, domain=TEXT)
        text.readable = False
        return text

    def _array(self, type: Type, element: Type, name: str, low: int = 0, high: int | None = None) -> Shape:
        shape = self.data.buildable(element, name)
        return Array(type, shape, domain=row_domain(shape, low, high))

    def _nullable(self, parameter: Parameter, shape: Shape) -> Shape:
        if (
            not parameter.null_checked
            or parameter.type.kind != "pointer"
            or isinstance(shape, Null | Nullable | Handout)
        ):
            return shape
        assert shape.domain is not None
        domain = Domain(Kind.OPTIONAL, _NULL_ONCE_IN, parts=(shape.domain,))
        return Nullable(parameter.type, shape, domain=domain)

    def _single(self, parameter: Parameter, reading: Reading) -> Shape:
        is_mode = self._opens_files and reading.opens_a_file and not reading.unusual and roles.is_open_mode(parameter)
        is_path = self._opens_files and not reading.nested and has_word(parameter.name, roles.PATH)
        type = parameter.type
        may_dangle = reading.retained and type.kind == "reference" and not (is_path or is_mode)
        viewed = self.views.text_for(type) if reading.converts_texts and not may_dangle else None
        if is_mode and is_c_string(viewed or type):
            return self._nullable(parameter, OpenMode(viewed or type, domain=OPEN_MODES))
        if viewed and is_path:
            return Path(viewed, CString(viewed, domain=TEXT), domain=_FILE_OR_TEXT)
        if viewed:
            return ViewedText(viewed, type.element or type, domain=TEXT)
        target = type.element if type.kind in ("pointer", "reference", "rvalue_reference") and type.element else type
        shape = self._special(parameter, target, reading)
        if shape is None and type.kind == "pointer":
            shape = self._pointer(parameter, target, reading)
        if shape is None:
            shape = self.data.buildable(target, parameter.name, parameter.constants, flags=parameter.is_flag_set)
            if parameter.range_checked:
                shape = with_a_stranger(shape, self._enumerations.get(target.canonical))
            if type.kind == "reference":
                shape = self._indirect(type, shape, reading)
        if is_path:
            text = shape.target if isinstance(shape, Indirect) and shape.is_const else shape
            if isinstance(text, Text) and not text.has_effect:
                shape = Path(type, text, domain=_FILE_OR_TEXT)
        return self._nullable(parameter, shape)

    def _special(self, parameter: Parameter, target: Type, reading: Reading) -> Shape | None:
        """Callbacks, streams and objects, however they are passed."""
        type = parameter.type
        if target.kind == "function":
            return self.callbacks.callback(type, target, parameter.name)
        if target.template == "std::function":
            callback = self.callbacks.callback(target, target.arguments[0], parameter.name)
            return self._indirect(type, callback, reading) if type.kind in ("reference", "pointer") else callback
        if stream := _STREAMS.get(target.template):
            empty = NO_CONTENT if type.kind == "pointer" else NOTHING
            return Stream(type, stream, domain=empty if stream == "ostringstream" else BYTES)
        if target.canonical == "FILE":
            return OpenFile(type, domain=BYTES)
        if reading.nested:
            return None
        if reading.descriptors_are_files and roles.is_descriptor(parameter):
            return Descriptor(type, domain=BYTES)
        if target.length and target.kind == "array" and target.element and target.element.canonical == "char":
            return TextLiteral(target, domain=Domain(Kind.TEXT, target.length - 1, target.length - 1))
        if target.length and target.kind == "array" and target.element and type.kind == "reference":
            element = self.data.buildable(target.element, parameter.name)
            return ArrayReference(type, element, domain=row_domain(element, target.length, target.length))
        if target.template in SMART_POINTERS and (held := self.objects.record_of(target.arguments[0])):
            if not self.objects.is_object(held):
                return None
            is_unique = target.template == "std::unique_ptr"
            wanted = ObjectType(held.name, "unique" if is_unique else "shared")
            return self.object_argument(
                type, wanted, moved=type.kind == "rvalue_reference" or (is_unique and type is target)
            )
        record = self.objects.record_of(target)
        if record and self.objects.is_object(record) and not self.objects.is_in_a_row(parameter, record):
            moved = type.kind == "rvalue_reference" or (type is target and not record.copyable)
            wanted = ObjectType(record.name, "any", const=not moved and (target.const or type is target))
            return self.object_argument(type, wanted, moved=moved)
        if target.kind == "pointer" and self.objects.record_of(target.element) and type is not target:
            return Handout(type, domain=NOTHING)
        return None

    def _pointer(self, parameter: Parameter, target: Type, reading: Reading) -> Shape:
        type, name = parameter.type, parameter.name
        if type.length and roles.is_byte(target) and not target.const and has_word(name, _DIGESTS):
            return OutputBytes(type, domain=Domain(Kind.NAMED, named=(type.length,), preferred=(type.length,)))
        if type.length and target.canonical != "char":
            return self._array(type, target, name, type.length, type.length)
        if self.objects.is_bare_handle(parameter) and not reading.nested:
            # Nothing tells one kind of handle from another.
            return _uncertain(self.object_argument(type, ObjectType(MEMORY_TYPE, "any")))
        if target.kind == "void" and not target.const and reading.has_payloads and name in _PAYLOADS:
            # Null stays possible, since the container may free what it keeps.
            payload = self.object_argument(type, ObjectType(PAYLOAD_TYPE, "any"))
            return Nullable(type, payload, domain=Domain(Kind.OPTIONAL, 4, parts=(payload.domain or NOTHING,)))
        if target.kind == "void":
            if reading.nested or roles.is_context(parameter) or name in ("", "data") or not target.const:
                return Null(type, domain=NOTHING)
            return _uncertain(InputBytes(type, domain=Domain(Kind.BYTES, 8, BYTES.high)))
        if target.const and roles.is_own_character(target):
            return CString(type, domain=TEXT)
        if roles.is_byte(target) and (target.canonical == "char" or parameter.indexed):
            return self._unmeasured_bytes(parameter, target, reading)
        if target.canonical in PREFIXES and target.const:
            return WideCString(type, domain=TEXT)
        if target.kind == "pointer" and reading.may_hand_out and reading.count_out and holds_bytes(target):
            return ContentHandout(type, CountedBytes(target, reading.count_out), domain=NOTHING)
        if is_c_string(target) and parameter.indexed and not reading.nested and not has_word(name, _CURSORS | _RESULTS):
            text = CString(target.model_copy(update={"const": False}), domain=TEXT)
            # It may as well have a fixed length, or one that another call was told.
            return _uncertain(NullEnded(type, text, domain=row_domain(text)))
        if target.kind == "pointer":
            return self._text_pointer(parameter, target, reading)
        if parameter.indexed:
            return _uncertain(self._array(type, target, name, 1))
        return self._indirect(type, self.data.buildable(target, name, parameter.constants), reading)

    def _text_pointer(self, parameter: Parameter, target: Type, reading: Reading) -> Shape:
        """A parser's place in its input, or a text that the call gives back."""
        type, text = parameter.type, self.data.readable(target)
        if not isinstance(text, CString) or target.const or reading.nested:
            raise Unsupported(f"a value of type `{type.spelling}`")
        if text.domain is None:
            unread = Indirect(type, Unset(target, Null(target), domain=NOTHING), domain=NOTHING)
            return ContentHandout(type, text, domain=NOTHING) if reading.may_hand_out else unread
        if has_word(parameter.name, _CURSORS) and not has_word(parameter.name, _RESULTS) and not reading.has_an_end:
            return Indirect(type, text, domain=TEXT)
        return Indirect(type, Unset(target, text, domain=NOTHING), domain=NOTHING)

    def _unmeasured_bytes(self, parameter: Parameter, target: Type, reading: Reading) -> Shape:
        type, name = parameter.type, parameter.name
        is_text = target.canonical == "char" or has_word(name, roles.TEXTUAL)
        if target.const:
            return CString(type, domain=TEXT) if is_text else _uncertain(self._array(type, target, name, 1))
        if target.canonical == "char" and (reading.unusual or reading.nested or not has_word(name, roles.OUTPUT)):
            return MutableText(type, 64 if has_word(name, roles.OUTPUT) else 0, domain=TEXT)
        capacity = type.length or _GUESSED_CAPACITY
        return _uncertain(OutputBytes(type, domain=Domain(Kind.NAMED, named=(capacity,), preferred=(capacity,))))

    def _indirect(self, type: Type, target: Shape, reading: Reading) -> Shape:
        domain = target.domain
        if domain is not None and type.element is not None and not type.element.const:
            # Most are only written to, and zero or empty is how a person starts those.
            domain = dataclasses.replace(domain, preferred=(0, *domain.preferred))
        return Indirect(type, target, reading.retained or reading.nested, domain=domain)


def _is_a_twin_block(one: Parameter, other: Parameter) -> bool:
    """Two `const void*` that are compared have one length."""
    target = one.type.element
    return target is not None and target.kind == "void" and target.const and roles.are_twins(one, other)


def _start_at_zero(count: Shape) -> None:
    """A call may add to what it hands back, and that starts as a null."""
    if isinstance(count, Indirect):
        count.domain = _ZERO


def _uncertain(shape: Shape) -> Shape:
    shape.uncertain = True
    return shape
