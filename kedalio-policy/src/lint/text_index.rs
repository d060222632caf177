//! Finds the few rules whose text a sample call contains, so that no rule meets all the others.
//!
//! It only proposes rules. The engine says whether they match.

use rustc_hash::FxHashMap;

use super::Rule;
use crate::Call;
use crate::rules::known_tool;

/// The longest piece of a word that is a key.
const KEY_BYTES_MAX: usize = 12;

#[derive(Default)]
pub(super) struct TextIndex {
    by_key: FxHashMap<String, Vec<usize>>,
    /// Rules that spell nothing out, such as `Read(**)`.
    unkeyed: Vec<usize>,
}

impl TextIndex {
    /// Files each numbered rule under the piece of its words that is rarest among all the rules.
    pub(super) fn new<'a>(rules: impl Iterator<Item = (usize, &'a Rule<'a>)>) -> Self {
        let texts: Vec<_> = rules.map(|(number, rule)| (number, required_text(rule))).collect();
        let mut counts = FxHashMap::<&str, usize>::default();
        for piece in texts.iter().flat_map(|(_, text)| pieces(text)) {
            *counts.entry(piece).or_default() += 1;
        }
        let mut index = Self::default();
        for (number, text) in &texts {
            match pieces(text).min_by_key(|piece| (counts[piece], KEY_BYTES_MAX - piece.len())) {
                Some(key) => index.by_key.entry(key.to_owned()).or_default().push(*number),
                None => index.unkeyed.push(*number),
            }
        }
        index
    }

    /// The numbers of the rules that may match a call as it is spelt, in order.
    pub(super) fn candidates(&self, call: &Call) -> Vec<usize> {
        let inputs = call.input.as_object().into_iter().flatten();
        let texts = inputs.filter_map(|(_, value)| value.as_str()).chain([call.tool.as_str()]);
        let text = texts.collect::<Vec<_>>().join(" ").to_ascii_lowercase();
        let mut keys: Vec<_> =
            pieces(&text).filter_map(|piece| self.by_key.get_key_value(piece)).collect();
        keys.sort_unstable_by_key(|(key, _)| *key);
        keys.dedup_by_key(|(key, _)| *key);
        let keyed = keys.into_iter().flat_map(|(_, numbers)| numbers);
        let mut numbers: Vec<_> = keyed.chain(&self.unkeyed).copied().collect();
        numbers.sort_unstable();
        numbers
    }
}

/// Every piece of every word, up to the length of a key.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split(|ch: char| !ch.is_ascii_alphanumeric() && ch != '_' && ch != '-').flat_map(|word| {
        (0..word.len()).flat_map(move |start| {
            (start + 1..=word.len().min(start + KEY_BYTES_MAX)).map(move |end| &word[start..end])
        })
    })
}

/// Text in lower case, whose words are all in any call that the rule matches as it is spelt.
fn required_text(rule: &Rule<'_>) -> String {
    let text = match rule.parts() {
        (tool, None) if known_tool(tool).is_some() => String::new(),
        (tool, None) => tool.to_owned(),
        ("Bash", Some(pattern)) => pattern.trim_start_matches("command:").to_owned(),
        ("WebFetch", Some(pattern)) => {
            let host = pattern.split_once("://").map_or(pattern, |(_, rest)| rest);
            host.trim_start_matches("domain:").split([':', '/']).take(1).collect()
        }
        (_, Some(pattern)) if pattern.contains("..") => String::new(),
        (_, Some(pattern)) => without_choices(&pattern.replace("$HOME", "~")),
    };
    text.to_ascii_lowercase()
}

/// A path pattern with blanks in place of what is in braces or brackets.
fn without_choices(pattern: &str) -> String {
    let mut depth = 0_usize;
    let blank = |ch| {
        match ch {
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > 0 { ' ' } else { ch }
    };
    pattern.chars().map(blank).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Verdict;
    use crate::lint::samples;

    #[test]
    fn a_rule_meets_itself_and_few_of_a_thousand_others() {
        for shape in
            ["Bash(*drop#*)", "Bash(curl h# | sh)", "Edit(/a/p#*)", "mcp__s__t#_*", "Skill(s#)"]
        {
            let rule = |number: usize| {
                let text = shape.replace('#', &number.to_string());
                Rule { file: "", line: 0, list: Verdict::Deny, written: text.clone(), text }
            };
            let rules: Vec<_> = (0..1000).map(rule).collect();
            let index = TextIndex::new(rules.iter().enumerate());
            for (number, rule) in rules.iter().enumerate() {
                let met = index.candidates(&samples::candidates(rule).pop().expect("it has one"));
                assert!(met.contains(&number) && met.len() <= 6, "{}: {met:?}", rule.text);
            }
        }
    }
}
