"""Name a test after its outcome and the inputs that bring it about."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from palm.domain.function import Function
from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.distilling import Specimen
from palm.engines.search.operations import Construction, FakeConstruction, FunctionCall, Operation, Setup
from palm.engines.search.outcome import call_key, probe_path, same
from palm.engines.search.plainness import own_cost
from palm.engines.search.printing import product_noun
from palm.engines.search.purposes import Purpose
from palm.engines.search.results import UNNAMED
from palm.engines.search.sequence import Call, Datum, Domain, Kind, real_of, walk
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.files import OpenFile, Path
from palm.engines.search.shapes.indirect import Indirect, without_null
from palm.engines.search.shapes.records import Struct
from palm.engines.search.shapes.scalars import Truth
from palm.engines.search.shapes.texts import Text
from palm.engines.search.simpler_values import plainest
from palm.engines.search.words import camel_case, has_word, unqualified, vocabulary, words_of

_LONGEST_NAME = 72
_LONGEST_VALUE = 32
_PLAIN_ENOUGH = 1.0
_PRINTS = vocabulary("print dump serialize format render str stringify")
_REFUSES = re.compile(r"returns +(?:false|null|minus)|throws|error", re.IGNORECASE)
_DEFAULTS = vocabulary("default fallback")
_FINDS = vocabulary("get find lookup first last next previous detach")
_OPERATORS = dict(
    pair.split(":", 1)
    for pair in """+:plus -:minus *:times /:divide %:modulo ==:equals !=:differs <:less >:greater <=:lessOrEqual
    >=:greaterOrEqual +=:add -=:subtract *=:multiply /=:divideBy []:subscript ():call <<:insert >>:extract =:assign
    ++:increment --:decrement !:not ->:arrow &:and |:or ^:xor ~:complement <=>:compare""".split()  # noqa: SIM905
)


def _spoken(name: str) -> str:
    symbol = name.removeprefix("operator").strip()
    return (
        f"{_OPERATORS.get(symbol, symbol)} operator"
        if name.startswith("operator") and not name.isidentifier()
        else name
    )


def suite_name(function: Function) -> str:
    *scopes, own = function.name.replace("::operator", "\0operator").replace("::", "\0").split("\0")
    owner = scopes[-1] if scopes and scopes[-1][:1].isupper() else ""
    own = "constructor" if own == owner else "destructor" if own.startswith("~") else _spoken(own)
    joined = "".join(part[:1].upper() + part[1:] for part in f"{owner} {own}".replace("_", " ").split())
    return "".join(filter(str.isalnum, joined.encode("ascii", "ignore").decode())) + "Test"


def name_tests(catalog: Catalog, specimens: Sequence[Specimen], purposes: Sequence[Purpose]) -> list[str]:
    """Each gets the first of its names that no plainer test of its suite has taken."""
    given: Counter[tuple[str, str]] = Counter()
    chosen = []
    for specimen, purpose in zip(specimens, purposes, strict=True):
        suite, names = suite_name(specimen.function), list(_names(catalog, specimen, purpose))
        name = next((name for name in names if not given[suite, name.lower()]), names[0])
        given[suite, name.lower()] += 1
        chosen.append((suite, name))
    # Of namesakes the last gets no number, since it often catches all that the others do and is the one kept.
    numbered = []
    for suite, name in chosen:
        given[suite, name.lower()] -= 1
        numbered.append(f"{name}Variant{later + 1}" if (later := given[suite, name.lower()]) else name)
    return numbered


def _names(catalog: Catalog, specimen: Specimen, purpose: Purpose) -> Iterator[str]:
    outcome = _outcome(catalog, specimen)
    brief, exact = (_conditions(catalog, specimen, exact=exact) for exact in (False, True))
    is_null_argument = purpose.words.endswith(" is not set") and any(one.endswith(" is null") for one in brief[:1])
    brief = [purpose.words, *brief] if purpose.words and not is_null_argument else brief
    steps = _steps(catalog, specimen)
    selections = [
        (brief[:1], "") if brief else ([], steps[0]) if steps else (exact[:1] if _REFUSES.search(outcome) else [], ""),
        *(([*brief[:1], other], "") for other in brief[1:] if not purpose.words),
        *((brief[:1], step) for step in steps),
        *(([one], "") for one in (*brief[1:], *exact)),
        (exact[:2], ""),
        (exact[:3], ""),
        ([*brief[:1], *_overload(catalog, specimen)], ""),
    ]
    for number, (conditions, step) in enumerate(selections):
        when, after = f"when {' and '.join(conditions)}" if conditions else "", f"after {step}" if step else ""
        name = camel_case(f"{outcome} {when} {after}")
        if number == 0 or len(name) <= _LONGEST_NAME:
            yield name


def _outcome(catalog: Catalog, specimen: Specimen) -> str:
    last, seen = len(specimen.calls) - 1, specimen.outcome.seen
    operation = catalog.operations[specimen.calls[last].operation]
    subject = "" if specimen.is_direct else _without_prefix(operation)
    if thrown := seen.get(call_key(last, "x")):
        return f"{subject} throws {unqualified(thrown[0].decode())}"
    result = seen.get(call_key(last, 0))
    effects = [
        f"sets {member.name} {_as_value(member.shape, seen[key], 'to')}"
        for position, member in enumerate(operation.members.items)
        if (key := call_key(last, position + 1)) in specimen.keys
    ]
    probes = [key for key in specimen.keys if key.startswith("p")]
    if effects:
        return f"{subject} {effects[0]}"
    wrote = any(isinstance(seen[key], bytes) for key in probes) and isinstance(operation.result.shape, Truth) and result
    is_object = operation.result.shape is None and result is not None
    if call_key(last, 0) in specimen.keys and not is_object and not wrote:
        given = zip(operation.members.items, operation.domain.parts, specimen.calls[last].arguments, strict=False)
        for member, domain, value in given:
            if has_word(member.name, _DEFAULTS) and same(real_of(value) if domain.kind == Kind.REAL else value, result):
                return f"{subject} returns default"
        return f"{subject} returns {_as_value(operation.result.shape, result) or 'expected value'}"
    if call_key(last, 0) in specimen.keys and operation.takes_objects and has_word(operation.name, _FINDS):
        has_key = any(isinstance(without_null(member.shape), Text) for member in operation.members.items)
        return f"{subject} returns {'match' if has_key else product_noun(operation) or 'item'}"
    if probes:
        observer = catalog.operations[probe_path(probes[0])[1][-1]]
        noun = " ".join(word for word in words_of(_without_prefix(observer)) if word != "get")
        is_printed_form = has_word(observer.name, _PRINTS)
        value = _as_value(observer.result.shape, seen[probes[0]], " ").strip() if observer.result.shape else ""
        if operation.product:
            return f"{subject} gives {noun} {value}" if value and not is_printed_form else f"{subject} succeeds"
        if is_printed_form:
            return f"{subject} gives expected text"
        return f"{subject} leaves {noun} {value}" if value else f"{subject} updates {noun}"
    records = [catalog.channels[int(key[1:])].name for key in specimen.keys if key.startswith("r") and seen[key]]
    if records:
        return f"{subject} calls {records[0]}"
    if call_key(last, "o") in specimen.keys:
        return f"{subject} prints"
    return f"{subject} returns {'new' if result == UNNAMED else 'existing'} object"


def _without_prefix(operation: Operation) -> str:
    """Leaves out the library's prefix, which the suite's name or the file has already."""
    words = words_of(_spoken(operation.name))
    if operation.callable and operation.callable.c_linkage and "_" in operation.name.strip("_"):
        return operation.name.strip("_").partition("_")[2]
    return "constructor" if isinstance(operation, Construction) else " ".join(words)


def _as_value(shape: Shape | None, seen: Datum, lead: str = "") -> str:
    """Words for an observed value, if it has short ones."""
    if seen is None:
        return f"{lead} {'null' if shape is None or shape.type.kind == 'pointer' else 'nothing'}"
    plain = without_null(shape) if shape else None
    plain = plain.target if isinstance(plain, Indirect) else plain
    if plain is None or not plain.readable or isinstance(plain, Struct):
        return ""
    described = plain.describe(seen)
    if isinstance(plain, Text) and not described.startswith("is "):
        return "" if lead else "text"
    words = described.removeprefix("is ").removeprefix("has ")
    is_short = 0 < len(words) <= _LONGEST_VALUE and not re.search(r"point \d{3}|\d{6}|huge|very", words)
    return f"{lead} {words}" if is_short else ""


def _conditions(catalog: Catalog, specimen: Specimen, *, exact: bool) -> list[str]:
    """The inputs that shrinking could not make plain are the ones that matter."""
    weighed: list[tuple[float, str]] = []
    for index, call in enumerate(specimen.calls):
        closeness = 1.0 if index == len(specimen.calls) - 1 else 0.5
        inputs = _inputs(catalog.operations[call.operation], call, exact=exact)
        weighed += [(closeness * (0.5 + cost), text) for cost, text in inputs if exact or cost > _PLAIN_ENOUGH]
    last = catalog.operations[specimen.calls[-1].operation]
    objects = catalog.objects_in(specimen.calls, len(specimen.calls) - 1) if last.members.items else ()
    for position, _, slot in objects:
        maker, name = catalog.operations[specimen.calls[slot].operation], last.members.items[position[0]].name
        kind = product_noun(maker) if isinstance(maker, FunctionCall) and has_word(maker.name, roles.CREATES) else ""
        if kind and kind != name:
            weighed.append((0.6, f"{'called on' if name == 'this' else f'{name} is'} {kind}"))
    weighed.sort(key=lambda entry: -entry[0])
    return list(dict.fromkeys(text for _, text in weighed))


def _steps(catalog: Catalog, specimen: Specimen) -> list[str]:
    """The earlier calls that changed something, latest first."""
    calls = specimen.calls
    used = {slot for index in range(len(calls)) for _, _, slot in catalog.objects_in(calls, index)}
    earlier = (
        catalog.operations[calls[slot].operation] for slot in reversed(range(len(calls) - 1)) if slot not in used
    )
    return [_without_prefix(operation) for operation in earlier if isinstance(operation, FunctionCall)]


def _overload(catalog: Catalog, specimen: Specimen) -> list[str]:
    callable = catalog.operations[specimen.calls[-1].operation].callable
    last = callable.parameters[-1:] if callable and callable.overloaded else ()
    return [f"{parameter.name} is {unqualified(parameter.type.spelling).removesuffix('_t')}" for parameter in last]


def _inputs(operation: Operation, call: Call, *, exact: bool) -> Iterator[tuple[float, str]]:
    named: list[tuple[str, Shape | None]] = [(member.name, member.shape) for member in operation.members.items]
    if isinstance(operation, FakeConstruction):
        named = [(method.name, method.result) for method in operation.fake.methods]
    for (name, shape), domain, value in zip(named, operation.domain.parts, call.arguments, strict=True):
        if shape is None or (shape.has_effect and domain.preferred[:1] == (0,) and not value):
            continue
        if described := (exact and shape.spell_out(value)) or shape.describe(value):
            label = "file" if isinstance(without_null(shape), OpenFile | Path) else name if len(name) > 1 else "input"
            label = "" if isinstance(operation, Setup) and isinstance(shape, Struct) else label
            surprise = abs(_cost(domain, value) - _cost(domain, plainest(domain)))
            yield surprise + 2 * (domain.kind == Kind.NAMED and value != plainest(domain)), f"{label} {described}"


def _cost(domain: Domain, value: Datum) -> float:
    return sum(own_cost(part, one) for _, part, one in walk(domain, value))
