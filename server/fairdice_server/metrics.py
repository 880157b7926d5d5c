"""What /metrics shows. No label holds an id, a name or an address."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_COMMIT_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.connections = Gauge("fairdice_connections", "Open sockets.", registry=registry)
        self.rooms = Gauge("fairdice_rooms", "Open tables and scenes in memory.", registry=registry)
        self.ready = Gauge("fairdice_ready", "1 while /readyz gives 200.", registry=registry)
        self.refusals = Counter("fairdice_refusals", "Errors sent, by code.", ["code"], registry=registry)
        self.clock_error = Gauge(
            "fairdice_clock_error_seconds",
            "How far a wall clock is ahead of the house's: this machine's, or the reference that steers the house's.",
            ["clock"],
            registry=registry,
        )
        self.time_given_back = Counter(
            "fairdice_time_given_back_seconds", "Summed over tables, after the house's faults.", registry=registry
        )
        self.set_aside = Counter("fairdice_logs_set_aside", "Logs found damaged.", registry=registry)
        self.rollbacks = Counter("fairdice_rollbacks", "Proofs that the database lost commits.", registry=registry)
        self.webhook_backlog = Gauge(
            "fairdice_webhook_backlog", "Webhooks not yet delivered, over all nodes.", registry=registry
        )
        self.webhook_tries = Counter("fairdice_webhook_tries", "By outcome.", ["outcome"], registry=registry)
        self._events = Counter("fairdice_events", "Events offered to the database.", registry=registry)
        self._lost = Counter("fairdice_lost_races", "Appends that another node got to first.", registry=registry)
        self._commits = Histogram(
            "fairdice_commit_seconds", "Time for each commit.", buckets=_COMMIT_SECONDS, registry=registry
        )

    def committed(self, events: int, lost: int, seconds: float) -> None:
        self._events.inc(events)
        self._commits.observe(seconds)
        if lost:
            self._lost.inc(lost)
