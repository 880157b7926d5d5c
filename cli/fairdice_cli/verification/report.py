"""The outcome of checking one file: a reply for programs, and sentences for people."""

from typing import TYPE_CHECKING

from fairdice_protocol.verdict import Verdict

from ..files import Unreadable
from ..wording import say

if TYPE_CHECKING:
    from fairdice_protocol.log.signing import Succession

_LINES_SHOWN = 20


class Sentence:
    """Facts may be sentences themselves."""

    def __init__(self, key: str, /, **facts: object) -> None:
        self._key = key
        self._facts = facts

    def in_language(self, language: str) -> str:
        facts = {
            k: fact.in_language(language) if isinstance(fact, Sentence) else fact for k, fact in self._facts.items()
        }
        return say(language, self._key, facts)


MAY_BE_CUT = Sentence("proof_may_be_cut")


class Anchors:
    """What the user knows from outside the file."""

    def __init__(self, seal: str | None = None, house_key: str | None = None, witnesses: tuple[str, ...] = ()) -> None:
        self.seal = seal
        self.house_key = house_key
        self.witnesses = witnesses
        self.successions: tuple[Succession, ...] = ()
        # For a round. Its `seal` above is the commitment to its secret; these are its stamp and two paths.
        self.round_seal: str | None = None
        self.openings: str | None = None
        self.beacon: str | None = None
        self.beacon_key: str | None = None  # A test key, to be trusted in place of drand's.


class Report:
    def __init__(self, verdict: Verdict, reply: dict[str, object], *lines: Sentence) -> None:
        self.verdict = verdict
        self.reply = {"ok": verdict is Verdict.VERIFIED, **reply}
        self.lines = list(lines)
        self.proved: list[Sentence] = []
        self.anchors: list[Sentence] = []
        self.unproved: list[Sentence] = []

    @classmethod
    def failure(cls, verdict: Verdict, code: str, *lines: Sentence, roll_index: int | None = None) -> Report:
        reply: dict[str, object] = {"errorCode": code} | ({} if roll_index is None else {"rollIndex": roll_index})
        return cls(verdict, reply, Sentence(str(verdict), code=code), *lines)

    @classmethod
    def unreadable(cls, error: Unreadable) -> Report:
        return cls.failure(Verdict.UNREADABLE, error.code, Sentence(error.cause, **error.facts))

    def text(self, language: str) -> str:
        lines = [line.in_language(language) for line in self.lines]
        if self.proved:
            anchors = self.anchors or [Sentence("anchor_none")]
            for heading, items in (("proved", self.proved), ("anchors", anchors), ("not_proved", self.unproved)):
                if items:
                    lines += ["", say(language, heading, {}), *(f"  - {item.in_language(language)}" for item in items)]
        return "\n".join(lines)


def headline(rolls: int) -> Sentence:
    return Sentence("verified", count=rolls) if rolls else Sentence("verified_no_rolls")


def first_of(lines: list[Sentence]) -> list[Sentence]:
    more = len(lines) - _LINES_SHOWN
    return lines[:_LINES_SHOWN] + [Sentence("and_more", count=more)] * (more > 0)


def anchors_used(report: Report) -> list[str]:
    used = report.reply.setdefault("anchors", [])
    assert isinstance(used, list)
    return used
