"""A call that takes many steps every time is no endless loop."""

import pytest

from scopes import edited
from searches import searched

FILES = {
    "far.h": "int give_up(int code);\nint last_place(const char *text, int level);\n",
    "far.c": """
#include "far.h"
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
int give_up(int code) {
  if (code == 3)
    syscall(SYS_exit_group, 0);
  return 1;
}
int last_place(const char *text, int level) {
  int *places, found;
  if (level < 10 || level > 12)
    return -2;
  places = malloc(300000 * sizeof *places);
  for (int at = 0; at < 300000; ++at)
    places[at] = -1;
  for (int at = 0; text[at]; ++at)
    places[(unsigned char)text[at]] = at;
  found = places['a'];
  free(places);
  return found;
}
""",
}
EDITS = ("far.c", "]] = at;", "]] = at + 1;"), ("far.c", "code == 3", "3 == code")


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *EDITS)), step_budget=12_000)


def test_a_change_behind_a_large_table_is_found_even_where_another_call_ends_the_process(found):
    assert [finding.kind for finding in found.findings("last_place")][:1] == ["behaviour_change"]


def test_the_slow_level_gets_a_test(found):
    assert any(not body.endswith(", -2);") for body in found.bodies("last_place"))
    assert found.failures == {}
