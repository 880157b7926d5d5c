import argparse

from . import comparison

parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=comparison.__doc__)
parser.add_argument("--quick", action="store_true", help="only fairdice and Colyseus, in shorter runs")
comparison.main(quick=parser.parse_args().quick)
