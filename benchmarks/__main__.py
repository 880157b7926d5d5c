from . import backgammon, files, pages, server
from .peers import comparison

for benchmark in (server, files, pages, backgammon, comparison):
    print(f"\n{benchmark.__name__}")
    benchmark.main()
