"""Reading a match file, whose names may be in any encoding."""

import sys

from .files import MAX_BYTES, Unreadable


def read_match_text(path: str) -> str:
    """`-` is standard input. The plays are ASCII, so only a name can lose a letter."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Unreadable("input_unreadable", "cannot_open", path=path, detail=error.strerror) from None
    if len(data) > MAX_BYTES:
        raise Unreadable("input_too_large", "too_large", path=path, mib=MAX_BYTES >> 20)
    return data.decode("utf-8-sig", errors="replace")
