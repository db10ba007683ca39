class Clock:
    def __init__(self):
        self.now = 0

    def advance(self, seconds):
        self.now += seconds
