"""The statements of one test, as they are being written."""

from __future__ import annotations

import errno
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from palm.domain.api import Type
from palm.domain.candidate import Include
from palm.engines.search.declarations import CXX_KEYWORDS
from palm.engines.search.literals import is_wide_code
from palm.engines.search.sequence import Datum
from palm.engines.search.words import snake_case
from palm.testcode.frameworks import Framework

if TYPE_CHECKING:
    from palm.engines.search.shapes.base import Written

_STANDARD_HEADERS = {
    "array": r"std::array\b",
    "bitset": r"std::bitset\b",
    "cerrno": rf"\b(?:errno|{'|'.join(name for name in dir(errno) if name.isupper())})\b",
    "chrono": r"std::chrono\b",
    "cmath": r"std::(?:abs|isnan)\b",
    "cstddef": r"\b(?:size|ptrdiff)_t\b|std::byte\b",
    "cstdint": r"\bu?int\d+_t\b",
    "cstdio": r"std::(?:FILE|fopen|remove)\b|\bEOF\b",
    "cstdlib": r"std::(?:free|getenv|malloc|realloc)\b",
    "cstring": r"std::(?:strcpy|strcmp|strerror|memcpy|memset)\b",
    "deque": r"std::deque\b",
    "fstream": r"std::[io]fstream\b",
    "iostream": r"std::cout\b",
    "iterator": r"std::istreambuf_iterator\b",
    "limits": r"std::numeric_limits\b",
    "list": r"std::list\b",
    "map": r"std::map\b",
    "memory": r"std::(?:make_unique|make_shared|unique_ptr|shared_ptr)\b",
    "optional": r"std::(?:optional|nullopt)\b",
    "queue": r"std::(?:priority_)?queue\b",
    "set": r"std::set\b",
    "sstream": r"std::[io]?stringstream\b",
    "stack": r"std::stack\b",
    "stdexcept": r"std::(?:\w+_error|invalid_argument|out_of_range)\b",
    "string": r"std::(?:w|u16|u32|basic_)?string\b",
    "system_error": r"std::(?:errc|error_code)\b",
    "tuple": r"std::tuple\b",
    "unistd.h": r"(?<![\w:.>])dup2\(",
    "utility": r"std::(?:move|pair)\b",
    "vector": r"std::vector\b",
}


@dataclass(frozen=True)
class Variable:
    name: str
    is_pointer: bool
    is_smart: bool = False

    @property
    def pointer(self) -> str:
        return f"&*{self.name}" if self.is_smart else self.name if self.is_pointer else f"&{self.name}"

    @property
    def object(self) -> str:
        return f"*{self.name}" if self.is_pointer else self.name

    @property
    def member_prefix(self) -> str:
        return self.name + ("->" if self.is_pointer else ".")


@dataclass
class Script:
    """`records` holds what each fake was asked in the run, and `asserted` the channels whose record is checked."""

    framework: Framework
    records: Mapping[int, Datum] = field(default_factory=dict)
    asserted: frozenset[int] = frozenset()
    reserved: frozenset[str] = frozenset()
    """The library's own names, which a variable would hide."""
    marks: frozenset[int] = frozenset()
    """The punctuation and white space in the test's texts."""
    error_numbers: frozenset[int] = frozenset()
    """Those of the system's whose messages the test checks."""
    error_test: str = ""
    """The library's own function that tells an error code from a size."""
    taken: set[str] = field(default_factory=set)
    lines: list[str] = field(default_factory=list)
    closing: list[str] = field(default_factory=list)
    """Checks that belong after the last call."""
    needs: list[str] = field(default_factory=list)
    objects: dict[int, Variable] = field(default_factory=dict)
    arguments: list[Written] = field(default_factory=list)
    """Those of the call that is being written."""
    recorders: dict[int, str] = field(default_factory=dict)
    outlets: dict[str, str] = field(default_factory=dict)
    """What a writer has written, by its variable."""
    lambdas: dict[tuple[str, str], str] = field(default_factory=dict)
    """Their variables, by the parameter's name and their text."""
    prepared: dict[bytes, Written] = field(default_factory=dict)
    """Inputs that the test has made already, by their bytes."""
    inputs: dict[bytes, Written] = field(default_factory=dict)
    """The strings that calls were given with their length."""
    originals: dict[bytes, str] = field(default_factory=dict)
    """The variables of the texts that the prepared inputs were made from."""
    shows_overruns: bool = False
    """Whether buffers are larger than the calls are told, so that a write past the end shows without a sanitizer."""
    keeps_exact_lengths: bool = True
    """Whether an array of bytes must end where its input does, for a sanitizer to see a read past that."""
    shows_overreads: bool = False
    """Whether that holds for a text with a length too, which a string would end with a zero."""
    shows_no_throw: bool = False
    """Whether it is the test's point that its last call returns."""
    pointers_moved_at: int = 0
    """The line of the last call that was given a pointer's address. Checks before it no longer hold."""
    assertions: int = 0

    def add(self, line: str) -> None:
        self.lines.append(line)

    def fresh(self, wanted: str, fallback: str = "value") -> str:
        # The test's variable is mostly what such a parameter points to.
        stem = snake_case(wanted).removesuffix("_ptr")
        stem = stem if len(stem) > 1 and not stem[0].isdigit() else fallback
        names = (stem, *(f"{ordinal}_{stem}" for ordinal in ("second", "third", "fourth", "fifth")))
        if stem in CXX_KEYWORDS:
            names = (f"{stem}_value", *names[1:])
        elif stem in self.reserved:
            names = (f"test_{stem}", *names[1:])
        name = next((name for name in names if name not in self.taken), f"{stem}_{len(self.taken)}")
        self.taken.add(name)
        return name

    def assertion(self, form: str, actual: str, expected: str = "", **more: str) -> str:
        self.assertions += 1
        is_operand = form not in (self.framework.true, self.framework.false) or self.framework.name != "googletest"
        return form.format(actual=_macro_safe(actual, is_operand), expected=_macro_safe(expected), **more)

    def expect(self, form: str, actual: str, expected: str = "", **more: str) -> None:
        self.add(self.assertion(form, actual, expected, **more))

    def size_of_prepared(self, size: Datum, type: Type) -> str:
        """The variable that holds this size, since a better encoder would make it another number."""
        fitting = (one for data, one in self.prepared.items() if (len(data), one.length_type) == (size, type.canonical))
        return next((one.length for one in fitting), "")

    def require_a_size(self, expression: str, type: Type) -> None:
        """An error code in a `size_t` is above zero too."""
        if is_wide_code(type) and self.error_test:
            self.expect(self.framework.require_false, f"{self.error_test}({expression})")
        elif is_wide_code(type):
            self.expect(self.framework.require_above, f"static_cast<std::ptrdiff_t>({expression})", "0")
        else:
            self.expect(self.framework.require_above, expression, "0" if type.signed else "0u")

    def require_not_null(self, expression: str) -> None:
        line = self.framework.require_not_null.format(actual=_macro_safe(expression))
        if line not in self.lines[self.pointers_moved_at :]:
            self.add(line)


def standard_includes(text: str) -> list[Include]:
    return [Include(spelling=name, system=True) for name, use in _STANDARD_HEADERS.items() if re.search(use, text)]


def _macro_safe(expression: str, is_operand: bool = True) -> str:
    """Brackets what a macro would split at a comma, or take apart at an operator."""
    bare = re.sub(r'R"\(.*?\)"|"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])*\'', "", expression)
    while (outer := re.sub(r"\([^()]*\)", "", bare)) != bare:
        bare = outer
    has_operator = is_operand and re.search(r" (?:[<>=!]=?|[&|^]|&&|\|\||<<|>>) ", bare)
    return f"({expression})" if has_operator or "," in bare else expression
