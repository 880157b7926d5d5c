"""How a seat learns the faces of its own private roll. Neither message is an event."""

from typing import ClassVar

from ..log.requests import Question
from ..log.wire import Count, FaceList, Message


class Look(Question, frozen=True):
    """Asks for the faces of this seat's private roll. It gets no answer once the log has them."""

    cost: ClassVar[int] = 2

    game: Count
    index: Count


class Told(Message, frozen=True):
    """Keep it in the witness, and compare it with the faces that the log later gives."""

    game: Count
    index: Count
    dice: FaceList
