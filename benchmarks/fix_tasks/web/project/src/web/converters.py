from web.escaping import unquote

CONVERTERS = {"int": (r"\d+", int), "text": (r"[^/]+", unquote), "rest": (r".+", unquote)}
