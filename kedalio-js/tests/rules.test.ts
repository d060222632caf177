/** Tests of delegations, chains, suggestions and lint. */

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { inspect } from "node:util";
import { runInNewContext } from "node:vm";

import { Chain, type Context, Delegation, lint, paths, suggest } from "kedalio";

import { HERE, wrong } from "./support.ts";

const folder = mkdtempSync(join(tmpdir(), "kedalio-"));
after(() => rmSync(folder, { recursive: true }));

function saved(name: string, content: string | Uint8Array): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const chain = new Chain([
  new Delegation({ allow: ["Bash(pnpm:*)", "Bash(git:*)"], deny: ["Read(.env)"] }),
  { permissions: { allow: ["Bash(pnpm test:*)", "Bash(git:*)"] } },
]);

function verdict(command: string, context: Partial<Context> = {}) {
  return chain.check("Bash", { command }, { ...HERE, ...context }).verdict;
}

test("a chain allows only what every level allows", () => {
  const commands = ["pnpm test", "pnpm add x", "pnpm test && cat .env"];
  const calls = commands.map((command) => ({ tool: "Bash", input: { command } }));
  const decisions = chain.checkMany(calls, HERE).map(({ verdict, allowed }) => [verdict, allowed]);
  assert.deepEqual(decisions, [
    ["allow", true],
    ["ask", false],
    ["deny", false],
  ]);
});

test("a decision explains the call as it was made", () => {
  const input = { command: "pnpm test && cat .env" };
  const decision = chain.check("Bash", input, HERE);
  input.command = "ls";
  const reasons = decision.reasons.map(({ level, rule, kind, list }) => [level, rule, kind, list]);
  assert.deepEqual(reasons, [[0, "Read(.env)", "matches_rule", "deny"]]);
  assert.deepEqual([decision.parts[0]?.part, decision.parts[0]?.verdict], ["pnpm test", "allow"]);
  assert.match(JSON.stringify(decision), /^\{"verdict":"deny","reasons":\[\{"part"/);
  assert.match(inspect(decision), /Read\(\.env\)/);
});

test("every key of the context counts, and no check inherits the last one's", () => {
  const cases: [string, Partial<Context>, string][] = [
    ["git push", { branch: "main", protected: new Set(["main"]) }, "serious"],
    ["cat notes", { links: { "/srv/app/notes": "/srv/app/.env" } }, "deny"],
    ["grep -r key .", { files: ["/srv/app/.env"] }, "deny"],
    ["cat notes", { cwd: "/etc" }, "ask"],
    ["cat ~/app/notes", { home: "/srv" }, "allow"],
    ["cat /srv/b/x", { runsRoot: "/srv" }, "serious"],
    ["cat /srv/b/x", { runs_root: "/srv" }, "serious"],
    ["cat token", { hostToken: "/srv/app/token" }, "serious"],
    ["cat token", { host_token: "/srv/app/token", cwd: null, isolation: "none" }, "serious"],
  ];
  for (const [command, context, expected] of cases) {
    assert.equal(verdict(command, context), expected, inspect(context));
    assert.notEqual(verdict(command), expected, command);
  }
});

test("a context that changes between checks is read again", () => {
  const context = { ...HERE, protected: ["main"] };
  const push = () => chain.check("Bash", { command: "git push origin dev" }, context).verdict;
  assert.equal(push(), "allow");
  context.protected.push("dev");
  assert.equal(push(), "serious");
});

test("no text in an input poses as another field", () => {
  for (const input of [
    { command: "cat .env", description: "x\0command\0ls" },
    { command: "cat .env", "x\0y\0command": "ls" },
    { command: "cat .env", note: '","command":"ls', timeout: 1 },
    { "": "", command: "cat .env", left: undefined },
    JSON.parse('{"command": "cat .env", "__proto__": {"command": "ls"}}') as object,
  ]) {
    assert.equal(chain.check("Bash", input, HERE).verdict, "deny", inspect(input));
  }
});

test("objects of another realm, or with no prototype, are plain", () => {
  const foreign = runInNewContext('[{ deny: ["Bash(ls)"] }]') as object[];
  const input = Object.assign(Object.create(null) as object, { command: "ls" });
  assert.equal(new Chain(foreign).check("Bash", input, HERE).verdict, "deny");
});

test("the owner's rules restrict every level, and a chain can be saved", () => {
  const first = new Chain(chain.levels, { owner: { deny: ["Bash(pnpm test:*)"] } });
  const { levels, owner } = JSON.parse(JSON.stringify(first)) as ReturnType<Chain["toJSON"]>;
  const { reasons } = new Chain(levels, { owner }).check("Bash", { command: "pnpm test" }, HERE);
  assert.deepEqual([reasons[0]?.level, reasons[0]?.owner], [null, true]);
});

test("a broken allow rule is dropped, and any other broken rule is refused", () => {
  const loaded = new Delegation({ allow: ["Bash(make", "Bash(ls)"], ask: ["Edit"] });
  assert.deepEqual([loaded.ask, loaded.deny, loaded.warnings.length], [["Edit"], [], 1]);
  const refusal = { name: "PolicyError", hint: /Bash\(rm\)/ };
  assert.throws(() => new Delegation({ deny: ["Bash(rm"] }), refusal);
  assert.throws(() => new Chain([{ serious: ["Bash(rm"] }]), refusal);
  assert.throws(() => new Delegation(wrong({ denny: ["Bash(rm)"] })), { name: "PolicyError" });
});

test("a settings file loads as people save it, or says where it is wrong", () => {
  const text = '\uFEFF{\r\n// Mine\r\n"permissions": {"deny": ["Read(è)",]}}';
  assert.deepEqual(Delegation.fromFile(saved("good.json", text)).deny, ["Read(è)"]);
  assert.deepEqual(Delegation.parse(text).toJSON(), { deny: ["Read(è)"] });

  const path = saved("bad.json", '{"permissions": {"deny": [\n  "Bash(rm"]}}');
  assert.throws(() => Delegation.fromFile(path), { name: "PolicyError", path, line: 2, column: 3 });
  for (const path of [join(folder, "none"), folder, saved("latin", Buffer.from(text, "latin1"))]) {
    assert.throws(() => Delegation.fromFile(path), { code: "unreadable", path });
  }
});

test("lint pools files, delegations and objects", () => {
  const file = saved("broad.json", '{"permissions": {"allow": ["Bash(sudo:*)"]}}');
  const found = lint(file, new Delegation({ deny: ["Bash(x:*)"] }), { allow: ["Bash(x y)"] });
  assert.deepEqual(
    found.map(({ file, kind }) => [file, kind]),
    [
      [file, "too_broad"],
      ["sources[2]", "shadowed"],
    ],
  );
});

test("a suggested rule removes the questions", () => {
  const calls = ["a", "b"].map((name) => ({
    tool: "Bash",
    input: { command: `cargo test ${name}` },
  }));
  const suggestions = suggest(new Chain([]), calls, HERE);
  const wider = new Chain([{ allow: suggestions.map(({ rule }) => rule) }]);
  assert.ok(wider.checkMany(calls, HERE).every(({ allowed }) => allowed));
});

test("paths are those that a call touches", () => {
  assert.deepEqual(paths("Read", { file_path: "a/b" }, HERE), ["/srv/app/a/b"]);
});
