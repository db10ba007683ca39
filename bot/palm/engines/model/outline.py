"""Shorten context to what a test can use, so that a large class fits a prompt."""

from palm.domain.context import Context, Piece
from palm.repair.declarations import parts_of
from palm.repair.syntax import Nodes, names_in, parse, text_at

_ACCESS = ("public", "protected", "private")
_FARTHEST = 2


def outlined(context: Context) -> Context:
    used = names_in(context.source)
    near = [piece for piece in context.pieces if piece.distance <= _FARTHEST and piece.kind != "factory"]
    return context.model_copy(update={"pieces": tuple(_outlined(piece, used) for piece in near)})


def _outlined(piece: Piece, used: set[str]) -> Piece:
    if piece.kind in ("class", "struct"):
        return piece.model_copy(update={"text": outline_of_class(piece.text, used), "brief": ""})
    if piece.kind == "enum":
        return piece.model_copy(update={"text": _on_one_line(piece.text), "brief": ""})
    return piece


def outline_of_class(text: str, used: set[str]) -> str:
    """Bodies and hidden members stay only where their name is in `used`. What a mock must know of stays too."""
    nodes = parse(text)
    body = next((node for node in nodes if node.text == "{"), None)
    if body is None:
        return text
    is_public = not any(node.text == "class" for node in nodes if node.start < body.start)
    lines = [_on_one_line(text[: body.start + 1])]
    for member in parts_of(body.children):
        while text_at(member, 0) in _ACCESS and text_at(member, 1) == ":":
            is_public = member[0].text == "public"
            lines.append(f"{member[0].text}:")
            member = member[2:]
        if member and member[0].text != "friend" and member[0].kind != "directive":
            texts = [node.text for node in member]
            is_used = _name_of(member) in used
            if is_public or is_used or "~" in texts or texts[-3:] == ["=", "0", ";"]:
                end = member[-1].start if texts[-1] == "{" and not is_used else member[-1].end
                declaration = _on_one_line(text[member[0].start : end])
                lines.append(declaration if declaration.endswith((";", "}")) else f"{declaration};")
    return "\n".join([*lines, _on_one_line(text[body.end - 1 :])])


def _name_of(member: Nodes) -> str:
    ends = (index for index, node in enumerate(member) if node.text in ("(", "[", "{", "=", ";"))
    return text_at(member, next(ends, 0) - 1)


def _on_one_line(text: str) -> str:
    return text if "//" in text or "#" in text else " ".join(text.split()).replace("( ", "(").replace(" )", ")")
