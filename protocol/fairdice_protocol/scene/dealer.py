"""The half of a scene's state machine that decides. It proposes each event to the scene, so no rule lives here."""

import hmac
from typing import Any

import msgspec

from ..log.dealer import LogDealer, Need, Products, Randomness, Secrets
from ..log.envelope import Event, Signed
from ..log.errors import Code, RuleError
from ..log.requests import Question
from ..log.signing import HouseKey
from ..log.wire import Message, encode, new_id
from ..tabletop.drand import Beacon
from ..tabletop.hidden.entries import commitment_to
from ..tabletop.hidden.openings import size_with
from ..tabletop.hidden.php_json import spelled
from ..tabletop.narration.briefing import briefing
from ..tabletop.narration.claims import Claims, Turn
from ..tabletop.narration.correcting import correct
from ..tabletop.rounds.derivation import digest
from ..tabletop.rounds.making import SealedRound
from . import commands, events
from .commands import SceneCommand
from .counts import counts_of
from .peeking import Draft, Peek, Rehearsal, Shown
from .rolls import Asked, hidden_opening, journal_time, open_roll, promise_of
from .roster import MASTER, MAX_PLAYERS
from .settings import SceneSettings
from .state import GRACE_MS, Scene, refusing

_ROOT = "root"  # Every share and round secret is derived from it, so a round resolved again gets the same dice.
_SIZE = "size"  # Of the journal, once all is revealed.


class _Hidden(msgspec.Struct):
    asked: Asked
    share: str


class SceneDealer(LogDealer[Scene]):
    __slots__ = ("_unstored",)

    def __init__(self, state: Scene, key: HouseKey, random: Randomness, secrets: Secrets) -> None:
        super().__init__(state, key, random, secrets)
        self._unstored: Secrets = {}

    @classmethod
    def found(
        cls, settings: SceneSettings, beacon_key: str, key: HouseKey, random: Randomness, now: int, scene_id: str = ""
    ) -> SceneDealer:
        """The game master must be seated next."""
        founded = events.Founded(0, now, scene_id or new_id(random), key.public, settings, beacon_key)
        dealer = cls(Scene(encode(founded), audit=False), key, random, {})
        dealer._keep({_ROOT: random(32)})
        return dealer

    def seat(self, player_id: str, name: str, now: int) -> int:
        seat, (n, at) = min(len(self.state.members), MAX_PLAYERS), self._stamp(now)
        self._append(events.Entered(n, at, seat, player_id, name, promise_of(self._share(n))))
        return seat

    def decide(self, seat: int | None, command: SceneCommand, now: int) -> None:
        if seat is None or not isinstance(command, SceneCommand):
            raise RuleError(Code.NOT_ALLOWED, "that is not a scene's command")
        kind = events.LOGGED_AS[type(command)]
        self.state.check_member(seat, command.step, kind)
        n, at = self._stamp(now)
        with refusing():
            fields, secrets = self._work_out(seat, command, n, at)
        shared = {name: getattr(command, name) for name in kind.__struct_fields__ if hasattr(command, name)}
        self._append(kind(n=n, at=at, seat=seat, **shared, **fields))
        self._keep(secrets)

    def draw(self, beacon: Beacon | None, now: int) -> None:
        """For the round that awaits its beacon. The caller has checked the beacon's signature."""
        self._append(self._drawn(*self._stamp(now), beacon))

    @property
    def need(self) -> Need | None:
        """A locked round's beacon, as its chain and its number."""
        chain, number = self.state.chain, self.state.awaited_beacon
        return None if number is None else Need(1000 * chain.due(number), (chain, number))

    def supply(self, found: Beacon | None, now: int) -> None:
        if found or self.state.may_go_without_beacon(now):
            self.draw(found, now)

    def products(self, first: int) -> Products:
        return Products({}, counts_of(self.state.log.events[first:]))

    def check_share(self, seat: int | None, used: float) -> None:
        if seat != MASTER and used >= 0.5:  # Ending a scene turns its veils, which no player may bring about.
            raise RuleError(Code.LOG_FULL, "the rest of this scene's log is kept for its game master")

    def answer(self, seat: int, question: Question) -> Message | None:
        if not isinstance(question, Peek):
            return super().answer(seat, question)
        if seat != MASTER:
            raise RuleError(Code.NOT_SEATED, "only the game master may peek")
        return self._rehearse(question.what, question.draft) if question.draft else self.show(question)

    def _rehearse(self, number: int | str, draft: Draft) -> Shown | None:
        found = self.state.round_in_flight
        if found is None or found.seal is None or found.terms.number != number:
            return None
        sealed = self._sealed(found.terms.number)
        rehearsal = Rehearsal(draft.id, briefing(sealed.tape, sealed.d20s), self._turn(sealed, draft.claims))
        return Shown(number, sealed.secret, rehearsal=rehearsal)

    def show(self, peek: Peek) -> Shown:
        if isinstance(peek.what, str) and f"roll {peek.what}" in self.secrets:
            hidden, public = self._hidden(peek.what), self.state.hidden[peek.what]
            name = self.state.settings.name
            opening = hidden_opening(name, public.position, hidden.share, public.nonce, hidden.asked)
            return Shown(peek.what, hidden.share, hidden.asked, spelled(opening))
        if (
            isinstance(peek.what, int)
            and 0 < peek.what <= len(self.state.rounds)
            and self.state.rounds[peek.what - 1].seal
        ):
            return Shown(peek.what, self._round_secret(peek.what))
        raise RuleError(Code.NOT_ALLOWED, "the scene has no such hidden roll or drawn round")

    def new_secrets(self) -> Secrets:
        new, self._unstored = self._unstored, {}
        return new

    def _work_out(self, seat: int, command: SceneCommand, n: int, at: int) -> tuple[dict[str, Any], Secrets]:
        """The event's fields that the command does not give, and what must be kept out of sight."""
        scene, fields, secrets = self.state, dict[str, Any](), Secrets()
        if isinstance(command, (commands.Hide, commands.Throw)):
            asked, share = Asked.by(command), self._share(scene.promises[seat].event)
            fields["promise"] = promise_of(self._share(n))
        match command:
            case commands.Throw():
                fields["totals"], fields["faces"] = open_roll(share, command.nonce, asked)
                fields["share"] = share
            case commands.Hide():
                opening = hidden_opening(scene.settings.name, scene.journal.length + 1, share, command.nonce, asked)
                entry = scene.journal.commitment_entry(commitment_to(opening), journal_time(at), command.roller)
                fields["entry"] = spelled(entry)
                secrets[f"roll {opening['roll']}"] = encode(_Hidden(asked, share))
                secrets[_SIZE] = size_with(opening, int.from_bytes(self.secrets.get(_SIZE, b""))).to_bytes(4)
            case commands.Lock():
                fields = {"round_id": new_id(self._random), "version": 8, "committed_at": at + GRACE_MS}
                fields["commit"] = digest(self._round_secret(command.round))
                fields["beacon_round"] = scene.beacon_round_for(at + GRACE_MS)
            case commands.Land():
                held, fields["told"] = command.claims.split(scene.sheets, command.veiled)
                secrets = {f"claims {command.round}": encode(held)} if command.veiled else {}
        return fields, secrets

    def _append(self, event: Event) -> None:
        scene = self.state
        scene.apply(event, encode(event))
        self.revision += 1
        while scene.owed:
            event = self._owed(len(scene.log.events), event.at)
            scene.apply(event, encode(event))

    def _owed(self, n: int, at: int) -> Event:
        scene, (kind, about) = self.state, self.state.owed[0]
        number = len(scene.rounds)
        if kind is events.Revealed:
            hidden, public = self._hidden(about), scene.hidden[about]
            opening = hidden_opening(scene.settings.name, public.position, hidden.share, public.nonce, hidden.asked)
            return events.Revealed(n, at, spelled(scene.journal.reveal_entry(opening, journal_time(at))), hidden.share)
        if kind is events.Landed:
            (told, veiled), sealed = about, self._sealed(number)
            return events.Landed(n, at, number, sealed.manifest, sealed.openings(veiled), self._turn(sealed, told))
        if kind is events.Unveiled:
            number, heroes = about
            found, sealed = scene.rounds[number - 1], self._sealed(number)
            held = msgspec.json.decode(self.secrets[f"claims {number}"], type=Claims)
            told = held.split(found.terms.sheets, heroes)[0]
            return events.Unveiled(
                n, at, number, sealed.openings(found.veiled - heroes), told, self._turn(sealed, told)
            )
        if kind is events.Drawn:
            return self._drawn(n, at, None)
        if kind is events.Dropped:
            return events.Dropped(n, at, number, self._round_secret(number))
        if kind is events.Adjourned:
            return events.Adjourned(n, at, spelled(scene.journal.closing_entry(journal_time(at))))
        assert kind is Signed
        return self._signature(n, at)

    def _drawn(self, n: int, at: int, beacon: Beacon | None) -> events.Drawn:
        number = len(self.state.rounds)
        sealed = SealedRound(self.state.rounds[-1].terms, self._round_secret(number), self.state.beacon_used(beacon))
        return events.Drawn(n, at, number, beacon, sealed.seal)

    def _sealed(self, number: int) -> SealedRound:
        found = self.state.rounds[number - 1]
        return SealedRound(found.terms, self._round_secret(number), found.beacon_used)

    def _turn(self, sealed: SealedRound, told: Claims) -> Turn:
        return correct(told, sealed.tape, sealed.d20s, self.state.settled)

    def _hidden(self, roll: str) -> _Hidden:
        return msgspec.json.decode(self.secrets[f"roll {roll}"], type=_Hidden)

    def _share(self, promised_in: int) -> str:
        return self._derive(f"share {promised_in}")

    def _round_secret(self, number: int) -> str:
        return self._derive(f"round {number}")

    def _derive(self, purpose: str) -> str:
        return hmac.digest(self.secrets[_ROOT], purpose.encode(), "sha256").hex()

    def _keep(self, secrets: Secrets) -> None:
        self.secrets |= secrets
        self._unstored |= secrets
