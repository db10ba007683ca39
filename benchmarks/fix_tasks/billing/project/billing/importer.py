import csv

from billing.catalog import Catalog


def read_catalog(text):
    catalog = Catalog()
    for row in csv.DictReader(text.splitlines()):
        catalog.add(row["code"], row["price"], row.get("kind") or "standard")
    return catalog
