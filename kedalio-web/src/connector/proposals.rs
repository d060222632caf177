//! Work that an agent proposes: its rows on Today, and the form that edits and approves it.

use kedalio_api::connector::{Proposal, ProposalEdits, ProposalState};
use kedalio_core::Usd;
use kedalio_text::invisible::spell_out;
use kedalio_text::{excerpt, t};
use maud::{Markup, html};

use crate::ui::{self, Form, Page, PageResult, Path, Section, Tone};

const TITLE_LENGTH: usize = 140;

pub(crate) fn list(page: &Page, proposals: &[Proposal]) -> Markup {
    html! {
        @if !proposals.is_empty() {
            ul.list #proposals {
                @for proposal in proposals {
                    @let title = ui::text(&excerpt(&proposal.work.brief, TITLE_LENGTH));
                    @let details = html! { .item-meta { (origin(page, proposal)) } };
                    @let badge = ui::badge(Tone::Warn, t!(page, "connector-proposal"));
                    @let link = ui::link_row(proposal.path(), title, details, badge);
                    li id={ "proposal-" (proposal.id) } { (link) }
                }
            }
        }
    }
}

pub(super) async fn show(page: Page, Path(id): Path<String>) -> PageResult {
    let proposal = page.service.connector().proposal(&page.caller, &id).await?;
    let form = Form::with([
        // What the owner cannot see must not reach the team, so hidden characters are spelled out.
        ("brief", proposal.work.brief.lines().map(spell_out).collect::<Vec<_>>().join("\n")),
        ("project", proposal.work.project.clone()),
        ("budget", page.typed_money(proposal.cost())),
    ]);
    screen(&page, &proposal, &form).await
}

pub(super) async fn approve(page: Page, Path(id): Path<String>, mut form: Form) -> PageResult {
    let (brief, project) = (form.required(&page, "brief"), form.required(&page, "project"));
    let edits = ProposalEdits { brief, project, cost: form.amount(&page, "budget") };
    let approval = page.service.connector().approve_proposal(&page.caller, &id, edits);
    if let Some(Proposal { team, .. }) = form.submit(approval).await {
        return Ok(ui::redirect(team.map_or("/".to_owned(), |team| format!("/teams/{team}"))));
    }
    screen(&page, &page.service.connector().proposal(&page.caller, &id).await?, &form).await
}

pub(super) async fn decline(page: Page, Path(id): Path<String>) -> PageResult {
    page.service.connector().decline_proposal(&page.caller, &id).await?;
    Ok(ui::redirect("/"))
}

async fn screen(page: &Page, proposal: &Proposal, form: &Form) -> PageResult {
    let projects = page.service.projects().list(&page.caller).await?;
    // Its own project is a choice even if it is gone, or the browser would pick another.
    let others =
        projects.iter().map(|project| &project.name).filter(|name| **name != proposal.work.project);
    let projects = [&proposal.work.project].into_iter().chain(others).map(|name| (name, name));
    let screen = page.subscreen(Section::Today, t!(page, "connector-proposal")).form(form);
    Ok(screen.subtitle(origin(page, proposal)).render(html! {
        @if proposal.state == ProposalState::Pending {
            (form.card(page, &proposal.path(), t!(page, "connector-proposal-approve"), html! {
                (form.field("brief", t!(page, "teams-brief-label"))
                    .hint(t!(page, "connector-proposal-hint")).required().textarea(12))
                .columns {
                    (form.field("project", t!(page, "teams-project")).select(projects))
                    (form.field("budget", t!(page, "teams-budget")).amount())
                }
            }))
            (ui::confirm_button(page, t!(page, "connector-proposal-decline"), t!(page, "connector-proposal-decline-warning"),
                format!("{}/decline", proposal.path()), t!(page, "connector-proposal-decline-confirm")))
        } @else {
            .card.stack {
                @if let Some(team) = &proposal.team {
                    p { a href={ "/teams/" (team.as_str()) } { (t!(page, "connector-proposal-approved")) } }
                } @else {
                    (ui::notice(Tone::Neutral, t!(page, "connector-proposal-declined")))
                }
                (ui::prose(&proposal.work.brief))
                (terms(page, &proposal.work.project, proposal.cost()))
                @if let Some(original) = &proposal.original {
                    details.folded #original {
                        summary { (t!(page, "connector-proposal-original")) }
                        (ui::prose(&original.brief))
                        (terms(page, &original.project, Proposal { work: original.clone(), ..proposal.clone() }.cost()))
                    }
                }
            }
        }
    }))
}

fn terms(page: &Page, project: &str, cost: Usd) -> Markup {
    html! { .item-meta.dotted { span { (ui::text(project)) } span { (page.money(cost)) } } }
}

fn origin(page: &Page, Proposal { by, work, at, .. }: &Proposal) -> Markup {
    let (name, project) = (by.as_str(), work.project.as_str());
    html! { (t!(page, "connector-proposal-by", name = name, project = project)) ", " (page.ago(*at)) }
}
