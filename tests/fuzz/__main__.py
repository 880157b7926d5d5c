"""Runs Atheris on the parsers, one after another. Exit status 1 means a finding, which is saved beside the corpus."""

import argparse
import re
import subprocess
import sys
import time
import traceback
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from random import Random

from platformdirs import user_cache_path

MAX_BYTES = 32 * 1024
SLOW_SECONDS = 2  # Of processor time, instrumented. No input of that size should come near it.
HANG_SECONDS = 60
_IMPORTED_ON_DEMAND = "journals", "journal_witnesses", "records", "rounds", "scenes", "tables", "table_witnesses"


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="all of them unless given")
    parser.add_argument("--seconds", type=int, default=90, help="for each target")
    parser.add_argument("--corpus", type=Path, default=user_cache_path("fairdice-fuzz"), help="default: %(default)s")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        return fuzz(*options.targets, options.seconds, options.corpus)
    from tests.fuzz.targets import TARGETS

    if options.seconds < 1 or not TARGETS.keys() >= set(options.targets):
        parser.error(f"give at least one second, and targets among {', '.join(TARGETS)}")
    clean = [supervise(name, options.seconds, options.corpus) for name in options.targets or TARGETS]
    return int(not all(clean))


def supervise(name, seconds, corpus):
    """libFuzzer ends the process that it runs in, so each target has its own."""
    command = [sys.executable, "-m", "tests.fuzz", name, f"--seconds={seconds}", f"--corpus={corpus}", "--child"]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace")
    done = re.search(r"Done (\d+) runs in (\d+) second", run.stderr)
    summary = f"{int(done[1]):,} executions in {done[2]} s" if done else f"stopped early\n{run.stderr[-3000:]}"
    print(f"{run.stdout}{name}: {summary}", flush=True)
    return run.returncode == 0 and not run.stdout


def fuzz(name, seconds, corpus):
    import atheris

    with atheris.instrument_imports(include=["fairdice_protocol", "fairdice_client", "fairdice_cli"]):
        from tests.fuzz.mutation import mutated
        from tests.fuzz.seeds import seeds_for
        from tests.fuzz.targets import TARGETS

        for module in _IMPORTED_ON_DEMAND:
            import_module(f"fairdice_cli.verification.{module}")

    inputs, findings, seeds, seen = corpus / name, corpus / "findings", seeds_for(name), set()
    for folder in (inputs, findings):
        folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (inputs / sha256(seed).hexdigest()).write_bytes(seed)

    def report(data, kind, detail):
        """Once for each kind, and the search goes on: one shallow fault should not hide the others."""
        if kind not in seen:
            seen.add(kind)
            path = findings / f"{name}-{sha256(data).hexdigest()[:12]}"
            path.write_bytes(data)
            print(f"{path}\n{detail}", flush=True)

    def run(data):
        start = time.process_time()
        try:
            TARGETS[name](data)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            report(data, (type(error), place.filename, place.lineno), traceback.format_exc(-4)[-2000:])
        if (spent := time.process_time() - start) > SLOW_SECONDS:
            report(data, "slow", f"{len(data):,} bytes took {spent:.1f} s")

    def mutate(data, most, seed):
        random = Random(seed)
        if random.random() < 0.25:
            return atheris.Mutate(data, most)
        return mutated(data, random, random.choice(seeds))[:most]

    flags = {"max_total_time": seconds, "max_len": MAX_BYTES, "timeout": HANG_SECONDS, "mutate_depth": 3}
    flags["artifact_prefix"] = findings / f"{name}-"
    arguments = [name, str(inputs), *(f"-{flag}={value}" for flag, value in flags.items())]
    atheris.Setup(arguments, run, custom_mutator=mutate)
    atheris.Fuzz()


sys.exit(main())
