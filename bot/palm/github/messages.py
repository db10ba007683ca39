"""The bot's own words, which live in `templates/messages.md.j2`."""

from palm.delivery.report.markdown import Frame, render_markdown, template_environment
from palm.domain.report import Report
from palm.github.results import ARTIFACT
from palm.github.runner import Variables

COMMENT_BYTES = 60_000
"""GitHub takes 65,536 characters, and the marker needs some."""

_TEMPLATES = template_environment("palm.github")


def message(name: str, **values: object) -> str:
    macros = _TEMPLATES.get_template("messages.md.j2").module
    return str(getattr(macros, name)(**values)).strip()


def download_command(variables: Variables, run: int) -> str:
    repository = variables.repository_url.partition("://")[2].removeprefix("github.com/")
    download = f'gh run download {run} --repo {repository} --name {ARTIFACT} --dir "$d"'
    return f'd=$(mktemp -d) && {download} && git apply "$d/tests.patch"'


def report_text(
    variables: Variables,
    report: Report,
    run: int,
    footer: str,
    limit: int = COMMENT_BYTES,
    *,
    takes_commands: bool = True,
) -> str:
    frame = Frame(
        limit=limit,
        source_url=f"{variables.repository_url}/blob/{report.head_commit}",
        footer=footer,
        everything=message("everything", run_url=variables.run_url(run)),
        takes_commands=takes_commands,
    )
    return render_markdown(report, frame)
