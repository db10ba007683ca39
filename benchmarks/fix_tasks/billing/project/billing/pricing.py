from billing.discounts import bulk_rate
from billing.money import percent_of
from billing.taxes import tax_on


def price_line(catalog, code, count):
    unit, kind = catalog.look_up(code)
    net = unit * count - percent_of(unit * count, bulk_rate(count))
    return net, tax_on(net, kind)
