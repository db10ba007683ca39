"""Fill the templates for one function in one mode."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from palm.domain.candidate import Candidate
from palm.domain.chain import Chain
from palm.domain.context import Piece
from palm.engines.model.focus import Focus, declaration_of
from palm.llm.messages import Message, Request, estimate_tokens
from palm.llm.templates import Templates
from palm.repair.case import Case
from palm.repair.problem import describe, with_buggy_lines
from palm.testcode.compose import compose, include_block, test_text

CANDIDATES_PER_CHAIN = 2
CONTEXT_TOKENS = (1800, 500, 0)
"""Context goes first when a prompt is too long for the model."""
_MOST_EXAMPLES = 2
_MOST_REFUSALS = 4
_TITLES = {"googletest": "GoogleTest", "catch2-v2": "Catch2 2", "catch2-v3": "Catch2 3", "doctest": "doctest"}

Versions = tuple[Request, ...]
"""One request in ever shorter forms."""


class Prompter:
    def __init__(self, templates: Templates, focus: Focus, mode: str) -> None:
        self._templates = templates
        self._focus = focus
        self._mode = mode
        self._budgets = CONTEXT_TOKENS if mode in ("cxt", "req-cxt", "chattester") else (0,)

    def whole(self) -> Versions:
        return self._versions("whole")

    def chain(self, chain: Chain, nearest: Candidate | None) -> Versions:
        mocks = [mock for mock in chain.mocks if mock.virtual and mock.in_project]
        return self._versions(
            "chain", chain=chain, mocks=mocks, candidates=CANDIDATES_PER_CHAIN, nearest=self._shown(nearest)
        )

    def uncovered(self, lines: Sequence[int], nearest: Candidate | None, missed_paths: int) -> Versions:
        shown = [
            f"{'>' if line in lines else ' '} {self._focus.source_line(line)}"
            for line in sorted({*lines, *(line - back for line in lines for back in (1, 2))})
        ]
        return self._versions("uncovered", lines=shown, nearest=self._shown(nearest), missed_paths=missed_paths)

    def intention(self) -> Versions:
        return self._versions("chattester_intention")

    def from_intention(self, intention: str) -> Versions:
        return self._versions("chattester_test", intention=intention)

    def repair(self, case: Case) -> Versions:
        """The choices of one round share a prompt, so it tells only of the rounds before."""
        assert case.failure is not None
        test = compose([case.candidate], self._focus.framework).text
        latest = max(index for index, attempt in enumerate(case.attempts) if attempt.accepted)
        refused = [attempt.outcome for attempt in case.attempts[latest + 1 :] if attempt.round <= case.repair_rounds]
        versions = self._versions(
            "chattester_repair" if self._mode == "chattester" else "repair",
            test=test,
            marked_test=with_buggy_lines(test, case.failure),
            failure=case.failure,
            problem=describe(case.failure),
            refused=list(dict.fromkeys(refused))[-_MOST_REFUSALS:],
        )
        return tuple(request.model_copy(update={"sample": case.choice}) for request in versions)

    def _shown(self, test: Candidate | None) -> str:
        return "\n\n".join((*test.helpers, test_text(test, self._focus.framework))) if test else ""

    def _versions(self, template: str, **task: object) -> Versions:
        return tuple(dict.fromkeys(self._request(template, budget, task) for budget in self._budgets))

    def _request(self, template: str, budget: int, task: dict[str, object]) -> Request:
        values = {**self._about_function(budget), **task}
        return Request(
            messages=(
                Message(role="system", content=self._templates.render("system", **values)),
                Message(role="user", content=self._templates.render(template, **values)),
            )
        )

    def _about_function(self, budget: int) -> dict[str, object]:
        focus, framework = self._focus, self._focus.framework
        examples = [example.text for example in focus.context.examples if estimate_tokens(example.text) <= budget // 6]
        examples = examples[:_MOST_EXAMPLES]
        helpers = list(_helpers_within(focus, budget // 3))
        pieces = focus.context.within(budget - sum(map(estimate_tokens, examples + helpers)), estimate_tokens).pieces
        forms = (framework.equal, framework.equal_text, framework.true, framework.throws, framework.require_not_null)
        return {
            "framework": {
                "title": _TITLES[framework.name],
                "opening": framework.opening("Suite", "DescribesTheBehaviour"),
                "assertions": ", ".join(dict.fromkeys(form.partition("(")[0] for form in forms)) + " and the like",
                "has_mocks": bool(framework.mock_header),
            },
            "standard": focus.standard,
            "function": focus.function,
            "is_c": PurePosixPath(focus.function.path).suffix == ".c",
            "source": focus.context.source,
            "includes": include_block(focus.includes),
            "entries": [declaration_of(entry) for entry in focus.entries],
            "route": [step.partition("(")[0] for step in focus.route] if len(focus.route) > 2 else [],
            "helpers": helpers,
            "callable_directly": focus.callable_directly,
            "specialisations": focus.context.specialisations[:3] if budget else (),
            "pieces": list(_placed(pieces)),
            "examples": examples,
        }


def _helpers_within(focus: Focus, budget: int) -> Iterator[str]:
    """Grouped by header, since a test has to include it."""
    by_header: dict[str | None, list[str]] = {}
    for helper in focus.helpers:
        text = declaration_of(helper)
        if (budget := budget - estimate_tokens(text)) < 0:
            break
        by_header.setdefault(helper.header, []).append(text)
    for header, texts in by_header.items():
        yield from (f"// {header}", *texts)


def _placed(pieces: Sequence[Piece]) -> Iterator[str]:
    """Grouped by file, since a test can use only what a header declares."""
    places = dict.fromkeys((piece.path, piece.namespace) for piece in pieces)
    for path, namespace in places:
        yield f"// {path}{f', in namespace {namespace}' if namespace else ''}"
        here = [piece for piece in pieces if (piece.path, piece.namespace) == (path, namespace)]
        yield from (piece.text for piece in sorted(here, key=lambda piece: piece.line))
