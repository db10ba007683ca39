class Throttle:
    def __init__(self, limit, window, clock):
        self._limit, self._window, self._clock = limit, window, clock
        self._visits = {}

    def allows(self, client):
        recent = [time for time in self._visits.get(client, []) if self._clock.now - time < self._window]
        allowed = len(recent) < self._limit
        self._visits[client] = [*recent, self._clock.now] if allowed else recent
        return allowed
