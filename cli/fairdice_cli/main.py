"""Finds the subcommand and runs it. This file imports next to nothing, since `verify` is timed from a cold start."""

import io
import os
import sys
from contextlib import suppress
from importlib import import_module

from fairdice_protocol import __version__
from fairdice_protocol.text import printable
from fairdice_protocol.verdict import Verdict

from .arguments import Failure

CRASHED = 70  # EX_SOFTWARE. Python's own status for a crash is 1, which here means "invalid".

COMMANDS = {
    "demo": "start a server, let two bots play a match, and check its proofs",
    "play": "play backgammon in the terminal",
    "verify": "check a proof, a record, a journal of hidden rolls or a sealed round",
    "audit": "check many files, and test their dice for bias",
    "export": "write a record as a .mat file, or as proofs",
    "replay": "referee a .mat file",
    "review": "tell the luck in a match from the play, with the engine",
    "scene": "hidden rolls and sealed rounds, for a game master and players",
    "serve": "run a house",
    "tables": "list a house's open tables, or end some",
    "backup": "copy a house's database, even while it runs",
    "restore": "fill an empty database from a backup",
    "prune": "archive a house's old tables, and free their space",
    "move": "move a house from SQLite to PostgreSQL",
    "key": "show or replace the house's keys",
    "bots": "play bots against each other, or seat one",
    "arena": "find out which of two bots is better, with no server",
    "cheat": "run a dishonest house, for testing a client",
    "schema": "print the JSON Schema of the protocol",
}


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    name, *arguments = sys.argv[1:] or [""]
    if name not in COMMANDS:
        return _no_command(name)
    try:
        status = int(import_module(f"{__package__}.commands.{name}").run(arguments))
        sys.stdout.flush()
        return status
    except Failure as failure:
        _complain(name, str(failure))
        return failure.status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains again as it exits.
        return 141
    except (MemoryError, OSError) as error:
        _complain(name, str(error) or "there is not enough memory")
        return Verdict.UNREADABLE
    except SystemExit:
        raise
    except BaseException as error:  # A library's panic and a cancelled task are no `Exception`.
        sys.excepthook(type(error), error, error.__traceback__)
        _complain(name, "this is a fault in fairdice, and says nothing about the dice")
        return CRASHED


def launch() -> None:
    status = main()
    if sys.argv[1:2] == ["verify"]:  # It has written no file, and taking the interpreter down is a tenth of its time.
        with suppress(OSError, AttributeError):  # It may be full, or closed.
            sys.stderr.flush()
        os._exit(status)
    sys.exit(status)


def _complain(command: str, message: str) -> None:
    with suppress(OSError):
        print(f"fairdice {command}: {printable(message, 1000)}", file=sys.stderr)


def _no_command(word: str) -> int:
    listing = "\n".join(f"  {name:9}{summary}" for name, summary in COMMANDS.items())
    usage = f"usage: fairdice COMMAND [--help]\n\nProvably fair dice for two players.\n\n{listing}"
    if word in ("-h", "--help", "help", "--version"):
        print(f"fairdice {__version__}" if word == "--version" else usage)
        return 0
    print(f"fairdice: there is no command '{printable(word)}'\n\n{usage}" if word else usage, file=sys.stderr)
    return 2
