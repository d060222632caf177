//! Whether a team could start now, and what a check of an installation finds about that.

use kedalio_core::{Engine, EngineConfig, EngineSelector, Refusal, Restrictions};

use crate::{EngineReport, Finding, Fleet, Health, HostView, OWN_HOST, Project};

impl Fleet {
    /// Like [`Fleet::check_fills`], for someone who will not wait for the first host to be added.
    pub fn check_starts(&self, seat: &EngineConfig, named: Option<&str>) -> Result<(), Refusal> {
        if !seat.engine.is_hosted() {
            return Ok(());
        }
        if self.hosts.is_empty() {
            return Err(Refusal::Seat(
                "the server has no host to run agents; start it again without --no-host, or add \
                 one with `kedalio hosts add NAME`"
                    .to_owned(),
            ));
        }
        self.check_fills(seat, named)
    }

    /// Refuses unless a team could start on some engine. The reason is Claude Code's.
    pub fn check_starts_any(&self) -> Result<(), Refusal> {
        let starts =
            |engine| self.check_starts(&EngineConfig { engine, ..EngineConfig::default() }, None);
        starts(Engine::Codex).or_else(|_| starts(Engine::ClaudeCode))
    }

    /// Whether a team could start: in each project, or with none yet, on any engine.
    pub fn findings(&self, projects: &[Project]) -> Vec<Finding> {
        if projects.is_empty() {
            return vec![Finding::of("teams", self.check_starts_any().map(|()| "can start"))];
        }
        let lead = |project: &Project| {
            let seat = self.lead_seat(project, EngineSelector::default(), None)?;
            project.governance(Restrictions::default(), &self.accounts()).check_cleared(&seat)?;
            self.check_starts(&seat, self.required_host(project, None).as_deref())?;
            Ok::<_, Refusal>(format!("can start, on {seat}"))
        };
        let hosted = projects.iter().filter(|project| project.engine.is_hosted());
        hosted.map(|it| Finding::of(format!("teams in {}", it.name), lead(it))).collect()
    }
}

impl HostView {
    /// What is right and wrong with it, each with its remedy.
    pub fn findings(&self) -> Vec<Finding> {
        let Self { name, report, settings, .. } = self;
        let part =
            |part: &str| if name == OWN_HOST { part.into() } else { format!("{name}: {part}") };
        let mut findings = Vec::new();
        if name != OWN_HOST {
            let remedy = format!(
                "run `kedalio host` there, or `kedalio serve` if it is a server's own, or \
                 `kedalio hosts remove {name}` here"
            );
            let state =
                if self.is_online { Ok("online") } else { Err(format!("offline; {remedy}")) };
            findings.push(Finding::of(format!("host {name}"), state));
        }
        if !self.has_reported() {
            return findings;
        }
        findings
            .push(Finding::of(part("git"), report.git_problem.as_ref().map_or(Ok("runs"), Err)));
        findings.push(match (settings.is_sandboxed, &report.sandbox_problem) {
            (true, problem) => {
                Finding::of(part("sandbox"), problem.as_ref().map_or(Ok("works"), Err))
            }
            (false, _) => Finding::new(
                part("sandbox"),
                Health::Note,
                format!("turned off; `kedalio hosts set {name} --sandbox on` turns it on"),
            ),
        });
        // One engine is enough, unless a project needs the other.
        let has_one = report.engines.iter().any(|engine| engine.problem.is_none());
        let missing = if has_one { Health::Note } else { Health::Problem };
        for EngineReport { engine, version, problem } in &report.engines {
            let (health, text) =
                problem.as_ref().map_or((Health::Ok, version), |_| (missing, problem));
            findings.push(Finding::new(
                part(&engine.to_string()),
                health,
                text.as_deref().unwrap_or(""),
            ));
        }
        findings.extend(report.accounts.iter().map(|account| {
            let text = format!("for {}, from the environment", account.engine);
            Finding::new(part(&format!("account {}", account.name)), Health::Ok, text)
        }));
        findings
    }
}
