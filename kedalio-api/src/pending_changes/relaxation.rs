//! Relaxations: the ways in which a change of settings gives up a safeguard, and how each is found.

use std::collections::BTreeSet;

use kedalio_core::{DataClass, Restrictions, Verdict, messages};
use serde::Deserialize;
use serde_json::json;

use crate::Project;

/// The one restriction of a delegation that is in none of its lists.
const NO_BASELINE: &str = r#""baseline": false"#;

messages! {
    /// A safeguard that a change gives up.
    #[derive(Eq, PartialOrd, Ord, Deserialize, utoipa::ToSchema)]
    #[schema(as = Loosening)]
    pub enum Relaxation {
        /// A `serious` rule no longer applies. Making it a `deny` rule counts too, since that one
        /// could then be removed freely.
        SeriousRuleRemoved { rule: String } => "drops the serious rule {rule}";
        /// Pushing to a branch, or to those of a pattern, is no longer serious.
        BranchUnprotected { branch: String } => "leaves the branch {branch} unprotected";
        /// The repository's default branch has never been seen, and may no longer be protected.
        DefaultBranchUnprotected =>
            "may leave the default branch unprotected, which has never been read";
        /// A pull request goes into a protected branch, or into what may be an unseen default one.
        ProtectedMerge { branch: String } => "merges into the protected branch {branch}";
        /// A project's teams work on another repository.
        RepositoryChanged { repository: String } => "moves a project to {repository}";
        /// A repository's data may go to accounts with a lower clearance.
        DataClassLowered { from: DataClass, to: DataClass } => "treats {from} data as {to}";
        /// An account's key may be sent data of a higher class.
        ProviderChanged { url: String } => "sends an account's conversations to {url}";
        ClearanceRaised { to: DataClass } => "clears an account's key for {to} data";
        /// A project is gone, so its repository can be added again with none of its safeguards.
        ProjectRemoved => "removes a project, with its safeguards";
        /// A project's runs start with a command that no rule judges.
        SetupChanged { command: String } => "runs {command:?} with no rule to judge it";
        /// Another command decides whether a project's teams are done, and no rule judges it.
        CheckChanged { command: String } => "checks teams' work with {command:?}, with no rule to judge it";
        /// Nothing checks the work of a project's teams any more.
        CheckRemoved => "leaves teams' work unchecked";
        /// A host's agents run with no sandbox.
        SandboxOff => "turns a sandbox off";
        /// A project's runs share their host's network.
        NetworkOpened => "opens the network to a project's programs";
        /// A project's runs can read the owner's files.
        FilesOpened => "shows your files to a project's programs";
        /// A project's runs can reach one more service on the host or a private network.
        LocalServiceAdded { service: String } => "lets programs reach {service}";
        /// A project's runs can download from one more registry, whatever address it resolves to.
        RegistryAdded { url: String } => "lets programs download from {url}";
        /// A variable is new, or has another value. Too many run code, as `NODE_OPTIONS` does, for a
        /// list to name them all. That holds for a set-up command which is added later, too.
        VariableSet { name: String } =>
            "sets the variable {name}, which could run code or name a package host";
        /// A secret variable is new, or has another value.
        SecretSet { name: String } =>
            "sets the secret {name}, which could run code in the set-up command";
        /// An MCP server is new, or has another definition. No rule judges how it is started.
        McpServerSet { name: String } => "starts the MCP server {name} for a project's agents";
        /// A rule or an added directory lets programs reach any host, or files outside their tree.
        SandboxWidened { rule: String } => "widens the sandbox with {rule}";
        /// Teams may spend more in a day or in a month.
        CapRaised => "raises or removes a spending cap";
        /// One more machine is handed forges' tokens, with which it can push anywhere.
        HostAdded => "adds a host, which is handed forges' tokens";
        /// One more passkey can allow serious requests.
        PasskeyAdded => "adds a passkey";
        /// A passkey is gone. After the last one, none of the owner's changes waits any more.
        PasskeyRemoved => "removes a passkey";
        /// An `allow` rule is new.
        Allowed { rule: String } => "allows {rule}";
        /// An `ask` or `deny` rule is gone.
        RestrictionRemoved { rule: String } => "drops the restriction {rule}";
        /// A `!` rule cancels rules of its list that it may not have cancelled before.
        ExceptionMade { rule: String, is_serious: bool } => "makes the exception {rule}";
    }
}

impl Relaxation {
    /// Whether it could bypass a passkey. A wider `allow` cannot, since what is serious stays so.
    pub fn needs_passkey(&self) -> bool {
        match self {
            Self::Allowed { .. }
            | Self::RestrictionRemoved { .. }
            | Self::CheckChanged { .. }
            | Self::CheckRemoved => false,
            Self::ExceptionMade { is_serious, .. } => *is_serious,
            _ => true,
        }
    }

    /// What a project gives up when its settings go from `old` to `new`.
    pub(super) fn of_settings(old: &Project, new: &Project) -> Vec<Self> {
        let mut found = [Self::of_safeguards(old, new), Self::of_widening(old, new)].concat();
        if old.repository != new.repository {
            // The protected branches were those of the old repository.
            found.retain(|one| {
                !matches!(one, Self::BranchUnprotected { .. } | Self::DefaultBranchUnprotected)
            });
            found.push(Self::RepositoryChanged { repository: new.repository.clone() });
        }
        found
    }

    /// The safeguards that `kept` has and `new` lacks.
    pub(super) fn of_safeguards(kept: &Project, new: &Project) -> Vec<Self> {
        let serious = |project| rules_of(project, Verdict::Serious);
        let rules = missing_from(serious(kept), serious(new));
        // A pattern matches another's `*` only with a `*` of its own, so this is true for them too.
        let branches = kept.protected_branches().into_iter().filter(|name| !new.protects(name));
        let drops_unseen =
            kept.protects_unseen_branch() && new.protected.is_some() && !new.protects("*");
        let (from, to) = (kept.data_class, new.data_class);
        (rules.map(|rule| Self::SeriousRuleRemoved { rule }))
            .chain(Self::of_exceptions_in(kept, new, Verdict::Serious))
            .chain(branches.map(|branch| Self::BranchUnprotected { branch }))
            .chain(drops_unseen.then_some(Self::DefaultBranchUnprotected))
            .chain((to < from).then_some(Self::DataClassLowered { from, to }))
            .collect()
    }

    pub(super) fn of_widening(old: &Project, new: &Project) -> Vec<Self> {
        let only_in = |one, other, list| missing_from(rules_of(one, list), rules_of(other, list));
        let dropped = [Verdict::Ask, Verdict::Deny].map(|list| only_in(old, new, list));
        // A default that the owner makes their own now counts outside a closed sandbox too.
        let adopted = old
            .closed_sandbox_rules()
            .map(str::to_owned)
            .filter(|rule| new.delegation_in_any_sandbox().rules(Verdict::Allow).contains(rule));
        let has_baseline = |project: &Project| json!(project.delegation)["baseline"] != false;
        let baseline = (!has_baseline(old) && has_baseline(new)).then(|| NO_BASELINE.to_owned());
        let dropped = dropped.into_iter().flatten().chain(baseline);
        let setup = new.setup_command.clone().filter(|_| new.setup_command != old.setup_command);
        let check = new
            .check_command
            .clone()
            .map_or(Self::CheckRemoved, |command| Self::CheckChanged { command });
        (only_in(new, old, Verdict::Allow).chain(adopted).map(|rule| Self::Allowed { rule }))
            .chain(dropped.map(|rule| Self::RestrictionRemoved { rule }))
            .chain(Self::of_exceptions_in(old, new, Verdict::Ask))
            .chain(Self::of_exceptions_in(old, new, Verdict::Deny))
            .chain(setup.map(|command| Self::SetupChanged { command }))
            .chain((new.check_command != old.check_command).then_some(check))
            .chain(Self::of_sandbox(old, new))
            .collect()
    }

    fn of_sandbox(old: &Project, new: &Project) -> Vec<Self> {
        let (was, is) = (&old.sandbox, &new.sandbox);
        let services = is.local_services.iter().filter(|one| !was.local_services.contains(one));
        let rules = missing_from(new.delegation.past_sandbox(), old.delegation.past_sandbox());
        let variables =
            is.variables.iter().filter(|(name, it)| was.variables.get(*name) != Some(it));
        let servers =
            is.mcp_servers.iter().filter(|(name, it)| was.mcp_servers.get(*name) != Some(it));
        (services.map(|service| Self::LocalServiceAdded { service: service.to_string() }))
            .chain((is.is_network_open && !was.is_network_open).then_some(Self::NetworkOpened))
            .chain((is.are_files_open && !was.are_files_open).then_some(Self::FilesOpened))
            .chain(variables.map(|(name, _)| Self::VariableSet { name: name.clone() }))
            .chain(servers.map(|(name, _)| Self::McpServerSet { name: name.clone() }))
            .chain(rules.map(|rule| Self::SandboxWidened { rule }))
            .collect()
    }

    pub(super) fn of_rules(old: &Restrictions, new: &Restrictions) -> Vec<Self> {
        let dropped = |list| missing_from(old.rules(list), new.rules(list));
        let others = dropped(Verdict::Ask).chain(dropped(Verdict::Deny));
        let exceptions = [Verdict::Serious, Verdict::Ask, Verdict::Deny]
            .map(|list| Self::of_exceptions(old.rules(list), new.rules(list), list));
        (dropped(Verdict::Serious).map(|rule| Self::SeriousRuleRemoved { rule }))
            .chain(others.map(|rule| Self::RestrictionRemoved { rule }))
            .chain(exceptions.concat())
            .collect()
    }

    fn of_exceptions_in(old: &Project, new: &Project, list: Verdict) -> Vec<Self> {
        let delegated =
            Self::of_exceptions(old.delegation.rules(list), new.delegation.rules(list), list);
        [delegated, Self::of_exceptions(old.rules.rules(list), new.rules.rules(list), list)]
            .concat()
    }

    /// A `!` rule cancels those before it, so it is harmless only while the list just grows.
    fn of_exceptions(old: &[String], new: &[String], list: Verdict) -> Vec<Self> {
        let is_exception = |rule: &&String| {
            rule.split_once('(').is_some_and(|(_, pattern)| pattern.trim_start().starts_with('!'))
        };
        let exceptions = new.strip_prefix(old).unwrap_or(new).iter().filter(is_exception);
        let is_serious = list == Verdict::Serious;
        exceptions.map(|rule| Self::ExceptionMade { rule: rule.clone(), is_serious }).collect()
    }
}

fn rules_of(project: &Project, list: Verdict) -> impl Iterator<Item = &String> {
    project.delegation.rules(list).iter().chain(project.rules.rules(list))
}

/// The rules of `wanted` that `present` lacks.
fn missing_from<'a>(
    wanted: impl IntoIterator<Item = &'a String>,
    present: impl IntoIterator<Item = &'a String>,
) -> impl Iterator<Item = String> {
    let present: BTreeSet<_> = present.into_iter().collect();
    wanted.into_iter().filter(move |rule| !present.contains(rule)).cloned()
}
