import pytest

from palm.mutants import seed_faults
from scopes import analysed

SOURCE = """
int take(const int *from, int count, int mode) {
  int status = 0;
  if (mode == 3) {
    /* unknown mode */
    status = 7;
    goto done;
  }
  if (count > 5) {
    count = 5;
  }
  if (from == 0 || count < 0)
    return -1;
  status = *from + count;
done:
  return status;
}
"""


@pytest.fixture(scope="module")
def conditions(make_repository):
    files = {"take.c": SOURCE, "take.h": "int take(const int *from, int count, int mode);\n"}
    with analysed(make_repository(files), all=True) as run:
        return {one.text: one for one in seed_faults(run.bench, run.scope.scanner, run.head, run.subject).conditions}


def test_an_early_exit_is_told_from_a_correction(conditions):
    assert {text for text, one in conditions.items() if one.exits} == {"mode == 3", "from == 0", "count < 0"}


def test_a_remark_is_found_before_the_statements_of_an_exit(conditions):
    assert conditions["mode == 3"].remark == "unknown mode"
