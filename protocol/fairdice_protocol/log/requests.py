"""The bases of what a client sends. Each kind of log derives its own messages from these."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from msgspec import Meta

from .wire import Count, Hex32, Message, Name, Struct, Uuid

TagText = Annotated[str, Meta(max_length=100)]

COSTLY = 50  # What a message counts as against a connection's rate, unless its `cost` says otherwise. A roll is 1.


class Player(Struct, frozen=True):
    id: Uuid
    name: Name = ""


class Opening(Message, frozen=True, kw_only=True):
    """A connection's first message. `seen` is how many of the table's events the client already has."""

    version: Literal[1]
    seen: Count = 0


class Claim(Opening, frozen=True, kw_only=True):
    """The client draws `token` and keeps it secret. If the house knows the token, any claim resumes its seat.

    `tag` is the latest that the house sent for this log, if the client asked for tags.
    """

    token: Hex32
    tag: TagText | None = None


class Creation(Claim, frozen=True, kw_only=True):
    """Opens a log and takes its seat 0. Each kind narrows `settings` to its own."""

    player: Player
    settings: Any


class LogCommand(Message, frozen=True):
    """A seat's decision. Each has a field `step`: the number of the event that it answers."""

    cost: ClassVar[int] = 1

    if TYPE_CHECKING:  # As a field here, it would come first in every command.

        @property
        def step(self) -> int: ...


class Question(Message, frozen=True):
    """A seat asks for something that only it is told. Neither this nor the answer is an event."""

    cost: ClassVar[int] = 10
