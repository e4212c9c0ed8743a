"""What the server counts, for Prometheus. No name or label comes from a request."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "sentwise_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self.seconds = Histogram(
            "sentwise_request_seconds",
            "Time to a successful answer, the wait included.",
            ["route"],
            registry=registry,
        )
        self.documents = Counter(
            "sentwise_documents", "Documents answered.", ["route"], registry=registry
        )
        self.queued = Gauge(
            "sentwise_queue_length", "Requests running or waiting.", ["queue"], registry=registry
        )
