"""The report as GitHub Markdown: the pull request's comment, the step summary and `report.md`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import jinja2

from palm.delivery.report import inert, wording
from palm.domain.dismissal import finding_name
from palm.domain.report import Report

_LIST_LENGTHS = (5000, 100, 40, 20, 10, 5, 2, 1)


class Markdown(str):
    """Text that is markup on purpose. A template escapes every other value."""


@dataclass(frozen=True)
class Frame:
    """What differs between the places where a report is shown."""

    limit: int = 900_000
    """In bytes."""
    source_url: str = ""
    """What a path is appended to, to link to that file at the head commit."""
    footer: str = ""
    """Markdown that says what to do next."""
    everything: str = "`tests.patch` and `report.html`"
    """Markdown that says where to find what a shortened report leaves out."""
    takes_commands: bool = False


def _as_markup(function: Callable[..., str]) -> Callable[..., Markdown]:
    return lambda *arguments, **options: Markdown(function(*arguments, **options))


def _escape(value: object) -> str:
    return value if isinstance(value, Markdown) else inert.prose(str(value))


def template_environment(package: str) -> jinja2.Environment:
    """For Markdown templates. A value is shown as plain text unless a filter makes it code or markup."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        # Without the context, Jinja would apply this to a template's own text as well.
        finalize=jinja2.pass_context(lambda _, value: _escape(value)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        code=_as_markup(inert.code_span),
        block=_as_markup(inert.code_block),
        cell=_as_markup(lambda text: text.replace("|", r"\|")),
        markup=Markdown,
    )
    environment.globals.update(words=wording)
    return environment


_TEMPLATES = template_environment("palm.delivery.report")


def render_markdown(report: Report, frame: Frame = Frame()) -> str:
    """Shortens every list until the text fits the frame, so that nothing is ever cut in the middle."""

    def place(path: str, line: int, lines: str = "") -> Markdown:
        label = inert.code_span(f"{path}:{lines or line}")
        return Markdown(f"[{label}]({frame.source_url}/{quote(path)}#L{line})" if frame.source_url else label)

    values: dict[str, Any] = {
        "report": report,
        "frame": frame,
        "place": place,
        "finding_name": finding_name,
        "findings": wording.by_urgency(report.findings),
        "gaps": [(function, *gap) for function in report.functions for gap in wording.gaps(function)],
        "diff": _diff,
    }
    for most in _LIST_LENGTHS:
        text = _TEMPLATES.get_template("report.md.j2").render(values, most=most, shortened=most < _LIST_LENGTHS[0])
        if len(text.encode()) <= frame.limit:
            return text.strip() + "\n"
    return f"**palm: {wording.headline(report)}** The report is too long to show: see {frame.everything}.\n"


def _diff(original: str, mutated: str) -> str:
    return "\n".join(re.sub("(?m)^", f"{sign} ", text) for sign, text in (("-", original), ("+", mutated)))
