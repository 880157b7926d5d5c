"""How the game master is shown what is still sealed. These are not events: nobody else gets them."""

from ..log.requests import Question
from ..log.wire import Count, Hex32, Message
from .commands import RollId
from .rolls import Asked


class Peek(Question, frozen=True):
    """`what` is a hidden roll's id, or the number of a round whose dice are drawn."""

    what: RollId | Count


class Shown(Message, frozen=True):
    """All that is needed to work the dice out: the house's share in a roll, or a round's secret."""

    what: RollId | Count
    secret: Hex32
    asked: Asked | None = None
    opening: str | None = None  # A roll's, as JSON text, for a client that lacks the notation.
