//! The requests and answers of CalDAV (RFC 4791).

use kedalio_core::Timestamp;
use roxmltree::{Document, Node};

use crate::CalendarError;
use crate::clock::DAY;

const DAV: &str = "DAV:";
const CALDAV: &str = "urn:ietf:params:xml:ns:caldav";

/// Asks what kind of thing an address is.
pub(crate) const KIND_QUERY: &str =
    r#"<?xml version="1.0"?><propfind xmlns="DAV:"><prop><resourcetype/></prop></propfind>"#;

/// Asks for each whole series with an occurrence from `from` to `to`. The range is wider, since
/// the server puts all-day and floating events in a zone of its own.
pub(crate) fn events_query(from: Timestamp, to: Timestamp) -> String {
    let [start, end] = [from - DAY * 2, to + DAY * 2].map(|at| at.format("%Y%m%dT%H%M%SZ"));
    format!(
        r#"<?xml version="1.0"?>
<c:calendar-query xmlns:d="{DAV}" xmlns:c="{CALDAV}">
  <d:prop><c:calendar-data/></d:prop>
  <c:filter><c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">
    <c:time-range start="{start}" end="{end}"/>
  </c:comp-filter></c:comp-filter></c:filter>
</c:calendar-query>"#
    )
}

/// The iCalendar documents in the answer to [`events_query`], one after another.
pub(crate) fn documents(answer: &[u8], host: &str) -> Result<String, CalendarError> {
    let answer = String::from_utf8_lossy(answer);
    let (answer, mut documents) = (parse(&answer, host)?, String::new());
    for node in answer.descendants() {
        let text = || String::from_iter(node.children().filter_map(|child| child.text()));
        if node.has_tag_name((CALDAV, "calendar-data")) {
            documents.extend([text().trim(), "\n"]);
        } else if node.has_tag_name((DAV, "status")) {
            // A server that cuts its results short says so with 507.
            if text().split_whitespace().nth(1).is_some_and(|code| code.starts_with('5')) {
                return Err(CalendarError::CalendarTruncated);
            }
        }
    }
    Ok(documents)
}

/// Checks that the answer to [`KIND_QUERY`] is about a calendar.
pub(crate) fn check_kind(answer: &[u8], host: &str) -> Result<(), CalendarError> {
    let is_calendar = |node: Node<'_, '_>| node.has_tag_name((CALDAV, "calendar"));
    if parse(&String::from_utf8_lossy(answer), host)?.descendants().any(is_calendar) {
        return Ok(());
    }
    Err(CalendarError::CalendarNotCaldav { host: host.to_owned() })
}

fn parse<'a>(answer: &'a str, host: &str) -> Result<Document<'a>, CalendarError> {
    match Document::parse(answer) {
        Ok(document) if document.root_element().has_tag_name((DAV, "multistatus")) => Ok(document),
        Err(_) if answer.contains("multistatus") => Err(CalendarError::CalendarTruncated),
        _ => Err(CalendarError::CalendarNotCaldav { host: host.to_owned() }),
    }
}
