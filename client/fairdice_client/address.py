"""A house's address."""

from urllib.parse import urlsplit

from fairdice_protocol.text import printable

_HTTP_SCHEMES = {"http": "http", "https": "https", "ws": "http", "wss": "https"}


def house_address(url: str) -> str:
    """One spelling for each house: http or https, with no query, fragment or final slash."""
    parts = urlsplit(url.strip())
    if parts.scheme not in _HTTP_SCHEMES or not parts.hostname or parts.port == 0:
        shown = printable(url.partition("#")[0])
        raise ValueError(f"'{shown}' is not a house's address, which looks like http://127.0.0.1:8765")
    return f"{_HTTP_SCHEMES[parts.scheme]}://{parts.netloc.lower()}{parts.path.rstrip('/')}"
