"""Reading what users give, and naming the cause when that fails."""

import json
import re
import sys
from collections.abc import Callable, Set
from typing import BinaryIO, NoReturn

from .arguments import Failure
from .wording import say

MAX_BYTES = 16 << 20
MAX_SMALL_BYTES = 4 << 20  # Of a file that holds no log and no list of rolls.

# Parsing costs up to 100 bytes for each key or value, however short. The fullest journal has five million.
MAX_VALUES = 6_000_000

# A record, a witness or a journal holds every event, and so may be far larger than a proof.
_LARGER_LIMITS = {b"fairdice-record/": 256 << 20, b"fairdice-witness/": 256 << 20, b'"entries"': 32 << 20}

_PROOF_KEYS = {"version", "gameId", "playerIds", "settings", "commitment", "contributions", "seed", "rolls"}
_MANIFEST_KEYS = {"drv", "seed_id", "party", "actions", "tape"}
_OTHER_KINDS = {
    "openings_given": {"opened"},
    "is_beacon": {"round", "signature"},
    "is_keys": {"houseKey", "successions"},
    "is_secret_keys": {"signing"},
    "is_package": {"name", "version"},
}


class Unreadable(Failure):
    """`code` is for programs. `cause` and `facts` give the sentence, in any language."""

    def __init__(self, code: str, cause: str, **facts: object) -> None:
        super().__init__(say("en", cause, facts))
        self.code = code
        self.cause = cause
        self.facts = facts


def read_text(path: str, limit: int = MAX_BYTES, errors: str = "strict") -> str:
    """`-` is standard input. A gzipped file, such as an archived record, counts at its full size."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            read = _unzipping(file) if file.peek(2).startswith(b"\x1f\x8b") else file.read
            data = read(limit + 1)
            if len(data) > MAX_BYTES:
                limit = max((most for sign, most in _LARGER_LIMITS.items() if sign in data[:200]), default=limit)
                data += read(limit - MAX_BYTES)
        if len(data) > limit:
            raise Unreadable("input_too_large", "too_large", path=path, mib=limit >> 20)
        return data.decode("utf-8-sig", errors)
    except OSError as error:
        cause = {FileNotFoundError: "no_file", IsADirectoryError: "folder"}.get(type(error), "cannot_open")
        raise Unreadable("input_unreadable", cause, path=path, detail=error.strerror) from None
    except UnicodeDecodeError:
        cause = "utf16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "not_utf8"
        raise Unreadable("input_unreadable", cause, path=path) from None
    except MemoryError:
        raise out_of_memory(path) from None


def _unzipping(file: BinaryIO) -> Callable[[int], bytes]:
    import gzip  # A plain file should not pay for importing these.
    import zlib

    unzipped = gzip.GzipFile(fileobj=file, mode="rb")

    def read(size: int) -> bytes:
        try:
            return unzipped.read(size)
        except gzip.BadGzipFile, EOFError, zlib.error:
            raise OSError(0, "its gzip data is damaged or cut short") from None

    return read


def read_match_text(path: str) -> str:
    """A match file may be in any encoding. Its plays are ASCII, so only a name can lose a letter."""
    return read_text(path, errors="replace")


def read_small_json(path: str) -> object:
    return parse_json(read_text(path, MAX_SMALL_BYTES), path)


def out_of_memory(path: str) -> Unreadable:
    return Unreadable("input_too_large", "out_of_memory", path=path)


def parse_json(text: str, path: str) -> object:
    try:
        if len(text) > 2 * MAX_VALUES:
            from fairdice_protocol.log.record import long_record_fields  # A proof should not pay for importing it.

            if fields := long_record_fields(text):
                return fields
            if _has_too_many_values(text):
                raise _other_text(text, path) or Unreadable("input_too_large", "too_many_values", path=path)
        # The standard parser reads numbers and lone surrogates as JavaScript does, and is the quickest to import.
        return _decode(text)
    except MemoryError:
        raise out_of_memory(path) from None
    except RecursionError:
        raise Unreadable("invalid_json", "too_deep", path=path) from None
    except json.JSONDecodeError as error:
        place = {"line": error.lineno, "column": error.colno}
        raise _other_text(text, path) or Unreadable("invalid_json", _why_not(error), path=path, **place) from None
    except ValueError:
        raise Unreadable("invalid_json", "bad_number", path=path) from None


def is_record(document: object) -> bool:
    return isinstance(document, dict) and str(document.get("format")).startswith("fairdice-record/")


def is_proof(document: object) -> bool:
    """Even a damaged one. Much other JSON has a version and settings, so those alone are not enough."""
    inner = document[0] if isinstance(document, list) and len(document) == 1 else document
    return len(_keys_of(inner) & _PROOF_KEYS) >= 4


def is_round(document: object) -> bool:
    """A round's manifest, or its openings."""
    keys = _keys_of(document)
    return not is_proof(document) and (len(keys & _MANIFEST_KEYS) >= 3 or keys >= {"v", "opened"})


def is_journal(document: object) -> bool:
    return not is_proof(document) and _keys_of(document) >= {"scene", "entries"}


def wrong_kind(document: object, path: str) -> Unreadable:
    """For JSON that cannot be checked by itself: what it is, and what to do with it."""
    keys = _keys_of(document)
    if isinstance(document, dict) and str(document.get("format")).startswith("fairdice-witness/"):
        cause = "is_witness"
    else:
        cause = next((cause for cause, signs in _OTHER_KINDS.items() if keys >= signs), "other_json")
    return Unreadable("unsupported_format", cause, path=path)


def is_witness(text: str) -> bool:
    return '"fairdice-witness/' in text[:200]


def _keys_of(document: object) -> Set[str]:
    return document.keys() if isinstance(document, dict) else frozenset()


def _has_too_many_values(text: str) -> bool:
    """Counts the marks that come before a key or a value. Only if they are too many are those in strings left out."""
    up_to_a_mark = r'(?:[^"\[{,:]++|"(?:[^"\\]++|\\.)*+")*+[\[{,:]'
    return sum(map(text.count, "[{,:")) > MAX_VALUES and bool(re.match(f"(?:{up_to_a_mark}){{{MAX_VALUES}}}+", text))


def _other_text(text: str, path: str) -> Unreadable | None:
    """Files of ours that are not one JSON value are known by how they begin."""
    if is_witness(text):
        return Unreadable("unsupported_format", "is_witness", path=path)
    if re.search(r"(?im)^ *(\d+ +points? +match|game +1)\s*$", text[:4000]):
        return Unreadable("unsupported_format", "is_mat", path=path)
    return None


def _why_not(error: json.JSONDecodeError) -> str:
    text = error.doc.strip()
    if not text:
        return "empty"
    if text.startswith("<"):
        return "html"
    if "\0" in text[:4]:
        return "utf16"
    unfinished = text.startswith("{") and text.count("{") > text.count("}")
    return "cut_off" if unfinished and "}" not in error.doc[error.pos :] else "not_json"


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(name)


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode
