//! Decides the outward connections of a run's programs, and keeps those that were refused.

use std::collections::BTreeSet;
use std::fmt;
use std::net::Ipv4Addr;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::run::Run;
use super::{Event, EventKind, Request, RequestState, Ruling, Step, Team, TeamView};
use crate::limits::{
    ASKED_HOSTS_MAX, PENDING_HOSTS_MAX, PENDING_REQUESTS_MAX, REFUSED_CONNECTIONS_MAX,
    REFUSED_CONNECTIONS_PER_HOST_MAX,
};
use crate::refusal::ensure;
use crate::validate::quoted;
use crate::{
    Call, Chain, Context, Delegation, Digest, InvalidInput, Reason, ReasonKind, Result, RunId,
    Timestamp, Verdict,
};

/// A TCP connection that one of a run's programs is about to make.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Connection {
    /// A name in lower case, or a dotted IPv4 address.
    pub host: String,
    /// The port. Rules judge the host alone.
    pub port: u16,
    /// Whether the project's packages are downloaded from that host.
    #[serde(default)]
    pub is_package_host: bool,
}

/// What a connection may be used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// Anything.
    Full,
    /// Only downloading packages.
    Download,
    /// Nothing.
    Refused,
}

/// The decision on a connection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ConnectionRuling {
    /// What it may be used for. No connection waits for an answer.
    pub access: Access,
    /// Why, and the request that is open for its host, if there is one.
    pub ruling: Ruling,
}

/// Why a connection was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ConnectionRefusal {
    /// The run's rules do not allow the host, or its engine has no outside network.
    Rules,
    /// The address is local or private, and the owner has not named it.
    LocalAddress,
    /// The program asked the server for another name than the one that it connected to.
    NameMismatch,
    /// It would have sent data to a host that is only for downloads.
    Upload,
    /// No lock file names that file, and only lock files name its host.
    UnlistedFile,
}

/// A connection that was refused, once or many times.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct RefusedConnection {
    /// A name in lower case, or a dotted IPv4 address.
    pub host: String,
    /// The port.
    pub port: u16,
    /// Why.
    pub cause: ConnectionRefusal,
}

/// The ruling on a connection, and the request that it opens.
type Evaluation = (ConnectionRuling, Option<Request>);

/// The `allow` rule for exactly this host. A name that could be read as a pattern is refused.
pub fn rule_for_host(host: &str) -> Result<String> {
    check_host(host).map(|()| format!("WebFetch(domain:{host})"))
}

/// The call by whose verdict a connection to `host` is judged.
pub fn call_for_host(host: &str) -> Call {
    Call::new("WebFetch", json!({ "url": format!("https://{host}/") }))
}

impl Team {
    /// [`Command::Connect`](super::Command::Connect), with its reply as a ruling.
    pub fn connect(
        &mut self,
        now: Timestamp,
        run: &RunId,
        connection: &Connection,
    ) -> Result<(ConnectionRuling, Vec<Event>)> {
        self.step(now, |step| step.connect(run, connection))
    }

    /// What [`Team::connect`] would answer, unless it would record something.
    pub fn connection_ruling(
        &self,
        now: Timestamp,
        run: &RunId,
        connection: &Connection,
    ) -> Result<Option<ConnectionRuling>> {
        let (ruling, request) = self.evaluate_connection(now, run, connection)?;
        let is_new =
            ruling.access == Access::Refused && self.is_new_refusal(run, &connection.refused())?;
        Ok((request.is_none() && !is_new).then_some(ruling))
    }

    /// Whether reporting this refusal would add it to the run's list.
    pub fn is_new_refusal(&self, run: &RunId, refused: &RefusedConnection) -> Result<bool> {
        check_host(&refused.host)?;
        let listed = &self.tree.get(run)?.refused_connections;
        let of_host = listed.iter().filter(|other| other.host == refused.host);
        Ok(!listed.contains(refused)
            && listed.len() < REFUSED_CONNECTIONS_MAX
            && of_host.count() < REFUSED_CONNECTIONS_PER_HOST_MAX)
    }

    fn evaluate_connection(
        &self,
        now: Timestamp,
        id: &RunId,
        Connection { host, is_package_host, .. }: &Connection,
    ) -> Result<Evaluation> {
        let run = self.tree.get(id)?.check_can_call(now)?;
        check_host(host)?;
        let (call, context) = (call_for_host(host), &run.context);
        let mut ruling = self.decide(run, &call, context);
        ruling.reasons.iter_mut().for_each(|reason| reason.part.clone_from(host));
        let ruled = |access, ruling| Ok((ConnectionRuling { access, ruling }, None));
        let only =
            |verdict, why| Ruling { verdict, reasons: vec![Reason::new(host, why)], request: None };

        let engine = run.engine_config.engine.info();
        if !engine.can_ask {
            let engine = engine.title.unwrap_or(engine.name).to_owned();
            let why = ReasonKind::NoOutsideNetwork { engine };
            return ruled(Access::Refused, only(Verdict::Deny, why));
        }
        match ruling.verdict {
            Verdict::Allow => return ruled(Access::Full, ruling),
            Verdict::Deny => return ruled(Access::Refused, ruling),
            Verdict::Ask | Verdict::Serious => {}
        }
        let earlier = run.memory.hosts.get(host).map(|id| self.request(id)).transpose()?;
        if let Some(request) = earlier
            && self.is_allowed_by(request, ruling.verdict, &call, context)
        {
            let why = ReasonKind::AllowedForSession { request: request.id.to_string() };
            return ruled(Access::Full, only(Verdict::Allow, why));
        }
        if *is_package_host && self.baseline_covers(run, &call, context) {
            return ruled(Access::Download, only(Verdict::Allow, ReasonKind::Baseline));
        }
        match earlier.map(|request| (request, request.state)) {
            Some((request, RequestState::Pending)) => {
                return ruled(
                    Access::Refused,
                    Ruling { request: Some(request.id.clone()), ..ruling },
                );
            }
            Some((Request { id, note, .. }, RequestState::Denied | RequestState::Unanswered)) => {
                let why = ReasonKind::AlreadyAsked { request: id.to_string(), note: note.clone() };
                return ruled(Access::Refused, only(Verdict::Deny, why));
            }
            _ if !self.may_ask_for_host(run) => {
                return ruled(Access::Refused, only(Verdict::Deny, ReasonKind::TooManyHosts));
            }
            _ => {}
        }

        let call_id = format!("connection {}", self.requests.len());
        let asked = (call, context.clone());
        let mut request = self.new_request(id, call_id, asked, ruling.clone(), Vec::new());
        request.host = Some(host.clone());
        request.reasons.insert(0, Reason::new(host, ReasonKind::OpensHost));
        ruling.request = Some(request.id.clone());
        Ok((ConnectionRuling { access: Access::Refused, ruling }, Some(request)))
    }

    /// Whether nothing restricts the call, and each level has the baseline or allows it by a rule.
    fn baseline_covers(&self, run: &Run, call: &Call, context: &Context) -> bool {
        let chain = self.chain(run, context);
        let covers = |level: &Delegation| {
            level.has_baseline()
                || Chain::new([level.clone()]).check(call, context).verdict() == Verdict::Allow
        };
        !chain.check(call, context).is_restricted() && chain.levels().iter().all(covers)
    }

    fn may_ask_for_host(&self, run: &Run) -> bool {
        let pending = || self.pending_requests_of(&run.id);
        run.memory.hosts.len() < ASKED_HOSTS_MAX
            && pending().filter(|request| request.host.is_some()).count() < PENDING_HOSTS_MAX
            && pending().count() < PENDING_REQUESTS_MAX
    }
}

impl Step<'_> {
    pub(super) fn connect(
        &mut self,
        run: &RunId,
        connection: &Connection,
    ) -> Result<ConnectionRuling> {
        let (ruling, request) = self.team.evaluate_connection(self.now, run, connection)?;
        if let Some(request) = request {
            self.open_request(request, Digest::of(&connection.host))?;
        }
        if ruling.access == Access::Refused {
            self.report_refusal(run.clone(), connection.refused())?;
        }
        Ok(ruling)
    }

    pub(super) fn report_refusal(&mut self, run: RunId, refused: RefusedConnection) -> Result<()> {
        if self.team.is_new_refusal(&run, &refused)? {
            self.record(EventKind::ConnectionRefused { run, connection: refused });
        }
        Ok(())
    }
}

impl TeamView {
    /// The connections that any of its runs was refused, by host.
    pub fn refused_connections(&self) -> BTreeSet<&RefusedConnection> {
        self.runs.iter().flat_map(|run| &run.refused_connections).collect()
    }

    /// The hosts that only rules kept from a run, since its engine does have an outside network.
    pub fn hosts_refused_by_rules(&self) -> BTreeSet<&str> {
        let runs = self.runs.iter().filter(|run| run.engine.info().can_ask);
        let refused = runs.flat_map(|run| &run.refused_connections);
        refused
            .filter(|one| one.cause == ConnectionRefusal::Rules)
            .map(|one| one.host.as_str())
            .collect()
    }
}

impl fmt::Display for RefusedConnection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self.cause {
            ConnectionRefusal::Rules => "not allowed",
            ConnectionRefusal::LocalAddress => "a local or private address",
            ConnectionRefusal::NameMismatch => "the program asked it for another name",
            ConnectionRefusal::Upload => "only for downloading packages",
            ConnectionRefusal::UnlistedFile => "no lock file names that file",
        };
        write!(formatter, "{}:{} ({cause})", self.host, self.port)
    }
}

impl Connection {
    fn refused(&self) -> RefusedConnection {
        let (host, port) = (self.host.clone(), self.port);
        RefusedConnection { host, port, cause: ConnectionRefusal::Rules }
    }
}

/// Takes only what a URL and a rule both read as this very host. A URL reads a name that ends in a
/// number, such as `0x7f.1`, as an address.
fn check_host(host: &str) -> Result<()> {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
    };
    let is_number = |label: &str| match label.strip_prefix("0x") {
        Some(digits) => digits.bytes().all(|byte| byte.is_ascii_hexdigit()),
        None => label.bytes().all(|byte| byte.is_ascii_digit()),
    };
    let is_name = host.len() <= 253
        && host.split('.').all(is_label)
        && !host.rsplit('.').next().is_some_and(is_number);
    let is_valid = is_name || host.parse::<Ipv4Addr>().is_ok();
    ensure!(is_valid, InvalidInput::BadConnectionHost { text: quoted(host) });
    Ok(())
}
