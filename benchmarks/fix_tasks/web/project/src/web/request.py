from web.headers import Headers
from web.query import parse_query


class Request:
    def __init__(self, target, headers=(), client="local"):
        self.path, _, query = target.partition("?")
        self.query = parse_query(query)
        self.headers = Headers(headers)
        self.client = client
