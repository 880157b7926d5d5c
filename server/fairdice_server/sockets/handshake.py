"""What a request to open a WebSocket says."""

from functools import lru_cache
from urllib.parse import parse_qs, urlsplit

from websockets import Request

_NOTICES = frozenset({"time", "tag", "rematch"})


def origin_allowed(request: Request, origins: tuple[str, ...]) -> bool:
    """Programs send no Origin. A browser's must be this server's own, or one that the operator listed."""
    hosts = request.headers.get_all("Host")
    try:
        return all(
            origin in origins or urlsplit(origin).netloc in hosts for origin in request.headers.get_all("Origin")
        )
    except ValueError:
        return False


@lru_cache(maxsize=16)
def notices_asked(path: str) -> frozenset[str]:
    """A released client refuses any message that it does not know, so each later notice goes only to who asks."""
    lists = parse_qs(path.partition("?")[2]).get("notices", [])
    return _NOTICES.intersection(name for names in lists for name in names.split(","))
