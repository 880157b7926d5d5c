"""How a member's devices know each other's decisions from forgeries.

The devices share a key that the house never sees. A mark is 16 random bytes, and then 16 bytes of an HMAC under that
key over them and the decision's public fields. A roll's nonce is its mark. Any other decision has a field for one.
"""

import hmac

import msgspec
from msgspec.structs import replace

from ..dice.canonical import canonical_json
from ..tabletop.rounds.sheets import Sheets
from . import commands, events

SALT_BYTES = 16
NO_KEY = "0" * 64  # For a seat that was taken before there were keys. Its marks prove nothing.

_ASKED_BY = {event: command for command, event in events.LOGGED_AS.items()}


def marked[C: commands.SceneCommand](
    command: C, key: str, salt: bytes, *, scene_id: str, seat: int, sheets: Sheets
) -> C:
    kind = events.LOGGED_AS[type(command)]
    fields = msgspec.structs.asdict(command) | {"seat": seat}
    if isinstance(command, commands.Land):
        fields["told"] = command.claims.split(sheets, command.veiled)[1]
    mark = _mark(key, salt, scene_id, kind, fields)
    return replace(command, mark=mark) if isinstance(command, commands.Decision) else replace(command, nonce=mark)


def bears_mark(event: events.MemberEvent, key: str, scene_id: str) -> bool:
    mark = getattr(event, "nonce", None) or getattr(event, "mark", None) or ""
    salt = bytes.fromhex(mark)[:SALT_BYTES]
    return hmac.compare_digest(mark, _mark(key, salt, scene_id, type(event), msgspec.structs.asdict(event)))


def _mark(key: str, salt: bytes, scene_id: str, kind: type[events.MemberEvent], fields: dict[str, object]) -> str:
    public = {*_ASKED_BY[kind].__struct_fields__, "seat", "told"} & set(kind.__struct_fields__) - {"nonce", "mark"}
    decision = {name: fields[name] for name in public} | {"type": kind.__struct_config__.tag, "scene": scene_id}
    text = b"fairdice-mark-v1" + salt + canonical_json(msgspec.to_builtins(decision))
    return (salt + hmac.digest(bytes.fromhex(key), text, "sha256")[:16]).hex()
