//! Reads rules as a person types them, or pastes them from a settings file.

use kedalio_core::Verdict;
use serde_json::Deserializer;

use crate::{ApiRefusal, Result};

const PUNCTUATION: [char; 5] = [',', '[', ']', '{', '}'];

enum Token {
    Rule(String),
    /// A key of a settings file, such as `"deny":`.
    Key(String),
    EndOfList,
}

/// The rules on the lines of `list`. Lines that go on into another part of a settings file are
/// refused, since a rule that denies there would otherwise allow here.
pub(crate) fn rules_of(list: Verdict, lines: &[String]) -> Result<Vec<String>> {
    let (mut rules, mut has_ended) = (Vec::new(), false);
    for (line, text) in (1..).zip(lines) {
        for token in tokens(text) {
            match token {
                Token::Rule(rule) => rules.push(rule),
                Token::EndOfList => has_ended = true,
                Token::Key(key)
                    if !has_ended && [list.as_str(), "permissions"].contains(&&*key) => {}
                Token::Key(_) => return Err(ApiRefusal::RulesOfAnotherList { line }),
            }
        }
    }
    Ok(rules)
}

/// The rules on one line, without what comes along from a settings file.
pub(crate) fn rules_on(line: &str) -> impl Iterator<Item = String> + use<> {
    tokens(line).into_iter().filter_map(|token| match token {
        Token::Rule(rule) => Some(rule),
        Token::Key(_) | Token::EndOfList => None,
    })
}

fn tokens(line: &str) -> Vec<Token> {
    let (mut tokens, mut rest) = (Vec::new(), line.trim_start_matches('\u{feff}').trim());
    while !rest.is_empty() {
        if let Some(after) = rest.strip_prefix(PUNCTUATION) {
            tokens.extend(rest.starts_with(']').then_some(Token::EndOfList));
            rest = after;
        } else if let Some((text, after)) = quoted(rest) {
            let value = after.trim_start().strip_prefix(':');
            tokens.push(if value.is_some() { Token::Key(text) } else { Token::Rule(text) });
            rest = value.unwrap_or(after);
        } else if let Some((key, after)) = unquoted_list_name(rest) {
            tokens.push(Token::Key(key.to_owned()));
            rest = after;
        } else {
            let (rule, after) = unquoted_rule(rest);
            tokens.push(Token::Rule(rule.to_owned()));
            rest = after;
        }
        rest = rest.trim_start();
    }
    tokens.retain(|token| !matches!(token, Token::Rule(rule) if rule.is_empty()));
    tokens
}

fn quoted(text: &str) -> Option<(String, &str)> {
    let mut strings = Deserializer::from_str(text).into_iter::<String>();
    Some((strings.next()?.ok()?, &text[strings.byte_offset()..]))
}

/// Such as `deny:`, or `deny":` from a selection that missed the first quote.
fn unquoted_list_name(text: &str) -> Option<(&str, &str)> {
    let (name, after) = text.split_once(':')?;
    let name = name.trim_matches(['"', '\'', '“', '”', ' ']);
    Verdict::ALL.iter().any(|list| list.as_str() == name).then_some((name, after))
}

/// A rule ends where its brackets are closed, if a comma or a blank and another rule follow.
fn unquoted_rule(text: &str) -> (&str, &str) {
    let mut depth = 0;
    for (at, letter) in text.char_indices() {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        let (rule, after) = text.split_at(at);
        if depth < 0 {
            break;
        }
        if depth == 0 && (letter == ',' || letter == ' ' && rule.ends_with(')')) {
            let next = after.trim_start_matches([',', ' ']);
            let starts_rule = |first: char| first.is_ascii_uppercase() || "\"]".contains(first);
            if next.starts_with(starts_rule) || next.starts_with("mcp__") {
                return (rule.trim_end(), after);
            }
        }
    }
    (text.strip_suffix(',').unwrap_or(text).trim_end(), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(text: &str) -> Result<Vec<String>> {
        rules_of(Verdict::Allow, &Vec::from_iter(text.lines().map(str::to_owned)))
    }

    #[test]
    fn several_rules_are_read_from_a_line_or_from_their_own_list() {
        for text in [
            r#""Bash(a, B)", "Edit","#,
            "Bash(a, B), Edit",
            "Bash(a, B) Edit",
            "{\"permissions\": {\n\"allow\": [\n\"Bash(a, B)\",\n\"Edit\"\n]\n}}",
        ] {
            assert_eq!(allowed(text).unwrap(), ["Bash(a, B)", "Edit"], "{text}");
        }
        for rule in ["Bash(echo \"deny\": [)", "Bash(rm:*", "Bash(case a in a) b;; esac)"] {
            assert_eq!(allowed(rule).unwrap(), [rule]);
        }
    }

    #[test]
    fn lines_that_reach_another_list_are_refused() {
        for (text, line) in [
            ("\"Edit\"\n],\n\"deny\": [\n\"Bash(rm:*)\"", 3),
            (r#""Edit"], "deny": ["Bash(rm:*)"]"#, 1),
            ("deny\": [\n\"Bash(rm:*)\"", 1),
            ("\"Bash(rm:*)\"\n],\n\"allow\": [", 3),
            ("\"additionalDirectories\": [", 1),
        ] {
            assert_eq!(allowed(text), Err(ApiRefusal::RulesOfAnotherList { line }), "{text}");
        }
    }
}
