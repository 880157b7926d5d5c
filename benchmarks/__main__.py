from . import backgammon, files, pages, server

for benchmark in (server, files, pages, backgammon):
    print(f"\n{benchmark.__name__}")
    benchmark.main()
