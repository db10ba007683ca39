"""Read a PICT model file."""

import re

from palm.matrix.constraints import Token, parse_constraint, statement_at
from palm.matrix.model import INVALID_MARK, Choice, Draft, Model, Rule

_CONSTRAINT = re.compile(r"(?:IF\b|NOT\b|[\s(])*(?:\[|Is(?:Negative|Positive)\s*\()|IF\s[^:\n]*\bTHEN\b", re.IGNORECASE)
_SUBMODEL = re.compile(r"\{(?P<names>[^}]*)\}\s*(?:@\s*(?P<strength>\S+))?")
_WEIGHT = re.compile(r"\((\d{1,9})\)$")
# A hash sign also occurs in values, as in C# and #fff.
_COMMENT = re.compile(r"^\s*#.*|\s#(?:\s.*)?$|(?<=\s\s)#.*")


def parse_pict(text: str, source: str) -> Model:
    draft = Draft(source)
    constraints: list[tuple[list[Token], str]] = []
    submodels: list[tuple[int, re.Match[str]]] = []
    position, line = 0, 1
    while position < len(text):
        end = len(text) if (found := text.find("\n", position)) < 0 else found + 1
        content = _COMMENT.sub("", text[position:end].rstrip()).strip()
        if content and _CONSTRAINT.match(text, position):
            tokens = statement_at(text, position, line)
            end = tokens[-1].end
            constraints.append((tokens, " ".join(text[position:end].split())))
        elif submodel := _SUBMODEL.fullmatch(content):
            submodels.append((line, submodel))
        elif content:
            _add_parameter(draft, line, content)
        line += text.count("\n", position, end)
        position = end

    for line, submodel in submodels:
        draft.submodels.append(draft.group(line, submodel["names"].split(","), submodel["strength"]))
    for tokens, written in constraints:
        draft.add_rule(Rule(parse_constraint(draft, tokens), written, tokens[0].line))
    return draft.finish()


def _add_parameter(draft: Draft, line: int, content: str) -> None:
    heading, colon, values = content.partition(":")
    if not colon:
        draft.fail(line, "this is no parameter, sub-model or constraint.", "A parameter reads like: os: linux, darwin")
    if values.strip().startswith("[") and values.endswith("]") and values.count("[") == 1 and "," in values:
        draft.fail(line, "PICT lists values without brackets.", "Remove them, or name a YAML file *.yml.")
    entries = [entry.strip() for entry in values.split(",")]
    choices: list[Choice] = []
    for entry in entries if entries[-1] else entries[:-1]:
        if entry.startswith("<") and entry.endswith(">"):
            choices += draft.parameters[draft.parameter(line, entry[1:-1])].choices
            continue
        if re.fullmatch(r"\*\w+", entry):
            draft.warn(line, f"{entry} counts as an ordinary value. An invalid one starts with {INVALID_MARK}.")
        weight = _WEIGHT.search(entry)
        names = (entry[: weight.start()] if weight else entry).removeprefix(INVALID_MARK).split("|")
        invalid = entry.startswith(INVALID_MARK)
        choices.append(Choice(tuple(name.strip() for name in names), int(weight[1]) if weight else 1, invalid))
    draft.add_parameter(line, heading, choices)
