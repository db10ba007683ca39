from decimal import ROUND_HALF_UP, Decimal


def to_cents(amount):
    """Halves round away from zero, as on a paper receipt."""
    return int((Decimal(str(amount)) * 100).quantize(Decimal(1), ROUND_HALF_UP))


def percent_of(cents, rate):
    return int((Decimal(cents) * Decimal(str(rate)) / 100).quantize(Decimal(1), ROUND_HALF_UP))


def show(cents):
    sign = "-" if cents < 0 else ""
    return f"{sign}{abs(cents) // 100}.{abs(cents) % 100:02d}"
