"""The match in a record or a .mat file, as a .mat file's text."""

from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.verdict import Verdict

from ..arguments import Failure
from ..files import is_record, parse_json, read_match_text
from ..verification.logs import load_record, replay


def match_text(path: str) -> str:
    """A record is checked first. Raises `Failure`."""
    text = read_match_text(path)
    if not text.lstrip().startswith("{"):
        return text
    if not is_record(document := parse_json(text, path)):
        raise Failure(f"{path} is neither a record nor a .mat file. A proof will not do, since it holds no plays")
    try:
        kind, state = replay(load_record(document, path), path)
    except RuleError as error:
        raise Failure(f"the record is invalid: {error.message} ({error.code})", Verdict.INVALID) from None
    if not (mat := kind.match_file(state.log.events)):
        raise Failure(f"no backgammon was played in {path}")
    return mat
