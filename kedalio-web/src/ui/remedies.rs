//! Errors name a `kedalio` command as their remedy. The app names its own screen instead.

use kedalio_text::t;
use maud::{Markup, html};

use super::locale::Locale;
use super::text::{capitalize, in_prose};
use super::url::url_encode;

/// Part of a sentence, and the screen that it links to.
type Piece = (String, Option<String>);

impl Locale {
    /// An error's sentence as a paragraph, with links to the screens that remedy it.
    pub(crate) fn with_remedies(&self, sentence: &str) -> Markup {
        html! {
            .prose dir="auto" {
                @for (text, address) in self.pieces(sentence) {
                    @if let Some(address) = address { a href=(address) { (text) } }
                    @else { (in_prose(&text)) }
                }
            }
        }
    }

    /// The same with no links.
    pub(super) fn naming_screens(&self, sentence: &str) -> String {
        self.pieces(sentence).into_iter().map(|(text, _)| text).collect()
    }

    fn pieces(&self, sentence: &str) -> Vec<Piece> {
        let authority = t!(self, "screen-name", name = t!(self, "system-forge-private"));
        let sentence = capitalize(sentence.trim()).replace("--ca-file", &authority);
        let (mut pieces, mut rest) = (Vec::new(), sentence.as_str());
        while let Some((before, after)) = rest.split_once("`kedalio ")
            && let Some((command, after)) = after.split_once('`')
        {
            pieces.push((before.to_owned(), None));
            pieces.push(match self.screen_for(command) {
                Some((name, address)) => (t!(self, "screen-name", name = name), address),
                None => (format!("`kedalio {command}`"), None),
            });
            rest = after;
        }
        pieces.push((rest.to_owned(), None));
        pieces
    }

    /// The name of the screen that does what a command does, and its address if the command tells.
    fn screen_for(&self, command: &str) -> Option<Piece> {
        let (name, address) = match Vec::from_iter(command.split(' '))[..] {
            ["account", "add", ..] => {
                (t!(self, "system-new-account"), "/system/accounts/new".into())
            }
            ["assignments"] => (t!(self, "nav-assignments"), "/assignments".into()),
            ["assignments", "new-hook", id, ..] => {
                (t!(self, "assignments-renew"), format!("/assignments/{}", url_encode(id)))
            }
            ["caps"] => (t!(self, "spend-title"), "/spend".into()),
            ["mailbox", "add"] => (t!(self, "sources-new-mailbox"), "/system/mailboxes/new".into()),
            ["calendar", "add"] => {
                (t!(self, "sources-new-calendar"), "/system/calendars/new".into())
            }
            ["forge", "add"] => (t!(self, "system-new-forge"), "/system/forges/new".into()),
            ["forge", "add", ..] | ["token", ..] => {
                (t!(self, "system-keys"), "/system/keys".into())
            }
            ["forge", "repos", forge, ..] => {
                (t!(self, "projects-new"), format!("/projects/new?forge={}", url_encode(forge)))
            }
            ["hosts"] | ["hosts", "remove", ..] => {
                (t!(self, "system-hosts"), "/system/hosts".into())
            }
            ["hosts", "add", ..] => (t!(self, "system-new-host"), "/system/hosts/new".into()),
            ["notify", ..] => (t!(self, "system-notify"), "/system/notifications".into()),
            ["price", "add"] => (t!(self, "system-new-price"), "/system/prices".into()),
            ["project", "add"] => (t!(self, "projects-new"), "/projects/new".into()),
            ["project", "secret", "list"] => return Some((t!(self, "sandbox-tab"), None)),
            ["project", "secret", "set", ..] => {
                return Some((t!(self, "sandbox-new-secret"), None));
            }
            ["project", "set", "--env"] => return Some((t!(self, "sandbox-new-variable"), None)),
            _ => return None,
        };
        Some((name, Some(address)))
    }
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderMap;

    use super::*;

    #[test]
    fn every_command_in_an_error_has_a_screen_unless_only_a_terminal_can_do_it() {
        // Only the Italian of every message is in one place, and it names the same commands.
        let messages = concat!(
            include_str!("../../../kedalio-text/locales/it/messages-api.ftl"),
            include_str!("../../../kedalio-text/locales/it/messages-service.ftl"),
        );
        let shown = Locale::new(None, &HeaderMap::new()).naming_screens(messages);
        let left =
            shown.split("`kedalio ").skip(1).filter_map(|rest| rest.split([' ', '`']).next());
        let terminal_only = ["backup", "passkeys", "restore", "rules"];
        assert_eq!(Vec::from_iter(left.filter(|word| !terminal_only.contains(word))), [""; 0]);
    }
}
