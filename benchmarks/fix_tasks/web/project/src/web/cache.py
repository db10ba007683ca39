class Cache:
    def __init__(self, keep, clock):
        self._keep, self._clock = keep, clock
        self._entries = {}

    def fetch(self, key, compute):
        if key not in self._entries or self._clock.now - self._entries[key][0] >= self._keep:
            self._entries[key] = (self._clock.now, compute())
        return self._entries[key][1]
