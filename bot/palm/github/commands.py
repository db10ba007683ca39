"""Find a `/palm` command in a comment."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt

from palm.github.markers import OPENING
from palm.github.payloads import PullRequest
from palm.github.refusal import Refusal

VERBS = ("generate", "apply", "update", "fix", "dismiss", "help")
_COMMIT = re.compile(r"[0-9a-f]{40}([0-9a-f]{24})?")
_FILE = re.compile(r"(?!.*\boperator\b).*[/*.].*")
_HTML_QUOTE = re.compile(r"<(/?)(?:blockquote|pre|code)\b", re.IGNORECASE)
# Without emphasis and links, `*.c` and `__init__` stay as they were typed.
_MARKDOWN = MarkdownIt("zero", {"html": True}).enable(
    ["blockquote", "code", "fence", "list", "html_block", "backticks", "newline"]
)


@dataclass(frozen=True)
class Command:
    verb: str
    arguments: tuple[str, ...] = ()

    @property
    def suggestion(self) -> str | None:
        return next(iter(difflib.get_close_matches(self.verb, VERBS, n=1)), None)

    @property
    def commit(self) -> str | None:
        """Only a whole one counts, because an author can make two commits that start alike."""
        return next(filter(_COMMIT.fullmatch, self.arguments), None)

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(filter(_FILE.fullmatch, self.arguments))

    @property
    def functions(self) -> tuple[str, ...]:
        return tuple(name for name in self.arguments if name != self.commit and name not in self.files)


def check_may_run(pull: PullRequest, command: Command) -> None:
    """A command's job has secrets, so a fork's code runs only at the commit that a maintainer has named."""
    if not pull.is_open:
        raise Refusal("This pull request is closed.", f"Run `palm {command.verb}` in a checkout.")
    if command.commit != pull.head.sha and (command.commit or pull.from_fork):
        cause = "That is no longer the newest commit." if command.commit else "This pull request comes from a fork."
        again = f"/palm {command.verb} {pull.head.sha}"
        raise Refusal(cause, f"Once you have read its code at that commit, reply `{again}`.")


def find_commands(body: str) -> list[Command]:
    """A command starts a line of a plain paragraph: not of a quote, a list, a code block or palm's own comment."""
    if body.startswith(OPENING):
        return []
    commands = []
    for words in _plain_lines(body):
        if words and words[0].lower() == "/palm":
            verb, *arguments = [word.rstrip(",") for word in words[1:] if word != ","] or ["help"]
            commands.append(Command(verb.lower().rstrip(".!"), tuple(arguments)))
    return commands


def _plain_lines(body: str) -> Iterator[list[str]]:
    """The words of each line that starts outside code. A code span is one word, so it can hold spaces."""
    html_depth = 0
    for block in _MARKDOWN.parse(body):
        if block.type == "html_block":
            html_depth += sum(-1 if slash else 1 for slash in _HTML_QUOTE.findall(block.content))
        if block.type != "inline" or block.level != 1 or html_depth > 0:
            continue
        words: list[str] = []
        for token in block.children or ():
            if token.type in ("softbreak", "hardbreak"):
                yield words
                words = []
            elif token.type == "code_inline":
                words.append(token.content if words else "`")
            else:
                words += token.content.split()
        yield words
