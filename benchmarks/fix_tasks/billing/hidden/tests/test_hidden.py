from datetime import date

from billing import codes, discounts, instalments, money, workdays


def test_tiers():
    assert [discounts.bulk_rate(n) for n in (9, 10, 49, 50, 99, 100)] == [0, 5, 5, 10, 10, 15]


def test_codes():
    assert {codes.canonical(code) for code in ("ab 1", " AB  1 ", "ab_1", "Ab-1")} == {"AB-1"}


def test_rounding():
    assert [money.to_cents(amount) for amount in ("0.125", "1.005", 2.675, "-0.125", "0.124")] == [
        13,
        101,
        268,
        -13,
        12,
    ]


def test_open_days():
    assert [workdays.is_open(date(2025, 6, day)) for day in (6, 7, 8, 9)] == [True, False, False, True]


def test_instalments():
    assert [instalments.split(cents, 4) for cents in (8, 9, 11)] == [[2, 2, 2, 2], [3, 2, 2, 2], [3, 3, 3, 2]]
