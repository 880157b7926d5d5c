"""Stable codes for all that can go wrong at a table."""

from enum import StrEnum, auto

from ..text import printable


class Code(StrEnum):
    # The house refuses a message.
    MALFORMED = auto()
    TOO_LARGE = auto()
    UNSUPPORTED_VERSION = auto()
    NOT_SEATED = auto()
    ALREADY_OPEN = auto()
    UNKNOWN_TABLE = auto()
    UNKNOWN_TOKEN = auto()
    UNKNOWN_INVITATION = auto()
    INVITATION_USED = auto()
    TABLE_CLOSED = auto()
    TABLE_OPEN = auto()
    STALE = auto()
    REPEATED = auto()
    REPLACED = auto()
    NO_OPPONENT = auto()
    IDLE = auto()
    UNAVAILABLE = auto()
    UNKNOWN_REFEREE = auto()
    BAD_TICKET = auto()
    TICKET_REQUIRED = auto()
    TICKET_DISAGREES = auto()
    SEAT_TAKEN = auto()
    SECRET_ELSEWHERE = auto()

    # One of the house's limits.
    RATE_LIMITED = auto()
    TOO_MANY_CONNECTIONS = auto()
    TOO_MANY_TABLES = auto()
    TOO_MANY_SPECTATORS = auto()
    LOG_FULL = auto()

    # A rule of the table is broken: by a seat if its command is refused, by the house if it logged the event.
    DUPLICATE_PLAYER = auto()
    OUT_OF_TURN = auto()
    NOT_ALLOWED = auto()
    ILLEGAL_ACTION = auto()
    COPIED_PLEDGE = auto()
    BROKEN_PLEDGE = auto()
    BROKEN_LINK = auto()
    BAD_EXPRESSION = auto()
    SCENE_FULL = auto()

    # A rule that only the house can break, visible to anyone who has the log.
    MALFORMED_EVENT = auto()
    OUT_OF_ORDER = auto()
    COUNTER_GAP = auto()
    COMMITMENT_MISMATCH = auto()
    DICE_MISMATCH = auto()
    NOT_REVEALED = auto()
    EARLY_TIMEOUT = auto()
    WRONG_ENDING = auto()
    BAD_SIGNATURE = auto()
    BAD_BEACON = auto()
    WRONG_CORRECTION = auto()
    WRONG_RULING = auto()

    # The log is at odds with something known from outside it.
    WRONG_HOUSE_KEY = auto()
    SETTINGS_CHANGED = auto()
    SCHEME_CHANGED = auto()
    SEATS_SWAPPED = auto()
    FORGED_DECISION = auto()
    FALSE_GUIDANCE = auto()
    FALSE_FACES = auto()
    LINK_MISUSED = auto()
    LOG_REWOUND = auto()
    LOG_FORKED = auto()
    PROOF_DIFFERS = auto()

    # Nothing false was found, but the verdict is "incomplete".
    SECRET_UNANSWERED = auto()
    DECISION_UNWITNESSED = auto()
    TABLE_UNFINISHED = auto()
    ROUND_UNCHECKED = auto()
    RULES_UNCHECKED = auto()
    HOUSE_SILENT = auto()


class RuleError(Exception):
    """A command or an event that the rules forbid. Whatever raised it has changed nothing."""

    def __init__(self, code: Code, message: str, *, roll_index: int | None = None) -> None:
        self.code = code
        self.message = printable(message)
        self.roll_index = roll_index
        self.event_number: int | None = None  # Set by whoever knows which event of a log was at fault.
        super().__init__(self.message)
