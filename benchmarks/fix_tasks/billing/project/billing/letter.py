from billing.instalments import split
from billing.money import show


def render(invoice, parts=1):
    amounts = " + ".join(show(part) for part in split(invoice.total, parts))
    return f"Invoice {invoice.number}: pay {amounts} by {invoice.due.isoformat()}"
