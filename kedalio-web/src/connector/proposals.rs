//! Proposals: their lines in Today, and the form that approves one.

use kedalio_api::connector::{Proposal, ProposalEdits, ProposalState};

use crate::ui::*;

const TITLE_LENGTH: usize = 140;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/proposals/{id}", get(show).post(approve))
        .route("/proposals/{id}/decline", post(decline))
}

pub(crate) fn list(page: &Page, proposals: &[Proposal]) -> Markup {
    html! {
        @if !proposals.is_empty() {
            ul.list #proposals {
                @for proposal in proposals {
                    li id={ "proposal-" (proposal.id) } {
                        a.item href=(proposal.path()) {
                            .item-main {
                                span.item-title { (text(&excerpt(&proposal.work.brief, TITLE_LENGTH))) }
                                span.item-meta { (origin(page, proposal)) }
                            }
                            (badge(Tone::Warn, t!(page, "connector-proposal")))
                        }
                    }
                }
            }
        }
    }
}

async fn show(page: Page, Id(id): Id<String>) -> Shown {
    let proposal = page.service.proposal(&page.caller, &id).await?;
    let form = Form::with([
        // What the owner cannot see must not reach the team, so hidden characters are spelled out.
        ("brief", proposal.work.brief.lines().map(plain).collect::<Vec<_>>().join("\n")),
        ("project", proposal.work.project.clone()),
        ("budget", proposal.cost().to_string()),
    ]);
    screen(&page, &proposal, &form).await
}

async fn approve(page: Page, Id(id): Id<String>, mut form: Form) -> Shown {
    let (brief, project) = (form.required(&page, "brief"), form.required(&page, "project"));
    let edits = ProposalEdits { brief, project, cost: form.amount(&page, "budget") };
    if form.is_good() {
        match page.service.approve_proposal(&page.caller, &id, edits).await {
            Ok(Proposal { team, .. }) => {
                return Ok(go(team.map_or("/".to_owned(), |team| format!("/teams/{team}"))));
            }
            Err(error) => form.refuse(error),
        }
    }
    screen(&page, &page.service.proposal(&page.caller, &id).await?, &form).await
}

async fn decline(page: Page, Id(id): Id<String>) -> Shown {
    page.service.decline_proposal(&page.caller, &id).await?;
    Ok(go("/"))
}

async fn screen(page: &Page, proposal: &Proposal, form: &Form) -> Shown {
    let projects = page.service.projects(&page.caller).await?;
    // Its own project is a choice even if it is gone, or the browser would pick another.
    let others = projects.iter().map(|it| &it.name).filter(|it| **it != proposal.work.project);
    let projects = [&proposal.work.project].into_iter().chain(others).map(|name| (name, name));
    let screen = page.screen(Section::Today, t!(page, "connector-proposal")).form(form);
    let screen = screen.back("/", t!(page, "nav-today")).lead(origin(page, proposal));
    Ok(screen.show(html! {
        @if proposal.state == ProposalState::Pending {
            form.card.stack method="post" action=(proposal.path()) {
                (form.problem())
                (form.field("brief", t!(page, "teams-brief-label"))
                    .hint(t!(page, "connector-proposal-hint")).required().textarea(12))
                .columns {
                    (form.field("project", t!(page, "teams-project")).select(projects))
                    (form.field("budget", t!(page, "teams-budget")).amount())
                }
                .actions { button.primary { (t!(page, "connector-proposal-approve")) } }
            }
            (post_button(format!("{}/decline", proposal.path()), t!(page, "connector-proposal-decline")))
        } @else {
            .card.stack {
                @if let Some(team) = &proposal.team {
                    p { a href={ "/teams/" (team.as_str()) } { (t!(page, "connector-proposal-approved")) } }
                } @else {
                    (notice(Tone::Neutral, t!(page, "connector-proposal-declined")))
                }
                (prose(&proposal.work.brief))
            }
        }
    }))
}

fn origin(page: &Page, Proposal { by, work, at, .. }: &Proposal) -> Markup {
    let (name, project) = (by.as_str(), work.project.as_str());
    html! { (t!(page, "connector-proposal-by", name = name, project = project)) ", " (page.ago(*at)) }
}
