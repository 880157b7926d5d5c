from . import backgammon, files, pages, server
from .breadth import report
from .peers import comparison

for benchmark in (server, files, pages, backgammon, report, comparison):
    print(f"\n{benchmark.__name__}")
    benchmark.main()
