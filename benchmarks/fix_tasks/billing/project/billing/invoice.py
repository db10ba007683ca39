from dataclasses import dataclass
from datetime import date

from billing.pricing import price_line
from billing.terms import due_date


@dataclass
class Invoice:
    number: str
    net: int
    tax: int
    due: date

    @property
    def total(self):
        return self.net + self.tax


def issue(catalog, cart, numbers, day, terms="usual"):
    lines = [price_line(catalog, code, count) for code, count in cart.items.items()]
    net, tax = sum(line[0] for line in lines), sum(line[1] for line in lines)
    return Invoice(numbers.draw(day.year), net, tax, due_date(day, terms))
