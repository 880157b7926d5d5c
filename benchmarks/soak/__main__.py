import sys

import uvloop

from . import bystanders, capacity, fair_time, faults, neighbour, reseating, sites

RUNS = {
    "kills": faults.kills,
    "full-disk": faults.full_disk,
    "failover": faults.failover,
    "webhooks": sites.webhooks,
    "results": sites.million_results,
    "restart": reseating.restart,
    "freeze": fair_time.frozen_node,
    "chaos": fair_time.chaos,
    "large-work": bystanders.large_work,
    "capacity": capacity.live_tables,
    "churn": capacity.finished_games,
    "neighbour": neighbour.hostile_neighbours,
}

if unknown := set(sys.argv[1:]) - RUNS.keys():
    sys.exit(f"there is no run '{min(unknown)}'; there are: {', '.join(RUNS)}")
for name in sys.argv[1:] or RUNS:
    print(f"\n{name}", flush=True)
    uvloop.run(RUNS[name]())
