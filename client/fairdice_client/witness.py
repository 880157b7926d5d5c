"""What a client saw and sent, on its own device: one JSON object a line, only ever appended to."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from io import FileIO
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, Union

import msgspec
from filelock import FileLock, Timeout

from fairdice_protocol import kinds
from fairdice_protocol.dice.proof import Scheme
from fairdice_protocol.log.record import MAX_LINE_BYTES
from fairdice_protocol.log.requests import LogCommand, Opening
from fairdice_protocol.log.signing import Receipt
from fairdice_protocol.log.wire import Count, Hex32, Instant, MemberNumber, Message, Uuid, encode
from fairdice_protocol.messages import AnyOpening, Error, Guidance, Hello, Tag, Told, Welcome
from fairdice_protocol.scene.commands import AnySceneCommand
from fairdice_protocol.table.commands import AnyCommand

from .errors import WitnessError

FORMAT: Literal["fairdice-witness/1"] = "fairdice-witness/1"

if TYPE_CHECKING:  # Any kind's may be written. msgspec needs the exact types, which `_decoders` extends.
    _Opening = Opening
    _Command = LogCommand
else:
    _Opening = AnyOpening
    _Command = AnyCommand | AnySceneCommand


class Agreement(Message, frozen=True, tag="intended"):
    """The first line: what the client asks for, and what it will hold the log to. Null is "not agreed"."""

    format: Literal["fairdice-witness/1"]
    address: str
    opening: _Opening
    scheme: Scheme | None = None
    settings: Hex32 | None = None
    table_id: Uuid | None = None
    table_key: Hex32 | None = None
    seat: MemberNumber | None = None
    player_id: Uuid | None = None
    opponent_id: Uuid | None = None
    players: tuple[Uuid, ...] = ()  # Every seat's, where a ticket names them.
    scene: bool = False
    beacon_key: str | None = None  # A test key that this client was told to trust.
    kind: str | None = None  # Of a log that is neither a table nor a scene. Read `kind_name`, not these fields.

    @property
    def kind_name(self) -> str:
        return self.kind or ("scene" if self.scene else "table")

    def of_kind(self, name: str) -> Self:
        """Tables and scenes are spelled as the format has always spelled them."""
        return msgspec.structs.replace(self, scene=name == "scene", kind=None if name in ("table", "scene") else name)


class Saw(Message, frozen=True):
    event: str


class Drew(Message, frozen=True):
    """The seat's secret for one game."""

    game: Count
    secret: Hex32


class Sent(Message, frozen=True):
    command: _Command


class Timed(Message, frozen=True):
    """This device's own time, on receiving the next event."""

    at: Instant


class Held(Message, frozen=True):
    """A device begins to use the witness of a scene. `key` marks the seat's decisions, and is never sent.

    `place` tells this file from a copy of it. A seat that came by a link has the link's `since` and `digest`.
    """

    key: Hex32
    place: str
    since: Count = 0
    digest: Hex32 | None = None


_EntryOfAnyKind = Hello | Welcome | Guidance | Told | Receipt | Saw | Drew | Timed | Held | Tag | Error
Entry = _EntryOfAnyKind | Sent

_LINE = re.compile(rb"\S.*")  # Searching for these passes over blank lines at no cost in memory.


class Witness:
    """An open witness. It holds a lock, so that one process at a time acts for the seat."""

    def __init__(self, path: Path, agreement: Agreement | None) -> None:
        """Starts the file with `agreement`, unless the file already has a history."""
        self.path = path
        self._lock = _lock_for(path)
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
            self._open(agreement)
        except Timeout:
            raise WitnessError(f"another process is playing this seat; it holds {path}") from None
        except (OSError, WitnessError) as error:
            self._lock.release()
            raise WitnessError(f"cannot use the witness {path}: {getattr(error, 'strerror', error)}") from None

    def append(self, entry: Agreement | Entry) -> None:
        """A command is durable, with all that came before it, by the time that it may be sent."""
        whole = self._file.seek(0, os.SEEK_END)
        try:
            line = memoryview(encode(entry) + b"\n")
            while line:
                line = line[self._file.write(line) :]
            if isinstance(entry, (Sent, Agreement)):
                os.fsync(self._file.fileno())
        except OSError as error:
            self._file.truncate(whole)
            raise WitnessError(f"cannot write the witness {self.path}: {error.strerror}") from None

    def close(self) -> None:
        self._file.close()
        self._lock.release()

    def _open(self, agreement: Agreement | None) -> None:
        data = self.path.read_bytes() if agreement is None or self.path.exists() else b""
        self.agreement, self.entries, whole = _parse(data) if data or agreement is None else (agreement, [], 0)
        self._file = FileIO(self.path, "a", opener=lambda path, flags: os.open(path, flags, 0o600))
        self._file.truncate(whole)
        if not whole:
            self.append(self.agreement)
            if os.name == "posix":
                directory = os.open(self.path.parent, os.O_RDONLY)
                os.fsync(directory)
                os.close(directory)
        elif not data[:whole].endswith(b"\n"):
            self._file.write(b"\n")


class WitnessLines:
    """Decodes the entries one at a time, so that a reader need not keep them."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self.whole = len(data)  # Less a last line that a crash has torn, on which nothing sent depends.
        first_line, self._other_lines = _decoders(tuple(kinds.added()))
        first = _LINE.search(data, len(codecs.BOM_UTF8) * data.startswith(codecs.BOM_UTF8))
        if first is None or (agreement := _decode_line(first_line, first)) is None:
            raise WitnessError("it is not a fairdice witness")
        self.agreement, self._start = agreement, first.end()

    def __iter__(self) -> Iterator[Entry]:
        data = self._data
        for line in _LINE.finditer(data, self._start):
            if (entry := _decode_line(self._other_lines, line)) is not None:
                yield entry
            elif line.end() == len(data):
                self.whole = line.start()
            else:
                raise WitnessError(f"line {data.count(b'\n', 0, line.start()) + 1} is damaged")


def parse_witness(data: bytes) -> tuple[Agreement, list[Entry]]:
    agreement, entries, _ = _parse(data)
    return agreement, entries


def is_resumable(path: Path) -> bool:
    """Whether the witness is of a table's seat that has not seen it close, and that no process is playing."""
    with suppress(OSError, WitnessError), _lock_for(path).acquire(blocking=False):
        agreement, entries = parse_witness(path.read_bytes())
        seen = [entry.event for entry in entries if isinstance(entry, Saw) and agreement.kind_name == "table"]
        return bool(seen) and not any(event.startswith('{"type":"closed"') for event in seen[-2:-1])
    return False


@cache
def _decoders(added: tuple[kinds.AnyKind, ...]) -> tuple[msgspec.json.Decoder[Agreement], msgspec.json.Decoder[Entry]]:
    """For the first line and for the others, with room for the openings and commands of the added kinds."""
    agreement: type = Agreement
    sent: type = Sent
    for kind in added:
        agreement = _widened(agreement, "opening", kind.creation)
        sent = _widened(sent, "command", *kind.commands)
    return msgspec.json.Decoder(agreement), msgspec.json.Decoder(_EntryOfAnyKind | sent)


def _widened(line: type[Message], field: str, *more: type) -> type:
    """A subclass whose field takes more types."""
    types = next(found.type for found in msgspec.structs.fields(line) if found.name == field), *more
    return msgspec.defstruct(line.__name__, [(field, Union[*types])], bases=(line,), tag=line.__struct_config__.tag)


def _decode_line[T](decoder: msgspec.json.Decoder[T], line: re.Match[bytes]) -> T | None:
    try:
        return decoder.decode(text) if len(text := line[0]) <= MAX_LINE_BYTES else None
    except ValueError, RecursionError:
        return None


def _lock_for(path: Path) -> FileLock:
    return FileLock(f"{path.resolve()}.lock", thread_local=False)


def _parse(data: bytes) -> tuple[Agreement, list[Entry], int]:
    lines = WitnessLines(data)
    return lines.agreement, list(lines), lines.whole
