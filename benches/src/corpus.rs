//! Generates the benchmark's commands, which resemble those that coding agents run.
//!
//! The weights follow a sample of 6,791 real commands: which programs they use, how long they are,
//! and how many have lists, pipes, redirections, substitutions and here-documents.

use std::path::Path;

use fastrand::Rng;

const COMMANDS: usize = 1000;

/// Each `<kind>` is filled from [`FILLERS`].
const SHAPES: &[(u32, &str)] = &[
    (13, "<git>"),
    (9, "<read>"),
    (6, "<tool>"),
    (8, "<tool> 2>&1"),
    (11, "<tool> 2>&1 | <filter>"),
    (4, "<tool> 2>&1 | <filter> | <filter>"),
    (8, "<read> 2>/dev/null | <filter>"),
    (7, "<git> | <filter>"),
    (3, "<read> 2>/dev/null || echo \"no <word> here\""),
    (6, "<git> && <git>"),
    (3, "cd /home/dev/app/<folder> && <tool> 2>&1 | <filter>"),
    (3, "cd <folder> && <git> && <read>"),
    (3, "<read> 2>/dev/null; echo \"--- <word> ---\"; <read> | <filter>"),
    (6, "git add <file> <file> && git commit -m \"$(cat <<'EOF'\n<prose>\n\n<body>\nEOF\n)\""),
    (
        2,
        "gh pr create --title \"<word> <word>\" --body \"$(cat <<'EOF'\n## Summary\n<body>\n<body>\nEOF\n)\"",
    ),
    (
        3,
        "python3 -c \"\nimport json\nwith open('/home/dev/app/<file>') as file:\n    data = json.load(file)\nfor item in data['<word>']:\n    print(item['name'], len(item['<word>']))\n\"",
    ),
    (1, "<tool> > /tmp/<word>.log 2>&1"),
    (1, "for name in <word> <word>; do echo \"== $name\"; grep -c \"$name\" <file>; done"),
    (1, "git diff $(git merge-base HEAD main) -- <folder> | <filter>"),
    (1, "CI=true <tool>"),
    (1, "<risky>"),
];

const FILLERS: &[(&str, &[&str])] = &[
    (
        "<git>",
        &[
            "git status --short",
            "git log --oneline -<number>",
            "git diff main...HEAD --stat -- <folder>",
            "git diff <file>",
            "git show HEAD~<number>:<file>",
            "git add <file> <file>",
            "git commit -m \"<prose>\"",
            "git checkout -b fix/<word>-<word>",
            "git push -u origin fix/<word>",
            "git branch --show-current",
        ],
    ),
    (
        "<read>",
        &[
            "ls -la /home/dev/app/<folder>",
            "cat /home/dev/app/<file>",
            "grep -rn \"<word>\\|<word>\" <folder> --include=\"*.go\"",
            "find /home/dev/app/<folder> -type f -name \"*<word>*\"",
            "wc -l <file> <file>",
            "tail -<number> /home/dev/app/<file>",
            "sed -n '<number>,90p' <file>",
        ],
    ),
    (
        "<tool>",
        &[
            "go test ./<folder>/... -run Test<word> -v",
            "go build ./...",
            "cargo test -p <word> -- --nocapture",
            "pnpm test <file>",
            "npm run lint",
            "mise run fmt",
            "gh pr view <number> --json title,comments --jq '.comments[] | .body'",
            "gh api repos/example/app/pulls/<number>/comments --jq '.[].path'",
            "mkdir -p <folder>/<word>",
            "docker compose up -d <word>",
            "npx tsc --noEmit",
        ],
    ),
    (
        "<risky>",
        &["rm -rf <folder>", "git reset --hard origin/main", "npm publish", "sudo make install"],
    ),
    (
        "<filter>",
        &[
            "head -<number>",
            "head -n <number>",
            "tail -<number>",
            "grep -i \"<word>\"",
            "wc -l",
            "sort",
        ],
    ),
    (
        "<file>",
        &["<folder>/<word>.go", "<folder>/<word>_test.go", "<folder>/<word>.ts", "README.md"],
    ),
    (
        "<folder>",
        &[
            "cmd/app/cli/<word>",
            "internal/<word>/<word>/integration",
            "packages/<word>/src/components",
            "docs/<word>",
        ],
    ),
    ("<body>", &["<list>", "<list>\n\n<list>", "<list>\n\n<list>\n\n<list>"]),
    ("<list>", &["- <prose>\n- <prose>\n- <prose>\n- <prose>"]),
    (
        "<prose>",
        &[
            "Keep the <word> in step with the <word>, so that a retry finds it",
            "Fix the <word> test that failed on a slow disk",
        ],
    ),
    ("<number>", &["3", "5", "10", "20", "40", "50"]),
    (
        "<word>",
        &["session", "parser", "storage", "billing", "checkpoint", "router", "cache", "hooks"],
    ),
];

/// The same commands on every run.
pub fn generated() -> Vec<String> {
    let mut rng = Rng::with_seed(1);
    let shapes: Vec<_> =
        SHAPES.iter().flat_map(|&(weight, shape)| (0..weight).map(move |_| shape)).collect();
    (0..COMMANDS).map(|_| fill(shapes[rng.usize(..shapes.len())], &mut rng)).collect()
}

fn fill(shape: &str, rng: &mut Rng) -> String {
    let mut command = shape.to_owned();
    while let Some((slot, choices)) = FILLERS.iter().find(|(slot, _)| command.contains(slot)) {
        command = command.replacen(slot, choices[rng.usize(..choices.len())], 1);
    }
    command
}

/// The `Bash` commands in a file of JSON lines, each with a `tool` and an `input`.
pub fn recorded(path: &Path) -> anyhow::Result<Vec<String>> {
    let mut commands = Vec::new();
    for line in std::fs::read_to_string(path)?.lines() {
        let call: kedalio_policy::Call = serde_json::from_str(line)?;
        commands.extend(call.subject().filter(|_| call.tool == "Bash").map(str::to_owned));
    }
    Ok(commands)
}
