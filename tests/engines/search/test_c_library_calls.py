"""Memory errors inside the C library's own functions, which the runtime has no stand-in for."""

import pytest

from scopes import edited
from searches import searched

FILES = {
    "text.h": "int has_value(const char *text);\nint label_size(const char *name);\n",
    "text.c": """
#include "text.h"
#include <stdio.h>
#include <string.h>
int has_value(const char *text) {
  char line[64];
  if (strlen(text) >= sizeof line) return -1;
  strcpy(line, text);
  return strchr(line, '=') != NULL;
}
int label_size(const char *name) {
  char label[16];
  snprintf(label, sizeof label, "<%s>", name);
  return label[1] == '>' ? 0 : 1;
}
""",
}
EDITS = [("!= NULL", "? 1 : 0"), ("snprintf(label, sizeof label, ", "sprintf(label, ")]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("text.c", *edit) for edit in EDITS))), judge=False)


def test_a_seeded_fault_that_overruns_there_does_not_cost_the_function_its_tests(found):
    assert any(body.endswith("), 1);") for body in found.bodies("has_value"))
    assert not found.findings("has_value")


def test_an_overflow_there_is_reported_at_the_call(found):
    (finding,) = found.findings("label_size")
    assert (finding.kind, finding.after, finding.line) == ("crash", "writes outside its memory", 13)
