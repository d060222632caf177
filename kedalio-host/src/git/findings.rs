//! Screens all that a push would newly send: for secrets, for files that missed their filter, and
//! for submodules that point nowhere.

use std::collections::{BTreeMap, BTreeSet};

use kedalio_core::{Digest, PushFinding, PushObstacle, pushed_path, truncate};

use super::edits::{Change, SUBMODULE_MODE};
use super::large_files;
use super::objects::{Known, NewObjects};
use super::remote::Remote;
use super::secrets::{LikelySecret, Screened, secret_in_name};
use super::store::GitStore;
use crate::error::Result;
use crate::redactor::Redactor;

const FINGERPRINT_DIGITS: usize = 16;
/// How many of the commits that a push is built on are compared with. Git lists the latest first.
const BOUNDARY_MAX: usize = 8;

/// What is wrong with pushing one object.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Screening {
    /// The value of one of the project's secrets, which nobody can pass.
    pub(crate) leak: Option<PushObstacle>,
    pub(crate) findings: Vec<PushFinding>,
}

impl Remote {
    pub(crate) async fn screen(
        &self,
        objects: &[String],
        secrets: &Redactor,
    ) -> Result<Vec<Screening>> {
        let asks = !secrets.is_empty() && !objects.is_empty();
        let known = if asks { self.seen().await? } else { self.remembered() };
        let mut screenings = Vec::new();
        for object in objects {
            let started = std::time::Instant::now();
            screenings.push(self.store.screen(object, &known, secrets).await?);
            tracing::debug!(microseconds = started.elapsed().as_micros(), "a push is screened");
        }
        Ok(screenings)
    }
}

impl GitStore {
    async fn screen(&self, tip: &str, known: &Known, secrets: &Redactor) -> Result<Screening> {
        let NewObjects { objects, mut boundary } = self.new_objects(tip, known).await?;
        boundary.truncate(BOUNDARY_MAX);
        let leak = |leak| Ok(Screening { leak: Some(leak), findings: Vec::new() });
        if let Some(found) = objects.iter().find_map(|(_, name)| secret_in_name(name, secrets)) {
            return leak(found);
        }
        if objects.is_empty() {
            return Ok(Screening::default());
        }

        let contents = async {
            let mut reader = self.read_objects(objects.iter().map(|(object, _)| object))?;
            let mut screened = Vec::new();
            for (_, path) in &objects {
                screened.push(self.screen_next(&mut reader, path, secrets).await?);
            }
            Ok(screened)
        };
        let commits: Vec<_> = [tip.to_owned()].into_iter().chain(boundary.clone()).collect();
        let paths: BTreeSet<_> = objects.iter().map(|(_, path)| path.as_str()).collect();
        let (screened, filters, mut findings) = tokio::try_join!(
            contents,
            self.filters_at(&commits, &paths),
            self.unknown_submodule_commits(tip, &boundary)
        )?;

        let (mut likely, mut unfiltered) = (Vec::new(), BTreeMap::new());
        for ((id, path), screened) in objects.iter().zip(screened) {
            let Screened { kind, value_of, likely: mut found, is_pointer } = screened;
            let (shown, object) = (pushed_path(path), format!("{id:.12}"));
            match (value_of.map(str::to_owned), kind.as_str()) {
                (None, _) => {}
                (Some(secret), "blob") => {
                    return leak(PushObstacle::SecretInFile { secret, path: shown });
                }
                (Some(secret), "tree") => {
                    return leak(PushObstacle::SecretInName {
                        secret, name: format!("{shown}/…")
                    });
                }
                (Some(secret), _) => return leak(PushObstacle::SecretInMessage { secret, object }),
            }
            let is_file = kind == "blob";
            if let Some(filter) = filters.get(path).filter(|_| is_file)
                && !(filter == large_files::FILTER && is_pointer)
            {
                unfiltered.insert(shown.clone(), truncate(filter, 100).into_owned());
            }
            if is_file && !is_pointer && found.is_empty() && self.is_new_env(path, &boundary).await
            {
                found.push(LikelySecret { rule: "env-file", line: 1, value: id.clone().into() });
            }
            let place = if is_file { shown } else { object };
            likely.extend(found.into_iter().map(|secret| ((is_file, place.clone()), secret)));
        }
        findings.extend(
            unfiltered
                .into_iter()
                .map(|(path, filter)| PushFinding::UnfilteredFile { path, filter }),
        );

        // The latest version of a file comes first, and its lines are those that the agent sees.
        let mut seen = BTreeSet::new();
        likely.retain(|(place, secret)| seen.insert((place.clone(), secret.value.clone())));
        self.keep_added(&mut likely, &boundary).await;
        let salt = if likely.is_empty() { Vec::new() } else { self.salt()? };
        for ((is_file, place), LikelySecret { rule, line, value }) in likely {
            let fingerprint = Digest::of(&(&salt, value)).as_str()[..FINGERPRINT_DIGITS].to_owned();
            let rule = rule.to_owned();
            findings.push(match is_file {
                true => PushFinding::LikelySecretInFile { rule, path: place, line, fingerprint },
                false => PushFinding::LikelySecretInMessage { rule, object: place, fingerprint },
            });
        }
        Ok(Screening { leak: None, findings })
    }

    /// Whether it is a `.env` file of the kind that stays on one machine, and no base has it.
    async fn is_new_env(&self, path: &str, bases: &[String]) -> bool {
        let name = path.rsplit('/').next().unwrap_or_default();
        let mut is_new = name == ".env" || name.starts_with(".env.") && name.ends_with(".local");
        for base in bases {
            let find = || self.git("cat-file").args(["-e", &format!("{base}:{path}")]).run();
            is_new = is_new && find().await.is_err();
        }
        is_new
    }

    /// The submodules that `tip` moves to a commit which the host has not fetched. A commit that an
    /// agent made in one is only in its tree, so nobody could check the branch out.
    async fn unknown_submodule_commits(
        &self,
        tip: &str,
        bases: &[String],
    ) -> Result<Vec<PushFinding>> {
        let mut moved: Option<BTreeSet<_>> = None;
        for base in bases {
            let changes = self.changes(Some(base), tip).await?.into_iter();
            let links = changes.filter(|change| change.after.mode == SUBMODULE_MODE);
            let links = links.map(|Change { name, after, .. }| (name, after.object)).collect();
            let links = moved.map_or_else(|| BTreeSet::clone(&links), |moved| &moved & &links);
            if links.is_empty() {
                return Ok(Vec::new());
            }
            moved = Some(links);
        }
        let mut findings = Vec::new();
        for (name, commit) in moved.unwrap_or_default() {
            if !self.has_below("refs/modules", &commit).await? {
                let path = pushed_path(&String::from_utf8_lossy(&name));
                findings.push(PushFinding::UnknownSubmoduleCommit { path, commit });
            }
        }
        Ok(findings)
    }
}
