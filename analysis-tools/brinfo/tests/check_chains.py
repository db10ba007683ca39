"""Runs brinfo on one source, and compares its chains with the `.chains` file beside it.

Usage: check_chains.py BRINFO SOURCE
"""

import difflib
import json
import subprocess
import sys
import tempfile
from pathlib import Path


def condition_text(condition):
    text = condition["condition"] if condition["value"] else f"NOT {condition['condition']}"
    return text + "".join(f" [{definition}]" for definition in condition.get("last_def", []))


def chain_lines(chain):
    conditions = "; ".join(map(condition_text, chain["preconditions"])) or "always"
    marks = "".join(f" ({mark})" for mark in ("incatch", "doubtful") if chain[mark])
    yield f"  {conditions} => {chain['result'] or 'returns'}{marks}{'' if chain['mincover'] else ' (spare)'}"
    for mock in chain["mock"]:
        traits = [trait for trait in ("static", "virtual", "return_ref", "user") if mock[trait]]
        effects = "; ".join(f"call {action['call']}: {condition_text(action)}" for action in mock["actions"])
        name = "::".join(filter(None, (mock["class"], mock["function"])))
        yield f"    mock {mock['return'] or 'void'} {name} ({', '.join(traits)}) x{mock['calls']}: {effects}".rstrip()


def listing(requirements):
    for signature, function in sorted(requirements.items(), key=lambda entry: entry[1]["loc"]):
        yield signature
        for chain in function["chains"]:
            yield from chain_lines(chain)
        for condition in function["infeasible"]:
            yield f"  infeasible: {condition_text(condition)}"


def main(tool, source):
    standard = "-std=c++17" if source.suffix == ".cpp" else "-std=gnu11"
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([tool, "--project", source.parent, "-o", folder, source, "--", standard], check=True)
        found = list(listing(json.loads(Path(folder, f"{source.name}_req.json").read_bytes())))
    expected = source.with_suffix(".chains").read_text(encoding="utf-8").splitlines()
    return "\n".join(difflib.unified_diff(expected, found, "expected", "found", lineterm="")) or 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
