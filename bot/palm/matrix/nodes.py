"""YAML as a tree of nodes, which keep each value as it was typed (`ON`, `3.10`) and its line."""

from collections.abc import Collection
from typing import NoReturn

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from palm.domain.errors import InputError
from palm.matrix.model import suggest


class Document:
    def __init__(self, text: str, source: str) -> None:
        self.source = source
        try:
            root = YAML(typ="safe", pure=True).compose(text)
        except (YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            place = f"{source}, line {mark.line + 1}" if mark else source
            problem = getattr(error, "problem", None) or "it cannot be read"
            raise InputError(f"{place}: this is not valid YAML: {problem}.", "Fix the file.") from error
        if root is None:
            raise InputError(f"{source} is empty.", "Check its path.")
        self.root: Node = root

    def fail(self, node: Node, cause: str, next_step: str) -> NoReturn:
        raise InputError(f"{self.source}, line {line_of(node)}: {cause}", next_step)

    def text(self, node: Node) -> str:
        if not isinstance(node, ScalarNode):
            self.fail(node, "expected a single value.", "Put it in quotes if it holds brackets or a colon.")
        return str(node.value)

    def items(self, node: Node | None) -> list[Node]:
        """A single value stands for a list of one, and nothing for an empty list."""
        if node is None or _is_blank(node):
            return []
        return list(node.value) if isinstance(node, SequenceNode) else [node]

    def entries(self, node: Node | None, allowed: Collection[str] | None = None) -> dict[str, Node]:
        if node is None or _is_blank(node):
            return {}
        if not isinstance(node, MappingNode):
            self.fail(node, "expected names with values.", "Write each as `name: value`.")
        entries: dict[str, Node] = {}
        for key, value in node.value:
            name = self.text(key)
            if name in entries:
                self.fail(key, f"{name} is given twice.", "Remove one.")
            if allowed is not None and name not in allowed:
                self.fail(key, f"there is no key {name}.", suggest(name, allowed))
            entries[name] = value
        return entries


def line_of(node: Node) -> int:
    return int(node.start_mark.line) + 1


def is_mapping(node: Node) -> bool:
    return isinstance(node, MappingNode)


def is_scalar(node: Node) -> bool:
    return isinstance(node, ScalarNode)


def _is_blank(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.value and not node.style
