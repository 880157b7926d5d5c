from . import backgammon, files, server

for benchmark in (server, files, backgammon):
    print(f"\n{benchmark.__name__}")
    benchmark.main()
