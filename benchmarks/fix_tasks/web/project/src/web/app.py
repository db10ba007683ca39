from web import config
from web.cache import Cache
from web.clock import Clock
from web.response import Response
from web.routing import Route
from web.throttle import Throttle


class App:
    def __init__(self, **options):
        self.settings, self.clock, self._routes = config.load(options), Clock(), []
        self._throttle = Throttle(self.settings["limit"], self.settings["window"], self.clock)
        self._cache = Cache(self.settings["keep"], self.clock)

    def route(self, template, handler):
        self._routes.append(Route(template, handler))

    def handle(self, request):
        if not self._throttle.allows(request.client):
            return Response(429)
        for route in self._routes:
            if (arguments := route.match(request.path)) is not None:
                return self._answer(route, request, arguments)
        return Response(404)

    def _answer(self, route, request, arguments):
        key = (request.path, repr(request.query))
        return Response(200, self._cache.fetch(key, lambda: route.handler(request, *arguments)))
