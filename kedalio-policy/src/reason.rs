//! Typed reasons: why one part of a call got its verdict.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{CallError, Verdict, messages};

/// One command that a call runs, or one file that it reads or writes, and how it was judged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// The strictest answer of the chain's levels, the owner's rules and the guards.
    pub verdict: Verdict,
    /// Where that answer came from.
    #[serde(flatten)]
    pub reason: Reason,
}

/// Why one part of a call got its verdict. Its `Display` is its `text`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "StoredReason")]
pub struct Reason {
    /// The command, file or tool that was judged.
    pub part: String,
    /// The level that decided, from 0 at the root. Absent for a guard or one of the owner's rules.
    pub level: Option<usize>,
    /// The rule that decided, as it was written. Absent when no rule did.
    pub rule: Option<String>,
    /// The reason, in English.
    pub text: String,
    /// The reason, for a program. Absent if it was stored with no kind, or with an unknown one.
    #[serde(flatten)]
    pub kind: Option<ReasonKind>,
    /// What another version stored and this one does not know, kept to be written back.
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Reason {
    /// A reason that comes from no level and no rule.
    pub fn new(part: impl Into<String>, kind: ReasonKind) -> Self {
        let (part, text) = (part.into(), kind.to_string());
        Self { part, level: None, rule: None, text, kind: Some(kind), unknown: Map::new() }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

#[derive(Deserialize)]
struct StoredReason {
    part: String,
    level: Option<usize>,
    rule: Option<String>,
    text: String,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl From<StoredReason> for Reason {
    fn from(StoredReason { part, level, rule, text, mut rest }: StoredReason) -> Self {
        let kind = ReasonKind::deserialize(&rest).ok();
        if let Ok(Value::Object(known)) = serde_json::to_value(&kind) {
            rest.retain(|name, _| !known.contains_key(name));
        }
        Self { part, level, rule, text, kind, unknown: rest }
    }
}

messages! {
    /// What decided a verdict. In JSON it is a stable `kind`, with its fields beside it.
    #[derive(Eq, Hash, Deserialize)]
    #[non_exhaustive]
    pub enum ReasonKind {
        MatchesRule { list: Verdict, owner: bool } => "matches {} {list} rule", whose(*owner);
        MayMatchRule { list: Verdict, owner: bool }
            => "could match {} {list} rule when it runs", whose(*owner);
        NoRule => "no rule covers this";
        NoRuleForVariable { variable: String } => "no rule covers this: it sets {variable}";
        NoRuleForFile { writes: bool, path: String } => "no rule covers this";
        NoRuleForUnknownFile { writes: bool, path: String }
            => "no rule covers this: the path is known only at run time";
        NoRuleForPush => "no rule covers this: it does more than move the run's own branch";
        Baseline => "the baseline covers this";
        AcceptEdits => "the mode acceptEdits covers this";
        FileOfCommand => "it is in the worktree, so it goes with its command";
        InnerCommand => "it goes with the command that runs it";
        NeedsNoRule => "this needs no rule";
        MoreParts { count: usize } => "more parts with this verdict are not listed: {count}";
        ProtectedBranch { branch: String } => "pushes to the protected branch {branch}";
        MayPushProtectedBranch
            => "could push to a protected branch; name the remote and the branch plainly";
        PushesAllRefs => "pushes every branch or tag";
        MayDeleteWorktree => "could delete the whole worktree, or more";
        DisablesSandbox => "turns a sandbox or its permissions off";
        UsesHostToken => "uses the host's token";
        TouchesHostToken => "touches the host's token";
        MayTouchHostToken => "could touch the host's token";
        TouchesOtherRun => "touches another run's files";
        MayTouchOtherRun => "could touch another run's files; name the path plainly";
        OpensRestrictedFile { list: Verdict, option: Option<String> }
            => "a search or a copy would open this file, which a rule in {list} names; {}",
                option.as_ref().map_or("name only the other files".to_owned(), |it| format!("leave it out with {it}"));
        ProtectedPath => "writes a protected path, which no allow rule covers";
        // A team gives these, when it settles a call that its rules would ask about.
        EngineNeverAsks { engine: String } => "is refused, since {engine} never asks";
        RecentlyDenied { request: String, note: Option<String> }
            => "was just denied in request {request}{}",
            note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        AllowedForSession { request: String } => "is allowed for the session by request {request}";
        AllowedOnce { request: String } => "is allowed once by request {request}";
        OpensHost => "a program tried to connect to this host; once it is allowed, the run's \
            programs can send anything there";
        NoOutsideNetwork { engine: String } => "is refused, since {engine} has no outside network";
        AlreadyAsked { request: String, note: Option<String> }
            => "was not allowed in request {request}{}",
            note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        TooManyHosts => "is refused with no request, since the run has asked for too many hosts";
        ..Uncertain(Uncertainty);
        ..Invalid(CallError);
    }

    /// Why a call's text does not tell what it will do. No `allow` rule covers such a call.
    #[derive(Copy, Eq, Hash, Deserialize)]
    #[non_exhaustive]
    pub enum Uncertainty {
        ShellSyntax => "it does not parse as a shell command";
        NulCharacter => "it holds a NUL character";
        DynamicProgram => "the program that it runs is known only at run time";
        DynamicScript => "the script that it runs is known only at run time";
        DynamicGitCommand => "its git command is known only at run time";
        RunsCommandOutput => "it runs what another command prints";
        RunsScriptFromInput => "it runs a script that it reads at run time";
        MayChangeCommand => "text known only at run time could change the command that it runs";
        MayAddCommand => "text known only at run time could add a command to it";
        MayDisableSandbox => "text known only at run time could turn the agent's sandbox off";
        MayPushAllRefs => "text known only at run time could make it push every branch or tag";
        RedefinesCommand => "it changes what the name of a command means";
        ChangesLaterCommands => "it changes what later commands mean";
        CommandInAssignedName => "it sets a variable whose name may hold a command";
        CommandInTestedName => "it tests a variable whose name may hold a command";
        CommandInDeclaration => "it declares a variable whose value could hold a command";
        CommandInArray => "it declares an array from text that could hold a command";
        CommandInArithmetic => "it does arithmetic on text that could hold a command";
        CommandInExpansion => "it expands text that could hold a command";
        CommandInRedirection => "bash expands the name after `>&` twice, so it could hold a command";
        ExpansionInBraces => "its braces spell an expansion";
        RecursiveFunction => "it calls a function that calls itself";
        TooManyExpansions => "it expands to more than can be followed";
        TooManyFunctions => "it defines more functions than can be followed";
        TooManyLinks => "it makes more links than can be followed";
        PatchWithoutFile => "the patch names no file";
        UrlWithoutHost => "its URL has no host";
    }
}

fn whose(owner: bool) -> &'static str {
    if owner { "the owner's" } else { "this" }
}
