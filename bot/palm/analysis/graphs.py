"""A function's control-flow graph. Only `palm analyze` needs one, so brinfo draws it and palm-scan does not."""

import json
from pathlib import Path

from palm.analysis.scanner import PARSE_SECONDS, Scanner
from palm.domain.chain import Graph
from palm.domain.errors import ProjectError
from palm.domain.function import Function
from palm.sandbox import Command


def graphs_of(scanner: Scanner, function: Function) -> tuple[Graph, ...]:
    """Its own graph, then those of its lambdas."""
    bench, project, unit = scanner.bench, scanner.project, scanner.unit(function.unit)
    tool = bench.toolchain.analysis_tool("brinfo")
    folder = bench.workspace.scratch("graphs", empty=True)
    argv: list[str | Path] = [tool, "--cfg", f"-f={function.name}", f"-o={folder}", *scanner.arguments(unit)]
    directory = unit.directory if unit.directory.is_dir() else project.root
    done = bench.sandbox.run(Command(argv, directory, PARSE_SECONDS, readable=[tool.parent], writable=[folder]))
    if not done.ok:
        raise ProjectError(f"brinfo could not draw {function.name}.", "Leave the graph out with --show.", done.text)
    (output,) = folder.glob("*_req.json")
    return tuple(
        Graph(title=title, blocks=entry["cfg"], dot=(bench.workspace.read(folder / entry["dot_file"]) or b"").decode())
        for title, entry in json.loads(bench.workspace.read(output) or b"{}").items()
        if title.startswith(function.signature) and function.first_line <= entry["loc"][0] <= function.last_line
    )
