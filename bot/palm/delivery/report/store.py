"""Write a report's files, and read `report.json` back."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from palm.delivery.report.cobertura import render_cobertura
from palm.delivery.report.markdown import render_markdown
from palm.delivery.report.page import render_page
from palm.domain.errors import InputError
from palm.domain.report import FORMAT_VERSION, Report
from palm.workspace import write_atomically

REPORT_FILE = "report.json"
PATCH_FILE = "tests.patch"


class _Versioned(BaseModel):
    format_version: int


def report_files(report: Report) -> dict[str, bytes]:
    """`report.json` comes last, so that a folder that has it has the others."""
    return {
        "report.md": render_markdown(report).encode(),
        "report.html": render_page(report).encode(),
        "coverage.xml": render_cobertura(report),
        REPORT_FILE: report.model_dump_json(indent=2).encode() + b"\n",
    }


def write_reports(report: Report, out: Path) -> None:
    for name, content in report_files(report).items():
        write_atomically(out / name, content)


def read_report(path: Path) -> Report:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}.", "Run `palm generate` first, or name the folder that it wrote."
        ) from error
    return parse_report(data, str(path))


def parse_report(data: bytes, origin: str) -> Report:
    text = data.decode("utf-8-sig", errors="replace")
    try:
        version = _Versioned.model_validate_json(text).format_version
        if version > FORMAT_VERSION:
            raise InputError(
                f"{origin} has format version {version}, and this palm reads up to {FORMAT_VERSION}.",
                "Upgrade palm, or generate the tests again with this version.",
            )
        return Report.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise InputError(
            f"{origin} is not a palm report ({where or 'file'}: {problem['msg']}).", "Generate the tests again."
        ) from error
