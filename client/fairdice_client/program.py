"""Another program that answers questions on its standard input and output."""

import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from io import BufferedIOBase, BufferedReader, FileIO
from queue import Empty, SimpleQueue
from threading import Thread
from typing import cast

_MAX_ANSWER_BYTES = 4 << 20
_GOODBYE_SECONDS = 1


class Program:
    """Raises `error` if the program cannot start, stops, or takes over `timeout` seconds to answer."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        name: str,
        timeout: float,
        error: type[Exception],
        is_last_line: Callable[[str], bool] = lambda line: True,
        environment: Mapping[str, str] | None = None,
        stderr: int | None = None,
    ) -> None:
        self._name, self._timeout, self._error, self._is_last_line = name, timeout, error, is_last_line
        self._questions: SimpleQueue[bytes | None] = SimpleQueue()
        self._answers: SimpleQueue[tuple[str, bool]] = SimpleQueue()
        try:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, 0, stdin=pipe, stdout=pipe, stderr=stderr, env=environment)
        except OSError as cause:
            raise error(f"cannot start {name}: {cause}") from None
        self._input = cast(FileIO, self._process.stdin)
        # A thread, since a program that does not read blocks the writer, and Windows cannot wait on a pipe.
        Thread(target=self._converse, name=name, daemon=True).start()

    @property
    def closed(self) -> bool:
        return self._input.closed

    def ask(self, question: str) -> str:
        """Sends a line, and gives all that the program writes up to the answer's last line."""
        if self.closed:
            raise self._error(f"{self._name} has stopped")
        self._questions.put(f"{question}\n".encode())
        try:
            answer, is_whole = self._answers.get(timeout=self._timeout)
        except Empty:
            self._process.kill()
            self.close()
            raise self._error(f"{self._name} did not answer within {self._timeout:g} seconds") from None
        if is_whole:
            return answer
        self.close()
        if len(answer) >= _MAX_ANSWER_BYTES:
            raise self._error(f"{self._name} wrote over {_MAX_ANSWER_BYTES >> 20} MiB in one answer")
        reason = answer[-200:].strip() or f"its exit status is {self._process.returncode}"
        raise self._error(f"{self._name} has stopped: {reason}")

    def close(self) -> None:
        """Ends its input, and kills it if it does not then exit."""
        self._questions.put(None)
        self._input.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GOODBYE_SECONDS)
        self._process.kill()
        self._process.wait()

    def _converse(self) -> None:
        with BufferedReader(cast(FileIO, self._process.stdout)) as output:
            while question := self._questions.get():
                with suppress(OSError, ValueError):  # If it has died, the end of its output says so.
                    while question:
                        question = question[self._input.write(question) :]
                self._answers.put(self._read_answer(output))

    def _read_answer(self, output: BufferedIOBase) -> tuple[str, bool]:
        answer = ""
        while line := output.readline(max(_MAX_ANSWER_BYTES - len(answer), 0)).decode(errors="replace"):
            answer += line
            if line.endswith("\n") and self._is_last_line(line):
                return answer, True
        return answer, False
