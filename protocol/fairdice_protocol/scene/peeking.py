"""How the game master is shown what is still sealed. These are not events: nobody else gets them."""

from ..log.requests import Question
from ..log.wire import Count, Hex32, Message, Struct
from ..tabletop.narration.briefing import Briefing
from ..tabletop.narration.claims import Claims, Turn
from .commands import RollId
from .rolls import Asked


class Draft(Struct, frozen=True):
    """Claims to try out, for a client that lacks the rules. `id` is given back in the answer."""

    id: Count
    claims: Claims


class Rehearsal(Struct, frozen=True):
    """The round's dice, and what a draft would come to. It is the house's word until the round lands."""

    id: Count
    dice: Briefing
    turn: Turn


class Peek(Question, frozen=True):
    """`what` is a hidden roll's id, or the number of a round whose dice are drawn. A `draft` is for that round."""

    what: RollId | Count
    draft: Draft | None = None

    @property
    def cost(self) -> int:  # type: ignore[override]
        return 200 if self.draft else Question.cost  # A draft draws a whole round.


class Shown(Message, frozen=True):
    """All that is needed to work the dice out: the house's share in a roll, or a round's secret."""

    what: RollId | Count
    secret: Hex32
    asked: Asked | None = None
    opening: str | None = None  # A roll's, as JSON text, for a client that lacks the notation.
    rehearsal: Rehearsal | None = None
