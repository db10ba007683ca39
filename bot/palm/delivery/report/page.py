"""The report as one HTML page that loads nothing and runs nothing."""

import functools

import jinja2
from markupsafe import Markup

from palm.delivery.report import inert, wording
from palm.domain.report import Report


def _prose(sentence: str) -> Markup:
    pieces = inert.split_code(sentence)
    return Markup().join(Markup("<code>{}</code>").format(text) if is_code else text for text, is_code in pieces)


def _printable(value: object) -> object:
    return inert.printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("palm.delivery.report"),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["prose"] = _prose
    return environment.get_template("report.html.j2")


def render_page(report: Report) -> str:
    return _template().render(report=report, words=wording)
