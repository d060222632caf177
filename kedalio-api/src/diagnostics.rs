//! The checks behind `kedalio doctor`: whether a team could start, and what is wrong with a host.

use kedalio_core::{Engine, EngineConfig, EngineSelector, Restrictions};
use serde::{Deserialize, Serialize};

use crate::cluster::CLUSTER_HOST;
use crate::{ApiRefusal, EngineReport, Fleet, HostView, OWN_HOST, Project, Result};

/// Whether one part of an installation works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    /// It works.
    Ok,
    /// It is missing or off, and nothing depends on it.
    Note,
    /// It needs fixing.
    Problem,
}

/// The result of checking one part of an installation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Finding {
    /// The part, such as `forge work`.
    pub subject: String,
    /// Whether it works.
    pub health: Health,
    /// What was found, and how to fix it.
    pub text: String,
}

impl Finding {
    /// A finding.
    pub fn new(subject: impl ToString, health: Health, text: impl ToString) -> Self {
        Self { subject: subject.to_string(), health, text: text.to_string() }
    }

    /// A finding that is a problem if the check failed.
    pub fn of(subject: impl ToString, checked: Result<impl ToString, impl ToString>) -> Self {
        match checked {
            Ok(text) => Self::new(subject, Health::Ok, text),
            Err(problem) => Self::new(subject, Health::Problem, problem),
        }
    }
}

impl Fleet {
    /// Like [`Fleet::check_supports`], for someone who will not wait for the first host to be
    /// added.
    pub fn check_can_start(&self, config: &EngineConfig, named: Option<&str>) -> Result<()> {
        if !config.engine.is_hosted() {
            return Ok(());
        }
        if self.hosts.is_empty() {
            return Err(ApiRefusal::ServerHasNoHost);
        }
        self.check_supports(config, named)
    }

    /// Refuses unless a team could start on some engine. The reason is the default engine's.
    pub fn check_can_start_any(&self) -> Result<()> {
        let check =
            |engine| self.check_can_start(&EngineConfig { engine, ..Default::default() }, None);
        Engine::hosted().map(check).find(Result::is_ok).unwrap_or(check(Engine::DEFAULT_HOSTED))
    }

    /// Whether a team could start: in each project, or with none yet, on any engine.
    pub fn findings(&self, projects: &[Project]) -> Vec<Finding> {
        if projects.is_empty() {
            return vec![Finding::of("teams", self.check_can_start_any().map(|()| "can start"))];
        }
        let lead = |project: &Project| {
            let config = self.lead_engine_config(project, EngineSelector::default(), None)?;
            project
                .governance(Restrictions::default(), &self.accounts())
                .check_clearance(&config)?;
            self.check_can_start(&config, self.required_host(project, None).as_deref())?;
            if project.fallback_account.is_some() {
                let fallback =
                    EngineConfig { account: project.fallback_account.clone(), ..config.clone() };
                self.check_can_start(&fallback, self.required_host(project, None).as_deref())?;
            }
            Ok::<_, ApiRefusal>(format!("can start, on {config}"))
        };
        let hosted = projects.iter().filter(|project| project.engine.is_hosted());
        hosted
            .map(|project| Finding::of(format!("teams in {}", project.name), lead(project)))
            .collect()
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
            let there = match name.as_str() {
                CLUSTER_HOST => "look in the log of `kedalio serve --cluster`",
                _ => "run `kedalio host` there, or `kedalio serve` if it is a server's own",
            };
            let remedy = format!("{there}, or `kedalio hosts remove {name}` here");
            let state =
                if self.is_online { Ok("online") } else { Err(format!("offline; {remedy}")) };
            findings.push(Finding::of(format!("host {name}"), state));
        }
        if !self.has_reported() {
            return findings;
        }
        let git = report.git_problem.as_ref().map_or(Ok("runs"), Err);
        findings.push(Finding::of(part("git"), git));
        findings.push(if settings.is_sandboxed {
            Finding::of(part("sandbox"), report.sandbox_problem.as_ref().map_or(Ok("works"), Err))
        } else {
            let text = format!("turned off; `kedalio hosts set {name} --sandbox on` turns it on");
            Finding::new(part("sandbox"), Health::Note, text)
        });
        // One engine is enough, unless a project needs another.
        let has_one = report.engines.iter().any(|engine| engine.problem.is_none());
        let missing = if has_one { Health::Note } else { Health::Problem };
        for EngineReport { engine, version, problem } in &report.engines {
            let health = if problem.is_some() { missing } else { Health::Ok };
            let text = problem.as_ref().or(version.as_ref()).map_or("", String::as_str);
            findings.push(Finding::new(part(engine.info().name), health, text));
        }
        findings.extend(report.accounts.iter().map(|account| {
            let text = format!("for {}, from the environment", account.engine);
            Finding::new(part(&format!("account {}", account.name)), Health::Ok, text)
        }));
        findings
    }
}
