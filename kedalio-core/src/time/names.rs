//! The names of days and months in English and Italian, which Kedalio both writes and reads.

/// The week starts on Monday.
pub(super) const WEEKDAYS: [(&str, &str); 7] = [
    ("Monday", "lunedì"),
    ("Tuesday", "martedì"),
    ("Wednesday", "mercoledì"),
    ("Thursday", "giovedì"),
    ("Friday", "venerdì"),
    ("Saturday", "sabato"),
    ("Sunday", "domenica"),
];

pub(super) const MONTHS: [(&str, &str); 12] = [
    ("January", "gennaio"),
    ("February", "febbraio"),
    ("March", "marzo"),
    ("April", "aprile"),
    ("May", "maggio"),
    ("June", "giugno"),
    ("July", "luglio"),
    ("August", "agosto"),
    ("September", "settembre"),
    ("October", "ottobre"),
    ("November", "novembre"),
    ("December", "dicembre"),
];

/// The weeks that every month has. Italian has a masculine and a feminine form.
pub(super) const WEEKS: [(&str, [&str; 2]); 4] = [
    ("first", ["primo", "prima"]),
    ("second", ["secondo", "seconda"]),
    ("third", ["terzo", "terza"]),
    ("fourth", ["quarto", "quarta"]),
];
