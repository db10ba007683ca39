"""Check a negative error code that has no constant by what it means, since its number tells a reader nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.literals import as_signed, is_wide_code, text_literal
from palm.engines.search.operations import Operation
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.plainness import is_legible
from palm.engines.search.refusals import reports_an_error
from palm.engines.search.script import Script
from palm.engines.search.sequence import Call, Calls
from palm.engines.search.shapes.scalars import Integer
from palm.engines.search.shapes.texts import Text
from palm.engines.search.words import has_word, words_of

_NO_SUCH_CODE = -9999
_LONGEST_MEANING = 48


@dataclass(frozen=True)
class ErrorCode:
    """`namer` is the library's own function that gives `meaning` for the code. Without one, only the sign counts."""

    namer: Operation | None = None
    meaning: bytes = b""

    @property
    def words(self) -> str:
        meaning = [word for word in words_of(self.meaning.decode()) if word not in roles.NAMES_ERRORS]
        return f"fails with {' '.join(meaning)}" if meaning else "fails"

    def write(self, call: str, script: Script) -> None:
        if self.namer is None:
            script.expect(script.framework.less, call, "0")
            return
        script.needs += self.namer.needs
        result = script.fresh("result")
        script.add(f"const auto {result} = {call};")
        script.expect(script.framework.equal_text, self.namer.expression([result]), text_literal(self.meaning))


def find_error_code(lab: Laboratory, calls: Calls, outcome: Outcome) -> ErrorCode | None:
    called = lab.catalog.operations[calls[-1].operation]
    shape = called.result.shape
    if not isinstance(shape, Integer) or not reports_an_error(lab, calls, outcome.seen):
        return None
    code = as_signed(outcome.seen[call_key(len(calls) - 1, 0)], shape.type)
    # A decompressor's negative number often tells how far it got, so there -1 is one of many.
    if code >= (0 if has_word(called.name, roles.DECOMPRESSES) else -1) or shape.show(code) != str(code):
        return None
    for index, operation in enumerate(lab.catalog.operations):
        if _names_codes_of(operation, shape):
            meaning, unknown = (_text_for(lab, index, number) for number in (code, _NO_SUCH_CODE))
            if meaning != unknown and 0 < len(meaning) <= _LONGEST_MEANING and is_legible(meaning):
                return ErrorCode(operation, meaning)
    return ErrorCode() if shape.type.signed else None


def _names_codes_of(operation: Operation, code: Integer) -> bool:
    types = [member.shape.type.canonical for member in operation.members.items]
    gives_borrowed_text = isinstance(operation.result.shape, Text) and operation.result.type.kind == "pointer"
    is_plain = not operation.oddness and operation.product is None
    return (
        types == [code.type.canonical]
        and gives_borrowed_text
        and is_plain
        and has_word(operation.name, roles.NAMES_ERRORS)
    )


def _text_for(lab: Laboratory, namer: int, code: int) -> bytes:
    return lab.runtime.run((Call(namer, (code,)),), observe=False).seen.get(call_key(0, 0)) or b""


def error_test_beside(catalog: Catalog, operations: Sequence[Operation]) -> str:
    """A function such as `lib_is_error`, in a header that the test includes anyway."""
    headers = {one.callable.header for one in operations if one.callable and is_wide_code(one.result.type)}
    return next((one.name for one in catalog.error_tests if one.header in headers), "")
