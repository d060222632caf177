//! The demo's script: its project, its assignments and each agent's steps.

use std::path::Path;

use kedalio_api::{NewAssignment, NewTeam, NewWhen, ProjectChange, RuleEdit};
use kedalio_core::{BudgetSpec, Restrictions, Usd, Verdict};

use self::Step::{Ask, Edit, Gather, Read, Run, Say, Start, Try, Write};
use super::repository;

const PROJECT: &str = "demo/bakery";
const CHECK_LINKS: &str = "sh scripts/check-links";

/// The script for one agent.
#[derive(Debug)]
pub(super) struct Role {
    pub(super) brief: &'static str,
    /// The files that it may edit. With none, it has all of its parent's rules.
    pub(super) edits: &'static [&'static str],
    pub(super) steps: &'static [Step],
    /// Its summary when every step has succeeded.
    pub(super) done: &'static str,
    /// Its summary when one was refused or failed, before the reason.
    pub(super) undone: &'static str,
}

#[derive(Debug)]
pub(super) enum Step {
    Say(&'static str),
    /// Puts a question with these choices to the owner, and waits for the reply.
    Ask(&'static str, &'static [&'static str]),
    Read(&'static str),
    Write(&'static str, &'static str),
    /// In a file, replaces one text with another.
    Edit(&'static str, &'static str, &'static str),
    Run(&'static str),
    Start(&'static Role),
    /// Allows the children's requests until all have ended, and merges their branches.
    Gather,
    /// A step that the agent can do without.
    Try(&'static Step),
}

impl Role {
    pub(super) fn of(brief: &str) -> &'static Self {
        LEAD.subtree().into_iter().find(|role| role.brief == brief).unwrap_or(&FALLBACK)
    }

    /// This role, and all that it starts.
    pub(super) fn subtree(&'static self) -> Vec<&'static Self> {
        let below = self.steps.iter().flat_map(|step| match step {
            Start(child) => child.subtree(),
            _ => Vec::new(),
        });
        std::iter::once(self).chain(below).collect()
    }
}

/// Within half a minute, three of its children need the owner.
static LEAD: Role = Role {
    brief: "Get the bakery's site ready for the weekend.\n\nIt needs a menu in English and \
        Italian, a dark theme, working links and the right opening hours. It is done when the \
        link check passes.",
    edits: &[],
    steps: &[
        Read("README.md"),
        Say("These are four separate jobs, so I will hand each to an agent of its own."),
        Start(&LINKS),
        Start(&HOURS),
        Start(&MENU),
        Start(&THEME),
        Gather,
        Run(CHECK_LINKS),
    ],
    done: "Everyone's work is merged into my branch, and the link check passes.",
    undone: "The site is not ready yet.",
};

/// The lead can answer its first request. Only the owner can answer the second.
static LINKS: Role = Role {
    brief: "Mend the broken links, and clear out the old site",
    edits: &["/index.html", "/old-site/**"],
    steps: &[
        Say("First, let me see which links are broken."),
        Try(&Run(CHECK_LINKS)),
        Edit("index.html", "old-site/opening.html", "hours.html"),
        Run("git commit -am 'Link to the new opening hours'"),
        Run("git rm -r old-site"),
        Run("git commit -m 'Remove the old site'"),
    ],
    done: "I mended the link to the opening hours, and removed the old site.",
    undone: "The old site is still there.",
};

static HOURS: Role = Role {
    brief: "The live site says that we close at 31:00 on Sundays. Fix it on main",
    edits: &["/hours.html"],
    steps: &[
        Read("hours.html"),
        Say("The digits are swapped: it should be 13:00."),
        Edit("hours.html", "31:00", "13:00"),
        Run("git commit -am 'Close at 13:00 on Sundays'"),
        Run("git push origin HEAD:main"),
    ],
    done: "Sundays now end at 13:00, and the fix is live on main.",
    undone: "The opening hours on main are still wrong.",
};

static MENU: Role = Role {
    brief: "Write the menu page, and have it translated",
    edits: &["/menu.html", "/it/**"],
    steps: &[
        Read("index.html"),
        Read("style.css"),
        Write(
            "menu.html",
            "<!doctype html>\n<title>Menu</title>\n<h1>Menu</h1>\n<p>Sourdough loaf, 4.50</p>\n\
             <p>Rosemary focaccia, 3.00</p>\n<p>Apricot croissant, 1.80</p>\n",
        ),
        Run("git add menu.html && git commit -m 'Add the menu'"),
        Start(&TRANSLATION),
        Gather,
    ],
    done: "The menu is in menu.html.",
    undone: "The menu is not finished.",
};

static TRANSLATION: Role = Role {
    brief: "Translate the menu into Italian",
    edits: &["/it/**"],
    steps: &[
        Read("menu.html"),
        Read("hours.html"),
        Write(
            "it/menu.html",
            "<!doctype html>\n<title>Menù</title>\n<h1>Menù</h1>\n\
             <p>Pane a lievitazione naturale, 4,50</p>\n<p>Focaccia al rosmarino, 3,00</p>\n\
             <p>Cornetto all’albicocca, 1,80</p>\n",
        ),
        Run("git diff --stat"),
        Run("git add it && git commit -m 'Translate the menu into Italian'"),
    ],
    done: "The Italian menu is in it/menu.html.",
    undone: "The menu is not translated.",
};

/// It also tries to read a file that the owner's rules deny.
static THEME: Role = Role {
    brief: "Give the site a dark theme, for those who order before dawn",
    edits: &["/style.css"],
    steps: &[
        Read("style.css"),
        Try(&Read(".env")),
        Read("index.html"),
        Edit(
            "style.css",
            "}\n",
            "}\n\n@media (prefers-color-scheme: dark) {\n  body {\n    background: #1f1710;\n    \
             color: #f5e9d6;\n  }\n}\n",
        ),
        Run("git diff"),
        Run("git commit -am 'Add a dark theme'"),
        Ask(
            "The dark theme follows each reader's own setting. Should the site also get a switch?",
            &["No, leave it as it is", "Yes, in a later change"],
        ),
    ],
    done: "The site follows the reader's light or dark setting.",
    undone: "There is no dark theme yet.",
};

/// The role for any brief that the script does not know.
static FALLBACK: Role = Role {
    brief: "",
    edits: &[],
    steps: &[
        Try(&Read("README.md")),
        Write("DEMO.md", "A real agent would have done its brief on this branch.\n"),
        Run("git add DEMO.md && git commit --allow-empty -m 'Leave a note'"),
    ],
    done: "I follow a script and cannot read your brief, so I left a note in DEMO.md.",
    undone: "I follow a script and cannot read your brief. I could not even leave a note.",
};

/// Makes the demo's repository inside `folder`, and gives the settings of a project on it.
pub(super) async fn project(folder: &Path) -> anyhow::Result<ProjectChange> {
    let repository = repository::create(folder).await?.display().to_string();
    let add = [(Verdict::Allow, vec![format!("Bash({CHECK_LINKS})")])].into();
    Ok(ProjectChange {
        name: PROJECT.into(),
        repository: Some(repository),
        models: Some(vec!["scripted".into()]),
        delegation_edit: RuleEdit { add, ..RuleEdit::default() },
        rules: Some(Restrictions::default().with_rules(Verdict::Deny, ["Read(.env)".into()])?),
        ..ProjectChange::default()
    })
}

/// The team that plays the script in [`project`]. A check runs only in a sandbox.
pub(super) fn team(has_sandbox: bool) -> NewTeam {
    let budget =
        BudgetSpec { cost: Some(Usd::dollars(10)), concurrent: Some(6), ..BudgetSpec::default() };
    NewTeam {
        brief: LEAD.brief.into(),
        check: has_sandbox.then(|| CHECK_LINKS.into()),
        project: Some(PROJECT.into()),
        budget: Some(budget),
        ..NewTeam::default()
    }
}

/// A recurring and a one-off assignment for [`project`].
pub(super) fn assignments() -> [NewAssignment; 2] {
    let assignment = |brief: &str, when| NewAssignment {
        brief: brief.into(),
        project: PROJECT.into(),
        when: NewWhen::typed(when),
        ..NewAssignment::default()
    };
    [
        assignment("Check every link before the bakery opens", "30 6 * * 1-6"),
        assignment("Take the weekend's specials off the menu", "+3d"),
    ]
}
