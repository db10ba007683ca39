from datetime import timedelta

from billing.workdays import next_open

DAYS = {"prompt": 0, "short": 14, "usual": 30}


def due_date(issued, terms):
    return next_open(issued + timedelta(days=DAYS[terms]))
