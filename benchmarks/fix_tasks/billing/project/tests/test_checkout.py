from datetime import date

import pytest
from billing.cart import Cart
from billing.importer import read_catalog
from billing.invoice import issue
from billing.letter import render
from billing.numbering import Numbers

CSV = "code,price,kind\nTEA-1,2.00,reduced\nMUG-2,10.00,\nPIN-3,0.125,exempt\n"


def buy(items, day=date(2025, 3, 3), terms="usual"):
    return issue(read_catalog(CSV), Cart(items), Numbers(), day, terms)


def test_total():
    assert buy({"TEA-1": 1, "MUG-2": 1}).total == 1404


@pytest.mark.parametrize(("count", "net"), [(9, 9000), (10, 9500), (60, 54000)])
def test_larger_orders(count, net):
    assert buy({"MUG-2": count}).net == net


def test_code_as_a_customer_types_it():
    assert buy({"mug 2": 1}).net == 1000


def test_half_cent():
    assert buy({"PIN-3": 1}).total == 13


def test_payment_is_never_due_at_the_weekend():
    assert buy({}, date(2025, 3, 6)).due == date(2025, 4, 7)


def test_letter():
    assert render(buy({"MUG-2": 1}), 3) == "Invoice 2025-0001: pay 3.97 + 3.97 + 3.96 by 2025-04-02"
