import pytest

from damage import share_read
from palm.matrix import shrinking
from palm.matrix.files import parse_model
from palm.matrix.generate import generate

PICT = """\
# builds
Compiler: gcc | g++, clang (3)
Level: 0, 2, ~-1
Other: <Level>
Mode: Debug, Release
{ Compiler, Mode } @ 2
IF [Compiler] = "gcc" AND NOT [Level] IN {0} THEN [Mode] LIKE "R*" ELSE [Level] <= [Other];
"""
YAML = """\
parameters:
  compiler: [gcc, clang]
  level: [0, {value: 2, weight: 3}, {value: 9, invalid: true}]
  shared: [ON, {value: OFF, aliases: [NO]}]
constraints:
  - 'IF [compiler] = "gcc" THEN [level] > 0;'
  - {if: {shared: ON}, then: {compiler: {not: gcc}}, weight: high}
groups:
  - {parameters: [compiler, shared], strength: 2}
seeds:
  - {compiler: gcc}
coverage: {default: 2-way}
"""


@pytest.mark.parametrize(("name", "sample"), [("model.txt", PICT), ("model.yml", YAML)], ids=["pict", "yaml"])
def test_a_damaged_model_gives_rows_or_a_refusal(monkeypatch, name, sample):
    monkeypatch.setattr(shrinking, "PATIENCE", 10)
    assert 0 < share_read(lambda text: generate(parse_model(text, name), 2).rows, sample) < 1
