//! Whole feeds. The samples are written in the shape of each program's export.

use kedalio_calendar::CalendarError;

use crate::*;

const SAMPLES: [(&str, &[&str]); 3] = [
    (
        include_str!("../samples/google.ics"),
        &[
            "03-08 14:00 Planning",
            "03-09 23:00 Freeze",
            "03-11 15:00 Audit",
            "03-15 13:00 Planning",
            "03-23 15:00 Planning, moved",
            "03-29 13:00 Planning",
        ],
    ),
    (
        include_str!("../samples/outlook.ics"),
        &[
            "03-05 04:30 Handover",
            "03-17 15:00 Attività",
            "03-18 23:00 On call",
            "03-20 23:00 On call",
            "03-23 09:00 Attività",
            "03-30 08:00 Attività",
        ],
    ),
    (
        include_str!("../samples/apple.ics"),
        &["03-04 06:30 Floating", "03-14 23:00 Anniversary", "03-31 16:00 Month’s end 📦"],
    ),
];

fn read(bytes: &[u8]) -> Reading {
    march_with(&Feed::new(bytes).unwrap(), &owner(), &any())
}

#[test]
fn each_export_reads_the_same_however_it_was_saved() {
    for (sample, expected) in SAMPLES {
        let reading = read(sample.as_bytes());
        assert_eq!(lines(&reading), expected);

        let unfolded = sample.replace("\n ", "");
        let folded = |width, fold: &[u8]| {
            let lines = unfolded
                .lines()
                .map(|line| Vec::from_iter(line.as_bytes().chunks(width)).join(fold));
            Vec::from_iter(lines).join(&b"\r\n"[..])
        };
        let marked = format!("\u{feff}{}\r\n", sample.replace('\n', "\r\n"));
        let wide = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let padded = unfolded.replace('\n', " \t\n").into_bytes();
        for bytes in [padded, folded(1, b"\r\n "), folded(7, b"\n\t"), marked.into_bytes(), wide] {
            assert_eq!(read(&bytes), reading);
        }
    }
}

#[test]
fn a_feed_cut_anywhere_is_an_error() {
    let whole = SAMPLES[1].0.trim_end().as_bytes();
    for length in "BEGIN:VCALENDAR".len()..whole.len() {
        assert_eq!(Feed::new(&whole[..length]).unwrap_err(), CalendarError::CalendarTruncated);
    }
}

#[test]
fn a_feed_that_is_no_calendar_is_an_error() {
    for text in ["", "<html>BEGIN:VCALENDAR</html>", "{}", "BEGIN:VCARD\nEND:VCARD", "\0\u{1}"] {
        assert_eq!(Feed::new(text.as_bytes()).unwrap_err(), CalendarError::CalendarNotIcs);
    }
}

#[test]
fn text_in_another_charset_fires_with_a_notice() {
    let text = ics(&[event("caffè", "DTSTART:20270310T090000Z")]);
    let reading = read(&Vec::from_iter(text.chars().map(|letter| letter as u8)));
    assert_eq!((reading.due.len(), reading.notices), (1, vec![CalendarNotice::CalendarNotUtf8]));
}

#[test]
fn a_damaged_byte_gives_an_error_or_an_orderly_reading() {
    for (sample, _) in SAMPLES {
        for (index, byte) in (0..sample.len()).step_by(7).zip(b"9\\\";:,\n-0=\xff".iter().cycle()) {
            let mut bytes = sample.as_bytes().to_vec();
            bytes[index] = *byte;
            let Ok(feed) = Feed::new(&bytes) else { continue };
            assert!(march_with(&feed, &owner(), &any()).due.is_sorted_by_key(|it| it.at));
        }
    }
}
