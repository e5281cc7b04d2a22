"""Pages of a stored list, newest first, with a filter."""

from collections.abc import Awaitable, Callable

from newsvane_services.web.wire import Item, Page

_CHUNK = 500
MAX_SEARCHED = 2000


async def filtered_page(
    read: Callable[[int, int], Awaitable[tuple[list[Item], int]]],
    wanted: Callable[[Item], bool],
    cursor: int,
    limit: int,
) -> Page[Item]:
    """`read(offset, limit)` gives items and the list's length.

    One call searches only so far, so a page may be short, or empty, and still have a next one.
    """
    found: list[Item] = []
    offset, size = cursor, limit
    while True:
        items, total = await read(offset, size)
        for place, item in enumerate(items, offset):
            if wanted(item):
                if len(found) == limit:
                    return Page(found, str(place))
                found.append(item)
        offset, size = offset + size, _CHUNK
        if offset >= total:
            return Page(found)
        if len(found) == limit or offset - cursor >= MAX_SEARCHED:
            return Page(found, str(offset))
