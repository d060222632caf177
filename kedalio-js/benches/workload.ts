/** Generated rules and shell lines, of the same shape as those of the Python benchmark. */

export type Level = Record<"allow" | "ask" | "deny", string[]>;

const [LEVELS, RULES_PER_LEVEL, LINES] = [3, 100, 1000];

const HIT = {
  allow:
    "git status,git diff,git log,git add,git commit,git push,go test,cargo test,pnpm test," +
    "npm run,gh pr,ls,cat,grep,wc",
  ask: "gh pr merge,npm publish",
  deny: "rm -rf,git reset --hard,sudo",
};
const PADDED = "git,git log,gh,gh pr,go,cargo,pnpm,npm run,docker,make".split(",");
const WORDS = ["session", "parser", "storage", "billing", "router", "cache", "hooks", "search"];
// The weights give about 79% allow, 18% ask and 3% deny.
const COMMANDS = {
  "git status --short src/{0}": 9,
  "git diff main --stat -- src/{0}/{1}.ts": 8,
  "git log --oneline -10 -- src/{0}": 6,
  "git add src/{0}/{1}.ts README.md": 6,
  'git commit -m "Keep the {0} in step with the {1}"': 6,
  "git push -u origin fix/{0}-{1}": 3,
  "go test ./internal/{0}/... -run Test{1} -v": 7,
  "cargo test -p {0} {1} -- --nocapture": 7,
  "pnpm test src/{0}/{1}.test.ts": 7,
  "npm run lint -- src/{0}": 3,
  "gh pr list --label {0} --json title": 3,
  "ls -la src/{0}": 4,
  "cat src/{0}/{1}.ts": 5,
  'grep -rn "{0}" src/{1}': 5,
  "docker compose up -d {0}": 6,
  "make {0}-{1}": 6,
  "npm publish --tag {0}": 3,
  "gh pr merge fix/{0}": 3,
  "rm -rf build/{0}": 2,
  "git reset --hard origin/{0}": 1,
};
const TAILS = [
  " 2>&1 | tail -20",
  " | head -n 40",
  " && git status",
  ' || echo "no {0} in $(pwd)"',
];

let seed = 1;

function below(bound: number): number {
  seed = (seed * 48271) % 2147483647;
  return seed % bound;
}

function oneOf<T>(items: readonly T[]): T {
  return items[below(items.length)] as T;
}

function weighted<Key extends string>(weights: Record<Key, number>): Key {
  const entries = Object.entries(weights) as [Key, number][];
  return oneOf(entries.flatMap(([key, weight]) => Array<Key>(weight).fill(key)));
}

function filled(shape: string, first: string, second: string): string {
  return shape.replaceAll("{0}", first).replaceAll("{1}", second);
}

/** Rules that the lines hit, and padding: 80% prefix, 10% exact and 10% inner wildcard. */
function level(): Level {
  const prefixes = (hit: string): string[] => hit.split(",").map((words) => `${words}:*`);
  const rules = { allow: prefixes(HIT.allow), ask: prefixes(HIT.ask), deny: prefixes(HIT.deny) };
  while (Object.values(rules).flat().length < RULES_PER_LEVEL) {
    const shape = weighted({ "{0} {1}:*": 8, "{0} {1} --all": 1, "{0} * {1}": 1 });
    const word = String.fromCharCode(...Array.from({ length: 7 }, () => 97 + below(26)));
    rules[weighted({ allow: 14, ask: 3, deny: 3 })].push(filled(shape, oneOf(PADDED), word));
  }
  return rules;
}

function line(): string {
  const tail = below(10) < 3 ? oneOf(TAILS) : "";
  return filled(weighted(COMMANDS) + tail, oneOf(WORDS), oneOf(WORDS));
}

export const levels = Array.from({ length: LEVELS }, level);
export const lines = Array.from({ length: LINES }, line);
