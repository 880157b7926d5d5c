"""Plays two bots against each other with no server, and says which is better. The dice are seeded, not sealed.
The exit status is 2 if a bot crashes, stalls or plays illegally."""

import argparse
import json
import secrets
import time
from collections.abc import Iterator
from pathlib import Path

from fairdice_client.arena.games import BotFault, Contest, Outcome
from fairdice_client.arena.intervals import FEWEST_TO_STOP, Sample
from fairdice_client.arena.running import Standings, run_contest
from fairdice_client.bots.strategies.base import DECISION_SECONDS
from fairdice_client.engine.base import EngineError
from fairdice_client.engine.loading import shared_engine
from fairdice_protocol.backgammon.rules import MAX_MATCH_LENGTH, VARIANTS, BackgammonRules, preset
from fairdice_protocol.text import printable

from ..arguments import Failure, Parser, between, output_folder
from ..engine_options import add_engine_options, choose_engine, progress
from ..table_options import STRATEGIES, expected_failures, strategy

_GAMES = 200
_MOST_UNTIL_CLEAR = 10_000


def run(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    choose_engine(options)
    games = options.games or (_MOST_UNTIL_CLEAR if options.until_clear else _GAMES)
    if options.until_clear and games < FEWEST_TO_STOP:
        raise Failure(f"--until-clear needs --games of at least {FEWEST_TO_STOP}")
    overrides = ({} if options.length else {"games": 1}) | ({"cube": False} if options.no_cube else {})
    rules = preset(options.game, options.length, **overrides)
    for name in (options.a, options.b):
        strategy(name)
    why_raw = "--no-adjust was given" if options.no_adjust else _against_adjusting(rules, options)
    seed = secrets.randbelow(10**6) if options.seed is None else options.seed
    contest = Contest((options.a, options.b), rules, seed, not why_raw, options.timeout)
    started = time.monotonic()
    try:
        standings = _play(contest, games, options)
    except BotFault as fault:
        raise _failure(contest, fault, as_json=options.json) from None
    seconds = time.monotonic() - started
    if options.json:
        print(json.dumps(_reply(contest, standings, why_raw) | {"seconds": round(seconds, 2)}))
    else:
        print(*(printable(line, 1000) for line in _lines(contest, standings, why_raw, seconds)), sep="\n")
    return 0


def _parser() -> Parser:
    parser = Parser("arena", __doc__)
    add = parser.add_argument
    add("a", metavar="A", help=f"the bot whose figures are given: {STRATEGIES}")
    add("b", metavar="B", help="its opponent")
    add("--games", metavar="N", type=between(2, 10**9), help=f"or matches, with --length (default: {_GAMES})")
    add("--length", metavar="POINTS", type=between(0, MAX_MATCH_LENGTH), default=0, help="default: 0, for money")
    add("--until-clear", action="store_true", help=f"stop once one is better, or at --games ({_MOST_UNTIL_CLEAR:,})")
    add("--seed", metavar="N", type=int, help="repeats a run exactly (default: a new one, which is printed)")
    add("--game", choices=VARIANTS, default="backgammon")
    add("--no-cube", action="store_true", help="play without the doubling cube")
    add("--no-adjust", action="store_true", help="give only the raw figures, which is much quicker")
    add(
        "--timeout",
        metavar="SECONDS",
        type=between(1, 86400),
        default=DECISION_SECONDS,
        help=f"for one decision (default: {DECISION_SECONDS})",
    )
    add_engine_options(parser)
    add("--out", metavar="DIR", type=output_folder, help="receives a .mat file for each game or match")
    add("--json", action="store_true", help="print one line of JSON")
    return parser


def _against_adjusting(rules: BackgammonRules, options: argparse.Namespace) -> str:
    try:
        shared_engine().check_rules(rules)
    except EngineError as error:
        if options.engine:
            raise Failure(error) from None
        return str(error)
    return ""


def _play(contest: Contest, games: int, options: argparse.Namespace) -> Standings:
    with expected_failures(), progress(_units(contest)[1]) as show:

        def note(standings: Standings, outcome: Outcome) -> None:
            number = standings.raw.count
            if options.out:
                Path(options.out, f"arena-{contest.seed}-{number:05}.mat").write_text(outcome.mat, encoding="utf-8")
            show(number, games)

        return run_contest(contest, games, until_clear=options.until_clear, jobs=options.jobs, on_outcome=note)


def _units(contest: Contest) -> tuple[str, str]:
    return ("match", "matches") if contest.rules.match_length else ("game", "games")


def _failure(contest: Contest, fault: BotFault, *, as_json: bool) -> Failure:
    letter = None if fault.bot is None else "AB"[fault.bot]
    if as_json:
        facts = {"bot": letter, "game": fault.number, "reason": fault.reason}
        print(json.dumps({"ok": False, "seed": contest.seed, "fault": facts}))
    who = "a bot" if fault.bot is None else f"bot {letter} ({contest.bots[fault.bot]})"
    where = f"{_units(contest)[0]} {fault.number} of --seed {contest.seed}"
    return Failure(f"{who} failed in {where}, so nothing is scored: {fault.reason}")


def _better(standings: Standings) -> str | None:
    return ("A" if standings.best_estimate.mean > 0 else "B") if standings.is_clear else None


def _reply(contest: Contest, standings: Standings, why_raw: str) -> dict[str, object]:
    def figures(sample: Sample) -> dict[str, object]:
        estimate = standings.estimate(sample)
        return {"mean": estimate.mean, "interval": estimate.interval, "variance": sample.variance}

    return {
        "ok": True,
        "a": contest.bots[0],
        "b": contest.bots[1],
        "seed": contest.seed,
        "length": contest.rules.match_length,
        "games": standings.raw.count,
        "wins": standings.wins,
        "raw": figures(standings.raw),
        "adjusted": standings.adjusted and figures(standings.adjusted),
        **({"notAdjusted": why_raw} if why_raw else {"engine": shared_engine().name}),
        "sequential": standings.until_clear,
        "better": _better(standings),
    }


def _lines(contest: Contest, standings: Standings, why_raw: str, seconds: float) -> Iterator[str]:
    rules, count, units = contest.rules, standings.raw.count, _units(contest)[1]
    terms = f"to {rules.match_length}" if rules.match_length else "for money"
    yield f"A is {contest.bots[0]}, and B is {contest.bots[1]}."
    yield (
        f"A won {standings.wins:,} of {count:,} {rules.variant} {units} {terms}{'' if rules.cube else ' with no cube'},"
        f" in {seconds:,.1f} s. To repeat them: --seed {contest.seed}"
    )
    yield "A's score a match, where a win is +1 and a loss -1:" if rules.match_length else "A's points a game:"
    for label, sample in (("raw", standings.raw), ("adjusted for luck", standings.adjusted)):
        if sample:
            estimate = standings.estimate(sample)
            low, high = estimate.interval
            yield f"  {label:18}{estimate.mean:+.3f}  (95% interval {low:+.3f} to {high:+.3f})"
    if why_raw:
        yield f"Not adjusted for luck: {why_raw}."
    if standings.until_clear:
        yield "These intervals are wider than usual, to allow for looking after every result."
    if better := _better(standings):
        yield f"{better} is better."
    elif count < FEWEST_TO_STOP:
        yield f"It takes at least {FEWEST_TO_STOP} {units} to say which is better."
    else:
        yield f"These {units} do not show which is better."
