//! A project's Rules tab: an editor that lints the rules and tries a call as one types.

use kedalio_api::{
    Project, ProjectChange, RuleDraft, RuleEdit, RuleFinding, TrialCall, TrialPart, TrialResult,
};
use kedalio_core::{Call, LintKind, Verdict};
use kedalio_text::t;
use maud::{Markup, html};
use serde_json::json;

use super::{SEEN, Tab, check_unchanged, fingerprint, seen_field};
use crate::ui::{self, Form, Page, PageResult, Path, Tone};
use crate::{labels, requests};

/// Fields are named as findings name their lists, such as `delegation.allow`.
const DELEGATION: &str = "delegation";
const OWNERS: &str = "rules";
/// The tools that can be tried, with the input that rules read.
const TOOLS: [(&str, &str); 4] =
    [("Bash", "command"), ("Read", "file_path"), ("Edit", "file_path"), ("WebFetch", "url")];
const ROWS_MAX: usize = 14;

pub(super) async fn show(page: Page, Path(name): Path<String>) -> PageResult {
    let project = page.service.projects().get(&page.caller, &name).await?;
    let saved = RuleDraft::of(&project);
    let mut form = Form::with([(SEEN, fingerprint(&saved))]);
    for (group, lists) in [(DELEGATION, saved.delegation), (OWNERS, saved.rules)] {
        for (list, lines) in lists {
            form.set(&format!("{group}.{list}"), lines.join("\n"));
        }
    }
    screen(&page, &project, &form).await
}

/// The editor's markup for what is typed so far, which the script fetches on each pause.
pub(super) async fn review(page: Page, Path(name): Path<String>, form: Form) -> PageResult<Markup> {
    editor(&page, &page.service.projects().get(&page.caller, &name).await?, &form).await
}

pub(super) async fn add_defaults(page: Page, Path(name): Path<String>) -> PageResult {
    let address = Tab::Rules.address(&name);
    let change = ProjectChange { name, add_default_rules: true, ..ProjectChange::default() };
    page.service.projects().change(&page.caller, change).await?;
    Ok(ui::redirect_saved(address))
}

pub(super) async fn save(page: Page, Path(name): Path<String>, mut form: Form) -> PageResult {
    let project = page.service.projects().get(&page.caller, &name).await?;
    if form.is_filled("try") {
        return screen(&page, &project, &form).await;
    }
    let draft = draft(&form);
    for (group, lists) in [(DELEGATION, &draft.delegation), (OWNERS, &draft.rules)] {
        for (list, lines) in lists.clone() {
            form.check(&page, &format!("{group}.{list}"), RuleEdit::replacing([(list, lines)]));
        }
    }
    let findings = page.service.projects().lint_rules(&page.caller, &draft)?;
    for broken in findings.iter().filter(|finding| finding.kind == LintKind::Invalid) {
        form.set_error(&broken.list, t!(page, "rules-fix-first"));
    }
    let saved = RuleDraft::of(&project);
    if form.is_valid() {
        check_unchanged(&mut form, &saved);
    }
    // The service merges this edit under its lock, so a rule saved since the read above stays.
    let saving = async {
        let change = ProjectChange { name: name.clone(), ..draft.change_from(&saved)? };
        page.service.projects().change(&page.caller, change).await
    };
    if form.submit(saving).await.is_some() {
        return Ok(ui::redirect_saved(Tab::Rules.address(&name)));
    }
    screen(&page, &project, &form).await
}

fn draft(form: &Form) -> RuleDraft {
    let lists = |group: &str| {
        let lines = |list| {
            let typed = form.all(&format!("{group}.{list}")).pop()?;
            Some((list, typed.lines().map(str::to_owned).collect()))
        };
        Verdict::ALL.into_iter().filter_map(lines).collect()
    };
    RuleDraft { delegation: lists(DELEGATION), rules: lists(OWNERS) }
}

async fn screen(page: &Page, project: &Project, form: &Form) -> PageResult {
    let address = Tab::Rules.address(&project.name);
    let editor = editor(page, project, form).await?;
    Ok(Tab::Rules.screen(page, project).form(form).render(html! {
        @if project.offer_of_defaults().is_some() {
            form.card.calling.stack.tight method="post" action={ (address) "/defaults" } {
                h2 { (t!(page, "rules-defaults-offer")) }
                p.muted { (t!(page, "rules-defaults-offer-advice")) }
                .actions { button { (t!(page, "rules-defaults-take")) } }
            }
        }
        form.stack method="post" action=(address) data-preview={ (address) "/review" }
            data-target="editor" {
            (form.error_notice(page))
            (seen_field(form))
            .stack #editor { (editor) }
            .actions { button.primary { (t!(page, "rules-save")) } }
        }
    }))
}

async fn editor(page: &Page, project: &Project, form: &Form) -> PageResult<Markup> {
    let draft = draft(form);
    let written = draft.clone().without_defaults_of(project);
    let findings = page.service.projects().lint_rules(&page.caller, &written)?;
    let defaults = Vec::from_iter(project.closed_sandbox_rules()).join(", ");
    // Serious rules belong with the owner's, but a delegation that has some must not lose them.
    let is_offered =
        |list: &Verdict| *list != Verdict::Serious || draft.delegation.contains_key(list);
    let delegated: Vec<_> = Verdict::ALL.into_iter().filter(is_offered).collect();
    let trial = trial(page, &project.name, form, draft).await;
    Ok(html! {
        section.card.stack {
            h2 { (t!(page, "rules-try")) }
            .trial {
                (form.field("tool", t!(page, "rules-tool")).select(TOOLS.map(|(tool, _)| (tool, tool))))
                (form.field("subject", t!(page, "rules-subject"))
                    .placeholder("pnpm test && git push origin main").mono().input())
                button name="try" value="on" { (t!(page, "rules-try-button")) }
            }
            .stack #tried role="status" { (trial) }
        }
        .columns {
            section.card.stack {
                h2 { (t!(page, "rules-delegation")) }
                p.muted { (t!(page, "rules-delegation-hint")) }
                @if !defaults.is_empty() {
                    p.muted { (t!(page, "rules-closed-sandbox-only")) " " (ui::code(&defaults)) }
                }
                @for list in delegated { (list_field(page, form, DELEGATION, list, &findings)) }
            }
            section.card.stack {
                h2 { (t!(page, "rules-owners")) }
                p.muted { (t!(page, "rules-owners-hint")) }
                @for list in [Verdict::Ask, Verdict::Serious, Verdict::Deny] {
                    (list_field(page, form, OWNERS, list, &findings))
                }
            }
        }
    })
}

pub(super) fn list_field(
    page: &Page,
    form: &Form,
    group: &str,
    list: Verdict,
    all: &[RuleFinding],
) -> Markup {
    let (label, example) = match list {
        Verdict::Allow => (t!(page, "rules-list-allow"), "Bash(pnpm test:*)"),
        Verdict::Ask => (t!(page, "rules-list-ask"), "Edit(/package.json)"),
        Verdict::Serious => (t!(page, "rules-list-serious"), "Bash(npm publish:*)"),
        Verdict::Deny => (t!(page, "rules-list-deny"), "Read(.env)"),
    };
    let (name, id) = (format!("{group}.{list}"), format!("{group}-{list}"));
    let rows = (form.text(&name).lines().count() + 1).clamp(2, ROWS_MAX);
    html! {
        div {
            (form.field(&name, label).id(&id).placeholder(t!(page, "rules-example", rule = example))
                .mono().textarea(rows as u32))
            .findings id={ (id) "-findings" } role="status" {
                @for found in all.iter().filter(|found| found.list == name) { (finding(page, found)) }
            }
        }
    }
}

fn finding(page: &Page, RuleFinding { line, kind, message, fix, .. }: &RuleFinding) -> Markup {
    let (tone, label) = match kind {
        LintKind::Invalid => (Tone::Bad, t!(page, "rules-invalid")),
        LintKind::TooBroad => (Tone::Bad, t!(page, "rules-too-broad")),
        LintKind::NeverMatches | LintKind::NotPortable => {
            (Tone::Warn, t!(page, "rules-never-matches"))
        }
        LintKind::Shadowed => (Tone::Warn, t!(page, "rules-shadowed")),
        LintKind::Repeated => (Tone::Warn, t!(page, "rules-repeated")),
    };
    html! {
        p {
            (ui::badge(tone, label)) " " strong { (t!(page, "rules-line", line = *line)) } " "
            (with_code(&page.message(message))) "; " (with_code(&page.message(fix))) "."
        }
    }
}

/// The linter quotes rules in backticks.
fn with_code(message: &str) -> Markup {
    html! {
        @for (index, piece) in message.split('`').enumerate() {
            @if index % 2 == 1 { (ui::code(piece)) } @else { (ui::text(piece)) }
        }
    }
}

async fn trial(page: &Page, project: &str, form: &Form, draft: RuleDraft) -> Markup {
    let tool = TOOLS.into_iter().find(|(tool, _)| *tool == form.text("tool"));
    let Some(((tool, input), subject)) = tool.zip(form.optional("subject")) else {
        return html! { p.muted { (t!(page, "rules-try-hint")) } };
    };
    let trial = TrialCall { call: Call::new(tool, json!({ input: subject })), draft: Some(draft) };
    match page.service.projects().try_call(&page.caller, project, &trial).await {
        Ok(tried) => verdict(page, &tried),
        Err(error) => {
            let why = page.paragraph(&error);
            ui::notice(Tone::Warn, html! { p { (t!(page, "rules-untried")) } (why) })
        }
    }
}

fn verdict(page: &Page, TrialResult { verdict, parts }: &TrialResult) -> Markup {
    let (tone, outcome) = match verdict {
        Verdict::Allow => (Tone::Good, t!(page, "rules-would-allow")),
        Verdict::Ask => (Tone::Warn, t!(page, "rules-would-ask")),
        Verdict::Serious => (Tone::Bad, t!(page, "rules-would-be-serious")),
        Verdict::Deny => (Tone::Bad, t!(page, "rules-would-deny")),
    };
    html! {
        .notice.(tone.class()) { strong { (outcome) } }
        ul.parts {
            @for TrialPart { verdict, reason } in parts {
                li {
                    (labels::verdict_badge(page, *verdict))
                    div { (ui::code(&reason.part)) p.muted.small { (requests::reason(page, reason)) } }
                }
            }
        }
    }
}
