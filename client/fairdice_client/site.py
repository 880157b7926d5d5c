"""For a site's back end: signs tickets, calls the house's API, and checks webhooks and results.

Calls block. From asyncio, run them with `asyncio.to_thread`.
"""

import hmac
import time
from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, Request, build_opener

import jwt
import msgspec

from fairdice_protocol.dice.rolls import Kind
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Gap, Record, signed_length
from fairdice_protocol.log.signing import PublishedKeys, same_house
from fairdice_protocol.log.wire import Reason, checked, encode
from fairdice_protocol.loopback import is_loopback
from fairdice_protocol.messages import unknown_message
from fairdice_protocol.site import (
    USUAL_LIMIT,
    HostedRoll,
    Listing,
    NewTable,
    Problem,
    ResultPage,
    ResultRequest,
    RollRequest,
    StopRequest,
    Summary,
    TablePage,
    Webhook,
    summary_of,
)
from fairdice_protocol.table.record import check_record, find_gap
from fairdice_protocol.table.settings import Settings
from fairdice_protocol.tickets import Role, Ticket, uuid_of
from fairdice_protocol.verdict import Verdict
from fairdice_protocol.webhooks import webhook_key, webhook_signature

from .address import house_address
from .errors import ClientTooOld, FairdiceError, HouseCaught, Refused, Unreachable, UntrustedHouse
from .requests import sides_in

__all__ = ["BadWebhook", "CheckedResult", "Site", "Summary", "Webhook", "check_result", "check_webhook"]

type Id = str | int

_TOKEN_SECONDS = 300
_WEBHOOK_SECONDS = 300  # By which a webhook's timestamp may differ from this machine's clock.
_TIMEOUT_SECONDS = 30


class BadWebhook(FairdiceError):
    """The request is not a fresh webhook from the house. Answer it with 400."""


@dataclass(frozen=True)
class CheckedResult:
    """How a table ended, worked out from its record alone. `winner` and `charged` are the site's ids, as text."""

    table: str
    players: tuple[str, str]
    winner: str | None
    score: tuple[int, int]
    reason: Reason
    charged: str | None
    gap: Gap | None  # Why the verdict is "incomplete", if it is.
    record: Record

    @property
    def verdict(self) -> Verdict:
        return Verdict.INCOMPLETE if self.gap else Verdict.VERIFIED


class Site:
    """`key` is the secret that the house has as --ticket-secret, or a private key in PEM with its `algorithm`.

    `result` holds records to `house_key`. Without one, it takes the key that the house publishes.
    """

    def __init__(
        self,
        url: str,
        issuer: str,
        key: str | bytes,
        *,
        algorithm: str = "HS256",
        key_id: str | None = None,
        house_key: str | None = None,
    ) -> None:
        self.url = house_address(url)
        self.issuer = issuer
        secret = (key.encode() if isinstance(key, str) else key).removeprefix(BOM_UTF8).strip()  # As the house does.
        self._key = jwt.Key.load(secret, algorithm)
        self._headers = {"kid": key_id} if key_id else None
        self._house_key = house_key
        self._opener = build_opener(ProxyHandler({} if is_loopback(self.url) else None))

    def ticket(self, table: Id, player: Id | None = None, *, role: Role | None = None, **claims: object) -> str:
        """For that player's seat, or without a player for a spectator. It is good for five minutes, or until `exp`.

        Give `players` and `settings` too, and the player's device holds the house to them.
        """
        given = {"table": table, "role": role or ("spectator" if player is None else "seat"), **claims}
        given = msgspec.to_builtins(given if player is None else {"sub": player, **given}, builtin_types=[datetime])
        msgspec.json.decode(encode({"iss": self.issuer, **given}), type=Ticket)  # Fails here, not at the player's.
        return self._sign(given)

    def token(self) -> str:
        """For the API. It must never reach a browser."""
        return self._sign({"role": "site"})

    def open(
        self,
        table: Id,
        players: Sequence[Id],
        *,
        names: Sequence[str] = (),
        settings: Settings | Mapping[str, Any] | None = None,
        start_by: datetime | None = None,
    ) -> Summary:
        """Repeating it is safe. `start_by` needs a time zone."""
        body = {"players": list(players), "names": list(names), "settings": settings, "startBy": start_by}
        return self._call("PUT", _path(table), Summary, msgspec.json.decode(encode(body), type=NewTable))

    def table(self, table: Id) -> Summary:
        return self._call("GET", _path(table), Summary)

    def tables(self, *, player: Id | None = None, after: str = "", limit: int = USUAL_LIMIT) -> TablePage:
        return self._call("GET", f"/api/tables?{_query(player, after, limit)}", TablePage)

    def results(self, *, player: Id | None = None, after: str = "", limit: int = USUAL_LIMIT) -> ResultPage:
        """Keep the page's `next`, and give it as `after` to get only what has closed since."""
        return self._call("GET", f"/api/results?{_query(player, after, limit)}", ResultPage)

    def end(self, table: Id) -> Summary:
        return self._call("POST", f"{_path(table)}/end", Summary)

    def roll(
        self,
        table: Id,
        index: int,
        kind: Kind | None = None,
        *,
        sides: str | Sequence[int] | None = None,
        game: int | None = None,
    ) -> HostedRoll:
        """Makes that roll at a hosted table, or gives it again."""
        request = checked(RollRequest(game, kind, sides_in(sides)))
        return self._call("PUT", f"{_path(table)}/rolls/{index:d}", HostedRoll, request)

    def state_result(
        self, table: Id, winner: Id | None, score: tuple[int, int] = (0, 0), *, game: int | None = None
    ) -> Summary:
        """Ends a hosted game with that winner, or None for a draw. `score` is in seat order."""
        return self._call("POST", f"{_path(table)}/result", Summary, checked(ResultRequest(winner, score, game)))

    def stop(self, table: Id, *, game: int | None = None) -> Summary:
        return self._call("POST", f"{_path(table)}/stop", Summary, checked(StopRequest(game)))

    def record(self, table: Id) -> Record:
        return self._call("GET", f"{_path(table)}/record", Record)

    def result(
        self, table: Id, players: Sequence[Id] | None = None, *, settings: Settings | Mapping[str, Any] | None = None
    ) -> CheckedResult:
        """Fetches a closed table's record, and checks it. Give `players` and `settings` to hold it to those too."""
        house_key = self._house_key or self._call("GET", "/keys", PublishedKeys).house_key
        players = players or self.table(table).players
        return check_result(self.record(table), self.issuer, table, players, house_key=house_key, settings=settings)

    def _sign(self, claims: Mapping[str, object]) -> str:
        usual = {"iss": self.issuer, "exp": int(time.time()) + _TOKEN_SECONDS}
        return jwt.encode({**usual, **claims}, self._key, headers=self._headers)

    def _call[T](self, method: str, path: str, reply: type[T], body: object = None) -> T:
        data = None if body is None else encode(body)
        request = Request(self.url + path, data, {"Content-Type": "application/json"}, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token()}")
        try:
            try:
                with self._opener.open(request, timeout=_TIMEOUT_SECONDS) as response:
                    return msgspec.json.decode(response.read(), type=reply)
            except HTTPError as error:
                with error:
                    if error.headers.get_content_type() != "application/problem+json":
                        raise
                    problem = msgspec.json.decode(error.read(), type=Problem)
                raise Refused(problem.code, problem.detail) from None
        except (OSError, HTTPException, msgspec.DecodeError) as error:
            raise Unreachable(f"the API of the house at {self.url} did not answer: {error}") from None


def check_webhook(secret: str, body: bytes, headers: Mapping[str, str]) -> Webhook:
    """Give the request's body as it came. The same webhook may come twice, with the same `webhook-id` header."""
    key, found = webhook_key(secret), {name.lower(): value for name, value in headers.items()}
    try:
        webhook_id, signatures, sent_at = found["webhook-id"], found["webhook-signature"], found["webhook-timestamp"]
        expected = webhook_signature(key, webhook_id, int(sent_at), body).encode()
    except KeyError, ValueError:
        raise BadWebhook("it lacks a webhook's headers") from None
    if not any(hmac.compare_digest(expected, one.encode(errors="replace")) for one in signatures.split()):
        raise BadWebhook("it is not signed with this secret")
    if abs(int(time.time()) - int(sent_at)) > _WEBHOOK_SECONDS:
        raise BadWebhook("its timestamp is more than five minutes from this machine's clock")
    try:
        return msgspec.json.decode(body, type=Webhook)
    except ValueError as error:
        raise BadWebhook(f"its body is not a table's: {error}") from None


def check_result(
    record: Record | bytes,
    issuer: str,
    table: Id,
    players: Sequence[Id],
    *,
    house_key: str,
    settings: Settings | Mapping[str, Any] | None = None,
) -> CheckedResult:
    """Replays every roll and play of a record. `players` are in seat order.

    It raises `HouseCaught` if the house has signed a log that breaks a rule, and `ValueError` for a record that is
    cut, changed or of some other table.
    """
    if isinstance(record, bytes):
        record = msgspec.json.decode(record.removeprefix(BOM_UTF8), type=Record)
    try:
        heading = record.opening()
    except RuleError as error:
        raise ValueError(f"that is not a record: {error}") from None
    if not same_house(house_key.strip().lower(), heading.house_key, record.successions):
        raise UntrustedHouse(f"the record is signed with the key {heading.house_key}, not {house_key}")
    if heading.id != uuid_of(issuer, table):
        raise ValueError("that is the record of another table")
    try:
        state = check_record(record)
    except RuleError as error:
        raise _blame(record, error) from None
    if not state.over or state.closed is None:
        raise ValueError("the record stops before the table is closed and signed")
    if [player.player_id for player in state.players] != [uuid_of(issuer, player) for player in players]:
        raise ValueError("the record has other players, or has them in the other seats")
    agreed = state.settings if settings is None else msgspec.json.decode(encode(settings), type=Settings)
    if agreed.digest() != state.settings.digest():
        raise ValueError("the record has other settings")
    first, second = map(str, players)
    summary = summary_of(state, Listing(issuer, str(table), (first, second), None))
    outcome = summary.winner, summary.score, state.closed.reason, summary.charged
    return CheckedResult(summary.table, summary.players, *outcome, find_gap(state), record)


def _blame(record: Record, error: RuleError) -> Exception:
    """Anyone can cut or edit a record, so the house answers only for an event that it has signed."""
    if (n := error.event_number) is None or n >= signed_length(record):
        return ValueError(f"the record has been cut or changed, and the house has not signed it so: {error.message}")
    if error.code is Code.MALFORMED_EVENT and (unknown := unknown_message(record.lines()[n])) and unknown.is_event:
        return ClientTooOld(unknown.type)
    return HouseCaught(error.code, error.message, None, None)


def _path(table: Id) -> str:
    return f"/api/tables/{quote(str(table), safe='')}"


def _query(player: Id | None, after: str, limit: int) -> str:
    return urlencode({"after": after, "limit": limit} | ({} if player is None else {"player": player}))
