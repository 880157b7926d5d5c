"""What a member of a scene checks beyond the log: its own rolls and claims, and that each lock came in time."""

import msgspec

from fairdice_protocol.log.envelope import Event
from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.record import Gap
from fairdice_protocol.log.requests import LogCommand
from fairdice_protocol.scene import commands, events
from fairdice_protocol.scene.gaps import find_scene_gap
from fairdice_protocol.scene.rolls import Asked, check_opening
from fairdice_protocol.scene.state import Scene
from fairdice_protocol.tabletop.drand import trusting
from fairdice_protocol.tabletop.hidden.entries import Json
from fairdice_protocol.tabletop.narration.claims import Claims

from ..witness import Agreement, Entry, Timed
from .base import LogChecker


class SceneChecker(LogChecker[Scene]):
    def __init__(self, agreement: Agreement) -> None:
        super().__init__(agreement)
        self.chains = trusting(agreement.beacon_key)
        self.timely: set[int] = set()  # The rounds whose lock this device saw while their beacon was yet to come.
        self.revealed: dict[str, Json] = {}
        self._asked: dict[str, Asked] = {}  # What this device sent for each of its hidden rolls.
        self._claims: dict[int, Claims] = {}
        self._own_time: int | None = None

    @property
    def step(self) -> int:
        steps = self.state.steps if self.state else []
        return steps[self.seat] if self.seat is not None and self.seat < len(steps) else 0

    def take(self, entry: Entry) -> None:
        super().take(entry)
        self._own_time = entry.at if isinstance(entry, Timed) else None

    def _gap_in(self, scene: Scene) -> Gap | None:
        return find_scene_gap(scene, self.chains, self.timely)

    def opening_of(self, roll: str, share: str, told: Asked) -> Json:
        """Refuses unless the house committed the very roll that this device asked for."""
        assert self.state is not None
        return check_opening(self.state.settings.name, self.state.hidden[roll], share, self._asked.get(roll, told))

    def _follow(self, scene: Scene, event: Event, data: bytes) -> None:
        is_in_our_name = isinstance(event, events.MemberEvent) and event.seat == self.seat
        # A house must not refuse a roll, see the next one, and then log whichever it likes.
        self.sent = [one for one in self.sent if not one.refusal] if is_in_our_name else self.sent
        answered = self._commands_answered_by(scene, event, is_in_our_name=is_in_our_name)
        if isinstance(event, events.Entered):
            self._check_seating(event.seat, event.player_id)
        self._check_told(scene, event, [one.command for one in answered])
        scene.apply(event, data)
        self._settle(answered, event)
        if isinstance(event, events.Hid) and answered:
            self._asked[next(reversed(scene.hidden))] = Asked.by(answered[0].command)
        elif isinstance(event, events.Revealed):
            opening = msgspec.json.decode(event.entry)["opening"]
            self.revealed[opening["roll"]] = self.opening_of(opening["roll"], event.share, Asked.by(opening))
        elif isinstance(event, events.Locked) and event.beacon_round and self._own_time is not None:
            self.timely.update([event.round] * (self._own_time < 1000 * scene.chain.due(event.beacon_round)))

    def _check_told(self, scene: Scene, event: Event, sent: list[LogCommand]) -> None:
        """The house splits a game master's claims at the veil, and must change neither half."""
        if isinstance(event, events.Landing) and sent:
            lands = [command.claims for command in sent if isinstance(command, commands.Land)]
            claims = next((one for one in lands if one.split(scene.sheets, event.veiled)[1] == event.told), None)
            if claims is None:
                raise RuleError(Code.FORGED_DECISION, "the narrator's claims are not those that this device sent")
            self._claims[event.round] = claims
        elif isinstance(event, events.Unveiled) and event.round in self._claims and scene.owed:
            kind, about = scene.owed[0]
            sheets = scene.rounds[event.round - 1].terms.sheets
            if kind is events.Unveiled and self._claims[event.round].split(sheets, about[1])[0] != event.told:
                raise RuleError(Code.FORGED_DECISION, "the veiled claims are not those that this device sent")
