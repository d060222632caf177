//! What must hold before anything is pushed: it passes screening, and the rules allow its edits.

use std::collections::{BTreeMap, BTreeSet};

use kedalio_api::{Client, EditRequest, EditScope};
use kedalio_core::{
    PushFinding, PushFindings, PushObstacle, PushedEdits, RequestId, RequestState, RestrictedEdit,
    RunId, Verdict,
};
use parking_lot::Mutex;

use crate::error::Result;
use crate::git::{Outgoing, Paths, Remote, WorkTree};
use crate::redactor::Redactor;

/// A path has at most 4 KiB, and the server takes 4 MiB.
const BYTES_AT_ONCE: usize = 1 << 20;
const FINDINGS_AT_ONCE: usize = 500;

/// The checks for one run's pushes.
#[derive(Clone, Copy)]
pub(crate) struct PushCheck<'a> {
    pub(crate) tree: &'a WorkTree,
    /// Has the host's token.
    pub(crate) client: &'a Client,
    pub(crate) secrets: &'a Redactor,
    pub(crate) ask: Ask<'a>,
}

/// When the owner is asked about findings.
#[derive(Clone, Copy)]
pub(crate) enum Ask<'a> {
    Now,
    Never,
    /// Once the agent has been told of them, and has not mended them. These are the ones that it knows.
    WhenRepeated(&'a Mutex<Vec<PushFinding>>),
}

/// What came of checking some objects.
#[derive(Debug, Default)]
pub(crate) struct Checked {
    /// Those that may be pushed.
    pub(crate) cleared: Vec<String>,
    /// Why the others may not.
    pub(crate) obstacles: Vec<PushObstacle>,
}

/// One run's restricted edits, and the objects that have them.
#[derive(Default)]
struct Question {
    edits: BTreeSet<RestrictedEdit>,
    merged: BTreeSet<RunId>,
    objects: BTreeSet<String>,
}

impl PushCheck<'_> {
    /// Both checks, for commits that go to the run's own branches.
    pub(crate) async fn commits(self, remote: &Remote, commits: &[String]) -> Result<Checked> {
        let secret_free = self.screen(remote, commits).await?;
        let outgoing = |object| Outgoing { object, replaces: None };
        let outgoing: Vec<_> = secret_free.cleared.into_iter().map(outgoing).collect();
        let mut checked = self.edits(&outgoing).await?;
        checked.obstacles.extend(secret_free.obstacles);
        Ok(checked)
    }

    /// Comes first, since the other check sends paths to the server.
    pub(crate) async fn screen(self, remote: &Remote, objects: &[String]) -> Result<Checked> {
        let mut checked = Checked::default();
        for (object, screening) in objects.iter().zip(remote.screen(objects, self.secrets).await?) {
            let obstacle = match screening.leak {
                Some(leak) => Some(leak),
                None => self.decide_findings(&screening.findings).await?,
            };
            match obstacle {
                Some(obstacle) => checked.add(obstacle),
                None => checked.cleared.push(object.clone()),
            }
        }
        Ok(checked)
    }

    async fn decide_findings(self, all: &[PushFinding]) -> Result<Option<PushObstacle>> {
        for findings in all.chunks(FINDINGS_AT_ONCE).map(<[_]>::to_vec) {
            let asks_owner = match self.ask {
                Ask::Now => true,
                Ask::Never => false,
                Ask::WhenRepeated(told) => {
                    let mut told = told.lock();
                    let subjects: BTreeSet<_> = told.iter().map(PushFinding::subject).collect();
                    let is_new = |finding: &&PushFinding| !subjects.contains(&finding.subject());
                    let new: Vec<_> = findings.iter().filter(is_new).cloned().collect();
                    let are_all_known = new.is_empty();
                    told.extend(new);
                    are_all_known
                }
            };
            let found = PushFindings { findings, asks_owner };
            let obstacle = self.client.decide_findings(&self.tree.run, &found).await?.obstacle;
            if obstacle.is_some() {
                return Ok(obstacle);
            }
        }
        Ok(None)
    }

    /// Has the edits decided. All that a run has changed in these objects shares one request.
    pub(crate) async fn edits(self, outgoing: &[Outgoing]) -> Result<Checked> {
        let scope = self.client.edit_scope(&self.tree.run).await?;
        let (mut denied, mut asked) = (Vec::new(), BTreeMap::<RunId, Question>::new());
        for outgoing in outgoing {
            let mut questions = self.questions(&scope, outgoing).await?;
            // Nobody is asked about an object that cannot be pushed anyway.
            if questions.iter().any(|(_, question)| question.is_denied()) {
                questions.retain(|(_, question)| question.is_denied());
                denied.append(&mut questions);
            }
            for (run, mut question) in questions {
                let shared = asked.entry(run).or_default();
                shared.edits.append(&mut question.edits);
                shared.merged.append(&mut question.merged);
                shared.objects.append(&mut question.objects);
            }
        }

        let cleared = outgoing.iter().map(|outgoing| outgoing.object.clone()).collect();
        let mut checked = Checked { cleared, obstacles: Vec::new() };
        for (run, question) in denied.into_iter().chain(asked) {
            let is_denied = question.is_denied();
            let Question { edits, merged, objects } = question;
            let paths = RestrictedEdit::summary(&Vec::from_iter(edits));
            let edits = PushedEdits { paths, merged };
            let ruling = self.client.decide_edits(&run, &edits).await?;
            // If a deny was lifted just now, the object's other edits are still to be decided.
            if ruling.verdict != Verdict::Allow || is_denied {
                checked.cleared.retain(|object| !objects.contains(object));
                // A path that the base has can hold a secret, which shortening it could split.
                let blanked = |path: &String| self.secrets.redact(path).into_owned();
                let paths: Vec<_> = edits.paths.iter().map(blanked).collect();
                checked.add(PushObstacle::of_edits(&paths, ruling));
            }
        }
        Ok(checked)
    }

    /// Ends when the request does. If the server cannot tell, it never ends.
    pub(crate) async fn end_of(self, request: &RequestId) {
        let request = EditRequest { request: request.clone() };
        while let Ok(request) = self.client.wait_for_edits(&self.tree.run, &request).await {
            if request.state != RequestState::Pending {
                return;
            }
        }
        std::future::pending().await
    }

    /// An object's restricted edits, by the run that made them.
    async fn questions(
        self,
        scope: &EditScope,
        outgoing: &Outgoing,
    ) -> Result<Vec<(RunId, Question)>> {
        let (store, object) = (&self.tree.store, &outgoing.object);
        // A run is under all the restrictions of those above it, so most pushes need no more.
        let edits = store.edits(scope, outgoing).await?;
        let suspect = self.restricted(&self.tree.run, edits, &BTreeSet::new()).await?;
        let suspect: Paths = suspect.into_iter().map(|edit| edit.path).collect();
        if suspect.is_empty() {
            return Ok(Vec::new());
        }

        let mut merged = BTreeSet::new();
        for run in scope.askers.iter().filter(|run| !scope.lineage.contains(run)) {
            if store.has_work_of(run, object, &suspect).await? {
                merged.insert(run.clone());
            }
        }
        let mut questions = Vec::new();
        for (author, paths) in store.attribute(scope, object, suspect).await? {
            let edits = self.restricted(&author, paths, &merged).await?;
            if !edits.is_empty() {
                let (merged, objects) = (merged.clone(), [object.clone()].into());
                questions.push((author, Question { edits, merged, objects }));
            }
        }
        Ok(questions)
    }

    async fn restricted(
        self,
        run: &RunId,
        paths: Paths,
        merged: &BTreeSet<RunId>,
    ) -> Result<BTreeSet<RestrictedEdit>> {
        let (mut restricted, mut paths) = (BTreeSet::new(), paths.into_iter().peekable());
        while paths.peek().is_some() {
            let (mut part, mut bytes) = (Vec::new(), 0);
            while let Some(path) = paths.next_if(|_| bytes < BYTES_AT_ONCE) {
                bytes += path.len() + r#""","#.len();
                part.push(path);
            }
            let edits = PushedEdits { paths: part, merged: merged.clone() };
            restricted.extend(self.client.check_edits(run, &edits).await?);
        }
        Ok(restricted)
    }
}

impl Checked {
    /// Commits with a common history often have the same obstacle.
    pub(crate) fn add(&mut self, obstacle: PushObstacle) {
        if !self.obstacles.contains(&obstacle) {
            self.obstacles.push(obstacle);
        }
    }
}

impl Question {
    fn is_denied(&self) -> bool {
        self.edits.iter().any(|edit| edit.verdict == Verdict::Deny)
    }
}
