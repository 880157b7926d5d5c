"""Hands a seat's commands and questions to its log's dealer."""

from functools import partial

from fairdice_protocol.log.errors import Code, RuleError
from fairdice_protocol.log.requests import COSTLY, LogCommand, Question
from fairdice_protocol.messages import Error

from ..config import Limits
from ..storage.committer import Committer
from .fair_time import FairTime
from .pending import Pending
from .registry import Rooms
from .room import EMPTY, Dealer, Listener, Peer, Room


class Commands:
    def __init__(
        self, committer: Committer, pending: Pending, rooms: Rooms, fair_time: FairTime, limits: Limits
    ) -> None:
        self._committer = committer
        self._pending = pending
        self._rooms = rooms
        self._fair_time = fair_time
        self._limits = limits
        self._half_full = limits.log_events // 2

    def submit(self, listener: Listener, command: LogCommand, now: int) -> int:
        """Success has no reply but the events. Gives what the command counts against its sender's rate."""
        if now > self._committer.fresh_until:
            return self._submit_after_stall(listener, command)
        room = listener.room
        dealer = room.dealer
        try:
            if dealer is None:
                raise RuleError(Code.TABLE_CLOSED, "the table has closed")
            if room.cut_off is not EMPTY or room.start_by:
                self._fair_time.before_command(room, dealer, now)
            if room.stored >= self._half_full or dealer.state.size:
                self._check_space(room, dealer, listener.seat)
            revision = dealer.revision
            dealer.decide(listener.seat, command, now)
        except RuleError as error:
            self._refuse(listener, command, error)
            return command.cost + COSTLY
        except Exception as error:  # The log may now be half changed.
            self._rooms.set_aside(room, error)
            return COSTLY
        self._pending.changed(room)
        if self._pending.shared:
            self._pending.after_commit(room, None, partial(self._submit_again, listener, command))
        return command.cost if dealer.revision == revision else command.cost + dealer.surcharge(command)

    def decide_for_host(self, room: Room, dealer: Dealer, command: LogCommand) -> None:
        """For a host that has no connection. The caller waits for the commit, and decides again if it is lost."""
        now = self._committer.decision_time()
        try:
            self._fair_time.before_command(room, dealer, now)
            self._check_space(room, dealer, None)
            dealer.decide(None, command, now)
        except RuleError:
            raise
        except Exception as error:
            self._rooms.set_aside(room, error)
            raise RuleError(Code.UNAVAILABLE, "this table has been set aside") from None
        self._pending.changed(room)

    def ask(self, listener: Listener, question: Question) -> None:
        """The answer waits for the commit, since it may tell of events that are not yet stored."""
        room = listener.room
        if listener.seat is None:
            raise RuleError(Code.NOT_SEATED, "only a seat may ask that")
        self._committer.decision_time()
        if room.dealer and (answer := room.dealer.answer(listener.seat, question)):
            self._pending.after_commit(
                room, partial(listener.peer.send, answer), partial(self._ask_again, listener, question)
            )

    def reply(self, peer: Peer, error: Error) -> None:
        """A refusal can tell of events that are not durable yet, so it waits for them."""
        if not self._committer.failing:
            self._committer.after_commit(partial(peer.send, error))
        elif error.code in (Code.MALFORMED, Code.UNSUPPORTED_VERSION):
            peer.send(error)
        else:
            peer.send(Error(Code.UNAVAILABLE, "the house cannot store anything just now", error.step))

    def _submit_after_stall(self, listener: Listener, command: LogCommand) -> int:
        """Waits for a commit, which gives the clocks any time that the house has lost."""
        if self._committer.failing:
            self.reply(listener.peer, Error(Code.UNAVAILABLE, "", command.step))
        else:
            self._committer.heartbeat()
            self._committer.after_commit(partial(self._submit_again, listener, command))
        return COSTLY

    def _submit_again(self, listener: Listener, command: LogCommand) -> None:
        if listener.is_attached:
            self.submit(listener, command, self._committer.now())

    def _ask_again(self, listener: Listener, question: Question) -> None:
        try:
            self.ask(listener, question)
        except RuleError as error:
            self.reply(listener.peer, Error(error.code, error.message))

    def _check_space(self, room: Room, dealer: Dealer, seat: int | None) -> None:
        """A log that is full is ended, and so revealed. One that has no deadline is past ending, and may go on."""
        used = max(len(room.log.events) / self._limits.log_events, dealer.state.size / self._limits.log_bytes)
        dealer.check_share(seat, used)
        if used >= 1 and dealer.state.deadline is not None:
            self._rooms.end(room)
            raise RuleError(Code.LOG_FULL, "the log has reached this house's limit, so it has been ended")

    def _refuse(self, listener: Listener, command: LogCommand, error: RuleError) -> None:
        room = listener.room
        if result := room.kind.state.result_of(room.log.events, listener.seat, command):
            reply = Error(Code.REPEATED, "that command has taken effect already", command.step, result)
        else:
            reply = Error(error.code, error.message, command.step)
        again = partial(self._submit_again, listener, command)
        self._pending.after_commit(room, partial(listener.peer.send, reply), again)
