"""Whatever a real execution does, some chain of the minimal cover does too."""

import json
import re
import subprocess
from collections import defaultdict

import pytest

from random_functions import random_program

QUICK_SEEDS = [1]
SLOW_SEEDS = [pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 7)]


def executed(source, compiler):
    program = source.with_suffix("")
    subprocess.run([compiler, "-w", "-fwrapv", source, "-o", program], check=True)
    trace = subprocess.run([program], check=True, capture_output=True, text=True).stdout
    return {(kind, int(line), int(value)) for kind, line, value in map(str.split, trace.splitlines())}


def analysed(source, toolchain):
    tool = toolchain.analysis_tool("brinfo")
    subprocess.run([tool, "--project", source.parent, source, "--"], check=True)
    return json.loads((source.parent / "llm_reqs" / f"{source.name}_req.json").read_bytes()).values()


def steps_of(chains, source_lines):
    """In the trace's terms. A switch's default has the value None."""
    steps = set()
    for chain in chains:
        steps |= {("L", line, 0) for line in chain["lines"]}
        for condition in chain["preconditions"]:
            text, line = condition["condition"], condition["line"]
            if text.startswith("T("):
                steps.add(("T", line, int(condition["value"])))
            elif text.startswith("S(") and condition["value"]:
                steps.add(("S", switch_of(line, source_lines), int(text.rpartition(" == ")[2])))
            elif text.startswith("S("):
                steps.add(("S", line, None))
    return steps


def switch_of(line, source_lines):
    """The line of the subject that the case label on this line belongs to."""
    depth = 0
    while depth < 1:
        line -= 1
        depth += source_lines[line - 1].count("{") - source_lines[line - 1].count("}")
    return line


@pytest.mark.parametrize("seed", QUICK_SEEDS + SLOW_SEEDS)
@pytest.mark.parametrize(("language", "suffix", "compiler"), [("c", "c", "gcc"), ("c++", "cpp", "g++")])
def test_every_branch_and_statement_that_runs_is_in_the_cover(seed, language, suffix, compiler, toolchain, tmp_path):
    plain, traced = random_program(seed, language, count=25)
    (tmp_path / f"plain.{suffix}").write_text(plain)
    (tmp_path / f"traced.{suffix}").write_text(traced)
    lines = plain.splitlines()
    cases = defaultdict(set)
    for number, text in enumerate(lines, 1):
        if label := re.match(r"case (\d+):", text):
            cases[switch_of(number, lines)].add(int(label[1]))

    trace = executed(tmp_path / f"traced.{suffix}", compiler)
    functions = analysed(tmp_path / f"plain.{suffix}", toolchain)

    taken = {(kind, line, None if kind == "S" and value not in cases[line] else value) for kind, line, value in trace}
    cover = [chain for function in functions for chain in function["chains"] if chain["mincover"]]
    assert taken - steps_of(cover, lines) == set()
    # Neither may hold only because nothing ran or nothing was dropped.
    assert len(taken) > 500
    assert sum(len(function["infeasible"]) for function in functions) > 20
