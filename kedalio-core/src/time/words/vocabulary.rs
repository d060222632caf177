//! The table of English and Italian words, and the splitting of text into them.

use chrono::NaiveDate;

use self::Part::{Afternoon, Am, Evening, Morning, Night, Pm};
use self::Word::*;
use crate::time::names::{MONTHS, WEEKDAYS, WEEKS};
use crate::validate::quoted;

/// What a word means, in either language.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Word {
    Number(u32),
    Ordinal(u32),
    /// An hour and a minute, neither checked.
    Clock(u32, u32),
    Date(NaiveDate),
    /// Sunday is 0.
    Weekday(u32),
    Month(u32),
    PartOfDay(Part),
    /// Minutes after the hour just named.
    Plus(u32),
    /// Days from today.
    InDays(i64),
    FollowsClock(bool),
    Seconds,
    Minutes,
    Hours,
    Days,
    Weeks,
    Months,
    Years,
    Every,
    At,
    From,
    Between,
    To,
    /// Italian's "a", which ends a range or is a mere preposition, and the English article.
    A,
    Dash,
    And,
    /// A comma or Italian's "e", which can also stand between an hour and its minutes.
    Comma,
    E,
    Or,
    The,
    Of,
    In,
    If,
    Except,
    Past,
    Last,
    Times,
    Once,
    Next,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    Am,
    Pm,
    Morning,
    Afternoon,
    Evening,
    Night,
}

/// Spellings as [`pieces`] leaves them, and their meaning. The longest that fits is taken.
const TABLE: &[(&str, &[Word])] = &[
    ("every|each|all|ogni|tutti|tutte|ciascun|once a|once an|once per|once every", &[Every]),
    ("una volta a|una volta al|una volta alla|una volta all|una volta ogni", &[Every]),
    ("other", &[Number(2)]),
    ("alternate|biweekly|bi - weekly|fortnightly|quindicinale", &[Every, Number(2), Weeks]),
    ("fortnight", &[Number(2), Weeks]),
    ("giorni alterni|un giorno si e uno no", &[Every, Number(2), Days]),
    ("hourly", &[Every, Hours]),
    ("daily|everyday|quotidianamente|giornalmente|quotidiano|giornaliero", &[Every, Days]),
    ("nightly", &[Every, PartOfDay(Night)]),
    ("weekly|settimanalmente|settimanale", &[Every, Weeks]),
    ("monthly|mensilmente|mensile", &[Every, Months]),
    ("quarterly|trimestralmente|trimestrale", &[Every, Number(3), Months]),
    ("yearly|annually|annualmente|annuale", &[Every, Years]),
    ("s|sec|secs|seconds|secondi", &[Seconds]),
    ("m|min|mins|minute|minutes|minuto|minuti", &[Minutes]),
    ("h|hr|hrs|hour|hours|ora|ore", &[Hours]),
    ("d|day|days|giorno|giorni", &[Days]),
    ("week|weeks|settimana|settimane", &[Weeks]),
    ("month|months|mese|mesi", &[Months]),
    ("year|years|anno|anni", &[Years]),
    ("an hour", &[Number(1), Hours]),
    ("half hour|half - hour|half an hour|mezz ora|mezzora|mezza ora", &[Number(30), Minutes]),
    ("quarter hour|quarter - hour|quarter of an hour|quarto d ora", &[Number(15), Minutes]),
    ("quarter|trimestre", &[Number(3), Months]),
    ("semestre", &[Number(6), Months]),
    ("weekday|weekdays|week day|week days|workday|workdays|work day|work days", WORKDAYS),
    ("working day|working days|business day|business days", WORKDAYS),
    ("feriali|giorno feriale|giorni feriali|giorno lavorativo|giorni lavorativi", WORKDAYS),
    ("weekend|weekends|week end|week - end|fine settimana|finesettimana", WEEKEND),
    ("weds", &[Weekday(3)]),
    ("sabati", &[Weekday(6)]),
    ("domeniche", &[Weekday(0)]),
    ("noon|12 noon|midday|mezzogiorno", &[Clock(12, 0)]),
    ("midnight|12 midnight|mezzanotte", &[Clock(0, 0)]),
    ("am|a m", &[PartOfDay(Am)]),
    ("pm|p m", &[PartOfDay(Pm)]),
    ("morning|mornings|mattina|mattine|mattino", &[PartOfDay(Morning)]),
    ("afternoon|afternoons|pomeriggio|pomeriggi", &[PartOfDay(Afternoon)]),
    ("evening|evenings|sera|sere", &[PartOfDay(Evening)]),
    ("night|nights|notte|notti", &[PartOfDay(Night)]),
    ("o clock|oclock|in punto", &[Plus(0)]),
    ("e un quarto", &[Plus(15)]),
    ("e mezza|e mezzo", &[Plus(30)]),
    ("e tre quarti", &[Plus(45)]),
    ("past|minutes past|past the hour|minutes past the hour", &[Past]),
    ("on the hour|top of the hour|top of every hour", &[Number(0), Past]),
    ("quarter past|a quarter past|quarter past the hour", &[Number(15), Past]),
    ("half past|half past the hour|on the half hour", &[Number(30), Past]),
    ("following the clock|seguendo l orologio", &[FollowsClock(true)]),
    ("at fixed times|a orari fissi", &[FollowsClock(false)]),
    ("at|@", &[At]),
    ("alle|alle ore", &[A, At]),
    ("all una", &[A, At, Number(1)]),
    ("a|al|ai|alla", &[A]),
    ("from|da", &[From]),
    ("dal|dalla|dall", &[From, The]),
    ("dalle|dalle ore", &[From, At]),
    ("dall una", &[From, At, Number(1)]),
    ("between|tra|fra", &[Between]),
    ("to|through|thru|until|till|fino a|fino al|fino alla", &[To]),
    ("fino alle", &[To, At]),
    ("-|–|—", &[Dash]),
    ("and|&|ed|e le", &[And]),
    (",|;", &[Comma]),
    ("e", &[E]),
    ("or|o|/", &[Or]),
    ("the|on|il|lo|la|l|i|gli", &[The]),
    ("le", &[]),
    ("of|di|del|della|dell|dei", &[Of]),
    ("in|during|nel|nei|nella|nel mese di|nei mesi di", &[In]),
    ("if|if that is|if it is|if it s|se|se e", &[If]),
    ("except|excluding|but not|tranne|eccetto|salvo|escluso|esclusa|esclusi", &[Except]),
    ("start|beginning|inizio|all inizio", &[Ordinal(1)]),
    ("inizio mese", &[Ordinal(1), Of, Months]),
    ("last|end|ultimo|ultima|fine", &[Last]),
    ("twice|times|volte", &[Times]),
    ("once|una volta|this|questo|questa", &[Once]),
    ("next|prossimo|prossima", &[Next]),
    ("yesterday|ieri", &[InDays(-1)]),
    ("today|oggi", &[InDays(0)]),
    ("stasera", &[InDays(0), PartOfDay(Evening)]),
    ("tonight|stanotte", &[InDays(0), PartOfDay(Night)]),
    ("tomorrow|domani", &[InDays(1)]),
    ("domattina", &[InDays(1), PartOfDay(Morning)]),
    ("day after tomorrow|dopodomani", &[InDays(2)]),
    ("one|un|uno|una", &[Number(1)]),
    ("two|due", &[Number(2)]),
    ("three|tre", &[Number(3)]),
    ("four|quattro", &[Number(4)]),
    ("five|cinque", &[Number(5)]),
    ("six|sei", &[Number(6)]),
    ("seven|sette", &[Number(7)]),
    ("eight|otto", &[Number(8)]),
    ("nine|nove", &[Number(9)]),
    ("ten|dieci", &[Number(10)]),
    ("eleven|undici", &[Number(11)]),
    ("twelve|dodici", &[Number(12)]),
    ("fifteen|quindici", &[Number(15)]),
    ("twenty|venti", &[Number(20)]),
    ("thirty|trenta", &[Number(30)]),
    ("fifth|quinto|quinta", &[Ordinal(5)]),
    ("tenth", &[Ordinal(10)]),
    ("fifteenth", &[Ordinal(15)]),
    ("twentieth", &[Ordinal(20)]),
];
const WORKDAYS: &[Word] = &[Weekday(1), To, Weekday(5)];
const WEEKEND: &[Word] = &[Weekday(6), To, Weekday(0)];

const ORDINAL_ENDINGS: [&str; 7] = ["st", "nd", "rd", "th", "°", "º", "ª"];
const PUNCTUATION: &str = ".:!?'’‘`´\"“”«»()\u{feff}";
const ABBREVIATION_MIN: usize = 3;

/// A text as the meanings of its words.
pub(in crate::time) struct Sentence {
    pub(super) words: Vec<Word>,
    /// The spelling that each of them comes from.
    spellings: Vec<String>,
}

impl Sentence {
    pub(in crate::time) fn new(text: &str) -> Self {
        let text = folded(text);
        let (pieces, mut at) = (pieces(&text), 0);
        let (mut words, mut spellings) = (Vec::new(), Vec::new());
        while at < pieces.len() {
            let (count, meaning) = look_up(&pieces[at..]);
            words.extend(meaning);
            spellings.resize(words.len(), pieces[at..at + count].join(" "));
            at += count;
        }
        for index in (0..words.len()).filter(|index| spellings[*index] == "mar") {
            if is_march(&words[..index], &words[index + 1..]) {
                words[index] = Month(3);
            }
        }
        Self { words, spellings }
    }

    /// The first word of `rest`, which is an end of its words, in quotes.
    pub(super) fn quote(&self, rest: &[Word]) -> String {
        quoted(&self.spellings[self.words.len() - rest.len()])
    }

    /// Its first unknown word, in quotes.
    pub(super) fn unknown(&self) -> Option<String> {
        let index = self.words.iter().position(|word| *word == Unknown)?;
        Some(self.quote(&self.words[index..]))
    }
}

/// In lower case and without accents, however those were typed.
fn folded(text: &str) -> String {
    let letters = text.chars().flat_map(char::to_lowercase);
    let letters = letters.filter(|letter| !matches!(letter, '\u{300}' | '\u{301}'));
    let plain = |letter| match letter {
        'ì' | 'í' => 'i',
        'è' | 'é' => 'e',
        other => other,
    };
    letters.map(plain).collect()
}

/// Its words, numbers and signs, without mere punctuation.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(first) = text.chars().next() {
        let letters = text.find(|letter: char| !letter.is_alphabetic()).unwrap_or(text.len());
        let (piece, rest) = text.split_at(number_length(text).max(letters).max(first.len_utf8()));
        if !piece.chars().all(|sign| sign.is_whitespace() || PUNCTUATION.contains(sign)) {
            pieces.push(piece);
        }
        text = rest;
    }
    pieces
}

/// The length of what it starts with, such as `9`, `9.30`, `:30`, `1st` or `2027-01-04`.
fn number_length(text: &str) -> usize {
    const DATE: &str = "0000-00-00";
    let fits = |(byte, model): (u8, u8)| byte == model || model == b'0' && byte.is_ascii_digit();
    if text.len() >= DATE.len() && text.bytes().zip(DATE.bytes()).all(fits) {
        return DATE.len();
    }
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let belongs = |&(at, byte): &(usize, u8)| {
        is_digit(at) || (byte == b':' || byte == b'.' && at > 0) && is_digit(at + 1)
    };
    let length = text.bytes().enumerate().take_while(belongs).count();
    let ending = ORDINAL_ENDINGS.iter().find(|end| length > 0 && text[length..].starts_with(**end));
    length + ending.map_or(0, |ending| ending.len())
}

/// How many of the pieces make the next word, and its meaning.
fn look_up(pieces: &[&str]) -> (usize, Vec<Word>) {
    let entries = TABLE.iter().flat_map(|(all, meaning)| all.split('|').map(move |s| (s, meaning)));
    let fitting = entries.filter(|(spelling, _)| spelling.starts_with(pieces[0])).filter_map(
        |(spelling, meaning)| {
            let count = spelling.split(' ').count();
            spelling.split(' ').eq(pieces.get(..count)?.iter().copied()).then_some((count, meaning))
        },
    );
    match fitting.max_by_key(|(count, _)| *count) {
        Some((count, meaning)) => (count, meaning.to_vec()),
        None => (1, number(pieces[0]).unwrap_or_else(|| vec![name(pieces[0]).unwrap_or(Unknown)])),
    }
}

fn number(piece: &str) -> Option<Vec<Word>> {
    if let Some(digits) = ORDINAL_ENDINGS.iter().find_map(|ending| piece.strip_suffix(ending)) {
        return Some(vec![Ordinal(digits.parse().ok()?)]);
    }
    Some(match piece.split([':', '.']).collect::<Vec<_>>()[..] {
        [date] if date.contains('-') => vec![Date(date.parse().ok()?)],
        [digits] => vec![Number(digits.parse().ok()?)],
        ["", minute] => vec![Number(minute.parse().ok()?), Past],
        [hour, minute] | [hour, minute, "00"] if minute.len() == 2 => {
            vec![Clock(hour.parse().ok()?, minute.parse().ok()?)]
        }
        _ => return None,
    })
}

/// A name that descriptions have too. That of a day or a month can be cut short, or be a plural.
fn name(piece: &str) -> Option<Word> {
    let is_named = |name: &str| {
        let name = folded(name) + "s";
        piece.len() >= ABBREVIATION_MIN && name.starts_with(piece)
    };
    let find = |names: &[(&str, &str)]| {
        let mut numbered = names.iter().zip(1..);
        numbered
            .find(|((english, italian), _)| is_named(english) || is_named(italian))
            .map(|it| it.1)
    };
    let mut weeks = WEEKS.iter().zip(1..);
    let week = weeks.find(|((english, italian), _)| *english == piece || italian.contains(&piece));
    let weekday = || find(&WEEKDAYS).map(|number: u32| Weekday(number % 7));
    week.map(|(_, number)| Ordinal(number)).or_else(weekday).or_else(|| find(&MONTHS).map(Month))
}

/// Whether "mar" between these words is the month, and not "martedì".
fn is_march(before: &[Word], after: &[Word]) -> bool {
    let is_joiner = |word: &&Word| matches!(word, To | A | Dash | And | Comma | E | Or);
    let neighbours = [before.iter().rfind(|w| !is_joiner(w)), after.iter().find(|w| !is_joiner(w))];
    match (before, after) {
        ([.., At, Number(_)], _) => false,
        ([.., Number(_) | Ordinal(_)] | [.., Number(_) | Ordinal(_), Of] | [.., In], _) => true,
        (_, [Number(_) | Ordinal(_), Month(_) | Weekday(2) | PartOfDay(_), ..]) => false,
        (_, [Number(_) | Ordinal(_), ..]) => true,
        _ => neighbours.iter().any(|word| matches!(word, Some(Month(_)))),
    }
}
