"""Find where the functions in scope set `errno`, warn or read the environment, and let a test do its part."""

import errno
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from palm.domain.api import Type
from palm.domain.function import Subject
from palm.engines.search import roles
from palm.engines.search.call_graph import CallGraph
from palm.engines.search.operations import ARGUMENTS, FunctionCall, Operation
from palm.engines.search.results import Result
from palm.engines.search.script import Script
from palm.engines.search.sequence import NOTHING, Datum, Domain, Kind
from palm.engines.search.setups import Setup
from palm.engines.search.shapes.ambient import ErrorNumber, ErrorOutput, VariableValue
from palm.engines.search.shapes.base import item
from palm.engines.search.shapes.members import Member, Members
from palm.engines.search.shapes.texts import TEXT, CString
from palm.engines.search.type_operations import INT, VOID
from palm.engines.search.words import has_word

_SETS_ERRNO = re.compile(r"\berrno\s*=(?!=)([^;]*)")
_WARNS = re.compile(r"\b(?:stderr|cerr)\b")
_VARIES = re.compile(r"__(?:LINE|FILE|DATE|TIME)__|FUNCTION__|__func__|strerror|perror|source_location|what\(")
_READS_A_VARIABLE = re.compile(r"\bgetenv\s*\(")
_NAMED_VARIABLE = re.compile(r'\bgetenv\s*\(\s*"([A-Za-z_]\w*)"\s*\)', re.ASCII)
_VARIABLE_NAME = re.compile(r"[A-Z][A-Z\d_]{2,}")
_MOST_VARIABLES = 4
_CHAR = Type(kind="char", spelling="char", canonical="char", const=True, bits=8)
_C_STRING = Type(kind="pointer", spelling="const char *", canonical="const char *", element=_CHAR)
_SCOPED_VARIABLE = """\
// Sets a variable of the environment, or unsets it for a null, for as long as this object exists.
class ScopedVariable {
 public:
  ScopedVariable(const char* variable_name, const char* new_value)
      : name_(variable_name), was_set_(std::getenv(name_) != nullptr) {
    if (was_set_) old_value_ = std::getenv(name_);
    set(new_value);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ~ScopedVariable() { set(was_set_ ? old_value_.c_str() : nullptr); }

 private:
  void set(const char* new_value) const { new_value ? setenv(name_, new_value, 1) : unsetenv(name_); }

  const char* name_;
  bool was_set_;
  std::string old_value_;
};"""


@dataclass
class VariableSetting(Setup):
    """`name` is the variable's."""

    readers: frozenset[str]
    """The ids of the functions that read it, themselves or through a call."""

    def thunk(self) -> str:
        return f'palm_set_variable("{self.name}", {self.members.items[0].shape.build(item(ARGUMENTS, 0))});'

    def write(self, values: tuple[Datum, ...], name: str, script: Script) -> None:
        value = self.members.items[0].shape.literal(values[0], script, "value")
        script.needs.append(_SCOPED_VARIABLE)
        script.add(f'const ScopedVariable {script.fresh(self.name)}("{self.name}", {value});')


@dataclass(frozen=True)
class Ambient:
    """Functions go by their ids."""

    error_numbers: dict[str, list[str]] = field(default_factory=dict)
    variables: dict[str, list[str]] = field(default_factory=dict)
    warners: set[str] = field(default_factory=set)
    """Those that print to standard error, in words that are the same in any build."""
    unsteady_warners: set[str] = field(default_factory=set)

    def with_effects(self, operation: Operation, graph: CallGraph) -> Operation:
        """What may have to serve other tests stays as it is: a getter, releaser or setter, or an object's parser."""
        items = operation.members.items
        if (
            not isinstance(operation, FunctionCall)
            or not operation.callable
            or not (self.error_numbers or self.warners)
        ):
            return operation
        is_of_one_object = len(items) == 1 and (operation.takes_objects or (operation.parses and operation.product))
        if is_of_one_object or (has_word(operation.name, roles.SETS) and len(items) <= 1 + operation.changes_first):
            return operation
        reached = graph.below([operation.callable.id])
        numbers = {
            getattr(errno, name): name for id, own in self.error_numbers.items() if id in reached for name in own
        }
        effects = [Member("errno", ErrorNumber(INT, numbers, domain=NOTHING))] if numbers else []
        if not self.warners.isdisjoint(reached) and self.unsteady_warners.isdisjoint(reached):
            effects.append(Member("stderr", ErrorOutput(INT, domain=NOTHING)))
        return replace(operation, members=Members((*items, *effects))) if effects else operation

    def settings(self, graph: CallGraph) -> Iterator[Operation]:
        domain = Domain(Kind.OPTIONAL, 6, parts=(TEXT,), absence_is_plain=True)
        value = VariableValue(_C_STRING, CString(_C_STRING, domain=TEXT), domain=domain)
        for name in dict.fromkeys(name for names in self.variables.values() for name in names):
            readers = graph.above(id for id, names in self.variables.items() if name in names)
            yield VariableSetting(name, Members((Member(name.lower(), value),)), Result(VOID), frozenset(readers))


def find_ambient(sides: Iterable[tuple[Subject, Path]]) -> Ambient:
    """Each side has its project's root. What the base did there is what a change may have taken away."""
    found = Ambient()
    for subject, root in sides:
        strings = {body.id: body.strings for body in subject.api.bodies}
        for id, text in _definitions(subject, root):
            words = re.findall(r"\bE[A-Z\d]+\b", " ".join(_SETS_ERRNO.findall(text)))
            if names := [word for word in words if hasattr(errno, word)]:
                found.error_numbers.setdefault(id, []).extend(names)
            if _WARNS.search(text):
                (found.unsteady_warners if _VARIES.search(text) else found.warners).add(id)
            if _READS_A_VARIABLE.search(text):
                # Where no call spells the name out, a macro or a constant has it.
                names = _NAMED_VARIABLE.findall(text) or list(filter(_VARIABLE_NAME.fullmatch, strings.get(id, ())))
                found.variables.setdefault(id, []).extend(names[:_MOST_VARIABLES])
    return found


def _definitions(subject: Subject, root: Path) -> Iterator[tuple[str, str]]:
    paths = {function.path for function in subject.functions}
    lines = {path: (root / path).read_text("latin-1").split("\n") for path in paths}
    return ((one.id, "\n".join(lines[one.path][one.first_line - 1 : one.last_line])) for one in subject.functions)
