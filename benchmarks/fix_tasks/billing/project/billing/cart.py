class Cart:
    def __init__(self, items=None):
        self.items = dict(items or {})

    def put(self, code, count=1):
        self.items[code] = self.items.get(code, 0) + count

    def take_out(self, code):
        self.items.pop(code, None)
