import re

from web.converters import CONVERTERS


class Route:
    def __init__(self, template, handler):
        self.handler = handler
        self._kinds = re.findall(r"<(\w+)>", template)
        self._pattern = re.compile(re.sub(r"<(\w+)>", lambda found: f"({CONVERTERS[found[1]][0]})", template))

    def match(self, path):
        found = self._pattern.fullmatch(path)
        if found is None:
            return None
        return [CONVERTERS[kind][1](text) for kind, text in zip(self._kinds, found.groups(), strict=True)]
