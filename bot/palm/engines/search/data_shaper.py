"""Choose the shape of a type whose values are plain data."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Callable as Function
from collections.abc import Sequence

from palm.domain.api import Api, Callable, Constant, Parameter, Record, Type
from palm.engines.search import roles
from palm.engines.search.declarations import Declarations
from palm.engines.search.literals import MOST_ERROR_CODES, is_wide_code
from palm.engines.search.sequence import NOTHING, Domain, Kind
from palm.engines.search.shapes.alternatives import Expected, Maybe, Variant
from palm.engines.search.shapes.base import Shape, Unsupported
from palm.engines.search.shapes.containers import MOST_ELEMENTS, Container, FixedArray, Product, Span
from palm.engines.search.shapes.counted import SlicedText
from palm.engines.search.shapes.members import Member, Members
from palm.engines.search.shapes.queues import InitialiserList, Queue
from palm.engines.search.shapes.records import Constructed, Struct
from palm.engines.search.shapes.scalars import (
    COUNTING_NUMBERS,
    TELLING_NUMBERS,
    Character,
    CodePoint,
    Integer,
    Real,
    Truth,
    integer_domain,
)
from palm.engines.search.shapes.standard_values import TimePoint
from palm.engines.search.shapes.texts import BYTES, TEXT, CharacterArray, CString
from palm.engines.search.single_values import shape_single_value
from palm.engines.search.words import has_word, unqualified, vocabulary, words_of

ROWS = {
    "std::vector",
    "std::list",
    "std::deque",
    "std::set",
    "std::multiset",
    "std::unordered_set",
    "std::unordered_multiset",
}
MAPS = {"std::map", "std::multimap", "std::unordered_map", "std::unordered_multimap"}
_QUEUES = {"std::queue", "std::stack", "std::priority_queue"}
SMART_POINTERS = {"std::unique_ptr", "std::shared_ptr"}
_QUOTES = vocabulary("quote")
_MARKS = _QUOTES | vocabulary("delim delimiter separator sep")
_LENGTHS = vocabulary("len length size n")
_LABELS = roles.PATH | {"name", "key"}
_CODES = vocabulary("code error err status result")
_BLANK = re.compile(r"k?(?:NoType|Undefined|Unknown|Invalid)|\w+_(?:UNDEFINED|UNKNOWN|INVALID)")
_CODE_POINT = re.compile(r"cp|code_?point", re.IGNORECASE)
_PLAIN_LEVELS = (*range(2, 20), 1, 0, -1)
"""Levels are few, so a round number may well be past the last."""
_LONGEST_ARRAY = 64
_SPARE_FIELD = re.compile(r"_*(?:reserved|unused|pad)_?\d*", re.IGNORECASE)
_MOST_GETTERS = 4
_DEEPEST_NESTING = 5
_DEEPEST_RECURSION = 3

MembersOf = Function[[Sequence[Parameter]], Members]


def row_domain(element: Shape, low: int = 0, high: int | None = None) -> Domain | None:
    if element.domain is None:
        return None
    if roles.is_byte(element.type) and element.type.kind != "bool":
        return Domain(Kind.BYTES, low, BYTES.high if high is None else high)
    return Domain(Kind.LIST, low, MOST_ELEMENTS if high is None else high, parts=(element.domain,))


def _compound(kind: Kind, parts: Sequence[Shape]) -> Domain | None:
    domains = [part.domain for part in parts if part.domain is not None]
    return Domain(kind, parts=tuple(domains)) if len(domains) == len(parts) else None


class DataShaper:
    """`fields_of` shapes a struct's fields or a constructor's parameters, which may be pointers and callbacks."""

    def __init__(self, api: Api, declarations: Declarations, fields_of: MembersOf) -> None:
        self._declarations = declarations
        self._fields_of = fields_of
        self._members: dict[str, list[Callable]] = defaultdict(list)
        for callable in api.callables:
            if callable.owner and callable.access == "public" and not callable.deprecated:
                self._members[callable.owner].append(callable)
        # C passes enumerators as plain integers. In C++, one that ends up in an integer is there by the way.
        self._typed_enumerators = {c.name for e in api.enumerations for c in e.constants if "::" in e.name}
        self._open_records: list[str] = []
        self._records: dict[tuple[str, int], Shape] = {}

    def shape(self, type: Type, name: str = "", constants: Sequence[Constant] = (), *, flags: bool = False) -> Shape:
        """Raises Unsupported where values can be neither made nor read."""
        if type.kind == "bool" or (type.kind in ("integer", "char") and "bool" in type.spelling.lower()):
            # A stored `false` looks like a value that was never stored. An option is best left off.
            preferred = (1, 0) if name in ("v", "val", "value") else (0, 1)
            return Truth(type, domain=Domain(Kind.NAMED, 0, 1, (0, 1), preferred=preferred))
        if is_character(type, name):
            marks = b"\"'|" if has_word(name, _QUOTES) else b",;| " if has_word(name, _MARKS) else b""
            return Character(type, domain=Domain(Kind.INTEGER, 0, 127, preferred=tuple(marks or b"abcx1, ")))
        if type.kind in ("integer", "char") and type.bits <= 64:
            return self._integer(type, name, constants, flags=flags)
        if type.kind == "enum":
            return self._enumeration(type, flags=flags)
        if type.kind == "real":
            return Real(type, domain=Domain(Kind.REAL))
        if type.kind == "pointer" and type.element and type.element.canonical == "char":
            return CString(type, domain=TEXT if type.element.const else None)
        if type.kind == "array" and type.element and type.length:
            if type.element.canonical == "char":
                return CharacterArray(type, domain=Domain(Kind.TEXT, 0, type.length - 1))
            return self._fixed_array(type, type.element)
        if type.kind == "record":
            record = self._declarations.records.get(type.canonical)
            return self._record(type, record) if record else self._standard(type, name)
        raise Unsupported(f"a value of type `{type.spelling}`")

    def buildable(
        self, type: Type, name: str = "", constants: Sequence[Constant] = (), *, flags: bool = False
    ) -> Shape:
        shape = self.shape(type, name, constants, flags=flags)
        if shape.domain is None:
            raise Unsupported(f"a value of type `{type.spelling}`")
        return shape

    def readable(self, type: Type, constants: Sequence[Constant] = ()) -> Shape | None:
        try:
            shape = self.shape(type, "", constants)
        except Unsupported:
            return None
        return shape if shape.readable else None

    def _integer(self, type: Type, name: str, constants: Sequence[Constant], *, flags: bool) -> Shape:
        named = roles.symbolic(
            [c for c in constants if self._declarations.is_visible(c) and c.name not in self._typed_enumerators]
        )
        values = tuple(dict.fromkeys(constant.value for constant in named))
        if flags and named:
            return Integer(type, named, domain=Domain(Kind.FLAGS, named=values, preferred=(0, *values)))
        preferred: tuple[int, ...] = (
            COUNTING_NUMBERS if has_word(name, roles.POSITION | roles.SWITCH) else TELLING_NUMBERS
        )
        preferred = _PLAIN_LEVELS if "level" in words_of(name) else preferred
        # Whether any other descriptor is open depends on who starts the test.
        preferred = (-1, *preferred) if has_word(name, roles.DESCRIPTORS) else preferred
        if name and not roles.is_family(named):
            named = ()
        if current := roles.current_version(name, list(filter(self._declarations.is_visible, constants))):
            named, values = (current,), (current.value,)
        compared = tuple(constant.value for constant in constants)
        domain = integer_domain(type, (*(values if named else ()), *preferred), compared)
        if is_wide_code(type) and has_word(name, _CODES):
            domain = dataclasses.replace(domain, low=-MOST_ERROR_CODES, preferred=(0, *domain.preferred, -1, -2))
        limits = tuple(filter(self._declarations.is_visible, constants))
        shape = CodePoint if _CODE_POINT.fullmatch(name) and not named else Integer
        return shape(type, named, limits, domain=domain)

    def _enumeration(self, type: Type, *, flags: bool) -> Shape:
        enumeration = self._declarations.enumerations.get(type.canonical)
        if enumeration is None or not enumeration.constants:
            if not type.bits:
                raise Unsupported(f"a value of type `{type.spelling}`")
            return Integer(type, domain=integer_domain(type))
        values = tuple(dict.fromkeys(constant.value for constant in enumeration.constants))
        # What stands for no value at all is seldom meant as an argument.
        blanks = {one.value for one in enumeration.constants if _BLANK.fullmatch(unqualified(one.name))}
        preferred = values if flags else tuple(sorted(values, key=blanks.__contains__))
        domain = Domain(Kind.FLAGS if flags else Kind.NAMED, named=values, preferred=preferred)
        constants = tuple(constant.model_copy(update={"header": None}) for constant in enumeration.constants)
        return Integer(type, constants, domain=domain)

    def _fixed_array(self, type: Type, element_type: Type) -> Shape:
        if not type.length or type.length > _LONGEST_ARRAY:
            raise Unsupported(f"an array as large as `{type.spelling}`")
        element = self.shape(element_type)
        return FixedArray(type, element, domain=row_domain(element, type.length, type.length))

    def _standard(self, type: Type, name: str) -> Shape:
        template, arguments = type.template, type.arguments
        if single := shape_single_value(type):
            return single
        if template in _QUEUES or template == "std::initializer_list":
            element = self.shape(arguments[0], name)
            domain = element.domain and Domain(Kind.LIST, 0, MOST_ELEMENTS, parts=(element.domain,))
            return (Queue if template in _QUEUES else InitialiserList)(type, element, domain=domain)
        if template in ROWS or template == "std::span":
            element = self.shape(arguments[0], name)
            if template == "std::span":
                return Span(type, element, domain=row_domain(element, type.length or 0, type.length))
            return Container(type, element, domain=row_domain(element))
        if template in MAPS:
            key, value = arguments[:2]
            pair = f"std::pair<{key.spelling}, {value.spelling}>"
            entry = self._standard(
                Type(kind="record", spelling=pair, canonical=pair, template="std::pair", arguments=(key, value)), name
            )
            return Container(type, entry, domain=row_domain(entry))
        if template == "std::array":
            return self._fixed_array(type, arguments[0])
        if template in ("std::pair", "std::tuple"):
            parts = tuple(self.shape(argument, name) for argument in arguments)
            return Product(type, parts, domain=_compound(Kind.TUPLE, parts))
        if template == "std::variant":
            parts = tuple(self.shape(argument, name) for argument in arguments)
            return Variant(type, parts, domain=_compound(Kind.CHOICE, parts))
        if template == "std::optional" or template in SMART_POINTERS:
            inner = self.shape(arguments[0], name)
            present = _compound(Kind.TUPLE, [inner])
            is_optional = template == "std::optional"
            domain = present and Domain(
                Kind.OPTIONAL, 3 if is_optional else 10, parts=(present,), absence_is_plain=is_optional
            )
            return Maybe(type, inner, domain=domain)
        if template == "std::expected":
            held = None if arguments[0].kind == "void" else self.shape(arguments[0], name)
            return Expected(type, held, self.shape(arguments[1], name))
        raise Unsupported(f"a value of type `{type.spelling}`")

    def _record(self, type: Type, record: Record) -> Shape:
        if not record.complete or record.is_union or record.abstract:
            raise Unsupported(f"a value of type `{type.spelling}`")
        depth = self._open_records.count(record.name)
        if depth >= (_DEEPEST_RECURSION if record.aggregate else 1) or len(self._open_records) >= _DEEPEST_NESTING:
            raise Unsupported(f"the recursive type `{type.spelling}`")
        key = (type.spelling, depth)
        if key not in self._records:
            self._open_records.append(record.name)
            try:
                self._records[key] = (self._struct if record.aggregate else self._class)(type, record)
            finally:
                self._open_records.pop()
        return self._records[key]

    def _struct(self, type: Type, record: Record) -> Shape:
        settable = [
            Parameter(name=field.name, type=field.type, null_checked=True)
            for field in record.fields
            if field.name and not field.type.const and field.type.kind not in ("reference", "rvalue_reference")
            if not (_SPARE_FIELD.fullmatch(field.name) and field.type.kind == "array")
        ]
        while True:
            try:
                members = self._fields_of(settable)
                break
            except UnsupportedMember as error:
                settable = [field for index, field in enumerate(settable) if index != error.index]
        links = {field.name for field in settable if field.type.element and field.type.element.canonical == record.name}
        widths = {field.name: field.bit_width for field in record.fields}
        fitting = (_within_its_bits(member, widths[member.name]) for member in members.items)
        members = Members(tuple(_preferring_zero(m) if len(settable) > 2 or m.name in links else m for m in fitting))
        complete = len(settable) == len(record.fields) and not record.bases
        defaulted = frozenset(field.name for field in record.fields if field.has_default)
        return Struct(type, members, self._readings(record), complete, defaulted, domain=members.domain)

    def _class(self, type: Type, record: Record) -> Shape:
        constructors = [member for member in self._members[record.name] if member.kind == "constructor"]
        # One with a few parameters gives more to tell objects apart by than the default one.
        for constructor in sorted(constructors, key=lambda c: (not c.parameters, len(c.parameters))):
            try:
                members = self._fields_of(
                    [p for p in constructor.parameters if not p.has_default] or constructor.parameters
                )
            except Unsupported:
                continue
            return Constructed(type, members, self._readings(record), domain=members.domain)
        return Constructed(type, Members(), self._readings(record))

    def _readings(self, record: Record) -> tuple[Member, ...]:
        fields = [
            Member(field.name, shape)
            for field in record.fields
            if field.name and field.access == "public" and (shape := self.readable(field.type))
        ]
        fields = _with_a_slice(fields)
        getters = [
            Member(f"{name}()", shape)
            for getter in self._members[record.name]
            if getter.kind == "method" and getter.const and not getter.parameters and not getter.template_arguments
            if (name := unqualified(getter.name)).isidentifier()
            and (shape := self.readable(referent(getter.result)))
            and shape.inline
        ]
        # All are one observation, which a time stamp would keep from ever being steady.
        fields, getters = ([one for one in own if not isinstance(one.shape, TimePoint)] for own in (fields, getters))
        return (*fields, *(() if record.aggregate else _most_telling(getters)))


class UnsupportedMember(Unsupported):
    def __init__(self, index: int, cause: Unsupported) -> None:
        super().__init__(*cause.args)
        self.index = index


def is_character(type: Type, name: str) -> bool:
    return "bool" not in type.spelling.lower() and (
        type.canonical == "char" or (type.canonical == "unsigned char" and has_word(name, _MARKS))
    )


def referent(type: Type) -> Type:
    return type.element if type.kind in ("reference", "rvalue_reference") and type.element else type


def _with_a_slice(fields: list[Member]) -> list[Member]:
    """A struct of nothing but a text and its length."""
    texts = [one for one in fields if isinstance(one.shape, CString) and one.shape.is_plain_char]
    lengths = [one for one in fields if isinstance(one.shape, Integer) and one.name in _LENGTHS]
    if len(fields) != 2 or not texts or has_word(texts[0].name, _LABELS) or not lengths or lengths[0].shape.type.signed:
        return fields
    sliced = Member(texts[0].name, SlicedText(texts[0].shape.type, texts[0].name, lengths[0].name))
    return [sliced if one is texts[0] else one for one in fields]


def _most_telling(getters: Sequence[Member]) -> list[Member]:
    """Beside a kind, such as `type()`, those that ask for one kind each say nothing more."""
    enumerations = (one.shape for one in getters if isinstance(one.shape, Integer) and one.shape.type.kind == "enum")
    kinds = {word for shape in enumerations for one in shape.constants for word in words_of(unqualified(one.name))}

    def asks_for_a_kind(getter: Member) -> bool:
        verb, *rest = words_of(getter.name) or [""]
        return verb == "is" and bool(rest) and kinds.issuperset(rest)

    return [getter for getter in getters if not asks_for_a_kind(getter)][:_MOST_GETTERS]


def _within_its_bits(field: Member, width: int | None) -> Member:
    domain = field.shape.domain
    if not width or domain is None or domain.kind != Kind.INTEGER:
        return field
    narrow = integer_domain(field.shape.type.model_copy(update={"bits": width}), domain.preferred, domain.named)
    return Member(field.name, dataclasses.replace(field.shape, domain=narrow))


def _preferring_zero(field: Member) -> Member:
    """A large struct reads best with only the fields that matter set."""
    domain = field.shape.domain or NOTHING
    if domain.kind == Kind.LIST and isinstance(field.shape, FixedArray):
        domain = dataclasses.replace(domain, parts=(_zero_first(domain.parts[0]),))
    elif domain.kind in (Kind.INTEGER, Kind.OPTIONAL):
        domain = _zero_first(domain)
    else:
        return field
    return Member(field.name, dataclasses.replace(field.shape, domain=domain))


def _zero_first(domain: Domain) -> Domain:
    if domain.kind not in (Kind.INTEGER, Kind.OPTIONAL):
        return domain
    return dataclasses.replace(domain, preferred=(0, *domain.preferred), absence_is_plain=True)
