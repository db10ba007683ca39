"""What the search found is still shrunk once its time is up, but not without end."""

from palm.engines.search import distilling
from scopes import edited
from searches import searched

FILES = {
    "fee.h": "int fee(int amount);\n",
    "fee.c": '#include "fee.h"\nint fee(int amount) {\n  if (amount > 100)\n    return 5;\n  return 1;\n}\n',
}
EDITED = edited(FILES, ("fee.c", "amount > 100", "100 < amount"))


def test_a_search_with_no_time_left_still_gives_tests(make_repository):
    found = searched(make_repository(FILES, EDITED), seconds=0, judge=False)
    assert "), 5);" in found.text("fee")


def test_what_is_left_after_the_overtime_is_dropped(make_repository, monkeypatch):
    monkeypatch.setattr(distilling, "_LEAST_OVERTIME_SECONDS", 0)
    found = searched(make_repository(FILES, EDITED), seconds=0, judge=False)
    assert found.proposal.candidates == ()
    assert found.proposal.stopped_by == "time_budget"
