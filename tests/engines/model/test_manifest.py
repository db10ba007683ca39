import json
from pathlib import Path

import pytest

from palm.domain.errors import InputError
from palm.engines.model.manifest import read_manifest

STORED = Path(__file__).parents[2] / "stored" / "manifest-v1.json"


def test_stored_manifest_of_version_1_opens_whole():
    assert read_manifest(STORED).model_dump(mode="json", exclude_unset=True) == json.loads(STORED.read_text())


def test_a_newer_manifest_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text(STORED.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(InputError, match="newer palm"):
        read_manifest(tmp_path / "manifest.json")
