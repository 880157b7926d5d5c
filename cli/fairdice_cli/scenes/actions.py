"""Each action of `fairdice scene`, on a member that is connected and up to date."""

import argparse
import json
import sys
from collections.abc import Awaitable, Iterable

import msgspec

from fairdice_client import Member, Spell
from fairdice_protocol.scene.events import Dropped, Landed
from fairdice_protocol.tabletop.notation.wording import understand
from fairdice_protocol.text import printable
from fairdice_protocol.verdict import Verdict

from ..arguments import Failure
from .formatting import event_lines, roll_line, turn_lines
from .input_files import read_claims, read_sheets
from .lookup import find_rolls


class Actions:
    def __init__(self, member: Member, options: argparse.Namespace) -> None:
        self._member = member
        self._options = options
        self._scene = member.scene

    async def open(self) -> None:
        member, scene = self._member, self._scene
        lines = f"Scene {scene.settings.heading} is open. Give each player this invitation:", member.invitation
        self._say({"scene": scene.id, "invitation": member.invitation, "witness": str(member.witness_path)}, lines)

    async def join(self) -> None:
        member, scene = self._member, self._scene
        reply = {"scene": scene.id, "seat": member.number, "witness": str(member.witness_path)}
        self._say(reply, [f"You are in the scene {scene.settings.heading}, in seat {member.number}."])

    async def link(self) -> None:
        if (link := getattr(self._member, "seat_link", None)) is None:
            raise Failure("this seat has no link: it came by a ticket, or its scene is over")
        self._say({"link": link}, ["Open this on your other device. Whoever has it has your seat:", link])

    async def members(self) -> None:
        roster = self._scene.roster
        seats = [one for one in roster.members if one.seat not in roster.removed]
        reply = [{"seat": one.seat, "name": one.name} for one in seats]
        self._say(reply, [f"{one.seat:2}  {roster.label(one.seat)}" for one in seats])

    async def rename(self) -> None:
        await self._print_events_of(self._member.rename(self._options.new_name, member=self._options.seat))

    async def remove(self) -> None:
        await self._print_events_of(self._member.remove(self._options.seat, heir=self._options.heir))

    async def admit(self) -> None:
        await self._print_events_of(self._member.admit(self._options.answer == "yes"))

    async def drop(self) -> None:
        await self._print_events_of(self._member.drop())

    async def roll(self) -> None:
        options = self._options
        thrown = await self._member.throw(options.expression, context=options.context, rounding=options.rounding)
        self._say(thrown, event_lines(thrown, self._scene))
        self._explain_dice()

    async def hide(self) -> None:
        given = {name: getattr(self._options, name) for name in ("context", "roller", "rounding")}
        opening = await self._member.hide(self._options.expression, **given)
        self._say(opening, [f"Hidden: {roll_line(opening)}"])
        self._explain_dice()

    async def show(self) -> None:
        rolls = self._rolls() or self._scene.journal.withheld
        openings = (
            [await self._member.show(roll) for roll in rolls] if self._options.rolls or not self._member.number else []
        )
        lines = [roll_line(opening) for opening in openings] or [f"{roll[:8]}  withheld" for roll in rolls]
        self._say(openings or rolls, lines or ["No roll is withheld."])

    async def reveal(self) -> None:
        if not self._options.rolls and not self._options.all:
            raise Failure("name the rolls to reveal, or give --all")
        await self._print_events_of(self._member.reveal(None if self._options.all else self._rolls()))

    async def close(self) -> None:
        await self._print_events_of(self._member.close(None if self._options.all else self._rolls()))
        if (withheld := self._scene.journal.withheld) and not self._options.json:
            print(f"Withheld: {' '.join(roll[:8] for roll in withheld)}")

    async def muster(self) -> None:
        await self._print_events_of(self._member.muster(read_sheets(self._options.file), release=self._options.release))

    async def declare(self) -> None:
        options = self._options
        await self._print_events_of(
            self._member.declare(options.hero, options.text, spell=options.spell and Spell(*options.spell))
        )
        if options.wait:
            async for event in self._member.events(len(self._scene.log.events)):
                self._say(event, event_lines(event, self._scene))
                if isinstance(event, (Landed, Dropped)):
                    return

    async def lock(self) -> None:
        if not self._options.json and self._scene.settings.beacon != "none":
            print("Waiting for the beacon.", file=sys.stderr)
        dice = await self._member.lock()
        number, notes = dice.tape.terms.number, self._member.notes(dice)
        reply = {"round": number, "seal": dice.seal, "d20s": dice.d20s, "notes": notes, "manifest": dice.manifest}
        self._say(reply, [f"Round {number} is sealed: {dice.seal}", "For the narrator only:", *notes])

    async def land(self) -> None:
        path = self._options.file
        claims = read_claims(path, self._scene.round_in_flight, salvage=self._options.salvage) if path else None
        turn, found = await self._member.land(claims, veiled=self._options.veil), self._scene.rounds[-1]
        self._say(turn, [f"Round {found.terms.number} lands", *turn_lines(turn, found.terms.sheets)])

    async def unveil(self) -> None:
        await self._print_events_of(self._member.unveil(self._options.round, self._options.heroes or None))

    async def log(self) -> None:
        scene = self._scene
        async for event in self._member.events():
            self._say(event, event_lines(event, scene))
            if event.n + 1 == len(scene.log.events) and (scene.closed or not self._options.follow):
                return

    async def save(self) -> Verdict:
        result = await self._member.snapshot()
        paths = list(map(str, result.save(self._options.folder)))
        self._say({"verdict": str(result.verdict), "files": paths}, [*paths, str(result)])
        return result.verdict

    def _explain_dice(self) -> None:
        """Only where they may not mean what their writer expects."""
        dice = understand(self._options.expression)
        if (notes := dice.notes()) and not self._options.json:
            question = [f"Did you mean {dice.suggestion}?"] if dice.suggestion else []
            print(*map(printable, [*dice.meanings(), *notes, *question]), sep="\n", file=sys.stderr)

    def _rolls(self) -> list[str]:
        return find_rolls(self._scene, self._options.rolls)

    async def _print_events_of(self, action: Awaitable[object]) -> None:
        before = len(self._scene.log.events)
        await action
        for event in map(self._scene.decode, self._scene.log.events[before:]):
            self._say(event, event_lines(event, self._scene))

    def _say(self, reply: object, lines: Iterable[str]) -> None:
        for line in [json.dumps(msgspec.to_builtins(reply))] if self._options.json else lines:
            print(line if self._options.json else printable(line, 5000), flush=True)
