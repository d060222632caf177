//! Cutting a text's first line down to a title.

/// The first line, cut to about `length` characters.
pub fn excerpt(text: &str, length: usize) -> String {
    let line = text.trim_start().lines().next().unwrap_or_default().trim_end();
    let Some((end, _)) = line.char_indices().nth(length) else { return line.to_owned() };
    let word_end = line[..end].rfind(' ').filter(|space| *space > end / 2);
    format!("{}…", &line[..word_end.unwrap_or(end)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_is_the_first_line_cut_at_a_word() {
        assert_eq!(excerpt("\nFix the login page\r\nIt breaks.", 40), "Fix the login page");
        assert_eq!(excerpt("Fix the login page", 15), "Fix the login…");
        assert_eq!(excerpt("èèèèè", 3), "èèè…");
    }
}
