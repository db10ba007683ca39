class Numbers:
    """Each year counts from 1."""

    def __init__(self):
        self._last = {}

    def draw(self, year):
        self._last[year] = self._last.get(year, 0) + 1
        return f"{year}-{self._last[year]:04d}"
