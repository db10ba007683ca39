from web.escaping import unquote


def parse_query(text):
    values = {}
    for pair in filter(None, text.split("&")):
        name, _, value = pair.replace("+", " ").partition("=")
        values.setdefault(unquote(name), []).append(unquote(value))
    return values
