"""Checks a record, and prints its match as a .mat file or writes its proofs: a scene's are its journal and rounds."""

import sys
from pathlib import Path

from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.verdict import Verdict

from ..arguments import Failure, Parser, output_folder
from ..files import Unreadable, is_record
from ..verification.file import read_checkable
from ..verification.logs import load_record, replay


def run(arguments: list[str]) -> int:
    parser = Parser("export", __doc__)
    parser.add_argument("record", metavar="RECORD", help="- reads standard input")
    parser.add_argument("--proofs", metavar="DIR", type=output_folder, help="write the proofs here, and no .mat")
    options = parser.parse_args(arguments)
    _, document = read_checkable(options.record)
    if not is_record(document):
        raise Unreadable("invalid_arguments", "not_a_record", path=options.record)
    try:
        kind, state = replay(load_record(document, options.record), options.record)
    except RuleError as error:
        raise Failure(f"the record is invalid: {error.message} ({error.code})", Verdict.INVALID) from None
    if options.proofs:
        for name, proof in kind.files(state).items():
            path = Path(options.proofs, name)
            path.write_bytes(proof)
            print(path)
    elif text := kind.match_file(state.log.events):
        sys.stdout.buffer.write(text.encode())
    else:
        raise Failure("no backgammon was played here; --proofs DIR writes any proofs, journal and rounds")
    if not state.finished:
        raise Failure(f"the record stops before the {kind.name} closed, so this is only part of it", Verdict.INCOMPLETE)
    return 0
