import re

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def seconds_in(text):
    """Such as `90s` or `1h30m`."""
    return sum(int(number) * SECONDS[unit] for number, unit in re.findall(r"(\d+)([smhd])", text))
