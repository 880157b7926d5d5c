"""What the client raises. Each exception's `verdict` is what it says about the dice."""

from pathlib import Path

from fairdice_protocol.log.errors import Code
from fairdice_protocol.text import printable
from fairdice_protocol.verdict import Verdict


class FairdiceError(Exception):
    verdict = Verdict.UNREADABLE


class Refused(FairdiceError):
    """A request was turned down, and nothing changed. `code` is one of the protocol's stable codes."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(printable(message))
        self.code = printable(code)


class GameOver(FairdiceError):
    """The game ended before the call could take effect. `seat.game.ended` says why."""


class Unreachable(FairdiceError):
    """No house answered at the address."""


class ClientTooOld(FairdiceError):
    """The house sent an event that this release does not know. A newer release can resume the seat.

    The verdict is "incomplete" if the house owed dice just then, since it could send such an event to escape them.
    """

    def __init__(self, event_type: str, *, is_owed_dice: bool = False) -> None:
        message = f"this client is too old: it does not know the event '{printable(event_type, 40)}'. Upgrade fairdice"
        if is_owed_dice:
            message += ". Until then the verdict is incomplete: the house still owes dice, or the seed that checks them"
            self.verdict = Verdict.INCOMPLETE
        super().__init__(message)


class UntrustedHouse(FairdiceError):
    """The house's key is not the one that was pinned or given. It has been told nothing."""


class WitnessError(FairdiceError):
    """The witness is in use, damaged, not writable, or belongs to another table."""


class Accusation(FairdiceError):
    """The client has stopped. `evidence` holds what the house said, and may be shared; `witness` must stay private."""

    def __init__(self, code: Code, message: str, evidence: Path | None, witness: Path | None) -> None:
        saved = f". The evidence is in {evidence}" if evidence else ""
        anchor = f"; verify it with --witness {witness}" if evidence and witness else ""
        super().__init__(f"{message} ({code}){saved}{anchor}")
        self.code = code
        self.evidence = evidence
        self.witness = witness


class HouseCaught(Accusation):
    """The house broke the protocol."""

    verdict = Verdict.INVALID


class HouseSilent(Accusation):
    """The house stopped answering before the table closed. The seat can be resumed if it comes back."""

    verdict = Verdict.INCOMPLETE
