//! Generates the benchmark's three levels of rules: some that the commands hit, and padding.

use fastrand::Rng;
use kedalio_policy::{Chain, Delegation, Restrictions, Verdict};

const LEVELS: u64 = 3;

const ALLOWED: &[&str] = &[
    "git status",
    "git log",
    "git diff",
    "git show",
    "git add",
    "git commit",
    "git checkout",
    "git branch",
    "git push",
    "go test",
    "go build",
    "cargo test",
    "pnpm test",
    "npm run",
    "mise run",
    "gh pr",
    "gh api",
    "mkdir",
    "ls",
    "cat",
    "grep",
    "find",
    "wc",
    "head",
    "tail",
    "sort",
    "echo",
    "cd",
];
const ASKED: &[&str] = &["git push --force", "npm publish", "gh pr merge"];
const DENIED: &[&str] = &["rm -rf", "git reset --hard", "sudo"];

const PADDED_PROGRAMS: &[&str] = &[
    "git",
    "git",
    "git log",
    "git push",
    "gh",
    "gh pr",
    "go",
    "go test",
    "cargo",
    "pnpm",
    "npm run",
    "mise run",
    "docker",
    "docker compose",
    "make",
    "kubectl",
    "aws s3",
    "python3",
    "curl",
    "cat",
];

/// Path rules of the kind that settings files contain, which only Kedalio applies to commands.
const DENIED_PATHS: &[&str] = &[
    "Read(.env)",
    "Read(.env.*)",
    "Read(secrets/**)",
    "Read(**/*.pem)",
    "Read(~/.ssh/**)",
    "Read(~/.aws/**)",
    "Edit(/.github/workflows/**)",
];

#[derive(Clone, Debug)]
pub struct Rule {
    pub list: Verdict,
    pub pattern: Pattern,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Prefix(String),
    Exact(String),
    /// The words before an inner wildcard, and those after it.
    Around(String, String),
}

/// The padding is 70% allow, 15% ask and 15% deny; and 80% prefix, 10% exact and 10% wildcard.
pub fn levels(rules_per_level: usize) -> Vec<Vec<Rule>> {
    (0..LEVELS).map(|seed| level(rules_per_level, &mut Rng::with_seed(seed))).collect()
}

fn level(size: usize, rng: &mut Rng) -> Vec<Rule> {
    let hit = [(Verdict::Allow, ALLOWED), (Verdict::Ask, ASKED), (Verdict::Deny, DENIED)];
    let prefix = |list, text: &&str| Rule { list, pattern: Pattern::Prefix((*text).to_owned()) };
    let mut rules: Vec<_> = hit
        .iter()
        .flat_map(|&(list, texts)| texts.iter().map(move |text| prefix(list, text)))
        .collect();
    while rules.len() < size {
        let program = PADDED_PROGRAMS[rng.usize(..PADDED_PROGRAMS.len())];
        let word: String = (0..7).map(|_| rng.lowercase()).collect();
        let pattern = match rng.u8(..10) {
            0 => Pattern::Exact(format!("{program} {word} --all")),
            1 => Pattern::Around(program.to_owned(), word),
            2 => Pattern::Prefix(format!("{program} --{word}")),
            _ => Pattern::Prefix(format!("{program} {word}")),
        };
        let list = match rng.u8(..20) {
            0..3 => Verdict::Ask,
            3..6 => Verdict::Deny,
            _ => Verdict::Allow,
        };
        rules.push(Rule { list, pattern });
    }
    rng.shuffle(&mut rules);
    rules
}

pub fn chain(levels: &[Vec<Rule>]) -> anyhow::Result<Chain> {
    let delegation = |level: &Vec<Rule>| {
        let list = |list| level.iter().filter(move |rule| rule.list == list).map(Rule::text);
        Delegation::from_lists(list(Verdict::Allow), list(Verdict::Ask), list(Verdict::Deny))
    };
    Ok(Chain::new(levels.iter().map(delegation).collect::<Result<Vec<_>, _>>()?))
}

pub fn with_path_rules(chain: Chain) -> anyhow::Result<Chain> {
    let paths = DENIED_PATHS.iter().map(|rule| (*rule).to_owned());
    Ok(chain.restricted_by(Restrictions::default().with_rules(Verdict::Deny, paths)?))
}

impl Rule {
    fn text(&self) -> String {
        match &self.pattern {
            Pattern::Prefix(words) => format!("Bash({words}:*)"),
            Pattern::Exact(words) => format!("Bash({words})"),
            Pattern::Around(before, after) => format!("Bash({before} * {after})"),
        }
    }
}
