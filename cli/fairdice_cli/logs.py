"""The server's log lines: one JSON object each, or plain text for a person at a terminal."""

import json
import logging
from datetime import UTC, datetime

from fairdice_protocol.text import printable

_USUAL = {*logging.makeLogRecord({}).__dict__, "message"}


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        facts = {name: value for name, value in record.__dict__.items() if name not in _USUAL}
        trace = self.formatException(record.exc_info) if record.exc_info else ""
        if self._as_json:
            line = {"time": time, "level": record.levelname.lower(), "message": record.getMessage(), **facts}
            return json.dumps(line | ({"traceback": trace} if trace else {}), default=str)
        words = [time, record.levelname, record.getMessage(), *(f"{name}={value}" for name, value in facts.items())]
        return f"{printable(' '.join(words), 2000)}\n{trace}".rstrip()


def log_to_stderr(as_json: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
