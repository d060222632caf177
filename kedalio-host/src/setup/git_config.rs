//! Carries what the set-up command did to a tree's git settings over to another tree.
//!
//! The file cannot be copied, since it names its own run and that run's push gate.

/// Lines of settings, each with the heading of its section.
type Lines = Vec<(String, String)>;

#[derive(Debug)]
pub(super) struct ConfigChange {
    removed: Lines,
    added: Lines,
}

impl ConfigChange {
    pub(super) fn between(before: &str, after: &str) -> Self {
        let (before, after) = (lines(before), lines(after));
        let only_in = |one: &Lines, other: &Lines| {
            one.iter().filter(|line| !other.contains(line)).cloned().collect()
        };
        Self { removed: only_in(&before, &after), added: only_in(&after, &before) }
    }

    /// `moved` changes the first tree's path in a text to this one's.
    pub(super) fn apply(&self, settings: &str, moved: impl Fn(&str) -> String) -> String {
        let here = |lines: &Lines| -> Lines {
            lines.iter().map(|(heading, line)| (moved(heading), moved(line))).collect()
        };
        let (removed, mut text, mut section) = (here(&self.removed), String::new(), String::new());
        let kept = lines(settings).into_iter().filter(|line| !removed.contains(line));
        for (heading, line) in kept.chain(here(&self.added)) {
            if heading != section {
                text += &format!("{heading}\n");
                section = heading;
            }
            text += &format!("{line}\n");
        }
        text
    }
}

fn lines(settings: &str) -> Lines {
    let (mut heading, mut lines) = ("", Lines::new());
    for line in settings.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if line.starts_with('[') {
            heading = line;
        } else {
            lines.push((heading.to_owned(), line.to_owned()));
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_keeps_its_own_settings_and_gets_those_that_the_command_changed() {
        let of = |run| format!("[user]\nname = {run}\n[core]\neol = lf\nhooksPath = old\n");
        let after = "[user]\nname = lead\n[core]\n\teol = crlf\n[diff]\n\ttool = /lead/diff\n";
        let change = ConfigChange::between(&of("lead"), after);
        assert_eq!(
            change.apply(&of("child"), |text| text.replace("/lead", "/child")),
            "[user]\nname = child\n[core]\neol = crlf\n[diff]\ntool = /child/diff\n"
        );
    }
}
