TIERS = ((100, 15), (50, 10), (10, 5))


def bulk_rate(count):
    """The percentage off, from each tier's quantity upwards."""
    for least, rate in TIERS:
        if count >= least:
            return rate
    return 0
