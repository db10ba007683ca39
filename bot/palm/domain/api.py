"""What a test can name and call, and what the project's own code shows about how to call it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from palm.domain.value import Value

TypeKind = Literal[
    "void", "bool", "char", "integer", "real", "enum", "record",
    "pointer", "reference", "rvalue_reference", "array", "function", "other",
]  # fmt: skip
Access = Literal["public", "protected", "private"]


class Type(Value):
    """`spelling` keeps typedefs and `canonical` drops them. Both are qualified C++, without top-level const."""

    kind: TypeKind
    spelling: str
    canonical: str
    const: bool = False
    bits: int = 0
    signed: bool = False
    element: Type | None = None
    """What a pointer or reference refers to, an array's element, or a function's result."""
    length: int | None = None
    """Of an array, a `std::array`, bitset or fixed span, or a pointer parameter that was written as an array."""
    template: str = ""
    """For a specialisation, its template without inline namespaces: `std::vector`."""
    arguments: tuple[Type, ...] = ()
    """A specialisation's type arguments with packs expanded, or a function's parameters."""

    def parts(self) -> Iterator[Type]:
        """Itself, and every type that it is made of."""
        yield self
        for inner in (*([self.element] if self.element else []), *self.arguments):
            yield from inner.parts()


class Constant(Value):
    """An enumerator, an integer macro or a constant variable, under the name that a test would write."""

    name: str
    value: int
    header: str | None = None

    @property
    def is_standard_code(self) -> bool:
        """`EOF` or an error number such as `-EINVAL`, which no header of the project defines."""
        return self.header is None and bool(re.fullmatch(r"-?E[A-Z\d]+", self.name))


class Enumeration(Value):
    """`name` equals the `canonical` of its type."""

    name: str
    header: str | None
    scoped: bool
    constants: tuple[Constant, ...]


class Field(Value):
    name: str
    type: Type
    access: Access = "public"
    has_default: bool = False
    bit_width: int | None = None
    said_private: bool = False
    """Whether it comes under a comment such as `/* private */`, which is all that C has for it."""

    @property
    def is_for_callers(self) -> bool:
        return self.access == "public" and not self.said_private


class Record(Value):
    """`name` equals the `canonical` of its type. `complete` says whether a header defines it."""

    name: str
    header: str | None
    complete: bool
    is_union: bool = False
    aggregate: bool = False
    abstract: bool = False
    polymorphic: bool = False
    copyable: bool = False
    destructible: bool = False
    bases: tuple[str, ...] = ()
    """Public and unambiguous, direct or not, standard ones included."""
    fields: tuple[Field, ...] = ()


CHECKS = ("null_checked", "identity_checked", "range_checked")
"""The fields of a parameter that say which unusual arguments the function looks out for."""


class Parameter(Value):
    """What the definition does with a parameter is filled in where the project has that definition."""

    name: str
    type: Type
    has_default: bool = False
    null_checked: bool = False
    """Tested against null outside an assertion, here or in a function that it is passed straight on to."""
    identity_checked: bool = False
    """The same for a test of whether it is the very object that another parameter or `this` is."""
    range_checked: bool = False
    """The same for a test of whether it is none of its enumerators."""
    indexed: bool = False
    """Subscripted or advanced, here or further on, so it points at more than one element."""
    constants: tuple[Constant, ...] = ()
    """Named constants that it is compared or masked with, or that call sites pass for it."""
    is_flag_set: bool = False


class Callable(Value):
    """A function that a test could name. Templates appear as instantiations, and implicit constructors are listed."""

    id: str
    """Equal to `Function.id`, and shared by all instantiations of one template."""
    name: str
    """Qualified, as a test writes it, without the function's own template arguments."""
    kind: Literal["function", "method", "static_method", "constructor", "conversion"]
    owner: str = ""
    parameters: tuple[Parameter, ...] = ()
    result: Type
    template_arguments: str = ""
    header: str | None = None
    """None where no header declares it, so that a test must write the prototype."""
    access: Access = "public"
    const: bool = False
    virtual: bool = False
    pure: bool = False
    noexcept: bool = False
    explicit: bool = False
    variadic: bool = False
    overloaded: bool = False
    deprecated: bool = False
    c_linkage: bool = False
    inline: bool = False
    """Defined in a header or implicitly, so it needs no symbol from the library."""
    symbol: str = ""
    comment: str = ""


class Body(Value):
    """Facts about one definition in the project, public or not."""

    id: str
    callees: tuple[str, ...] = ()
    """Ids of what it calls, constructs, destroys or takes the address of, with the overriders of virtual callees."""
    integers: tuple[int, ...] = ()
    reals: tuple[float, ...] = ()
    strings: tuple[str, ...] = ()
    returned_constants: tuple[Constant, ...] = ()
    thrown: tuple[str, ...] = ()
    touches_hardware: bool = False
    """It reads or writes through a constant address."""


class OptIn(Value):
    """A macro without which a header does not declare these names."""

    macro: str
    names: tuple[str, ...]


class Header(Value):
    """`spelling` is what goes between the quotes of an include, given the target's test flags."""

    path: str
    spelling: str
    needs_extern_c: bool = False
    valid_cxx: bool = True
    """False where a C++ test that includes it does not compile or link."""
    public: bool = True
    """False where the project has public headers and this is not one of them."""
    includes: tuple[str, ...] = ()
    """Paths of the project headers that it includes, directly or not."""
    prerequisites: tuple[str, ...] = ()
    """What must be included first, for it to compile and link, each with its quotes or angle brackets."""
    opt_ins: tuple[OptIn, ...] = ()


class ExampleCall(Value):
    """A call of the variadic function with the id `callable`, with each argument as it is written."""

    callable: str
    arguments: tuple[str, ...]


class Wrapper(Value):
    """A macro through which users call a function, since it adds a version or a size."""

    name: str
    header: str
    function: str
    places: tuple[int, ...]
    """Those of the function's parameters that the macro has too."""


class Api(Value):
    callables: tuple[Callable, ...] = ()
    records: tuple[Record, ...] = ()
    enumerations: tuple[Enumeration, ...] = ()
    bodies: tuple[Body, ...] = ()
    headers: tuple[Header, ...] = ()
    example_strings: tuple[str, ...] = ()
    """String literals from the project's own tests and examples."""
    example_calls: tuple[ExampleCall, ...] = ()
    wrappers: tuple[Wrapper, ...] = ()
