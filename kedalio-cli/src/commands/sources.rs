//! `kedalio mailbox` and `kedalio calendar`: save, list and remove what assignments read.

use std::net::SocketAddr;

use anyhow::{Result, ensure};
use kedalio_api::{NewCalendar, NewMailbox, NewSource, Source, SourceKind};

use crate::arguments::Subcommands;
use crate::secret;
use crate::session::{OwnerSession, url_encode};
use crate::terminal::Format;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum MailboxCommand {
    /// List the saved mailboxes. This is the default
    List,
    /// Try a mailbox, and save it. Its password is asked for, or read from standard input
    Add {
        /// What assignments call it
        #[arg(value_parser = secret::name)]
        name: String,
        /// Its IMAP server, such as imap.example.com, with the port if that is not 993
        #[arg(long, value_name = "HOST")]
        server: String,
        /// The name to log in with
        #[arg(long, value_name = "LOGIN")]
        user: String,
        /// Log in with an OAuth token, in place of a password
        #[arg(long)]
        oauth: bool,
        /// The DNS server to ask for senders' keys, such as 192.0.2.1:53 [default: the system's]
        #[arg(long, value_name = "ADDRESS")]
        dns: Option<SocketAddr>,
    },
    /// Remove a mailbox that no open assignment reads, and its password
    Remove {
        #[arg(value_parser = secret::name)]
        name: String,
    },
}

#[derive(Debug, clap::Subcommand)]
pub(crate) enum CalendarCommand {
    /// List the saved calendars. This is the default
    List,
    /// Try a calendar, and save it. Its address is asked for, or read from standard input
    Add {
        /// What assignments call it
        #[arg(value_parser = secret::name)]
        name: String,
        /// The name to log in with, as for CalDAV. Its password comes after the address
        #[arg(long, value_name = "LOGIN")]
        user: Option<String>,
        /// Your own mail address, which tells your events from others' invitations
        #[arg(long, value_name = "ADDRESS")]
        email: Option<String>,
    },
    /// Remove a calendar that no open assignment reads, and its address
    Remove {
        #[arg(value_parser = secret::name)]
        name: String,
    },
}

pub(crate) async fn mailbox(
    session: &mut OwnerSession,
    args: Subcommands<MailboxCommand>,
    format: Format,
) -> Result<()> {
    match args.command.unwrap_or(MailboxCommand::List) {
        MailboxCommand::List => list(session, SourceKind::Mailbox, format).await,
        MailboxCommand::Remove { name } => {
            remove(session, SourceKind::Mailbox, &name, format).await
        }
        MailboxCommand::Add { name, server, user, oauth, dns } => {
            let secret = secret::read_password(if oauth { "OAuth token" } else { "password" })?;
            let mailbox = Some(NewMailbox { server, user, secret, oauth, dns });
            save(session, NewSource { name, mailbox, calendar: None }, format).await
        }
    }
}

pub(crate) async fn calendar(
    session: &mut OwnerSession,
    args: Subcommands<CalendarCommand>,
    format: Format,
) -> Result<()> {
    const ADDRESS: &str = "calendar's address";
    match args.command.unwrap_or(CalendarCommand::List) {
        CalendarCommand::List => list(session, SourceKind::Calendar, format).await,
        CalendarCommand::Remove { name } => {
            remove(session, SourceKind::Calendar, &name, format).await
        }
        CalendarCommand::Add { name, user, email } => {
            let (url, password) = match user {
                Some(_) => {
                    secret::read_pair(ADDRESS, "password").map(|[url, it]| (url, Some(it)))?
                }
                None => (secret::read_password(ADDRESS)?, None),
            };
            let calendar = Some(NewCalendar { url, user, password, email });
            save(session, NewSource { name, mailbox: None, calendar }, format).await
        }
    }
}

async fn save(session: &mut OwnerSession, new: NewSource, format: Format) -> Result<()> {
    let saved: Source = session.post("/sources", &new).await?;
    format.print_line(&saved, format_args!("Saved {}.", summary(&saved)))
}

async fn of_kind(session: &mut OwnerSession, kind: SourceKind) -> Result<Vec<Source>> {
    let all = session.list::<Source>("/sources").await?;
    Ok(all.into_iter().filter(|source| source.kind == kind).collect())
}

async fn list(session: &mut OwnerSession, kind: SourceKind, format: Format) -> Result<()> {
    let none = format!("There is no {kind} yet. `kedalio {kind} add` saves one.");
    format.print_items(of_kind(session, kind).await?, &none, |text, source| {
        text.line(summary(source));
    })
}

async fn remove(
    session: &mut OwnerSession,
    kind: SourceKind,
    name: &str,
    format: Format,
) -> Result<()> {
    let is_saved = of_kind(session, kind).await?.iter().any(|source| source.name == name);
    ensure!(is_saved, "there is no {kind} {name:?}; `kedalio {kind}` lists them");
    let removed: Source = session.delete(&format!("/sources/{}", url_encode(name))).await?;
    format.print_line(&removed, format_args!("Removed {}.", summary(&removed)))
}

fn summary(Source { name, kind, server, user }: &Source) -> String {
    let login = user.as_ref().map(|user| format!(", as {user}")).unwrap_or_default();
    format!("{name}: a {kind} on {server}{login}")
}
