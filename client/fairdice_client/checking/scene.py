"""What a member of a scene checks beyond the log: its own decisions, and that each lock came in time.

A seat may be on several devices, which share a key. A decision in the seat's name is genuine if this device sent it
or if it bears the key's mark. Rolls always bear one, and so does everything in a scene with a title. Elsewhere, other
decisions do on a later device, and on the first once it has seen such a mark. Until then, only the first device can
tell those from forgeries. A witness that the first release began has no key, and may have copies that it cannot know.
"""

import msgspec

from fairdice_protocol.log.envelope import Event
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Gap
from fairdice_protocol.log.requests import LogCommand
from fairdice_protocol.log.wire import type_name
from fairdice_protocol.scene import commands, events
from fairdice_protocol.scene.gaps import find_scene_gap
from fairdice_protocol.scene.marks import NO_KEY, bears_mark
from fairdice_protocol.scene.rolls import Asked, check_opening
from fairdice_protocol.scene.state import Scene
from fairdice_protocol.tabletop.drand import trusting
from fairdice_protocol.tabletop.hidden.entries import Json
from fairdice_protocol.tabletop.narration.claims import Claims

from ..witness import Agreement, Entry, Held, Timed
from .base import LogChecker, SentCommand


class SceneChecker(LogChecker[Scene]):
    def __init__(self, agreement: Agreement) -> None:
        super().__init__(agreement)
        self.chains = trusting(agreement.beacon_key)
        self.timely: set[int] = set()  # The rounds whose lock this device saw while their beacon was yet to come.
        self.late: set[int] = set()  # Those whose lock came after that, though this device was connected.
        self.revealed: dict[str, Json] = {}
        self.holders: list[Held] = []  # The devices that have held this witness. The last is this one.
        self.unvouched: list[int] = []  # Events in the seat's name that another of its devices may have sent.
        self._has_seen_mark = False
        self._asked: dict[str, Asked] = {}  # What this device sent for each of its hidden rolls.
        self._claims: dict[int, Claims] = {}
        self._own_time: int | None = None

    @property
    def step(self) -> int:
        steps = self.state.steps if self.state else []
        return steps[self.seat] if self.seat is not None and self.seat < len(steps) else 0

    @property
    def unwitnessed(self) -> int:
        return self.holders[0].since if self.holders and self.holders[0].since else super().unwitnessed

    @property
    def marks_every_decision(self) -> bool:
        return not self._is_keyless and (self._is_later_device or self._expects_marks)

    @property
    def _expects_marks(self) -> bool:
        """A title has shut the first release's clients out already, so marks cost nothing there."""
        return self._has_seen_mark or bool(self.state and self.state.settings.title)

    @property
    def _is_keyless(self) -> bool:
        return bool(self.holders) and self.holders[-1].key == NO_KEY

    @property
    def _is_later_device(self) -> bool:
        return len(self.holders) > 1 or any(held.since for held in self.holders)

    def take(self, entry: Entry) -> None:
        super().take(entry)
        self._own_time = entry.at if isinstance(entry, Timed) else None
        if isinstance(entry, Held):
            self._held(entry)

    def _held(self, held: Held) -> None:
        if self.holders:  # What the earlier device left unanswered is that device's to send again.
            self.sent = [one for one in self.sent if one.refusal]
        self.holders.append(held)
        self._promised_length = max(self._promised_length, held.since)

    def _gap_in(self, scene: Scene) -> Gap | None:
        return find_scene_gap(scene, self.chains, self.late)

    def opening_of(self, roll: str, share: str, told: Asked) -> Json:
        """Refuses unless the house committed the very roll that this device asked for."""
        assert self.state is not None
        return check_opening(self.state.settings.name, self.state.hidden[roll], share, self._asked.get(roll, told))

    def _follow(self, scene: Scene, event: Event, data: bytes) -> None:
        is_ours = isinstance(event, events.MemberEvent) and event.seat == self.seat
        answered = self._check_genuine(scene, event) if isinstance(event, events.MemberEvent) and is_ours else []
        if isinstance(event, events.Entered):
            self._check_seating(event.seat, event.player_id)
        self._check_veiled_claims(scene, event, [one.command for one in answered])
        scene.apply(event, data)
        self._settle(answered, event)
        if self.holders and event.n + 1 == (first := self.holders[0]).since:
            self._check_history(scene, first)
        if isinstance(event, events.Hid) and answered:
            self._asked[next(reversed(scene.hidden))] = Asked.by(answered[0].command)
        elif isinstance(event, events.Revealed):
            opening = msgspec.json.decode(event.entry)["opening"]
            self.revealed[opening["roll"]] = self.opening_of(opening["roll"], event.share, Asked.by(opening))
        elif isinstance(event, events.Locked) and event.beacon_round and self._own_time is not None:
            if self._own_time < 1000 * scene.chain.due(event.beacon_round):
                self.timely.add(event.round)
            elif not self._was_away_for(event):
                self.late.add(event.round)

    def _check_genuine(self, scene: Scene, event: events.MemberEvent) -> list[SentCommand]:
        """Gives the commands of this device that the event answers."""
        matching = [one for one in self.sent if self._resulted_in(scene, one.command, event)]
        # A house must not refuse a roll, see the next one, and then log whichever it likes.
        answered = [one for one in matching if not one.refusal]
        is_marked = bool(self.holders) and not self._is_keyless and bears_mark(event, self.holders[-1].key, scene.id)
        self._has_seen_mark |= is_marked and isinstance(event, events.Decided)
        if answered or (not matching and (is_marked or event.n < self.unwitnessed)):
            return answered
        is_unmarked = isinstance(event, events.Decided) and event.mark is None and not self._expects_marks
        # Being connected proves nothing: the other device may have acted at the same moment, through another node.
        may_be_anothers = (is_unmarked or not matching) if self._is_keyless else (is_unmarked and self._is_later_device)
        if may_be_anothers:
            self.unvouched.append(event.n)
            return []
        message = f"the log says that this seat {type_name(event)}, and none of its devices sent such a thing"
        raise RuleError(Code.FORGED_DECISION, message)

    def _resulted_in(self, scene: Scene, command: LogCommand, event: events.MemberEvent) -> bool:
        if not self.kind.state.resulted_in(self.seat, command, event):
            return False
        if isinstance(command, commands.Land) and isinstance(event, events.Landing):
            return command.claims.split(scene.sheets, event.veiled)[1] == event.told
        return True

    def _was_away_for(self, event: Event) -> bool:
        return event.n < self._promised_length

    def _check_history(self, scene: Scene, held: Held) -> None:
        if scene.log.digest(held.since) != held.digest:
            scene.log.events.pop()  # It goes among the rejected events.
            raise RuleError(Code.LOG_FORKED, "the log is not the one that this seat's other device saw")

    def _check_veiled_claims(self, scene: Scene, event: Event, sent: list[LogCommand]) -> None:
        """The house keeps the claims about veiled heroes until the veil turns, and must not change them."""
        if isinstance(event, events.Landing) and sent and isinstance(sent[0], commands.Land):
            self._claims[event.round] = sent[0].claims
        elif isinstance(event, events.Unveiled) and event.round in self._claims and scene.owed:
            kind, about = scene.owed[0]
            sheets = scene.rounds[event.round - 1].terms.sheets
            if kind is events.Unveiled and self._claims[event.round].split(sheets, about[1])[0] != event.told:
                raise RuleError(Code.FORGED_DECISION, "the veiled claims are not those that this device sent")
