from . import backgammon, files, pages, server, slow_disk
from .breadth import report
from .peers import comparison

for benchmark in (server, files, pages, backgammon, report, comparison, slow_disk):
    print(f"\n{benchmark.__name__}")
    benchmark.main()
