//! The forms of texts. The core decides what it takes, and no pattern here refuses any of that.

use kedalio_core::limits::{NAME_BYTES_MAX, SCHEDULE_BYTES_MAX, TEXT_BYTES_MAX};
use serde_json::{Value, json};

use super::{add, named, reference};

const CONTROL: &str = r"\x00-\x1f\x7f-\x9f";
/// Spelled out, since no two dialects agree on `\s`.
const BLANK: &str = r"\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000";
const TEAM: &str = "[a-z0-9]{1,64}";
const COUNT: &str = "[1-9][0-9]{0,8}";
const DECIMALS: &str = r"(\.[0-9]{1,9}0*)?";
/// Of any script. A pattern that all dialects read cannot tell their letters from their signs.
const LETTER: &str = r"[A-Za-z0-9_]|[^\x00-\x9f]";

pub(super) fn describe(api: &mut Value) {
    for (name, form) in forms_of_types() {
        add(named(api, name), form);
    }
    for (name, mut form, fields) in kinds_of_strings() {
        form["type"] = json!("string");
        api["components"]["schemas"][name] = form;
        fields.split_whitespace().for_each(|field| retype(named(api, field), name));
    }
}

/// Those of the core's own types.
fn forms_of_types() -> [(&'static str, Value); 14] {
    [
        ("TeamId", whole(TEAM)),
        ("RunId", whole(&format!("{TEAM}-{COUNT}"))),
        ("RequestId", whole(&format!("{TEAM}-q{COUNT}"))),
        ("FollowUpId", whole(&format!("{TEAM}-f{COUNT}"))),
        ("Actor", whole(&format!("(owner|{TEAM}-{COUNT})"))),
        ("AssignmentId", json!({"pattern": "^[a-z0-9][a-z0-9-]{0,63}$", "not": {"const": "new"}})),
        ("Usd", whole(&format!("[0-9]+{DECIMALS}"))),
        ("Span", json!({"pattern": r"^\s*([0-9]+\s*[smhd]\s*)+$", "examples": ["1h30m"]})),
        ("Schedule", schedule()),
        ("Zone", json!({"examples": ["Europe/Rome"]})),
        ("Language", json!({"examples": ["en", "it"]})),
        ("TimeOfDay", json!({"examples": ["07:00"]})),
        ("Secret", whole(&format!(r"\ufeff*[{BLANK}]*[!-~]+[{BLANK}]*"))),
        ("SigningSecret", json!({"pattern": format!("[^{BLANK}]")})),
    ]
}

/// Those that the core keeps as plain strings, each with the fields and parameters of its kind.
fn kinds_of_strings() -> [(&'static str, Value, &'static str); 17] {
    let plain = format!("({LETTER})({LETTER}|[.-])*");
    let odd = format!(r"{CONTROL}{BLANK}~^:?*\[\\");
    let branch = format!("^[^{odd}./-]([^{odd}]*[^{odd}./])?$");
    let rule = format!(r"^\s*({LETTER}|[.*-])+(:\*)*\s*(\([\s\S]+\)\s*)?$");
    [
        (
            "Name",
            json!({
                "description": "A key, an id or a name that the caller chooses",
                "pattern": format!("^[^{CONTROL}]+$"), "maxLength": NAME_BYTES_MAX,
            }),
            "NewTeam.key NewTeam.host ChildSpec.key Extension.key Message.key NewFollowUp.key \
             RunNow.key NewAssignment.key NewAssignment.project NewAssignment.account \
             NewAssignment.model NewAssignment.host Hold.id Spend.id ModelCall.id ToolCall.id \
             ProjectChange.accounts ProjectChange.models",
        ),
        (
            "PlainName",
            json!({
                "description": "Letters, digits, `_`, and after the first of them `.` and `-`",
                "pattern": format!("^{plain}$"), "maxLength": NAME_BYTES_MAX, "examples": ["work"],
            }),
            "NewForge.name NewAccount.name NewHost.name",
        ),
        (
            "ProjectName",
            json!({
                "description": "Plain names with slashes between them",
                "pattern": format!("^{plain}(/{plain})*$"), "maxLength": NAME_BYTES_MAX,
                "examples": ["personal/site"],
            }),
            "ProjectChange.name",
        ),
        (
            "Text",
            // No `maxLength`, since a repeat of what is done is answered without reading it.
            json!({"description": format!("A text of at most {TEXT_BYTES_MAX} bytes")}),
            "Ending.summary Rest.summary RequestAnswer.note PassUp.note Published.problem \
             Release.problem",
        ),
        (
            "FilledText",
            json!({
                "description": format!("A text that is not blank, of at most {TEXT_BYTES_MAX} bytes"),
                // With so great a `maxLength` beside it, generators give up on the pattern.
                "pattern": format!("[^{BLANK}]"),
            }),
            "NewTeam.brief ChildSpec.brief NewFollowUp.brief NewAssignment.brief Message.text \
             ProposalEdits.brief",
        ),
        (
            "Label",
            json!({"description": "A title or a name that is not blank", "pattern": format!("[^{BLANK}]")}),
            "NewPull.title RunPull.title Price.model",
        ),
        (
            "AbsolutePath",
            json!({"description": "A path that starts with `/`", "pattern": "^/"}),
            "Context.worktree Context.cwd Context.home Context.runs_root Context.host_token \
             Context.links Place.cwd Place.links",
        ),
        (
            "Address",
            json!({
                "description": "A web address with no password. A token goes by http only to loopback",
                "pattern": r"^\s*[Hh][Tt][Tt][Pp][Ss]?:",
                "examples": ["https://forge.example"],
            }),
            "NewForge.url NewNtfy.url",
        ),
        (
            "Repository",
            json!({
                "description": "A repository's web address, or its absolute path on the server",
                "pattern": r"^\s*(/|[Hh][Tt][Tt][Pp][Ss]?:)",
            }),
            "ProjectChange.repository list_repository_branches.repository",
        ),
        (
            "CommitHash",
            json!({
                "description": "A commit's full hash",
                "pattern": "^[0-9a-fA-F]{40}([0-9a-fA-F]{24})?$",
            }),
            "NewTeam.start ChildSpec.start RefUpdate.commit Published.commit Release.commit \
             Merge.commit show_commit_diff.commit",
        ),
        (
            "BranchName",
            json!({
                "description": "A name that git takes for a branch",
                "pattern": branch,
                "not": {"pattern": r"\.\.|@\{"}, "maxLength": NAME_BYTES_MAX,
            }),
            "ProjectChange.base_branch NewPull.head NewPull.base list_commits.branch compare.base \
             compare.head show_branch_diff.base show_branch_diff.head",
        ),
        (
            "BranchPattern",
            json!({
                "description": "A branch's name, in which `*` stands for any text",
                "pattern": branch.replace("?*", "?"),
                "not": {"pattern": r"\.\.|@\{"}, "maxLength": NAME_BYTES_MAX,
            }),
            "ProjectChange.protected",
        ),
        (
            "RefName",
            json!({
                "description": "A ref's full name, such as `refs/heads/main`",
                "pattern": format!("^refs/[^{odd}]*[^{odd}./]$"),
                "not": {"pattern": r"\.\.|@\{"}, "maxLength": NAME_BYTES_MAX,
            }),
            "RefUpdate.name",
        ),
        (
            "Rule",
            json!({
                "description": "A rule that restricts, as `Tool` or `Tool(pattern)`",
                "pattern": rule, "examples": ["Bash(git push:*)"],
            }),
            "Delegation.ask Delegation.serious Delegation.deny Restrictions.ask \
             Restrictions.serious Restrictions.deny",
        ),
        (
            "Amount",
            dollars("Dollars as a decimal string, at most a billion", 9),
            "Hold.max Spend.cost Shortfall.needs Extension.cost",
        ),
        (
            "Cap",
            with(
                dollars("Dollars as a decimal string, above zero and at most a billion", 9),
                json!({"not": {"pattern": "^[0.]+$"}}),
            ),
            "BudgetSpec.cost ProposalEdits.cost",
        ),
        (
            "Rate",
            dollars("Dollars as a decimal string, at most a million", 6),
            "Rates.input Rates.output Rates.cache_read Rates.cache_write Rates.cache_write_1h \
             Price.search",
        ),
    ]
}

fn whole(pattern: &str) -> Value {
    json!({"pattern": format!("^{pattern}$")})
}

/// Up to and including the one with so many zeros.
fn dollars(description: &str, zeros: u8) -> Value {
    let pattern = format!(r"0*([0-9]{{1,{zeros}}}{DECIMALS}|10{{{zeros}}}(\.0+)?)");
    with(whole(&pattern), json!({"description": description}))
}

fn schedule() -> Value {
    let form = whole(&format!(r"[{BLANK}]*(@[A-Za-z]+|[!-~]+([{BLANK}]+[!-~]+){{4}})[{BLANK}]*"));
    with(form, json!({"maxLength": SCHEDULE_BYTES_MAX, "examples": ["0 8 * * 1-5"]}))
}

fn with(mut form: Value, more: Value) -> Value {
    add(&mut form, more);
    form
}

/// Has a string, a nullable one, or those of a list or a map, be of the kind that is named.
pub(super) fn retype(schema: &mut Value, kind: &str) {
    if let Some(entry) = schema.get_mut("items") {
        return retype(entry, kind);
    }
    if let Some(entry) = schema.get_mut("additionalProperties") {
        retype(entry, kind);
        return retype(&mut schema["propertyNames"], kind);
    }
    let choices = schema["oneOf"].as_array().into_iter().flatten();
    let description = choices.chain([&*schema]).find_map(|it| it.get("description")).cloned();
    *schema = match schema["type"].is_array() || schema["oneOf"].is_array() {
        true => json!({"oneOf": [reference(kind), {"type": "null"}]}),
        false => reference(kind),
    };
    add(schema, json!({"description": description}));
}
