"""Finds the files under the given paths, and sets aside those that an audit does not read."""

import os
from collections.abc import Iterable

from fairdice_protocol.verdict import Verdict

from .file import OTHER, WITNESS, AuditedFile

_READ = (".json", ".json.gz", ".mat", ".txt")
MATCH_FORMATS = {
    ".sgf": "SGF",
    ".xg": "XG",
    ".xgp": "XG",
    ".bgf": "BGBlitz",
    ".sgg": "GamesGrid",
    ".tmg": "TrueMoneyGames",
    ".gam": "Jellyfish game",
}
_KNOWN = MATCH_FORMATS | {".witness": WITNESS}


def search(paths: Iterable[str]) -> tuple[list[str], list[AuditedFile]]:
    """The files to read, and what is already settled: skipped files, and folders that cannot be listed."""
    wanted: set[str] = set()
    settled: dict[str, AuditedFile] = {}

    def cannot_list(error: OSError) -> None:
        settled[error.filename] = AuditedFile(error.filename, Verdict.UNREADABLE, f"cannot list it: {error.strerror}")

    def take(path: str, *, read: bool) -> None:
        kind = _KNOWN.get(os.path.splitext(path)[1].lower())
        if kind and os.path.exists(path):
            settled[path] = AuditedFile(path, None, skipped=kind)
        elif read:
            wanted.add(path)
        else:
            settled[path] = AuditedFile(path, None, skipped=OTHER)

    for path in paths:
        if not os.path.isdir(path):
            take(path, read=True)
            continue
        for folder, _, names in os.walk(path, onerror=cannot_list):
            for name in names:
                found = os.path.join(folder, name)
                take(found, read=name.lower().endswith(_READ) and not name.startswith(".") and not _is_special(found))
    return sorted(wanted), [file for path, file in sorted(settled.items()) if path not in wanted]


def _is_special(path: str) -> bool:
    """Such as a pipe, which might never end."""
    return not os.path.isfile(path) and os.path.exists(path)
