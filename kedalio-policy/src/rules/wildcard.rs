//! Text patterns in which `*` stands for any text.

/// The plain texts between the stars. With no star there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Wildcard(Vec<String>);

impl Wildcard {
    pub(super) fn new(pattern: &str) -> Self {
        Self::from_pieces(pattern.split('*').map(str::to_owned).collect())
    }

    /// A pattern in which `\*` is a plain star.
    pub(super) fn with_escapes(pattern: &str) -> Self {
        let mut pieces: Vec<String> = Vec::new();
        for piece in pattern.split('*') {
            match pieces.last_mut().filter(|last| last.ends_with('\\')) {
                Some(last) => {
                    last.pop();
                    last.extend(["*", piece]);
                }
                None => pieces.push(piece.to_owned()),
            }
        }
        Self::from_pieces(pieces)
    }

    fn from_pieces(pieces: Vec<String>) -> Self {
        let last = pieces.len() - 1;
        let is_needed =
            |(at, piece): &(usize, String)| *at == 0 || *at == last || !piece.is_empty();
        Self(pieces.into_iter().enumerate().filter(is_needed).map(|(_, piece)| piece).collect())
    }

    pub(super) fn pieces(&self) -> &[String] {
        &self.0
    }

    pub(super) fn start(&self) -> &str {
        &self.0[0]
    }

    pub(super) fn end(&self) -> &str {
        &self.0[self.0.len() - 1]
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        self.matches_if(text, |_, _| true)
    }

    /// Whether it matches with each star's text accepted. The text comes with its star's number.
    pub(super) fn matches_if(
        &self,
        text: &str,
        mut accepts: impl FnMut(usize, &str) -> bool,
    ) -> bool {
        let [first, middle @ .., last] = self.0.as_slice() else { return self.0[0] == text };
        let inside =
            text.strip_prefix(first.as_str()).and_then(|rest| rest.strip_suffix(last.as_str()));
        let Some(mut rest) = inside else { return false };
        for (star, piece) in middle.iter().enumerate() {
            match rest.split_once(piece.as_str()) {
                Some((skipped, after)) if accepts(star, skipped) => rest = after,
                _ => return false,
            }
        }
        accepts(middle.len(), rest)
    }
}

/// Text with each run of blanks as one space.
pub(super) fn collapse(text: &str) -> String {
    let mut collapsed = String::with_capacity(text.len() + 1);
    collapsed.extend(text.split_ascii_whitespace().flat_map(|word| [word, " "]));
    collapsed.pop();
    collapsed
}

/// What stands before a final `:*` or ` *`, if the pattern has one.
pub(crate) fn prefix_of(pattern: &str) -> Option<&str> {
    pattern.strip_suffix(":*").or(pattern.strip_suffix(" *"))
}
