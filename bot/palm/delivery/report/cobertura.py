"""The coverage of the functions in scope, with the new tests, as Cobertura XML."""

from collections.abc import Collection
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from palm.delivery.report.inert import one_line
from palm.domain.report import Report, SourceLine


def render_cobertura(report: Report) -> bytes:
    """`hits` is 0 or 1, since palm does not count runs. The time stamp is 0, so that a run can be repeated exactly."""
    files: dict[str, dict[int, SourceLine]] = {}
    for function in report.functions:
        for line in function.source:
            if line.state != "no_code":
                files.setdefault(function.path, {})[line.number] = line

    everything = [line for lines in files.values() for line in lines.values()]
    totals = {name: str(number) for name, number in _totals(everything).items()}
    root = Element("coverage", {**_rates(everything), **totals}, version="palm", timestamp="0")
    SubElement(SubElement(root, "sources"), "source").text = "."
    package = SubElement(SubElement(root, "packages"), "package", _rates(everything), name="")
    classes = SubElement(package, "classes")
    for path, lines in sorted(files.items()):
        file = SubElement(classes, "class", _rates(lines.values()), name=one_line(path), filename=one_line(path))
        SubElement(file, "methods")
        SubElement(file, "lines").extend(_line(lines[number]) for number in sorted(lines))
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _totals(lines: Collection[SourceLine]) -> dict[str, int]:
    return {
        "lines-covered": sum(line.state != "missed" for line in lines),
        "lines-valid": len(lines),
        "branches-covered": sum(line.branches_covered for line in lines),
        "branches-valid": sum(line.branches for line in lines),
    }


def _rates(lines: Collection[SourceLine]) -> dict[str, str]:
    totals = _totals(lines)

    def rate(kind: str) -> str:
        return f"{totals[f'{kind}-covered'] / totals[f'{kind}-valid'] if totals[f'{kind}-valid'] else 1:.4f}"

    return {"line-rate": rate("lines"), "branch-rate": rate("branches"), "complexity": "0"}


def _line(line: SourceLine) -> Element:
    element = Element("line", number=str(line.number), hits=str(int(line.state != "missed")), branch="false")
    if line.branches:
        share = 100 * line.branches_covered // line.branches
        element.set("branch", "true")
        element.set("condition-coverage", f"{share}% ({line.branches_covered}/{line.branches})")
    return element
