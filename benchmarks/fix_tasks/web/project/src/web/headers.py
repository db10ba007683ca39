class Headers:
    def __init__(self, pairs=()):
        self._values = {name.lower(): value for name, value in dict(pairs).items()}

    def get(self, name, default=None):
        return self._values.get(name.lower(), default)
