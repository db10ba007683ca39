"""What a test of one function needs to see of the project, most useful first."""

from collections.abc import Callable
from typing import Literal

from palm.domain.value import Value

PieceKind = Literal["class", "struct", "union", "enum", "alias", "macro", "global", "function", "factory"]


class Piece(Value):
    """One declaration as source text. Classes come without the bodies of their longer methods."""

    kind: PieceKind
    name: str
    namespace: str = ""
    path: str
    line: int
    text: str
    brief: str = ""
    """A shorter form for when `text` does not fit, such as a function's declaration. Empty if there is none."""
    distance: int = 1
    """1 where the function itself names it, 2 where such a piece does, and so on."""


class Example(Value):
    """Code of the project that calls the function."""

    kind: Literal["test", "call_site"]
    path: str
    line: int
    text: str


class Context(Value):
    source: str
    """The function's definition, with its comment and template header."""
    namespace: str = ""
    includes: tuple[str, ...] = ()
    """The `#include` lines of the function's file."""
    declared_in: str = ""
    """The path of the function's first declaration."""
    template_parameters: tuple[str, ...] = ()
    specialisations: tuple[str, ...] = ()
    """Argument lists that the project instantiates it or its class with: `<int, 4>`."""
    pieces: tuple[Piece, ...] = ()
    examples: tuple[Example, ...] = ()
    """Tests before other call sites, and short ones first."""

    def within(self, budget: int, cost: Callable[[str], int]) -> "Context":
        """Keeps the best pieces whose texts cost at most `budget` together.

        Pieces are first taken in their brief form, so that one long body cannot crowd out many declarations.
        """
        texts: dict[int, str] = {}
        for rank, piece in enumerate(self.pieces):
            text = piece.brief or piece.text
            if cost(text) <= budget:
                texts[rank] = text
                budget -= cost(text)
        for rank, text in texts.items():
            extra = cost(self.pieces[rank].text) - cost(text)
            if extra <= budget:
                texts[rank] = self.pieces[rank].text
                budget -= extra
        pieces = tuple(self.pieces[rank].model_copy(update={"text": text}) for rank, text in texts.items())
        return self.model_copy(update={"pieces": pieces})
