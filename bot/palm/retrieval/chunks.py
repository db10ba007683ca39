"""Cut a file into functions, classes and the runs of small declarations between them."""

from collections.abc import Iterator
from itertools import pairwise

import tree_sitter_cpp
import tree_sitter_python
from tree_sitter import Language, Node, Parser

from palm.retrieval.values import Chunk

MOST_LINES = 30
"""Small embedding models read about this much."""
_MOST_CHARACTERS = 2000
_DEEPEST = 50
_DEFINITIONS = {"function_definition", "decorated_definition", "template_declaration", "class_definition"}
_SCOPES = {"namespace_definition", "declaration_list", "linkage_specification", "preproc_ifdef", "preproc_if"}
_PYTHON, _CPP = Language(tree_sitter_python.language()), Language(tree_sitter_cpp.language())


def chunks_of(path: str, text: str) -> list[Chunk]:
    """Every line with text is in exactly one chunk, even where the file does not parse. The C++ grammar reads C too."""
    tree = Parser(_PYTHON if path.endswith((".py", ".pyi")) else _CPP).parse(text.encode(errors="replace"))
    lines = text.split("\n")
    cuts = sorted({0, len(lines), *_cuts(tree.root_node, 0)})
    spans = [
        (first, min(first + MOST_LINES, end))
        for start, end in pairwise(cuts)
        for first in range(start, end, MOST_LINES)
    ]
    chunks = []
    for first, end in spans:
        if filled := [number for number in range(first, end) if lines[number].strip()]:
            body = "\n".join(lines[filled[0] : filled[-1] + 1])[:_MOST_CHARACTERS]
            chunks.append(Chunk(path=path, first_line=filled[0] + 1, last_line=filled[-1] + 1, text=body))
    return chunks


def _cuts(node: Node, depth: int) -> Iterator[int]:
    """The lines, counted from 0, before which a chunk ends. A definition keeps the comments right above it."""
    comments_from, previous_end = None, -2
    for child in node.named_children:
        start, end = child.start_point[0], child.end_point[0]
        if comments_from is None or start > previous_end + 1:
            comments_from = start
        is_long = end - start >= MOST_LINES
        if child.type in _DEFINITIONS:
            yield from (comments_from, end + 1)
        if (is_long or child.type in _SCOPES) and depth < _DEEPEST:
            yield from _cuts(child, depth + 1)
        comments_from, previous_end = comments_from if child.type == "comment" else None, end
