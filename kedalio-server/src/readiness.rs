//! Whether the server is starting, ready or shutting down, for `/healthz` and for long polls.

use std::time::Duration;

use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use futures_util::StreamExt;
use kedalio_service::Service;
use tokio::sync::watch;

use crate::problem::Failure;

/// What `/healthz` answers, and whether calls may still wait. The API works throughout, since a
/// server's own host needs it before the server is ready, and again to save its runs at the end.
#[derive(Clone, Debug, Default)]
pub struct Readiness(watch::Sender<Phase>);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Starting,
    Ready,
    Stopping,
    Closing,
}

impl Readiness {
    /// From now on `/healthz` answers 200.
    pub fn announce(&self) {
        self.0.send_replace(Phase::Ready);
    }

    /// From now on `/healthz` answers 503, so that no new work is sent here.
    pub fn withdraw(&self) {
        self.0.send_replace(Phase::Stopping);
    }

    /// From now on no call waits either: long polls are answered, and streams end.
    pub fn close(&self) {
        self.0.send_replace(Phase::Closing);
    }

    pub(crate) fn check(&self, service: &Service) -> Result<&'static str, Failure> {
        let (code, detail) = match *self.0.borrow() {
            Phase::Ready if service.admin().reaches_database() => return Ok("ok\n"),
            Phase::Ready => ("store", "the database does not answer"),
            Phase::Starting => ("starting", "the server is starting"),
            Phase::Stopping | Phase::Closing => ("stopping", "the server is shutting down"),
        };
        Err(Failure::new(StatusCode::SERVICE_UNAVAILABLE, code, detail))
    }

    /// Runs `poll` with a timeout of so many seconds. If the server closes first, it runs again
    /// with a timeout of zero, so the caller gets the answer of a poll that timed out.
    pub(crate) async fn long_poll<Poll: Future>(
        &self,
        seconds: Option<f64>,
        poll: impl Fn(Duration) -> Poll,
    ) -> Poll::Output {
        let timeout = Duration::try_from_secs_f64(seconds.unwrap_or(0.0).max(0.0));
        tokio::select! {
            biased;
            () = self.closed() => {}
            answer = poll(timeout.unwrap_or(Duration::MAX)) => return answer,
        }
        poll(Duration::ZERO).await
    }

    /// Makes a stream of events end when the server closes. Any other answer stays as it is.
    pub(crate) fn end_stream_at_close(&self, response: Response) -> Response {
        if response.headers().get(CONTENT_TYPE).is_none_or(|kind| kind != "text/event-stream") {
            return response;
        }
        response.map(|body| Body::from_stream(body.into_data_stream().take_until(self.closed())))
    }

    fn closed(&self) -> impl Future<Output = ()> + use<> {
        let mut phase = self.0.subscribe();
        // An error means that every handle is gone, and with them the server.
        async move { drop(phase.wait_for(|phase| *phase == Phase::Closing).await) }
    }
}
