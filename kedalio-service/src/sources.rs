//! The mailboxes and calendars in the vault, and one read of each.

use std::sync::Arc;

use kedalio_api::{
    ApiRefusal, NameOf, NewCalendar, NewMailbox, NewSource, Source, SourceKind, check_plain_name,
};
use kedalio_calendar::{Access, Calendar, Reading, occurrences};
use kedalio_core::Timestamp;
use kedalio_core::assignment::{AssignmentState, CalendarFilter, MailFilter, When};
use kedalio_mail::{Cursor, Look, Mailbox};

use crate::clock::now;
use crate::store::{SavedSource, SourceSettings, Store};
use crate::vault::Vault;
use crate::{Caller, Error, InUse, NotFound, Result, SecretPurpose, Settings};

part! {
    /// The mailboxes and calendars that assignments read.
    pub struct Sources {
        store: Arc<Store>,
        vault: Arc<Vault>,
        settings: Arc<Settings>,
    }
}

fn purpose(Source { name, server, .. }: &Source) -> SecretPurpose {
    SecretPurpose::SourceSecret { name: name.clone(), server: server.clone() }
}

impl Sources {
    /// Tries a mailbox or a calendar, and saves it in place of any of that name.
    pub async fn save(&self, caller: &Caller, new: NewSource) -> Result<Source> {
        caller.owner()?;
        check_plain_name(NameOf::Source, &new.name)?;
        let (view, settings, secret) = match (new.mailbox, new.calendar) {
            (Some(mailbox), None) => try_mailbox(new.name, mailbox).await?,
            (None, Some(calendar)) => try_calendar(new.name, calendar).await?,
            _ => return Err(ApiRefusal::SourceNotExactlyOne.into()),
        };
        let saved =
            SavedSource { secret: self.vault.seal(&purpose(&view), &secret)?, view, settings };
        let name = saved.view.name.clone();
        let replace = |old: Option<SavedSource>| match old {
            Some(old) if old.view.kind != saved.view.kind => {
                Err(InUse::SourceOfOtherKind { name: old.view.name }.into())
            }
            _ => Ok(saved),
        };
        let saved = self.store.change_setting(&name, replace).await?;
        self.store.make_readers_due().await?;
        Ok(saved.view)
    }

    /// All mailboxes and calendars.
    pub async fn list(&self, caller: &Caller) -> Result<Vec<Source>> {
        caller.owner()?;
        let saved = self.store.all_settings::<SavedSource>().await?;
        Ok(saved.into_iter().map(|saved| saved.view).collect())
    }

    /// Removes a mailbox or a calendar with its secret, unless an open assignment reads it.
    pub async fn remove(&self, caller: &Caller, name: &str) -> Result<Source> {
        caller.owner()?;
        let mut settings = self.store.lock_settings().await?;
        let saved: Option<SavedSource> = settings.get(name).await?;
        let saved = saved.ok_or_else(|| NotFound::NoSource { name: name.into() })?;
        for assignment in self.store.assignments(None).await? {
            let is_reader = match &assignment.plan().when {
                When::Mail { mail } => mail.mailbox == name,
                When::Calendar { calendar } => calendar.name == name,
                _ => false,
            };
            if is_reader && assignment.state() != AssignmentState::Closed {
                let id = assignment.id().clone();
                return Err(InUse::SourceInUse { id, name: name.into() }.into());
            }
        }
        settings.remove::<SavedSource>(name).await?;
        settings.commit().await.map(|()| saved.view)
    }

    /// Logs in to a mailbox, or reads a calendar.
    pub(crate) async fn check(&self, source: &Source) -> Result<()> {
        match source.kind {
            SourceKind::Mailbox => {
                let (mailbox, secret) = self.mailbox(&source.name).await?;
                Ok(Box::pin(kedalio_mail::check(&mailbox, &secret)).await?)
            }
            SourceKind::Calendar => {
                self.read_calendar(&any_event(&source.name), now(), now()).await.map(drop)
            }
        }
    }

    /// The matching messages after `cursor`. With none, it only finds where the folder ends now.
    pub(crate) async fn read_mail(
        &self,
        filter: &MailFilter,
        cursor: Option<&Cursor>,
    ) -> Result<Look> {
        kedalio_mail::check_filter(filter)?;
        let (mailbox, secret) = self.mailbox(&filter.mailbox).await?;
        // Its state is too large for the stack of every caller.
        Ok(Box::pin(kedalio_mail::look(&mailbox, &secret, filter, cursor, now())).await?)
    }

    /// A mailbox, and its password or token.
    async fn mailbox(&self, name: &str) -> Result<(Mailbox, String)> {
        let Some(SavedSource { view, settings: SourceSettings::Mailbox(mailbox), secret }) =
            self.store.setting(name).await?
        else {
            return Err(NotFound::NoMailbox { name: name.into() }.into());
        };
        Ok((mailbox, self.vault.open(&purpose(&view), &secret)?))
    }

    /// The events that fall due after `from` and by `to`, as the calendar has them now.
    pub(crate) async fn read_calendar(
        &self,
        filter: &CalendarFilter,
        from: Timestamp,
        to: Timestamp,
    ) -> Result<Reading> {
        kedalio_calendar::check_filter(filter)?;
        let Some(SavedSource { view, settings: SourceSettings::Calendar(calendar), secret }) =
            self.store.setting(&filter.name).await?
        else {
            return Err(NotFound::NoCalendar { name: filter.name.clone() }.into());
        };
        let access: String = self.vault.open(&purpose(&view), &secret)?;
        let access = serde_json::from_str(&access).map_err(Error::damaged)?;
        let feed = fetch(&calendar, &access, filter, from, to).await?;
        let (filter, zone) = (filter.clone(), self.settings.owner_preferences().await?.zone);
        let read = move || occurrences(&feed, &calendar, &filter, &zone, from, to);
        Ok(tokio::task::spawn_blocking(read).await.map_err(Error::damaged)??)
    }
}

async fn try_mailbox(name: String, new: NewMailbox) -> Result<(Source, SourceSettings, String)> {
    let NewMailbox { server, user, secret, oauth, dns } = new;
    let mailbox = Mailbox { server: server.trim().into(), user: user.trim().into(), oauth, dns };
    mailbox.validate()?;
    Box::pin(kedalio_mail::check(&mailbox, secret.expose())).await?;
    let (server, user) = (mailbox.server.clone(), Some(mailbox.user.clone()));
    let view = Source { name, kind: SourceKind::Mailbox, server, user };
    Ok((view, SourceSettings::Mailbox(mailbox), secret.expose().to_owned()))
}

async fn try_calendar(name: String, new: NewCalendar) -> Result<(Source, SourceSettings, String)> {
    let calendar = Calendar { user: new.user, email: new.email };
    let password = new.password.map(|password| password.expose().to_owned());
    let access = Access { url: new.url.expose().trim().to_owned(), password };
    kedalio_calendar::check_access(&calendar, &access)?;
    fetch(&calendar, &access, &any_event(&name), now(), now()).await?;
    let (server, user) = (access.host(), calendar.user.clone());
    let view = Source { name, kind: SourceKind::Calendar, server, user };
    let secret = serde_json::to_string(&access).map_err(Error::damaged)?;
    Ok((view, SourceSettings::Calendar(calendar), secret))
}

fn any_event(name: &str) -> CalendarFilter {
    CalendarFilter { name: name.into(), title: None, before: None, after: None }
}

async fn fetch(
    calendar: &Calendar,
    access: &Access,
    filter: &CalendarFilter,
    from: Timestamp,
    to: Timestamp,
) -> Result<kedalio_calendar::Feed> {
    let client = kedalio_api::http::client_for(&access.address()?).map_err(Error::damaged)?;
    Ok(Box::pin(kedalio_calendar::fetch(&client, calendar, access, filter, from, to)).await?)
}
