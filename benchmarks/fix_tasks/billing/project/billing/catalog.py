from billing.codes import canonical
from billing.money import to_cents


class Catalog:
    def __init__(self):
        self._articles = {}

    def add(self, code, price, kind="standard"):
        self._articles[canonical(code)] = (to_cents(price), kind)

    def look_up(self, code):
        return self._articles.get(canonical(code))
