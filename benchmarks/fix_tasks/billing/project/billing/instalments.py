def split(cents, parts):
    """The parts add up exactly, and the earlier ones take the odd cents."""
    base, rest = divmod(cents, parts)
    return [base + (1 if number < rest else 0) for number in range(parts)]
