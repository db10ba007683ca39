from pathlib import Path

import pytest

from palm.delivery.report import read_report


@pytest.fixture(scope="session")
def stored():
    return Path(__file__).parents[1] / "stored" / "report-v1.json"


@pytest.fixture(scope="session")
def report(stored):
    return read_report(stored)
