"""Commands in flight: each is saved before it is sent, and sent again until the house answers."""

from fairdice_protocol.log.requests import LogCommand

from ..checking.base import SentCommand
from ..witness import Sent
from .connection import Connection
from .watchdog import Watchdog
from .witnessed_log import WitnessedLog


class CommandSender:
    def __init__(self, log: WitnessedLog, connection: Connection, watchdog: Watchdog) -> None:
        self._log = log
        self._connection = connection
        self._watchdog = watchdog

    async def send(self, command: LogCommand) -> SentCommand:
        checker = self._log.checker
        for sent in checker.unanswered():
            if sent.command == command:  # A cancelled call, or a restarted process, has sent it already.
                return sent
        self._log.add(Sent(command))
        sent = checker.sent[-1]
        self._watchdog.reset()
        await self._connection.send(command)
        return sent

    async def send_again(self) -> None:
        for sent in self._log.checker.unanswered():
            await self._connection.send(sent.command)

    def is_settled(self, sent: SentCommand) -> bool:
        """Whether the house has answered it, or the log has moved on without it."""
        return bool(sent.result or sent.refusal) or self._log.checker.step != sent.command.step or self._log.over
