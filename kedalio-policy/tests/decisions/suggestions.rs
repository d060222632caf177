//! Tests of the allow rules that are suggested to remove questions.

use kedalio_policy::suggest;
use serde_json::{Value, json};

use crate::{call, chain, guarded};

#[track_caller]
fn suggests(rules: Value, calls: &[&str], expected: &[(&str, usize)]) {
    let (calls, context): (Vec<_>, _) = (calls.iter().map(|text| call(text)).collect(), guarded());
    let found = suggest(&chain(rules), calls.iter().map(|call| (call, &context)));
    let found: Vec<_> = found.iter().map(|offer| (offer.rule.as_str(), offer.calls)).collect();
    assert_eq!(found, expected);
}

#[test]
fn the_narrowest_rule_for_each_kind_comes_most_calls_first() {
    suggests(
        json!({}),
        &[
            "cargo test -p a",
            "timeout 9 cargo test --all | tail",
            "cargo test",
            "npm run lint",
            "npm run lint",
            "ls",
            "gh pr view 12",
            "pytest tests/a.py",
        ],
        &[
            ("Bash(cargo test:*)", 3),
            ("Bash(npm run lint)", 2),
            ("Bash(gh pr view:*)", 1),
            ("Bash(pytest:*)", 1),
        ],
    );
}

#[test]
fn files_hosts_and_tools_get_rules_too() {
    suggests(
        json!({}),
        &[
            "@Write src/a",
            "@Edit src/b",
            "@Edit [a].md",
            "@Read ~/notes/a",
            "@WebFetch https://a.test/?key=b",
            "@mcp__db__query",
        ],
        &[
            ("Edit(/src/**)", 2),
            (r"Edit(/\[a\].md)", 1),
            ("Read(~/notes/a)", 1),
            ("WebFetch(domain:a.test)", 1),
            ("mcp__db__query", 1),
        ],
    );
}

#[test]
fn a_file_named_like_a_variable_gets_a_rule_that_loads() {
    suggests(json!({}), &["@Write routes/$id"], &[(r"Edit(/routes/\$id)", 1)]);
}

#[test]
fn no_value_gets_into_a_rule() {
    suggests(
        json!({}),
        &["DEMO_TOKEN=fake123 make upload"],
        &[("Bash(DEMO_TOKEN=* make upload)", 1)],
    );
    suggests(json!({}), &["vault login fake"], &[("Bash(vault login:*)", 1)]);
    suggests(json!({}), &["mytool sync --pin fake"], &[("Bash(mytool sync --pin:*)", 1)]);
    suggests(json!({}), &["mytool sync -pfake"], &[("Bash(mytool sync:*)", 1)]);
}

#[test]
fn nothing_is_offered_for_a_program_that_runs_any_code() {
    let calls = [
        "python3.12 -c 'print(1)'",
        "python3 /tmp/a.py",
        "python3 ../a.py",
        "python3 - <<< a",
        "python3 -m pdb a.py",
        "python3 -m timeit a",
        "python3 -m cProfile.__main__ a",
        "python3 -m coverage run a.py",
        "python3 -m $A",
        "python3 -c a -m b",
        "node -e a",
        "bash -c make",
        "vim a.py",
        "sudo make",
        "ssh a make",
        "env make",
        "docker exec a make",
        "npx",
        "npx -c make",
        "npx --unlisted a b",
        "npx tsx -e a",
        "npx node@20 -e a",
        "npx zx a",
        "npm exec vitest a.ts",
        "uv run",
        "uv run -",
        "uv run $A",
        "uv run python",
        "uv run ipython",
        "uv run bash -c make",
        "uv run sudo make",
        "uv run timeout 9 make",
        "uv run npm $A",
        "uv run PATH=a make",
        "uv run --index https://dev:fake@a.test pytest",
        "bundle exec rails runner a",
        "awk 1 a",
        "PATH=a make b",
        "npm run $A",
        "git -c a=b gc",
    ];
    calls.iter().for_each(|call| suggests(json!({}), &[call], &[]));
    suggests(json!({}), &["uv tool install a", "uv tool list"], &[]);
}

#[test]
fn three_like_calls_count_for_one_rule_that_names_what_runs() {
    let project = json!({"allow": ["Edit(/**)"], "ask": ["Edit(/.github/workflows/**)"]});
    for command in [
        "pytest",
        ".venv/bin/pytest",
        "uv run pytest",
        "uv run --frozen --extra dev pytest",
        "uv run python -m pytest",
        "poetry run pytest",
        "conda run -n app pytest",
        "bundle exec rspec",
        "npx vitest run",
        "npx -y @biomejs/biome check",
        "pnpm exec jest",
        "npm exec -- jest",
        "uvx ruff check",
        "python3 -m pytest",
        "python3.12 -m unittest discover",
        "python3 manage.py test",
        "node scripts/build.js",
        "bash scripts/test.sh",
    ] {
        let (exact, open) = (format!("Bash({command})"), format!("Bash({command}:*)"));
        suggests(project.clone(), &[command; 3], &[(&exact, 3)]);
        for endings in [
            ["tests/test_a.py"; 3],
            ["tests/test_a.py::test_b", "test_c.py -x", "-q 2>&1 | tail"],
            ["", "tests", "tests/test_a.py"],
        ] {
            let calls = endings.map(|ending| format!("{command} {ending}"));
            suggests(project.clone(), &calls.each_ref().map(String::as_str), &[(&open, 3)]);
        }
    }
}

#[test]
fn what_one_runner_runs_is_never_pooled() {
    suggests(
        json!({}),
        &["uv run pytest", "uv run mypy", "python3 -m pytest", "python3 -m build"],
        &[
            ("Bash(python3 -m build)", 1),
            ("Bash(python3 -m pytest)", 1),
            ("Bash(uv run mypy)", 1),
            ("Bash(uv run pytest)", 1),
        ],
    );
}

#[test]
fn nothing_is_offered_that_would_match_a_serious_call() {
    suggests(json!({}), &["git push origin a/b", "git push origin main"], &[]);
    suggests(
        json!({"serious": ["Bash(just ship --live)"]}),
        &["just ship a.b", "just ship --live"],
        &[],
    );
}

#[test]
fn nothing_is_offered_where_a_question_would_remain() {
    suggests(
        json!({"ask": ["Bash(make ship)"]}),
        &["make ship", "make test; make ship", "make test > .git/a"],
        &[],
    );
}
