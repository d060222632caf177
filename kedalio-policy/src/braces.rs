//! Brace expansion, for shell words and for path patterns.

use crate::NESTING_MAX;

/// The most words that one word is expanded to.
const WORDS_MAX: usize = 256;
/// The most bytes by which expansion may grow one word.
pub(crate) const GROWTH_BYTES_MAX: usize = 16 << 10;

/// The words that `{a,b}` and `{1..3}` stand for, or nothing when they are past the limits.
pub(crate) fn expand(text: &str) -> Option<Vec<String>> {
    let bytes_max = text.len() + GROWTH_BYTES_MAX;
    let paired = paired_braces(text)?;
    let mut outer: Vec<Group> = Vec::new();
    let mut group = Group::default();
    let mut literal_start = 0;
    for (at, byte) in text.bytes().enumerate() {
        if !paired[at] && (byte != b',' || outer.is_empty()) {
            continue;
        }
        group.append(&[&text[literal_start..at]], bytes_max)?;
        literal_start = at + 1;
        match byte {
            b'{' => outer.push(std::mem::take(&mut group)),
            b',' => group.end_alternative()?,
            _ => {
                let words = std::mem::replace(&mut group, outer.pop()?).close()?;
                group.append(&words, bytes_max)?;
            }
        }
    }
    group.append(&[&text[literal_start..]], bytes_max)?;
    Some(group.current)
}

/// Marks each brace that has a partner.
fn paired_braces(text: &str) -> Option<Vec<bool>> {
    let (mut paired, mut open, mut closed_one) = (vec![false; text.len()], Vec::new(), false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' if open.len() == NESTING_MAX => return None,
            b'{' => open.push(at),
            b'}' => match open.pop() {
                Some(start) => (paired[start], paired[at], closed_one) = (true, true, true),
                // Bash may pair this one with an earlier `{`, as in `{a}b,c}`.
                None if closed_one => return None,
                None => {}
            },
            _ => {}
        }
    }
    Some(paired)
}

/// The inside of one pair of braces.
struct Group {
    finished: Vec<String>,
    current: Vec<String>,
}

impl Default for Group {
    fn default() -> Self {
        Self { finished: Vec::new(), current: vec![String::new()] }
    }
}

impl Group {
    fn append(&mut self, endings: &[impl AsRef<str>], bytes_max: usize) -> Option<()> {
        let ending_bytes: usize = endings.iter().map(|ending| ending.as_ref().len()).sum();
        if ending_bytes == 0 && endings.len() == 1 {
            return Some(());
        }
        let start_bytes: usize = self.current.iter().map(String::len).sum();
        let bytes = start_bytes * endings.len() + ending_bytes * self.current.len();
        if self.current.len() * endings.len() > WORDS_MAX || bytes > bytes_max {
            return None;
        }
        if let [ending] = endings {
            self.current.iter_mut().for_each(|word| word.push_str(ending.as_ref()));
        } else {
            let joined = |start| endings.iter().map(move |end| format!("{start}{}", end.as_ref()));
            self.current = self.current.iter().flat_map(joined).collect();
        }
        Some(())
    }

    fn end_alternative(&mut self) -> Option<()> {
        self.finished.append(&mut self.current);
        self.current.push(String::new());
        (self.finished.len() <= WORDS_MAX).then_some(())
    }

    fn close(mut self) -> Option<Vec<String>> {
        if !self.finished.is_empty() {
            self.end_alternative()?;
            return Some(self.finished);
        }
        match self.current.as_slice() {
            [only] if let Some(sequence) = Sequence::parse(only) => sequence.words(),
            words => Some(words.iter().map(|word| format!("{{{word}}}")).collect()),
        }
    }
}

/// `first..last` or `first..last..step`, over numbers or letters.
struct Sequence {
    first: i64,
    last: i64,
    step: usize,
    /// The width to pad numbers to. Absent for letters.
    width: Option<usize>,
}

impl Sequence {
    fn parse(text: &str) -> Option<Self> {
        let (from, rest) = text.split_once("..")?;
        let (to, step) = rest.split_once("..").unwrap_or((rest, "1"));
        let step = usize::try_from(step.parse::<i64>().ok()?.unsigned_abs()).ok()?.max(1);
        if let ([first], [last]) = (from.as_bytes(), to.as_bytes())
            && first.is_ascii_alphabetic()
            && last.is_ascii_alphabetic()
        {
            return Some(Self { first: (*first).into(), last: (*last).into(), step, width: None });
        }
        let is_padded = |end: &&str| end.len() > 1 && end.trim_start_matches('-').starts_with('0');
        let width = [from, to].iter().any(is_padded).then_some(from.len().max(to.len()));
        let width = Some(width.unwrap_or(0));
        Some(Self { first: from.parse().ok()?, last: to.parse().ok()?, step, width })
    }

    fn words(&self) -> Option<Vec<String>> {
        let span = usize::try_from(self.first.abs_diff(self.last)).ok()?;
        if span / self.step >= WORDS_MAX || self.width > Some(WORDS_MAX) {
            return None;
        }
        let direction = if self.first <= self.last { 1 } else { -1 };
        let word = |offset: usize| {
            let value = i128::from(self.first) + direction * i128::try_from(offset).ok()?;
            match self.width {
                Some(width) => Some(format!("{value:0width$}")),
                // Between `Z` and `a` lie a backslash and a backtick, which bash reads again.
                None => Some(char::from(u8::try_from(value).ok()?))
                    .filter(char::is_ascii_alphabetic)
                    .map(String::from),
            }
        };
        (0..=span).step_by(self.step).map(word).collect()
    }
}
