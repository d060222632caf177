//! Queueing briefs in a project's backlog, and reading a list of them.

use kedalio_core::BudgetSpec;
use kedalio_core::assignment::{AssignmentId, Backlog, Plan, When};

use crate::macros::bodies;
use crate::{AssignmentChange, NewWhen, schema};

/// How many teams of a new backlog work at once.
const AT_ONCE: u32 = 1;
const NAME_BYTES_MAX: usize = 48;

bodies! {
    /// Briefs for a project's backlog. A setting that is given applies to all briefs that wait.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewBriefs {
        /// Where their teams work.
        pub project: String as schema::Name,
        /// Each starts a team, in this order.
        pub briefs: Vec<String> as Vec<schema::FilledText>,
        /// How many teams work at once: at first 1.
        #[schema(minimum = 1, maximum = 100)]
        pub at_once: Option<u32>,
        /// Each team's limits.
        pub budget: Option<BudgetSpec>,
        /// The command that decides whether a team is done. At first the project's; if empty, none.
        #[schema(pattern = r"^[^\x00]*$", max_length = 32_768)]
        pub check: Option<String>,
        /// Whether to open a pull request when a team is done, and see that through.
        pub pull_request: Option<bool>,
        /// A repeat with the same key and the same briefs queues nothing.
        pub key: Option<String> as Option<schema::Name>,
    }
}

impl NewBriefs {
    /// The plan of a backlog that the project does not have yet.
    pub fn first_plan(&self) -> Plan {
        Plan::new("", &self.project, When::Backlog { backlog: Backlog { at_once: AT_ONCE } })
    }

    /// The names that such a backlog could have, the best first.
    pub fn names(&self) -> impl Iterator<Item = AssignmentId> {
        let project = self.project.to_lowercase();
        let words = project.split(|letter: char| !letter.is_ascii_alphanumeric());
        let mut name =
            Vec::from_iter(["backlog"].into_iter().chain(words.filter(|word| !word.is_empty())))
                .join("-");
        name.truncate(NAME_BYTES_MAX);
        let numbered =
            move |number| if number == 1 { name.clone() } else { format!("{name}-{number}") };
        (1..).map(numbered).filter_map(|name| name.parse().ok())
    }

    /// What it changes in the backlog's settings.
    pub fn change(&self) -> AssignmentChange {
        let when = |at_once| NewWhen { backlog: Some(Backlog { at_once }), ..NewWhen::default() };
        AssignmentChange {
            when: self.at_once.map(when),
            budget: self.budget,
            check: self.check.clone().map(Some),
            pull_request: self.pull_request,
            ..AssignmentChange::default()
        }
    }
}

/// The briefs of a list. Each line that is not indented begins one, less its bullet or number. Indented
/// lines and fenced code go on with it, and so does a bullet's next line. Headings, rules, comments and
/// items that are ticked off are left out.
pub fn read_briefs(list: &str) -> Vec<String> {
    let list = list.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let lines = Vec::from_iter(list.split(['\n', '\r']).map(str::trim_end));
    let is_text = |line: &&&str| !line.is_empty() && !is_heading(line.trim_start());
    let margin = lines.iter().find(is_text).map_or(0, |line| indent(line));

    let mut items: Vec<Item<'_>> = Vec::new();
    let (mut is_in_code, mut is_in_comment) = (false, false);
    for line in lines {
        let text = line.trim_start();
        if is_in_comment || !is_in_code && text.starts_with("<!--") {
            is_in_comment = !text.contains("-->");
            continue;
        }
        let is_fence = text.starts_with("```") && text.matches("```").count() == 1;
        let (is_code, bulleted) = (is_in_code || is_fence, after_bullet(text));
        is_in_code ^= is_fence;
        // A line that only introduces the bullets after it, such as "Tonight:", is a heading too.
        if bulleted.is_some()
            && !is_code
            && items.last().is_some_and(Item::is_introduction)
            && indent(line) <= margin
        {
            items.pop();
        }
        match items.last_mut() {
            Some(item) if text.is_empty() || is_code || indent(line) > margin => {
                item.rest.push(line)
            }
            _ if text.is_empty() || is_heading(text) => {}
            Some(item) if bulleted.is_none() && item.is_bullet && item.rest.last() != Some(&"") => {
                item.rest.push(line)
            }
            _ => items.push(Item {
                first: bulleted.unwrap_or(text),
                is_bullet: bulleted.is_some(),
                rest: Vec::new(),
            }),
        }
    }
    items.iter().filter_map(Item::brief).collect()
}

struct Item<'a> {
    first: &'a str,
    is_bullet: bool,
    rest: Vec<&'a str>,
}

impl Item<'_> {
    fn is_introduction(&self) -> bool {
        !self.is_bullet && self.first.ends_with(':') && self.rest.iter().all(|line| line.is_empty())
    }

    fn brief(&self) -> Option<String> {
        let is_ticked = self.first.starts_with("[x]") || self.first.starts_with("[X]");
        let depth = self.rest.iter().filter(|line| !line.is_empty()).map(|line| indent(line)).min();
        let rest = self.rest.iter().map(|line| line.chars().skip(depth.unwrap_or(0)).collect());
        let first = self.first.strip_prefix("[ ]").unwrap_or(self.first).to_owned();
        let lines: Vec<String> = [first].into_iter().chain(rest).collect();
        Some(lines.join("\n").trim().to_owned()).filter(|brief| !is_ticked && !brief.is_empty())
    }
}

fn indent(line: &str) -> usize {
    line.chars().take_while(|letter| letter.is_whitespace()).count()
}

/// `#12 is open` is no heading.
fn is_heading(line: &str) -> bool {
    let title = line.trim_start_matches('#');
    let is_rule = line.len() >= 3 && line.chars().all(|letter| "-=*_".contains(letter));
    is_rule || title.len() < line.len() && (title.is_empty() || title.starts_with([' ', '\t']))
}

/// The text after a line's bullet or number, if it has one.
fn after_bullet(line: &str) -> Option<&str> {
    let (marker, text) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let number = marker.strip_suffix(['.', ')']).and_then(|digits| digits.parse::<u32>().ok());
    (["-", "*", "+", "•", "–"].contains(&marker) || number.is_some()).then(|| text.trim_start())
}
