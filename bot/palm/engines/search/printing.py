"""Write a sequence as statements: arrange, act, assert, release."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.codec import Codec
from palm.engines.search.encoded_inputs import Encoding
from palm.engines.search.error_codes import ErrorCode, error_test_beside
from palm.engines.search.observations import is_identity
from palm.engines.search.operations import Construction, Operation
from palm.engines.search.outcome import Outcome, call_key, probe_path
from palm.engines.search.outlets import OutletRead
from palm.engines.search.parsed_objects import is_parser
from palm.engines.search.preconditions import Preconditions
from palm.engines.search.printed_output import check_captured, error_number_in, start_capturing
from palm.engines.search.results import Result
from palm.engines.search.round_trips import RoundTrip
from palm.engines.search.script import Script, Variable
from palm.engines.search.sequence import Calls, Datum
from palm.engines.search.setups import Setup
from palm.engines.search.shapes.ambient import ErrorNumber, Unpassed
from palm.engines.search.shapes.base import Written
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.objects import ObjectArgument
from palm.engines.search.shapes.scalars import Integer, Truth
from palm.engines.search.throwing import check_throw, exception_name
from palm.engines.search.variable_names import name_observation, name_product
from palm.engines.search.words import has_word
from palm.testcode.frameworks import Framework


def _has_encoded(operation: Operation, result: Datum) -> bool:
    """Whether it answers the size of what it wrote, which a better encoder would change."""
    return (
        (has_word(operation.name, roles.ENCODES) or _feeds_a_codec(operation))
        and isinstance(operation.result.shape, Integer)
        and 0 < (result or 0) < 2**31
    )


def _feeds_a_codec(operation: Operation) -> bool:
    is_named_so = has_word(operation.name, roles.COMPRESSES | roles.DECOMPRESSES)
    return is_named_so and operation.changes_first and Codec.of(operation) is not None


def _answers_what_it_read(operation: Operation) -> bool:
    decoder = Codec.of(operation, beside_others=True)
    return decoder is not None and decoder.trusts_its_source


class Printer:
    """`seen` holds the observations that may be relied on, and `keys` those to assert."""

    def __init__(
        self,
        catalog: Catalog,
        releasers: Sequence[int],
        framework: Framework,
        calls: Calls,
        outcome: Outcome,
        keys: Sequence[str] = (),
    ) -> None:
        self._catalog = catalog
        self._releasers = releasers
        self._calls = calls
        self._outcome = outcome
        self._seen = outcome.seen
        self._keys = keys
        self._operations = [catalog.operations[call.operation] for call in calls]
        records = {int(key[1:]): value for key, value in self._seen.items() if key.startswith("r")}
        asserted = frozenset(int(key[1:]) for key in keys if key.startswith("r"))
        taken = {
            operation.name
            for operation in self._operations
            if operation.callable and operation.callable.kind == "function"
        }
        types = [
            type for op in self._operations for type in (op.result.type, *(m.shape.type for m in op.members.items))
        ]
        taken |= {name for type in types for name in re.findall(r"(?<![\w:])\w+", type.spelling)}
        texts = (value for call in calls for value in call.arguments if isinstance(value, bytes))
        marks = frozenset(b"".join(re.findall(rb"[\s!-/:-@]", b"".join(texts))))
        numbers = (error_number_in(text) for key in keys if isinstance(text := self._seen[key], bytes))
        self.script = Script(framework, records, asserted, frozenset(taken), marks, frozenset(filter(None, numbers)))
        self.script.error_test = error_test_beside(catalog, self._operations)

    def write_test(
        self,
        afterwards: Calls,
        round_trip: RoundTrip | None,
        error_code: ErrorCode | None,
        preconditions: Preconditions,
        message: bytes,
    ) -> None:
        """`afterwards` come between the last call and its checks. `message` is what to find in an exception's."""
        script, last = self.script, len(self._calls) - 1
        shows_overruns, script.shows_overruns = script.shows_overruns, False
        for index in range(last):
            self._write_call(index)
        script.shows_overruns = shows_overruns
        for key, value in preconditions.checks:
            self._write_probe(key, value)
        if preconditions.left_over:
            before = script.fresh("before")
            script.add(f"const std::string {before}({self._probe_expression(preconditions.left_over)});")
        arranged = len(script.lines)
        if round_trip:
            arguments = self._operations[last].write_arguments(self._calls[last].arguments, script)
            arranged = len(script.lines)
            self._write_round_trip(round_trip, arguments)
        else:
            self._write_call(last, error_code=error_code, message=message)
        script.lines += script.closing
        for call in afterwards:
            operation = self._catalog.operations[call.operation]
            script.add(operation.written_call(operation.write_arguments(call.arguments, script)) + ";")
        for key in self._keys:
            if key == preconditions.left_over:
                script.expect(script.framework.equal, self._probe_expression(key), before)
            elif key.startswith("p"):
                self._write_probe(key, self._seen[key])
        checked = len(script.lines)
        self._write_releases()
        for boundary in (checked, arranged):
            if 0 < boundary < len(script.lines) and len(script.lines) > 4:
                script.lines.insert(boundary, "")

    def write_encoding(self, encoding: Encoding) -> None:
        with self._aside(encoding.calls, encoding.outcome) as aside:
            encoding.write(aside)

    def write_reproducer(self, key: str) -> None:
        """Ends in the expression that `key` observes, or else in the last call."""
        last = len(self._calls) - 1
        self._keys = [key] if key.startswith("p") else []
        for index in range(last):
            self._write_call(index, checked=False)
        if key.startswith("p"):
            self._write_call(last, checked=False)
            self.script.add(self._probe_expression(key, guarded=False) + ";")
            return
        operation = self._operations[last]
        arguments = operation.write_arguments(self._calls[last].arguments, self.script)
        self.script.add(operation.written_call(arguments) + ";")
        part = key.rpartition(".")[2]
        if part.isdigit() and part != "0":
            self.script.add(arguments[int(part) - 1].variable + ";")

    def write_life_cycle(self) -> None:
        """The calls, and then the releases."""
        for index in range(len(self._calls)):
            self._write_call(index, checked=False)
        self._write_releases()

    def _write_round_trip(self, round_trip: RoundTrip, arguments: list[Written]) -> None:
        script = self.script
        encoded = round_trip.write_encoding(self._operations[-1].written_call(arguments), arguments, script)
        self._write_effects(len(self._calls) - 1, arguments)
        with self._aside(round_trip.decoding, round_trip.decoded) as aside:
            round_trip.write_decoding(encoded, arguments, aside)

    @contextmanager
    def _aside(self, calls: Calls, outcome: Outcome) -> Iterator[Script]:
        """Another sequence within the test, with objects of its own. Its last call is the caller's to write."""
        aside = Printer(self._catalog, self._releasers, self.script.framework, calls, outcome)
        aside.script = replace(self.script, objects={})
        for index in range(len(calls) - 1):
            aside._write_call(index)
        yield aside.script
        aside._write_releases()

    def _write_releases(self) -> None:
        for slot, releaser in self._outcome.releases:
            self._write_release(releaser, self.script.objects[slot])

    def _write_call(
        self, index: int, *, checked: bool = True, error_code: ErrorCode | None = None, message: bytes = b""
    ) -> None:
        script, operation, values = self.script, self._operations[index], self._calls[index].arguments
        if isinstance(operation, Setup):
            if variable := operation.write(values, self._name_of(index), script):
                script.objects[index] = variable
            return
        arguments = script.arguments = operation.write_arguments(values, script)
        call = operation.written_call(arguments)
        thrown, printed = self._seen.get(call_key(index, "x")), call_key(index, "o")
        output = start_capturing(script, "output", "stdout") if printed in self._keys else ""
        for place, member in enumerate(operation.members.items):
            if isinstance(member.shape, Unpassed) and call_key(index, place + 1) in self._keys:
                arguments[place] = member.shape.prepare(script)
        if operation.rebinds:
            script.pointers_moved_at = len(script.lines)
        if thrown:
            check_throw(script, call, exception_name(self._catalog.declarations, thrown[0].decode(), script), message)
        elif error_code:
            error_code.write(call, script)
        else:
            self._write_result(index, call, checked=checked)
        if operation.handout and not thrown:
            script.objects[index] = operation.handout[1].variable(arguments[operation.handout[0]])
        if operation.outlet is not None and (kept := arguments[operation.outlet].variable):
            writer = script.objects.get(values[0] if operation.changes_first else index)
            outlet = without_null(operation.members.items[operation.outlet].shape)
            script.outlets[writer.name if writer else ""] = outlet.text_in(kept)
        self._write_effects(index, arguments)
        if checked and operation.handout and not thrown and not operation.product_is_local and self._must_exist(index):
            script.require_not_null(script.objects[index].name)
        if output:
            check_captured(script, output, self._seen[printed])

    def _write_effects(self, index: int, arguments: list[Written]) -> None:
        given = zip(self._operations[index].members.items, arguments, self._calls[index].arguments, strict=False)
        # Another check may change `errno`.
        places = sorted(enumerate(given, 1), key=lambda entry: not isinstance(entry[1][0].shape, ErrorNumber))
        for place, (member, argument, value) in places:
            if (key := call_key(index, place)) in self._keys:
                member.shape.check_effect(argument.variable, value, self._seen[key], self.script)

    def _write_result(self, index: int, call: str, *, checked: bool) -> None:
        script, operation = self.script, self._operations[index]
        key = call_key(index, 0)
        seen = self._seen.get(key)
        result = self._result_of(operation, seen)
        is_needed = result.product is not None and not operation.handout and self._is_used(index)
        if is_needed and result.form == "reference" and seen in script.objects:
            script.add(f"{call};")
            script.objects[index] = script.objects[seen]
        elif is_needed or isinstance(operation, Construction) or (result.is_local and operation.name != "operator[]"):
            variable = operation.hold(call, self._name_of(index), script)
            may_be_null = result.form in ("pointer", "smart") and not isinstance(operation, Construction)
            if key in self._keys or (checked and result.is_optional and key in self._seen):
                result.check(variable.name, seen, script)
            elif checked and may_be_null and self._must_exist(index):
                script.require_not_null(variable.name)
            script.objects[index] = variable
        elif (
            key in self._keys
            and _answers_what_it_read(operation)
            and (size := script.size_of_prepared(seen, result.type))
        ):
            script.expect(script.framework.equal, call, size)
        elif key in self._keys:
            is_compound = result.shape is not None and not result.shape.inline and seen is not None
            result.check(result.hold(call, "result", script).name if is_compound else call, seen, script)
        elif checked and isinstance(result.shape, Truth) and key in self._seen and index < len(self._calls) - 1:
            script.add(
                (script.framework.require_true if seen else script.framework.false).format(
                    actual=f"({call})" if " " in call and "operator" in operation.name else call
                )
            )
        elif (
            checked
            and isinstance(result.shape, Integer)
            and key in self._seen
            and (result.shape.constants or (seen == 0 and operation.handout and not operation.product_is_local))
            and index < len(self._calls) - 1
        ):
            script.expect(script.framework.require_equal, call, result.shape.expected(seen, script) or "")
        elif checked and index < len(self._calls) - 1 and _has_encoded(operation, seen):
            script.require_a_size(call, result.type)
        elif checked and index < len(self._calls) - 1 and seen == 0 and _feeds_a_codec(operation):
            script.expect(script.framework.require_equal, call, "0" if result.type.signed else "0u")
        elif checked and result.shape and index < len(self._calls) - 1 and self._takes_a_whole_piece(index):
            script.expect(script.framework.require_equal, call, result.shape.expected(seen, script) or "")
        elif script.shows_no_throw and index == len(self._calls) - 1:
            script.expect(script.framework.does_not_throw, call)
        else:
            script.add(f"{call};")

    def _takes_a_whole_piece(self, index: int) -> bool:
        """What a parser makes of the next piece rests on its having taken this one."""
        operation, seen = self._operations[index], self._seen.get(call_key(index, 0))
        sizes = [len(value) for value in self._calls[index].arguments if isinstance(value, bytes) and value]
        return operation.parses and isinstance(operation.result.shape, Integer) and sizes == [seen]

    def _result_of(self, getter: Operation, seen: Datum) -> Result:
        """Flags that are read back are written as they were given."""
        shape = getter.result.shape
        if isinstance(shape, Integer) and not shape.constants and seen and has_word(getter.name, roles.OPTIONS):
            for operation, call in zip(self._operations, self._calls, strict=True):
                for member, value in zip(operation.members.items, call.arguments, strict=False):
                    if isinstance(given := member.shape, Integer) and given.constants and value == seen:
                        named = replace(shape, constants=given.constants, domain=given.domain)
                        return replace(getter.result, shape=named)
        return getter.result

    def _uses(self, slot: int) -> list[tuple[Operation, int]]:
        """The later calls that are given this object, each with the parameter's index."""
        return [
            (self._operations[index], position[0])
            for index in range(slot + 1, len(self._calls))
            for position, _, value in self._catalog.objects_in(self._calls, index)
            if value == slot
        ]

    def _is_probed(self, slot: int) -> bool:
        return any(key.startswith("p") and probe_path(key)[0] == slot for key in self._keys)

    def _is_used(self, slot: int) -> bool:
        is_released = any(released == slot for released, _ in self._outcome.releases)
        is_expected = any(
            self._seen[key] == slot and is_identity(self._catalog, self._calls, key) for key in self._keys
        )
        return is_released or is_expected or self._is_probed(slot) or bool(self._uses(slot))

    def _must_exist(self, slot: int) -> bool:
        uses = self._uses(slot)
        # A test that expects null or false would also pass on a text that failed to parse.
        if uses and is_parser(self._operations[slot]) and not self._seen.get(call_key(len(self._calls) - 1, 0), True):
            return True
        # A status alone does not show that there is an object.
        handout = self._operations[slot].handout if slot == len(self._calls) - 1 else None
        if handout and not handout[1].has_effect and not self._is_probed(slot):
            return any(released == slot for released, _ in self._outcome.releases)
        uses += [(self._catalog.observers(key)[0], 0) for key in self._keys if key.startswith(f"p{slot}.")]
        return any(operation.members.items[position].shape.type.kind != "pointer" for operation, position in uses)

    def _name_of(self, slot: int) -> str:
        return name_product(self._operations[slot], self._uses(slot))

    def _apply(self, operation: Operation, variable: Variable) -> str:
        """A call of an operation that takes nothing but this object."""
        self.script.needs += operation.needs
        shape = without_null(operation.members.items[0].shape)
        assert isinstance(shape, ObjectArgument)
        text = operation.written_call([Written(shape.passed(variable))])
        return re.sub(
            r"^static_cast<const [\w:<>, ]+&>\(\*?(.*)\)\.(?=\w+\(\)$)", lambda _: variable.member_prefix, text
        )

    def _probe_expression(self, key: str, *, guarded: bool = True) -> str:
        slot, observers = probe_path(key)
        variable = self.script.objects[slot]
        if isinstance(self._catalog.observer(key), OutletRead):
            # A writer that a getter gives has no variable of its own.
            return self.script.outlets.get(variable.name) or next(reversed(self.script.outlets.values()))
        for index in observers[:-1]:
            observer = self._catalog.operations[index]
            variable = Variable(self._apply(observer, variable), is_pointer=observer.result.form == "pointer")
            if guarded and variable.is_pointer:
                self.script.require_not_null(variable.name)
        return self._apply(self._catalog.operations[observers[-1]], variable)

    def _write_probe(self, key: str, seen: Datum) -> None:
        script = self.script
        result = self._result_of(self._catalog.observer(key), seen)
        expression = self._probe_expression(key)
        if key in self._outcome.owned_texts and result.product:
            variable = result.hold(expression, "text" if result.shape else "copy", script)
            result.check(variable.name, seen, script)
            self._write_release(self._releasers[self._catalog.objects.number(result.product)], variable)
        elif (
            result.shape is None or result.shape.inline or result.shape.expected(seen, script) or "(" not in expression
        ):
            result.check(expression, seen, script)
        else:
            name = name_observation(self._catalog.observer(key))
            result.check(result.hold(expression, name, script).name, seen, script)

    def _write_release(self, releaser: int, variable: Variable) -> None:
        self.script.add(self._apply(self._catalog.operations[releaser], variable) + ";")
