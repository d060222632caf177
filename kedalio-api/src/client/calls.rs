//! The client's methods, one for each call of the API that hosts and the command line make.

use std::time::Duration;

use kedalio_core::{
    CheckResult, ChildSpec, Connection, ConnectionRuling, Delay, Extension, FollowUp, FollowUpId,
    InboxEntry, RefusedConnection, Request, RequestId, Restrictions, Ruling, RunId, RunView,
    TeamId, TeamView, ToolCall,
};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;

use super::{Client, LONG_POLL, Reply};
use crate::conversation::{NewSteps, Step};
use crate::{
    AccountAccess, Allowance, Checks, Claim, ClaimedRun, DelayReport, EndTurn, Ending, Failing,
    ForgeAccess, HostReport, HostRuns, Items, MarkRead, ModelCall, NewFollowUp, NewMessage,
    NewTeam, PassUp, Project, ProjectChange, Pull, Push, PushReport, Release, RequestAnswer,
    RuleEdit, RunPull, RunSecrets, Shortfall, Spend, StartedRun, StartedTeam, TeamIds,
    TranscriptPart, UsageLimit, WaitResult,
};

/// With the owner's token.
impl Client {
    /// Adds a project.
    pub async fn add_project(&self, project: &ProjectChange) -> Reply<Project> {
        self.post("/projects", project).await
    }

    /// Changes the project that `change` names.
    pub async fn change_project(&self, change: &ProjectChange) -> Reply<Project> {
        self.patch("/projects", change).await
    }

    /// Edits the owner's rules for everything.
    pub async fn edit_rules(&self, edit: &RuleEdit) -> Reply<Restrictions> {
        self.patch("/rules", edit).await
    }

    /// Starts a team.
    pub async fn start_team(&self, team: &NewTeam) -> Reply<StartedTeam> {
        self.post("/teams", team).await
    }

    /// A team with all its runs.
    pub async fn team(&self, team: &TeamId) -> Reply<TeamView> {
        self.get(&format!("/teams/{team}")).await
    }

    /// The requests that wait for an answer.
    pub async fn pending_requests(&self) -> Reply<Vec<Request>> {
        self.all_requests("state=pending").await
    }

    /// Every page of the requests that a query names, the newest first.
    pub async fn all_requests(&self, query: &str) -> Reply<Vec<Request>> {
        let mut requests = Vec::<Request>::new();
        loop {
            let before = requests.last().map(|last| format!("&before={}", last.id));
            let page =
                self.list(&format!("/requests?{query}{}", before.unwrap_or_default())).await?;
            if page.is_empty() {
                return Ok(requests);
            }
            requests.extend(page);
        }
    }
}

/// With a host's token.
impl Client {
    /// Says what this host can run.
    pub async fn report_host(&self, report: &HostReport) -> Reply<()> {
        self.put::<IgnoredAny>("/host", report).await.map(drop)
    }

    /// The runs that need this host. Waits a while for the list to differ from the one `seen`.
    pub async fn host_runs(&self, report: &HostReport, seen: Option<&str>) -> Reply<HostRuns> {
        let query = [("instance", report.instance.as_deref()), ("seen", seen)];
        let path = format!("/host/runs?wait={LONG_POLL}");
        self.call(|| self.request(reqwest::Method::GET, &path).query(&query)).await
    }

    /// Those of these teams that the server does not have.
    pub async fn unknown_teams(&self, teams: &TeamIds) -> Reply<TeamIds> {
        self.post("/host/unknown-teams", teams).await
    }

    /// Says that this host shuts down.
    pub async fn leave(&self) -> Reply<()> {
        self.delete::<IgnoredAny>("/host").await.map(drop)
    }

    /// Takes a run, or takes it again after a restart.
    pub async fn claim(&self, run: &RunId, claim: &Claim) -> Reply<ClaimedRun> {
        self.post(&format!("/runs/{run}/claim"), claim).await
    }

    /// The forge and token for a run's repository, unless that is local.
    pub async fn forge_access(&self, run: &RunId) -> Reply<Option<ForgeAccess>> {
        self.get(&format!("/runs/{run}/forge")).await
    }

    /// The key of a run's account, if that is in the vault.
    pub async fn account_access(&self, run: &RunId) -> Reply<Option<AccountAccess>> {
        self.get(&format!("/runs/{run}/account")).await
    }

    /// The secrets of a run's project, also after the run's end.
    pub async fn run_secrets(&self, run: &RunId) -> Reply<RunSecrets> {
        self.get(&format!("/runs/{run}/secrets")).await
    }

    /// Says what came of pushing a run's work.
    pub async fn report_push(&self, run: &RunId, report: &PushReport) -> Reply<()> {
        self.command(&format!("/runs/{run}/published"), report).await
    }

    /// Says what came of the check that a lead waits for.
    pub async fn report_check(&self, run: &RunId, result: &CheckResult) -> Reply<RunView> {
        self.post(&format!("/runs/{run}/checked"), result).await
    }

    /// Has the pull request of a lead that is done opened, now that its work is pushed.
    pub async fn submit(&self, run: &RunId) -> Reply<()> {
        self.command(&format!("/runs/{run}/submit"), &json!({})).await
    }

    /// Completes the end of a run whose processes are gone.
    pub async fn release(&self, run: &RunId, release: &Release) -> Reply<()> {
        self.command(&format!("/runs/{run}/release"), release).await
    }
}

/// With the token of the run or of an ancestor, or the owner's.
impl Client {
    /// One run.
    pub async fn run(&self, run: &RunId) -> Reply<RunView> {
        self.get(&format!("/runs/{run}")).await
    }

    /// A run and everything below it.
    pub async fn tree(&self, run: &RunId) -> Reply<Vec<RunView>> {
        self.list(&format!("/runs/{run}/tree")).await
    }

    /// Starts a child out of the run's budget.
    pub async fn start_child(&self, run: &RunId, child: &ChildSpec) -> Reply<StartedRun> {
        self.post(&format!("/runs/{run}/children"), child).await
    }

    /// Has a tool call decided. That may open a request.
    pub async fn decide(&self, run: &RunId, call: &ToolCall) -> Reply<Ruling> {
        self.post(&format!("/runs/{run}/calls"), call).await
    }

    /// Has a connection decided. That may open a request, which nothing waits for.
    pub async fn decide_connection(
        &self,
        run: &RunId,
        connection: &Connection,
    ) -> Reply<ConnectionRuling> {
        self.post(&format!("/runs/{run}/connections"), connection).await
    }

    /// Lists a connection that the host has refused for a cause other than the rules.
    pub async fn report_refusal(&self, run: &RunId, refused: &RefusedConnection) -> Reply<()> {
        self.command(&format!("/runs/{run}/connections/refused"), refused).await
    }

    /// Has a push decided by its refs. That may open a request.
    pub async fn decide_push(&self, run: &RunId, push: &Push) -> Reply<Ruling> {
        self.post(&format!("/runs/{run}/pushes"), push).await
    }

    /// Says that a push has arrived.
    pub async fn push_landed(&self, run: &RunId, push: &Push) -> Reply<()> {
        self.command(&format!("/runs/{run}/pushes/landed"), push).await
    }

    /// Opens a pull request from the run's own branch, or finds the one that is open.
    pub async fn open_pull(&self, run: &RunId, pull: &RunPull) -> Reply<Pull> {
        self.post(&format!("/runs/{run}/pull"), pull).await
    }

    /// The rules that restrict what the run reads, as they are now.
    pub async fn hidden_paths(&self, run: &RunId) -> Reply<kedalio_core::HiddenPaths> {
        self.get(&format!("/runs/{run}/hidden-paths")).await
    }

    /// What the run's rules say to some calls, with no request opened.
    pub async fn check(&self, run: &RunId, checks: &Checks) -> Reply<Vec<Ruling>> {
        Ok(self.post::<Items<_>>(&format!("/runs/{run}/checks"), checks).await?.items)
    }

    /// Holds a model call's worst case, at the highest output limit that the run can afford.
    pub async fn hold_call(&self, run: &RunId, call: &ModelCall) -> Reply<Allowance> {
        self.post(&format!("/runs/{run}/model-calls"), call).await
    }

    /// Says that the run's subscription is at its usage limit, and waits a while for the reset.
    pub async fn usage_limit(&self, run: &RunId, limit: &UsageLimit) -> Reply<RunView> {
        self.post(&format!("/runs/{run}/usage-limit?wait={LONG_POLL}"), limit).await
    }

    /// Books a cost, and settles the hold with the same id.
    pub async fn spend(&self, run: &RunId, spend: &Spend) -> Reply<()> {
        self.command(&format!("/runs/{run}/spend"), spend).await
    }

    /// Says that the run cannot afford its next call, and waits a while for money to come back.
    pub async fn shortfall(&self, run: &RunId, shortfall: &Shortfall) -> Reply<RunView> {
        self.post(&format!("/runs/{run}/shortfall?wait={LONG_POLL}"), shortfall).await
    }

    /// The run's unread messages.
    pub async fn inbox(&self, run: &RunId) -> Reply<Vec<InboxEntry>> {
        self.list(&format!("/runs/{run}/inbox")).await
    }

    /// Marks messages as read.
    pub async fn mark_read(&self, run: &RunId, read: &MarkRead) -> Reply<()> {
        self.command(&format!("/runs/{run}/inbox/read"), read).await
    }

    /// Waits a while for a message, if anybody is left who could write.
    pub async fn wait(&self, run: &RunId) -> Reply<WaitResult> {
        self.post(&format!("/runs/{run}/wait?wait={LONG_POLL}"), &json!({})).await
    }

    /// Says that the agent's turn is over. The run then has messages, waits, or is ending.
    pub async fn end_turn(&self, run: &RunId, end: &EndTurn) -> Reply<RunView> {
        self.post(&format!("/runs/{run}/rest"), end).await
    }

    /// Ends the run, and leaves its children working.
    pub async fn finish(&self, run: &RunId, ending: &Ending) -> Reply<()> {
        self.command(&format!("/runs/{run}/finish"), ending).await
    }

    /// Ends the run as failed, and says why.
    pub async fn fail(&self, run: &RunId, failing: &Failing) -> Reply<()> {
        self.command(&format!("/runs/{run}/fail"), failing).await
    }

    /// Says what holds the run up, or that nothing does any more.
    pub async fn report_delay(&self, run: &RunId, delay: Option<Delay>) -> Reply<()> {
        self.command(&format!("/runs/{run}/delay"), &DelayReport { delay }).await
    }

    /// Stops the run and everything below it.
    pub async fn stop(&self, run: &RunId, ending: &Ending) -> Reply<()> {
        self.command(&format!("/runs/{run}/stop"), ending).await
    }

    /// Writes to a run.
    pub async fn message(&self, run: &RunId, message: &NewMessage) -> Reply<()> {
        self.command(&format!("/runs/{run}/messages"), message).await
    }

    /// Puts a question to the run above, or to the owner.
    pub async fn ask(&self, run: &RunId, question: &crate::NewQuestion) -> Reply<Request> {
        self.post(&format!("/runs/{run}/questions"), question).await
    }

    /// Adds steps to the run's conversation.
    pub async fn record_steps(&self, run: &RunId, steps: &NewSteps) -> Reply<()> {
        self.command(&format!("/runs/{run}/steps"), steps).await
    }

    /// Keeps a part of the run's transcript with the server. It takes a host's token.
    pub async fn keep_transcript(&self, run: &RunId, part: &TranscriptPart) -> Reply<()> {
        self.command(&format!("/runs/{run}/transcript"), part).await
    }

    /// The next parts of the run's transcript, after the first `skip`. It takes a host's token.
    pub async fn transcript(&self, run: &RunId, skip: u32) -> Reply<Vec<TranscriptPart>> {
        let parts: Items<_> = self.get(&format!("/runs/{run}/transcript?skip={skip}")).await?;
        Ok(parts.items)
    }

    /// The last steps of the run's conversation, the oldest first.
    pub async fn last_steps(&self, run: &RunId, limit: u32) -> Reply<Vec<Step>> {
        self.list(&format!("/runs/{run}/steps?limit={limit}")).await
    }

    /// The page of steps that follows the one numbered `after`, once there is any or `wait` is over.
    pub async fn steps_after(&self, run: &RunId, after: u32, wait: Duration) -> Reply<Vec<Step>> {
        self.list(&format!("/runs/{run}/steps?after={after}&wait={}", wait.as_secs_f64())).await
    }

    /// Gives a run more money or time.
    pub async fn fund(&self, run: &RunId, extension: &Extension) -> Reply<()> {
        self.command(&format!("/runs/{run}/fund"), extension).await
    }

    /// Restarts a run that ran out.
    pub async fn resume(&self, run: &RunId, extension: &Extension) -> Reply<()> {
        self.command(&format!("/runs/{run}/resume"), extension).await
    }

    /// Has the run resumed on a date, with a new brief.
    pub async fn follow_up(&self, run: &RunId, new: &NewFollowUp) -> Reply<FollowUp> {
        self.post(&format!("/runs/{run}/follow-ups"), new).await
    }

    /// Cancels a follow-up that has not fired.
    pub async fn cancel_follow_up(&self, id: &FollowUpId) -> Reply<FollowUp> {
        self.post(&format!("/follow-ups/{id}/cancel"), &json!({})).await
    }

    /// A request, after waiting a while for its end.
    pub async fn wait_for_request(&self, request: &RequestId) -> Reply<Request> {
        self.get(&format!("/requests/{request}?wait={LONG_POLL}")).await
    }

    /// A request, after waiting a while for its end. It is deferred if the owner takes too long.
    pub async fn await_answer(&self, request: &RequestId) -> Reply<Request> {
        self.post(&format!("/requests/{request}/wait?wait={LONG_POLL}"), &json!({})).await
    }

    /// Stops waiting for a request, which stays open. One that has just ended is returned as it is.
    pub async fn defer(&self, request: &RequestId) -> Reply<Request> {
        self.post(&format!("/requests/{request}/defer"), &json!({})).await
    }

    /// Answers a request.
    pub async fn answer(&self, request: &RequestId, answer: &RequestAnswer) -> Reply<()> {
        self.command(&format!("/requests/{request}/answer"), answer).await
    }

    /// Passes a request to the next holder.
    pub async fn pass_up(&self, request: &RequestId, pass: &PassUp) -> Reply<()> {
        self.command(&format!("/requests/{request}/pass"), pass).await
    }

    async fn list<T: DeserializeOwned>(&self, path: &str) -> Reply<Vec<T>> {
        Ok(self.get::<Items<T>>(path).await?.items)
    }

    async fn command(&self, path: &str, body: &impl Serialize) -> Reply<()> {
        self.post::<IgnoredAny>(path, body).await.map(drop)
    }
}
