from web.durations import seconds_in

DEFAULTS = {"limit": 100, "window": "1m", "keep": "0s"}


def load(overrides):
    values = dict(DEFAULTS)
    values.update(overrides)
    return {**values, "window": seconds_in(values["window"]), "keep": seconds_in(values["keep"])}
