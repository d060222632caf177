//! What the owner saves of a calendar, and its checks.

use std::fmt;

use kedalio_core::assignment::CalendarFilter;
use kedalio_core::validate::quoted;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::CalendarError;
use crate::limits::SETTING_BYTES_MAX;

/// What is not secret about a saved calendar.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Calendar {
    /// The login, for CalDAV or for a feed behind a password.
    pub user: Option<String>,
    /// The owner's own mail address, which tells their events and the invitations they accepted.
    pub email: Option<String>,
}

/// What opens a calendar. A private address is as secret as a password.
#[derive(Serialize, Deserialize, Clone)]
pub struct Access {
    /// The address of a feed or of a CalDAV calendar.
    pub url: String,
    /// The password of [`Calendar::user`].
    pub password: Option<String>,
}

impl fmt::Debug for Access {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Access").finish_non_exhaustive()
    }
}

impl Access {
    /// The part of the address that may be shown. It is empty if the address is not valid.
    pub fn host(&self) -> String {
        self.address().as_ref().map(host_of).unwrap_or_default()
    }

    /// The address that is asked, with `webcal` as `https`. It is a secret.
    pub fn address(&self) -> Result<Url, CalendarError> {
        let text = self.url.trim();
        check_length(text)?;
        let url = match text.split_once("://") {
            Some((scheme, rest)) if is_webcal(scheme) => format!("https://{rest}").parse(),
            _ => text.parse(),
        };
        let url = url.map_err(|_| CalendarError::CalendarBadAddress)?;
        check_url(&url)?;
        Ok(url)
    }

    /// Whether it is read by CalDAV: it has a login, and its address does not look like a file's.
    pub fn is_caldav(&self) -> bool {
        let is_file =
            |url: Url| url.query().is_some() || url.path().to_lowercase().ends_with(".ics");
        self.password.is_some()
            && !self.url.trim().split(':').next().is_some_and(is_webcal)
            && !self.address().is_ok_and(is_file)
    }
}

/// Checks a calendar before it is saved, without reading it.
pub fn check_access(calendar: &Calendar, access: &Access) -> Result<(), CalendarError> {
    access.address()?;
    for text in [&calendar.user, &calendar.email, &access.password].into_iter().flatten() {
        check_length(text)?;
    }
    let is_bad_user = |user: &str| {
        user.trim().is_empty() || user.contains(|letter: char| letter == ':' || letter.is_control())
    };
    match (calendar.user.as_deref(), access.password.as_deref()) {
        (Some(user), _) if is_bad_user(user) => return Err(CalendarError::CalendarBadUser),
        (Some(_), None | Some("")) | (None, Some(_)) => {
            return Err(CalendarError::CalendarHalfLogin);
        }
        _ => {}
    }
    match calendar.email.as_deref() {
        Some(email) if !is_email(email.trim()) => {
            Err(CalendarError::CalendarBadEmail { text: quoted(email) })
        }
        _ => Ok(()),
    }
}

/// Checks an assignment's filter. Whether its calendar is saved is for the caller to say.
pub fn check_filter(filter: &CalendarFilter) -> Result<(), CalendarError> {
    if filter.name.trim().is_empty() {
        return Err(CalendarError::CalendarUnnamed);
    }
    if filter.before.is_some() && filter.after.is_some() {
        return Err(CalendarError::CalendarBeforeAndAfter);
    }
    match filter.title.as_deref() {
        Some(title) if title.trim().is_empty() => Err(CalendarError::CalendarBlankTitle),
        title => title.map_or(Ok(()), check_length),
    }
}

/// Checks an address that was saved, or that a server redirects to.
pub(crate) fn check_url(url: &Url) -> Result<(), CalendarError> {
    match url.scheme() {
        "http" if !is_loopback(url) => Err(CalendarError::CalendarPlainHttp),
        "http" | "https" if url.username().is_empty() && url.password().is_none() => Ok(()),
        "http" | "https" => Err(CalendarError::CalendarLoginInAddress),
        _ => Err(CalendarError::CalendarBadAddress),
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

pub(crate) fn host_of(url: &Url) -> String {
    url.host_str().unwrap_or_default().to_owned()
}

fn is_webcal(scheme: &str) -> bool {
    ["webcal", "webcals"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
}

fn is_email(text: &str) -> bool {
    let is_odd = |letter: char| letter.is_whitespace() || letter.is_control();
    let is_part = |part: &str| {
        !part.is_empty() && !part.contains(is_odd) && !part.contains(['@', '<', '>', ':', ','])
    };
    text.split_once('@').is_some_and(|(name, domain)| is_part(name) && is_part(domain))
}

fn check_length(text: &str) -> Result<(), CalendarError> {
    if text.len() > SETTING_BYTES_MAX {
        return Err(CalendarError::CalendarSettingTooLong { max: SETTING_BYTES_MAX });
    }
    Ok(())
}
