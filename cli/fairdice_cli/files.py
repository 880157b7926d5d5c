"""Reading what users give, and naming the cause when that fails."""

import json
import sys
from typing import NoReturn

from .arguments import Failure
from .verification.wording import say

MAX_BYTES = 16 << 20

# A record, a witness or a journal holds every event, and so may be far larger than a proof.
_LARGER_LIMITS = {b"fairdice-record/": 256 << 20, b"fairdice-witness/": 256 << 20, b'"entries"': 32 << 20}


class Unreadable(Failure):
    """`code` is for programs. `cause` and `facts` give the sentence, in any language."""

    def __init__(self, code: str, cause: str, **facts: object) -> None:
        super().__init__(say("en", cause, facts))
        self.code = code
        self.cause = cause
        self.facts = facts


def read_text(path: str) -> str:
    """`-` is standard input."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            data, limit = file.read(MAX_BYTES + 1), MAX_BYTES
            if len(data) > limit:
                limit = max((most for sign, most in _LARGER_LIMITS.items() if sign in data[:200]), default=limit)
                data += file.read(limit - MAX_BYTES)
        if len(data) > limit:
            raise Unreadable("input_too_large", "too_large", path=path, mib=limit >> 20)
        return data.decode("utf-8-sig")
    except OSError as error:
        cause = {FileNotFoundError: "no_file", IsADirectoryError: "folder"}.get(type(error), "cannot_open")
        raise Unreadable("input_unreadable", cause, path=path, detail=error.strerror) from None
    except UnicodeDecodeError:
        cause = "utf16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "not_utf8"
        raise Unreadable("input_unreadable", cause, path=path) from None


def parse_json(text: str, path: str) -> object:
    # The standard parser reads numbers and lone surrogates as JavaScript does, and is the quickest to import.
    try:
        return _decode(text)
    except RecursionError:
        raise Unreadable("invalid_json", "too_deep", path=path) from None
    except json.JSONDecodeError as error:
        raise Unreadable("invalid_json", _why_not(error), path=path, line=error.lineno, column=error.colno) from None
    except ValueError:
        raise Unreadable("invalid_json", "bad_number", path=path) from None


def is_record(document: object) -> bool:
    return isinstance(document, dict) and str(document.get("format")).startswith("fairdice-record/")


def is_round(document: object) -> bool:
    return (
        isinstance(document, dict)
        and "gameId" not in document
        and bool(document.keys() & {"tape", "seed_id", "opened"})
    )


def is_journal(document: object) -> bool:
    return isinstance(document, dict) and "gameId" not in document and bool(document.keys() & {"scene", "entries"})


def is_witness(text: str) -> bool:
    return '"fairdice-witness/' in text[:200]


def _why_not(error: json.JSONDecodeError) -> str:
    text = error.doc.strip()
    if not text:
        return "empty"
    if text.startswith("<"):
        return "html"
    if "\0" in text[:4]:
        return "utf16"
    if is_witness(text):
        return "is_witness"
    unfinished = text.startswith("{") and text.count("{") > text.count("}")
    return "cut_off" if unfinished and "}" not in error.doc[error.pos :] else "not_json"


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(name)


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode
