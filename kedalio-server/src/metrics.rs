//! Prometheus metrics at `/metrics`: counts and durations of HTTP calls, and the service's figures.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::time::{Duration, SystemTime};

use axum::extract::{MatchedPath, Request};
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use prometheus_client::encoding::{EncodeLabelSet, EncodeLabelValue, LabelValueEncoder, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use crate::extract::Api;
use crate::problem::Failure;

const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// Buckets that range from a verdict made in memory to the longest long poll.
const SECONDS: [f64; 12] =
    [0.000_25, 0.001, 0.002_5, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0];
/// The label of any method or path that no route has.
const OTHER: &str = "other";

/// What was called: the route's template and never the path, which can be a secret and would make
/// too many labels.
#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
pub(crate) struct Endpoint {
    pub(crate) method: &'static str,
    pub(crate) route: Route,
}

/// A template such as `/api/v1/runs/{id}/calls`. It shares the router's text.
#[derive(Clone, Debug)]
pub(crate) struct Route(Option<MatchedPath>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Status {
    status: u16,
}

#[derive(Debug)]
pub(crate) struct Metrics {
    registry: Registry,
    answers: Family<(Endpoint, Status), Counter>,
    durations: Family<Endpoint, Histogram>,
    in_flight: Gauge,
}

/// Counts a call as in flight until it is answered, or its caller hangs up.
pub(crate) struct InFlight<'a>(&'a Gauge);

impl Metrics {
    pub(crate) fn new() -> Self {
        let (answers, in_flight) = (Family::default(), Gauge::default());
        let durations: Family<_, _> = Family::new_with_constructor(|| Histogram::new(SECONDS));
        let build = Family::<_, Gauge>::default();
        build.get_or_create(&[("version", env!("CARGO_PKG_VERSION"))]).set(1);
        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();

        let mut registry = Registry::with_prefix("kedalio");
        registry.register("build_info", "The server's version", build);
        registry.register("start_time_seconds", "When it started", ConstGauge::new(started));
        registry.register("http_requests", "Calls that were answered", answers.clone());
        registry.register(
            "http_request_duration_seconds",
            "The time until an answer's headers",
            durations.clone(),
        );
        registry.register("http_requests_in_flight", "Calls with no answer yet", in_flight.clone());
        Self { registry, answers, durations, in_flight }
    }

    pub(crate) fn begin(&self) -> InFlight<'_> {
        self.in_flight.inc();
        InFlight(&self.in_flight)
    }

    pub(crate) fn record(&self, endpoint: Endpoint, status: StatusCode, duration: Duration) {
        self.durations.get_or_create(&endpoint).observe(duration.as_secs_f64());
        self.answers.get_or_create(&(endpoint, Status { status: status.as_u16() })).inc();
    }

    pub(crate) async fn scrape(&self, Api(service, caller): Api) -> Result<Response, Failure> {
        let mut page = service.admin().metrics(&caller).await?;
        text::encode(&mut page, &self.registry).expect("a string takes any text");
        Ok(([(CONTENT_TYPE, MEDIA_TYPE)], page).into_response())
    }
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.dec();
    }
}

impl Endpoint {
    pub(crate) fn of(request: &Request) -> Self {
        let method = match *request.method() {
            Method::GET => "GET",
            Method::HEAD => "HEAD",
            Method::POST => "POST",
            Method::PUT => "PUT",
            Method::PATCH => "PATCH",
            Method::DELETE => "DELETE",
            _ => OTHER,
        };
        Self { method, route: Route(request.extensions().get().cloned()) }
    }
}

impl Route {
    pub(crate) fn as_str(&self) -> &str {
        self.0.as_ref().map_or(OTHER, MatchedPath::as_str)
    }
}

impl PartialEq for Route {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Route {}

impl Hash for Route {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl EncodeLabelValue for Route {
    fn encode(&self, encoder: &mut LabelValueEncoder<'_>) -> fmt::Result {
        EncodeLabelValue::encode(&self.as_str(), encoder)
    }
}
