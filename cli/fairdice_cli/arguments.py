"""Argument parsing, and the one way in which a subcommand gives up."""

import argparse
import os
import re
from collections.abc import Callable
from typing import NoReturn

from fairdice_protocol.verdict import Verdict


class Failure(Exception):
    """Printed as one line, with no traceback."""

    def __init__(self, message: object, status: Verdict = Verdict.UNREADABLE) -> None:
        super().__init__(message)
        self.status = status


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str | None, *, add_help: bool = True) -> None:
        # A fixed width spares argparse its import of shutil, which takes longer than checking a proof.
        super().__init__(
            f"fairdice {command}",
            description=description,
            add_help=add_help,
            allow_abbrev=False,
            formatter_class=lambda prog: argparse.HelpFormatter(prog, max_help_position=32, width=100),
        )

    def error(self, message: str) -> NoReturn:
        raise Failure(f"{message} (see {self.prog} --help)")


def between(lowest: int, highest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not lowest <= int(text) <= highest:
            raise argparse.ArgumentTypeError(f"must be from {lowest} to {highest}")
        return int(text)

    whole_number.__name__ = "whole number"  # Shown in argparse's message.
    return whole_number


def hex32(text: str) -> str:
    if not re.fullmatch(r"[0-9a-fA-F]{64}", text.strip()):
        raise argparse.ArgumentTypeError("must be 64 hex digits")
    return text.strip().lower()


def beacon_key(text: str) -> str:
    if not re.fullmatch(r"([0-9a-fA-F]{96}){1,2}", text.strip()):
        raise argparse.ArgumentTypeError("must be 96 or 192 hex digits")
    return text.strip().lower()


def output_folder(text: str) -> str:
    """Made at once, so that a bad path cannot cost a match its proofs."""
    try:
        os.makedirs(text, exist_ok=True)
    except OSError as error:
        raise argparse.ArgumentTypeError(f"cannot make the folder {text}: {error.strerror}") from None
    if not os.access(text, os.W_OK):
        raise argparse.ArgumentTypeError(f"cannot write in the folder {text}")
    return text
