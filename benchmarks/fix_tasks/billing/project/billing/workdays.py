from datetime import timedelta

HOLIDAYS = {(1, 1), (5, 1), (12, 25), (12, 26)}


def is_open(day):
    return day.weekday() < 5 and (day.month, day.day) not in HOLIDAYS


def next_open(day):
    while not is_open(day):
        day += timedelta(days=1)
    return day
