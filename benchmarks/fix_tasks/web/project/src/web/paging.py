def page_of(items, number, size):
    """Pages count from 1. Gives the page and how many there are."""
    pages = max(1, -(-len(items) // size))
    if not 1 <= number <= pages:
        raise IndexError(f"there is no page {number}")
    return items[(number - 1) * size : number * size], pages
