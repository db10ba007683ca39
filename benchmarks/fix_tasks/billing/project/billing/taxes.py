from billing.money import percent_of

RATES = {"standard": 19, "reduced": 7, "exempt": 0}


def tax_on(cents, kind):
    return percent_of(cents, RATES[kind])
