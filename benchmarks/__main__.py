from . import backgammon, files, pages, server, slow_disk, turns
from .breadth import report
from .peers import comparison

for benchmark in (server, files, pages, turns, backgammon, report, comparison, slow_disk):
    print(f"\n{benchmark.__name__}")
    benchmark.main()
