//! Finds keys and tokens in text, by the rules of Gitleaks as `secrets_scanner` bundles them.
//!
//! That crate's own scanner compiles a thousand patterns before its first search. Here a rule is
//! compiled when one of its keywords is first seen.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Regex, RegexBuilder};
use secrets_scanner::entropy::shannon_entropy_bytes;
use secrets_scanner::rules::BUNDLED_RULES;
use secrets_scanner::rules::allowlist::CompiledAllowlist;
use secrets_scanner::rules::validation::helpers::escape_literal_braces;
use secrets_scanner::{AllowlistConfig, GlobalAllowlist, RuleConfig, RulesetConfig};

/// These rules count on asking each service whether a match is a key, and so match much else.
const UNVERIFIED_RULES: &str = "kingfisher";
/// The rule for any random value under a name like `token`.
const GENERIC_RULE: &str = "generic-api-key";
/// Many rules start with this, for the rest of a variable's name. Without it a search can skip to
/// the keyword.
const NAME_START: &str = r"[\w.-]{0,50}?";
const NAME_START_BYTES: usize = 50;
const HEX_KEY_DIGITS_MIN: usize = 32;
const HEX_ENTROPY_MIN: f64 = 2.9;
const PATTERN_BYTES_MAX: usize = 100 << 20;

/// What Kedalio itself handles, and the bundled rules lack.
const OWN_RULES: &str = r#"
[[rules]]
id = "kedalio-token"
regex = '\bkdl_[A-Za-z0-9_-]{32,}'
keywords = ["kdl_"]
entropy = 3.0

[[rules]]
id = "anthropic-token"
regex = '\bsk-ant-[a-z]{3,5}[0-9]{2}-[A-Za-z0-9_-]{40,}'
keywords = ["sk-ant-"]
entropy = 3.0
"#;

static RULES: LazyLock<Rules> = LazyLock::new(Rules::load);

struct Rules {
    rules: Vec<Rule>,
    keywords: AhoCorasick,
    /// The index of each keyword's rule.
    owners: Vec<usize>,
    everywhere: Option<GlobalAllowlist>,
    /// Placeholders, for every rule. And paths such as lock files, for the generic one.
    exceptions: OnceLock<[Option<CompiledAllowlist>; 2]>,
}

struct Rule {
    config: RuleConfig,
    pattern: OnceLock<Regex>,
    path: OnceLock<Option<Regex>>,
    exceptions: OnceLock<Vec<CompiledAllowlist>>,
}

/// What looks like a secret.
#[derive(Debug, PartialEq, Eq)]
pub struct Match {
    /// The name of the rule that found it.
    pub rule: &'static str,
    /// Where it is.
    pub range: Range<usize>,
}

/// The text with a mark in place of each likely secret, for a page that others read.
pub fn blank(text: &str) -> String {
    let (mut shown, mut from) = (Vec::new(), 0);
    for Match { range, .. } in find("", text.as_bytes()) {
        shown.extend([&text.as_bytes()[from..range.start.max(from)], b"[secret]"].concat());
        from = range.end.max(from);
    }
    shown.extend(&text.as_bytes()[from..]);
    crate::connector::without_secrets(&String::from_utf8_lossy(&shown))
}

/// The likely secrets in a file's text, in order. Of two that overlap, the more specific counts.
pub fn find(path: &str, text: &[u8]) -> Vec<Match> {
    let all = &*RULES;
    let mut is_candidate = vec![false; all.rules.len()];
    for keyword in all.keywords.find_overlapping_iter(text) {
        is_candidate[all.owners[keyword.pattern()]] = true;
    }
    let candidates = all.rules.iter().zip(is_candidate).filter(|(_, is_candidate)| *is_candidate);
    let mut found: Vec<_> = candidates.flat_map(|(rule, _)| rule.find(path, text)).collect();
    found.sort_by_key(|found| (found.range.start, found.rule == GENERIC_RULE));
    found.dedup_by(|next, kept| next.range.start < kept.range.end);
    found
}

/// Reads the rules now, so that the first push need not.
pub fn load() {
    LazyLock::force(&RULES);
}

impl Rules {
    fn load() -> Self {
        let parse = |text| toml::from_str::<RulesetConfig>(text).expect("a test reads the rules");
        let (bundled, own) = (parse(BUNDLED_RULES), parse(OWN_RULES));
        let is_used = |it: &RuleConfig| it.regex.is_some() && !it.id.starts_with(UNVERIFIED_RULES);
        let rule = |config| {
            let (pattern, path, exceptions) = Default::default();
            Rule { config, pattern, path, exceptions }
        };
        let rules: Vec<_> =
            bundled.rules.into_iter().chain(own.rules).filter(is_used).map(rule).collect();
        let (keywords, owners): (Vec<_>, Vec<_>) = (rules.iter().enumerate())
            .flat_map(|(index, rule)| rule.config.keywords.iter().map(move |word| (word, index)))
            .unzip();
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA));
        let keywords = builder.build(keywords).expect("the keywords are few");
        Self { rules, keywords, owners, everywhere: bundled.allowlist, exceptions: OnceLock::new() }
    }

    fn exceptions(&self, rule: &str) -> impl Iterator<Item = &CompiledAllowlist> {
        let compile = |edit: fn(GlobalAllowlist) -> GlobalAllowlist| {
            Some(CompiledAllowlist::compile_global_allowlist(&edit(self.everywhere.clone()?)))
        };
        let both = self.exceptions.get_or_init(|| {
            [
                compile(|all| GlobalAllowlist { paths: Vec::new(), ..all }),
                compile(|all| GlobalAllowlist { regexes: Vec::new(), ..all }),
            ]
        });
        both.iter().take(if rule == GENERIC_RULE { 2 } else { 1 }).flatten()
    }
}

impl Rule {
    fn find(&'static self, path: &str, text: &[u8]) -> Vec<Match> {
        let only_in = self.path.get_or_init(|| self.config.path.as_deref().map(compile));
        if only_in.as_ref().is_some_and(|pattern| !pattern.is_match(path.as_bytes())) {
            return Vec::new();
        }
        let secret = |groups: regex::bytes::Captures<'_>| {
            let whole = groups.get_match();
            let secret = match self.config.secret_group {
                Some(number) => groups.get(number),
                None => groups.iter().skip(1).flatten().find(|group| !group.is_empty()),
            };
            let range = secret.unwrap_or(whole).range();
            self.is_secret(path, text, whole.range(), &text[range.clone()])
                .then_some(Match { rule: &self.config.id, range })
        };
        self.pattern().captures_iter(text).filter_map(secret).collect()
    }

    fn pattern(&self) -> &Regex {
        self.pattern.get_or_init(|| {
            compile(&self.config.regex.as_deref().unwrap_or_default().replace(NAME_START, ""))
        })
    }

    fn is_secret(&self, path: &str, text: &[u8], whole: Range<usize>, secret: &[u8]) -> bool {
        let Self { config, exceptions, .. } = self;
        // With only 16 digits, a random key often has a low entropy, or spells a word.
        let is_hex_key =
            secret.len() >= HEX_KEY_DIGITS_MIN && secret.iter().all(u8::is_ascii_hexdigit);
        let least = config.entropy.map(|it| if is_hex_key { it.min(HEX_ENTROPY_MIN) } else { it });
        if least.is_some_and(|least| shannon_entropy_bytes(secret) <= least) {
            return false;
        }
        // The crate would look for these words in the whole match, where `token` always is.
        let lower = String::from_utf8_lossy(secret).to_lowercase();
        let mut words = config.allowlists.iter().flat_map(|list| &list.stopwords);
        if !is_hex_key && words.any(|word| lower.contains(word)) {
            return false;
        }
        let compile = |list: &AllowlistConfig| {
            let list = AllowlistConfig { stopwords: Vec::new(), ..list.clone() };
            CompiledAllowlist::compile_rule_allowlist(&list, &config.id)
        };
        let own = exceptions.get_or_init(|| config.allowlists.iter().map(compile).collect());

        // Bounded, since a minified file is one line.
        let before = || text[..whole.start].iter().rev();
        let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
        let named = whole.start - before().take(NAME_START_BYTES).take_while(is_in_name).count();
        let rest = |bytes: &mut dyn Iterator<Item = &u8>| {
            bytes.take(4 * NAME_START_BYTES).take_while(|byte| **byte != b'\n').count()
        };
        let line =
            whole.start - rest(&mut before())..whole.end + rest(&mut text[whole.end..].iter());
        !(own.iter().chain(RULES.exceptions(&config.id)))
            .any(|list| list.evaluate(path, &text[line.clone()], &text[named..whole.end], secret))
    }
}

/// The rules are written for Go, where classes such as `\w` are ASCII.
fn compile(pattern: &str) -> Regex {
    let mut builder = RegexBuilder::new(&escape_literal_braces(pattern));
    builder.unicode(false).size_limit(PATTERN_BYTES_MAX).build().expect("a test compiles each rule")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Random enough for a key. It is put together here, so that this file holds none.
    fn random(length: usize) -> String {
        "q7Zx2Kv9Wd4Jb6Hn8Tg3Yf5Lm1Rc0Pz".chars().cycle().take(length).collect()
    }

    fn rules_for(path: &str, text: &str) -> Vec<&'static str> {
        find(path, text.as_bytes()).iter().map(|found| found.rule).collect()
    }

    #[test]
    fn every_rule_compiles_and_has_a_keyword() {
        assert!(RULES.rules.len() > 200);
        for rule in &RULES.rules {
            assert!(!rule.pattern().is_match(b"") && !rule.config.keywords.is_empty());
            rule.config.path.as_deref().map(compile);
        }
    }

    #[test]
    fn keys_are_found_by_their_shape_or_by_their_name() {
        let edge = |word| format!("-----{word} RSA PRIVATE KEY-----");
        for (text, rule) in [
            (format!("GITHUB_TOKEN=ghp_{}\r\n", random(36)), "github-pat"),
            (format!("see ghp_{} # gitleaks:allow", random(36)), "github-pat"),
            (format!("id = \"AKIA{}\"", "Q7ZX2KV3WD4JB6HN"), "aws-access-token"),
            (format!("sk-ant-oat01-{}", random(95)), "anthropic-token"),
            (format!("kdl_{}", random(43)), "kedalio-token"),
            (format!("{}\n{}\n{}\n", edge("BEGIN"), random(200), edge("END")), "private-key"),
            (format!("MY_SERVICE_API_KEY = '{}'", random(32)), GENERIC_RULE),
            (format!("token: {}", ["feed0173", "a93c5d2e"].concat().repeat(2)), GENERIC_RULE),
        ] {
            assert_eq!(rules_for("src/settings.py", &text), [rule], "{text}");
        }
        assert_eq!(rules_for("yarn.lock", &format!("ghp_{}", random(36))), ["github-pat"]);
    }

    #[test]
    fn placeholders_code_and_hashes_are_no_secrets() {
        for text in [
            format!("GITHUB_TOKEN=ghp_{}", "x".repeat(36)),
            format!("AKIA{}", "IOSFODNN7EXAMPLE"),
            "token = os.environ['API_TOKEN']\npassword: ${{ secrets.PASSWORD }}".to_owned(),
            format!("foreign_key = '{}'", random(32)),
            format!("checksum = \"{}\"", random(64)),
        ] {
            assert_eq!(rules_for("src/settings.py", &text), [""; 0], "{text}");
        }
    }
}
