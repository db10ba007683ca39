"""Read a matrix in YAML."""

from ruamel.yaml.nodes import Node

from palm.matrix.constraints import parse_constraint, statement_at
from palm.matrix.formula import All, Formula, Not, OneOf, if_then
from palm.matrix.model import Choice, Draft, Group, Model, Rule, Seed, suggest
from palm.matrix.nodes import Document, is_mapping, is_scalar, line_of

_WEIGHTS = {"low": 1, "medium": 3, "high": 10}


def parse_yaml(text: str, source: str) -> Model:
    return _Reader(text, source).read()


class _Reader:
    def __init__(self, text: str, source: str) -> None:
        self._text = text
        self._document = Document(text, source)
        self._draft = Draft(source)

    def read(self) -> Model:
        document, draft = self._document, self._draft
        top = document.entries(document.root, ("parameters", "constraints", "coverage", "groups", "submodels", "seeds"))
        for name, values in document.entries(top.get("parameters")).items():
            if is_scalar(values) and "," in document.text(values):
                document.fail(values, f"the values of {name} are not a list.", "Put square brackets around them.")
            draft.add_parameter(line_of(values), name, [self._choice(node) for node in document.items(values)])
        for node in document.items(top.get("constraints")):
            draft.add_rule(self._rule(node))
        for name, node in document.entries(top.get("coverage")).items():
            draft.tiers[name] = draft.strength(line_of(node), document.text(node))
        draft.groups += map(self._group, document.items(top.get("groups")))
        draft.submodels += map(self._group, document.items(top.get("submodels")))
        draft.seeds += map(self._seed, document.items(top.get("seeds")))
        return draft.finish()

    def _choice(self, node: Node) -> Choice:
        document = self._document
        if not is_mapping(node):
            return Choice((document.text(node),))
        keys = document.entries(node, ("value", "aliases", "weight", "invalid"))
        if "value" not in keys:
            document.fail(node, "this has no `value`.", "Write it like: {value: gcc, weight: 3}")
        invalid = document.text(keys["invalid"]).lower() if "invalid" in keys else "false"
        if invalid not in ("true", "false"):
            document.fail(node, f"`invalid` is {invalid}.", "Use true or false.")
        names = map(document.text, (keys["value"], *document.items(keys.get("aliases"))))
        return Choice(tuple(names), self._weight(keys["weight"]) if "weight" in keys else 1, invalid == "true")

    def _weight(self, node: Node) -> int:
        text = self._document.text(node).lower()
        if text.isdecimal() and len(text) < 10 and int(text) > 0:
            return int(text)
        if text not in _WEIGHTS:
            self._document.fail(node, f"'{text}' is no weight.", "Use low, medium, high or a whole number above 0.")
        return _WEIGHTS[text]

    def _rule(self, node: Node) -> Rule:
        document, line = self._document, line_of(node)
        if not is_mapping(node):
            written = document.text(node).strip().removesuffix(";")
            tokens = statement_at(f"{written}\n;", 0, line)
            if tokens[-1].end < len(written):
                document.fail(node, "this holds more than one constraint.", "Give each its own `-` entry.")
            return Rule(parse_constraint(self._draft, tokens), " ".join(written.split()), line)
        keys = document.entries(node, ("if", "then", "else", "never", "weight"))
        parts = {key: self._condition(value) for key, value in keys.items() if key != "weight"}
        if set(parts) not in ({"never"}, {"if", "then"}, {"if", "then", "else"}):
            document.fail(
                node, "this constraint is incomplete or mixes two forms.", "Give `if` and `then`, or `never`."
            )
        formula = Not(parts["never"]) if "never" in parts else if_then(parts["if"], parts["then"], parts.get("else"))
        written = " ".join(f"{key} {self._written(keys[key])}" for key in parts)
        return Rule(formula, written, line, self._weight(keys["weight"]) if "weight" in keys else None)

    def _written(self, node: Node) -> str:
        return " ".join(self._text[node.start_mark.index : node.end_mark.index].split())

    def _condition(self, node: Node) -> Formula:
        document = self._document
        parts: list[Formula] = []
        for name, values in document.entries(node).items():
            index = self._draft.parameter(line_of(values), name)
            listed = document.entries(values, ("not",)).get("not") if is_mapping(values) else values
            one_of = OneOf(index, frozenset(self._value(index, value) for value in document.items(listed)))
            if not one_of.values:
                document.fail(values, f"{name} is given no value.", "Name one or a list.")
            parts.append(Not(one_of) if is_mapping(values) else one_of)
        if not parts:
            document.fail(node, "this condition is empty.", "Write it like: {os: linux}")
        return All(tuple(parts))

    def _value(self, index: int, node: Node) -> int:
        parameter, text = self._draft.parameters[index], self._document.text(node)
        value = parameter.find(text)
        if value is None:
            known = (choice.names[0] for choice in parameter.choices)
            self._document.fail(node, f"{parameter.name} has no value {text}.", suggest(text, known))
        return value

    def _group(self, node: Node) -> Group:
        document = self._document
        keys = document.entries(node, ("parameters", "strength"))
        strength = document.text(keys["strength"]) if "strength" in keys else None
        return self._draft.group(line_of(node), map(document.text, document.items(keys.get("parameters"))), strength)

    def _seed(self, node: Node) -> Seed:
        entries = self._document.entries(node).items()
        nodes = {self._draft.parameter(line_of(value), name): value for name, value in entries}
        cells = {index: self._value(index, value) for index, value in nodes.items()}
        return Seed(cells, f"{self._draft.source}, line {line_of(node)}")
