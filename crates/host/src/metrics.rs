//! The host's Prometheus metrics. No label identifies a table, a player or an address.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

/// The media type of [`Metrics::encode_text`].
pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// A family of counters with one label.
pub struct LabeledCounter {
    label_name: &'static str,
    family: Family<[(&'static str, &'static str); 1], Counter>,
}

impl LabeledCounter {
    pub fn increment_label(&self, label_value: &'static str) {
        self.family.get_or_create(&[(self.label_name, label_value)]).inc();
    }
}

/// The metrics that `docs/reference/hosting.md` lists. Each field has the name of its metric.
pub struct Metrics {
    pub connections: Gauge,
    pub relays: Gauge,
    pub tables: Gauge,
    pub healthy: Gauge,
    pub hands: Counter,
    pub entries: Counter,
    pub timeouts: Counter,
    pub refused: Counter,
    pub takeovers: Counter,
    pub stored_bytes: Counter,
    pub limited: LabeledCounter,
    pub stopped: LabeledCounter,
    pub store_seconds: Histogram,
    pub echo_seconds: Histogram,
    registry: Registry,
}

struct MetricsBuilder(Registry);

impl MetricsBuilder {
    fn register_metric<M: Metric + Clone>(&mut self, name: &str, help: &str, metric: M) -> M {
        self.0.register(name, help, metric.clone());
        metric
    }

    fn add_gauge(&mut self, name: &str, help: &str) -> Gauge {
        self.register_metric(name, help, Gauge::default())
    }

    fn add_counter(&mut self, name: &str, help: &str) -> Counter {
        self.register_metric(name, help, Counter::default())
    }

    fn add_family(&mut self, name: &str, label_name: &'static str, help: &str) -> LabeledCounter {
        LabeledCounter { label_name, family: self.register_metric(name, help, Family::default()) }
    }

    /// Adds a histogram of durations in seconds, with buckets from 250 µs to about 8 s.
    fn add_histogram(&mut self, name: &str, help: &str) -> Histogram {
        self.register_metric(name, help, Histogram::new(exponential_buckets(0.000_25, 2.0, 16)))
    }
}

impl Default for Metrics {
    fn default() -> Self {
        let mut builder = MetricsBuilder(Registry::with_prefix("cutcard"));
        Self {
            connections: builder.add_gauge("connections", "Open connections"),
            relays: builder.add_gauge("relays", "Sockets relayed to another host"),
            tables: builder.add_gauge("tables", "Tables in memory"),
            healthy: builder.add_gauge("healthy", "Whether the store can be written"),
            hands: builder.add_counter("hands", "Hands finished"),
            entries: builder.add_counter("entries", "Entries stored"),
            timeouts: builder.add_counter("timeouts", "Timeouts recorded"),
            refused: builder.add_counter("refused", "Entries and chat messages rejected"),
            takeovers: builder.add_counter("takeovers", "Tables taken over from another host"),
            stored_bytes: builder.add_counter("stored_bytes", "Bytes of entries stored"),
            limited: builder.add_family("limited", "limit", "Times that a client reached a limit"),
            stopped: builder.add_family("stopped", "cause", "Times that a table had to stop"),
            store_seconds: builder.add_histogram("store_seconds", "Time for one durable write"),
            echo_seconds: builder
                .add_histogram("echo_seconds", "Time to verify, store and broadcast entries"),
            registry: builder.0,
        }
    }
}

impl Metrics {
    /// Encodes all metrics in the OpenMetrics text format.
    pub fn encode_text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("writing to memory cannot fail");
        text
    }
}

/// Increments a gauge, and decrements it when dropped.
pub struct GaugeGuard(Gauge);

impl GaugeGuard {
    pub fn new(gauge: &Gauge) -> Self {
        gauge.inc();
        Self(gauge.clone())
    }
}

impl Drop for GaugeGuard {
    fn drop(&mut self) {
        self.0.dec();
    }
}
