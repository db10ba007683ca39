"""What the model can do. Every argument is checked, and a refusal goes back to it as text."""

import posixpath
from collections.abc import Callable
from itertools import islice
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from palm.fixing.draft import Draft
from palm.llm.messages import Tool, ToolCall
from palm.repair.edits import EditRefused
from palm.retrieval import Searcher, Unavailable

MOST_LINES = 250
MOST_MATCHES = 40
LONGEST_LINE = 400
MOST_HITS = 5


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


class View(_Arguments):
    """Read a file as it is now, at most 250 lines at a time."""

    path: str
    first_line: int = Field(1, ge=1)


class Search(_Arguments):
    """List the paths and lines that hold this text. It is no pattern, and case is ignored."""

    text: str = Field(min_length=2)


class CodeSearch(_Arguments):
    """Find code by what it does, described in plain words."""

    query: str = Field(min_length=2)


class Edit(_Arguments):
    """Replace whole lines that occur once in a file. Give both texts with indentation, without line numbers."""

    path: str
    old: str
    new: str


class RunTests(_Arguments):
    """Run the failing tests with the edits so far."""


_TOOLS: dict[str, type[_Arguments]] = {
    "view": View,
    "search": Search,
    "code_search": CodeSearch,
    "edit": Edit,
    "run_tests": RunTests,
}


class Toolbox:
    def __init__(self, draft: Draft, searcher: Searcher | None, run_tests: Callable[[], str]) -> None:
        self._draft, self._searcher, self._run_tests = draft, searcher, run_tests
        self._offered = {name: kind for name, kind in _TOOLS.items() if searcher or kind is not CodeSearch}
        self.tools = tuple(
            Tool(name=name, description=kind.__doc__ or "", parameters=_schema(kind))
            for name, kind in self._offered.items()
        )

    def call(self, call: ToolCall) -> str:
        """Raises `EditRefused`."""
        if call.name not in self._offered:
            raise EditRefused(f"There is no such tool. There are {', '.join(self._offered)}.")
        try:
            arguments = self._offered[call.name].model_validate_json(call.arguments.strip() or "{}")
        except ValidationError as error:
            problem = error.errors()[0]
            raise EditRefused(f"{'.'.join(map(str, problem['loc'])) or 'The arguments'}: {problem['msg']}.") from None
        match arguments:
            case View(path=path, first_line=first):
                return self._view(posixpath.normpath(path), first)
            case Search(text=text):
                return self._search(text.lower())
            case CodeSearch(query=query):
                return self._code_search(query)
            case Edit(path=path, old=old, new=new):
                self._draft.edit(posixpath.normpath(path), old, new)
                return f"Edited {path}."
        return self._run_tests()

    def _view(self, path: str, first: int) -> str:
        lines = self._draft.text(path).removesuffix("\n").split("\n")
        shown = [line[:LONGEST_LINE] for line in lines[first - 1 : first - 1 + MOST_LINES]]
        self._draft.note_viewed(path, shown)
        numbered = (f"{number}\t{line}" for number, line in enumerate(shown, first))
        return "\n".join([f"{path} has {len(lines)} lines.", *numbered])

    def _search(self, text: str) -> str:
        paths = [path for path in self._draft.originals if text in path.lower()]
        lines = (
            f"{path}:{number}: {line.strip()[:LONGEST_LINE]}"
            for path in self._draft.originals
            if text in (content := self._draft.text(path)).lower()
            for number, line in enumerate(content.split("\n"), 1)
            if text in line.lower()
        )
        found = [*paths[: MOST_MATCHES // 2], *islice(lines, MOST_MATCHES + 1)]
        return "\n".join(found[:MOST_MATCHES] + (["There are more."] if found[MOST_MATCHES:] else [])) or "No match."

    def _code_search(self, query: str) -> str:
        assert self._searcher is not None
        try:
            hits = self._searcher.search(query, MOST_HITS)
        except Unavailable as error:
            raise EditRefused(f"{error.cause} Use search.") from None
        return (
            "\n\n".join(f"{hit.path}:{hit.first_line}-{hit.last_line}\n{hit.text[:600]}" for hit in hits) or "No match."
        )


def _schema(kind: type[_Arguments]) -> dict[str, Any]:
    schema = kind.model_json_schema()
    properties = {name: {"type": field["type"]} for name, field in schema["properties"].items()}
    return {"type": "object", "properties": properties, "required": schema.get("required", [])}
