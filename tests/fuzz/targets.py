"""One function for each parser. It takes any bytes and swallows only the documented refusal.

An input that stands for several files has a form feed between them.
"""

import io
import json
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import asdict, replace

from fairdice_cli.commands import replay
from fairdice_cli.verification.file import verify_file
from fairdice_cli.verification.report import Anchors
from fairdice_cli.wording import LANGUAGES
from fairdice_protocol.backgammon.board import Board
from fairdice_protocol.backgammon.mat.errors import UnreadableMat
from fairdice_protocol.backgammon.mat.reading import read_mat
from fairdice_protocol.backgammon.notation import format_play, parse_play
from fairdice_protocol.backgammon.plays import apply_play
from fairdice_protocol.backgammon.rules import IllegalAction, preset
from fairdice_protocol.kinds import kind_of
from fairdice_protocol.log.digest import Log
from fairdice_protocol.log.envelope import Signed
from fairdice_protocol.log.errors import RuleError
from fairdice_protocol.log.record import Record
from fairdice_protocol.log.wire import encode
from fairdice_protocol.messages import MAX_EVENT_BYTES, Create, Guide, decode_from_client, decode_from_house
from fairdice_protocol.scene.commands import SceneCommand
from fairdice_protocol.scene.state import Scene
from fairdice_protocol.table.commands import Command
from fairdice_protocol.table.events import decode_event
from fairdice_protocol.table.guidance import guidance
from fairdice_protocol.table.record import proof_files
from fairdice_protocol.table.state import Table
from fairdice_protocol.tabletop.hidden import php_json
from fairdice_protocol.tabletop.hidden.entries import commitment_to, read_journal
from fairdice_protocol.tabletop.notation.arithmetic import ROUNDINGS
from fairdice_protocol.tabletop.notation.errors import Invalid, NotationError, RollFailed, Unsupported
from fairdice_protocol.tabletop.notation.faces import faces_text
from fairdice_protocol.tabletop.notation.limits import MAX_LENGTH
from fairdice_protocol.tabletop.notation.parsing import parse
from fairdice_protocol.tabletop.notation.rolling import roll
from fairdice_protocol.tabletop.notation.stream import Stream
from fairdice_protocol.tabletop.notation.wording import understand
from fairdice_protocol.tabletop.rounds.derivation import digest
from tests.support.scenes import Stage
from tests.support.tables import KEY, Bench

BETWEEN_FILES = b"\f"
BOARDS = [
    Board.start("backgammon"),
    Board.of({25: 2, 13: 5, 8: 3, 6: 5}, {1: 1, 2: 2, 3: 1, 6: 5, 15: 1, 18: 1}),
    Board.of({7: 1, 6: 2, 4: 2, 1: 1}, {20: 1, 22: 1, 23: 2}),
]

_folder = TemporaryDirectory(prefix="fairdice-fuzz-")


def messages(data):
    """A message a line. `create` opens a table, and each command is then offered from both seats."""
    bench = Bench()
    for line in data.split(b"\n"):
        with suppress(RuleError):
            encode(decode_from_house(line))
        try:
            message = decode_from_client(line)
        except RuleError:
            continue
        if isinstance(message, Create):
            bench = Bench(names=(message.player.name, ""), **asdict(message.settings))
        elif isinstance(message, Guide):
            for seat in (0, 1):
                with suppress(RuleError):
                    guidance(bench.table, seat, replace(message, step=bench.table.step))
        elif isinstance(message, Command):
            bench.table.result_of(bench.table.log.events, 0, message)
            current = replace(message, game=bench.place[0], step=bench.place[1])  # Or nearly all would be stale.
            any(_is_accepted(bench, seat, command) for command in (message, current) for seat in (0, 1, None))
    bench.audited()


def scenes(data):
    """A command a line, offered from each seat. Whatever the house logs, everyone else must accept."""
    stage = Stage(beacon="none")
    for line in data.split(b"\n"):
        with suppress(RuleError):
            message = decode_from_client(line)
            for seat in (1, 0) if isinstance(message, SceneCommand) else ():
                length = len(stage.scene.log.events)
                try:
                    stage.dealer.decide(seat, replace(message, step=stage.scene.steps[seat]), stage.now)
                except RuleError:
                    assert len(stage.scene.log.events) == length
    assert all(len(line) < MAX_EVENT_BYTES for line in stage.audited().log.events)


def proofs(data):
    _verify(data)


def records(data):
    """As it is, then on trust, then signed afresh, since a house can sign whatever it likes."""
    _verify(data)
    try:
        record = msgspec.json.decode(data, type=Record)
    except ValueError, RecursionError:
        return
    with suppress(RuleError):
        proof_files(Table.replay(record.lines(), audit=False))
    resigned = _resigned(record)
    if _verify(resigned.to_json()).reply["ok"]:
        kind_of(resigned.lines()[0]).match_file(resigned.lines())
    _verify(resigned.to_json(), Anchors(house_key=KEY.public, witnesses=(_saved("witness", data),)))


def witnesses(data):
    """A witness, then the record or the proof that is held against it."""
    witness, checked = _files(data, 2)
    _verify(checked, Anchors(witnesses=(_saved("witness", witness),)))


def matches(data):
    path = _saved("match.mat", data)
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        replay.run([path, *["--json"] * (len(data) % 2)])
    with suppress(UnreadableMat):
        return read_mat(data.decode(errors="replace")).rolls


def moves(data):
    """A byte for the position, one for the rules and one for each die, then the play."""
    position, strict, *faces = data[:4].ljust(4)
    board, dice = BOARDS[position % len(BOARDS)], tuple((face - ord("1")) % 6 + 1 for face in faces)
    rules = preset("tavla", 5, forced_bearoff=bool(strict & 1), home_hit_and_run=not strict & 2)
    try:
        play = parse_play(data[4:].decode(errors="replace"), board, dice, rules)
    except IllegalAction:
        return
    again = parse_play(format_play(board, play), board, dice, rules)
    assert apply_play(board, dice, again, rules) == apply_play(board, dice, play, rules)


def expressions(data):
    for portable in (False, True):
        try:
            pool = parse(data.decode(errors="replace"), portable=portable)
        except NotationError:
            return
        canonical = str(pool)
        try:
            assert parse(canonical).instructions == pool.instructions and str(parse(canonical)) == canonical
        except Invalid:
            assert len(canonical) > MAX_LENGTH  # `d6` grows to `1d6`.
        with suppress(RollFailed, Unsupported):
            rounding = list(ROUNDINGS)[len(data) % len(ROUNDINGS)]
            result = roll(pool, Stream.of(data, "roll").draw, rounding)
            php_json.spelled(result)
            faces_text(result)


def wordings(data):
    typed = data.decode(errors="replace")
    try:
        understood = understand(typed)
    except NotationError as error:
        start, end = error.span or (0, 0)
        assert 0 <= start <= end <= len(typed) and error.reason("tr") and str(error)
        suggestion = error.suggestion
    else:
        assert str(parse(understood.expression)) == understood.expression
        assert all(understood.meanings("tr") + understood.notes("tr"))
        suggestion = understood.suggestion
    if suggestion:
        assert understand(suggestion).pool.sets


def journals(data):
    """As it is, then with commitments that fit the openings, which lets those be rolled."""
    _verify(data)
    with suppress(php_json.UnreadableJournal):
        scene, entries = read_journal(data.decode(errors="replace"))
        fitting = {entry["roll"]: commitment_to(entry["opening"]) for entry in entries if entry["opening"]}
        entries = [entry | {"commitment": fitting.get(entry["roll"], entry["commitment"])} for entry in entries]
        _verify(php_json.spelled({"scene": scene, "entries": entries}).encode())


def rounds(data):
    """A manifest, its openings and its beacon. The seal always fits."""
    manifest, openings, beacon = _files(data, 3)
    anchors = Anchors()
    anchors.round_seal = digest(manifest.decode(errors="replace"))
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        anchors.seal = bytes.fromhex(json.loads(manifest)["veil"]["commit"]).hex()
    anchors.openings = _saved("openings", openings) if openings else None
    anchors.beacon = _saved("beacon", beacon) if beacon else None
    _verify(manifest, anchors)


_ALL = messages, scenes, proofs, records, witnesses, matches, moves, expressions, wordings, journals, rounds
TARGETS = {target.__name__: target for target in _ALL}


def _files(data, count):
    return [*data.split(BETWEEN_FILES, count - 1), *[b""] * count][:count]


def _saved(name, data):
    path = Path(_folder.name, name)
    path.unlink(missing_ok=True)  # Some file systems flush a file that is overwritten.
    path.write_bytes(data)
    return str(path)


def _verify(data, anchors=None):
    report = verify_file(_saved("file", data), anchors or Anchors())
    json.dumps(report.reply)
    for language in LANGUAGES:
        assert report.text(language).replace("\n", "").isprintable()
    return report


def _is_accepted(bench, seat, command):
    table = bench.table
    before = len(table.log.events), table.phase, table.step, table.waiting
    try:
        bench.dealer.decide(seat, command, bench.now)
    except RuleError:
        assert (len(table.log.events), table.phase, table.step, table.waiting) == before
        return False
    return True


def _resigned(record):
    log, table_id = Log(), None
    for n, line in enumerate(record.lines()):
        with suppress(RuleError):
            event = (Scene.decode if "founded" in record.events[0][:20] else decode_event)(line)
            table_id = table_id or getattr(event, "table_id", None)
            if isinstance(event, Signed) and table_id:
                line = encode(Signed(n, event.at, KEY.receipt(table_id, n, log.digest(n)).signature))
            elif event.n != n:
                line = encode(replace(event, n=n))
        log.events.append(line)
    return Record.of(log.events, record.receipts, record.successions)
