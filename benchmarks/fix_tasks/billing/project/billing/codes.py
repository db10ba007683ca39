def canonical(code):
    """Article numbers are stored in capitals, with hyphens between their parts."""
    return "-".join(code.upper().replace("_", " ").replace("-", " ").split())
