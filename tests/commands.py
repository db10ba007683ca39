"""Starts palm as a user would."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def start_palm(*arguments, env=None, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "bot"), "COLUMNS": "200"} | (env or {})
    command = [sys.executable, "-m", "palm", *map(str, arguments)]
    return subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def run_palm(*arguments, **options):
    with start_palm(*arguments, **options) as process:
        stdout, stderr = process.communicate()
    return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)
