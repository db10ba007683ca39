import pytest

from palm.delivery import where_it_fails


@pytest.mark.parametrize(
    ("log", "words"),
    [
        ("src/a.c:3:7: error: unused variable [-Werror=unused-variable]", "in a.c, so no test can be verified"),
        ("In file included from tests/a_test.cpp:2:\nsrc/a.h:3:7: error: expected ';'", "with tests/a_test.cpp"),
        ("ld: cannot find -lgtest", "with tests/a_test.cpp"),
    ],
)
def test_a_test_file_is_blamed_only_where_the_error_may_come_from_it(log, words):
    assert where_it_fails(["tests/a_test.cpp"], log) == words
