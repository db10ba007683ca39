import re


def unquote(text):
    """Percent escapes stand for the bytes of UTF-8."""
    raw = re.sub(rb"%([0-9a-fA-F]{2})", lambda found: bytes([int(found[1], 16)]), text.encode())
    return raw.decode("utf-8")
