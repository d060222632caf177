/** Bad input gets an error that names its argument, and everything works afterwards. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { Chain, Delegation, KedalioError, lint, parseDate, paths } from "kedalio";
import { Schedule, suggest, Team } from "kedalio";

import { ask, HERE, smallTeam, wrong } from "./support.ts";

const chain = new Chain([{ allow: ["Bash"], deny: ["Bash(rm:*)"] }]);
const { team, lead, child } = smallTeam();
const request = ask(child, "make");
const LS = { command: "ls" };

type Cases = [argument: string, call: (value: never) => unknown][];

function refuses(name: string, values: unknown[], cases: Cases): void {
  const before = team.snapshot();
  for (const [argument, call] of cases) {
    for (const value of values) {
      const message = new RegExp(`\`${argument.replace(/[[\].]/g, "\\$&")}\``);
      assert.throws(() => call(wrong(value)), { name, argument, message }, String(call));
    }
  }
  assert.equal(team.snapshot(), before);
  assert.equal(chain.check("Bash", { command: "rm x" }, HERE).verdict, "deny");
}

function nested(levels: number): object {
  let value: object = {};
  for (let level = 1; level < levels; level++) value = { value };
  return value;
}

const TEXTS: Cases = [
  ["tool", (tool) => chain.check(tool, LS, HERE)],
  ["tool", (tool) => child.call(tool, LS)],
  ["calls[0].tool", (tool) => chain.checkMany([{ tool, input: LS }], HERE)],
  ["worktree", (worktree) => paths("Bash", LS, { worktree })],
  ["runsRoot", (runsRoot) => chain.check("Bash", LS, { ...HERE, runsRoot })],
  ["protected[0]", (name) => team.govern({ protected: [name] })],
  ["links", (target) => child.check("Bash", LS, { links: { "/a": target } })],
  ["branch", (branch) => child.call("Bash", LS, { branch })],
  ["brief", (brief) => new Team(brief)],
  ["brief", (brief) => lead.start(brief)],
  ["id", (id) => child.hold("0.01", { id })],
  ["id", (id) => team.run(id)],
  ["key", (key) => child.fund({ cost: "1", key })],
  ["deadline", (deadline) => lead.start("x", { deadline })],
  ["message", (message) => child.send(message)],
  ["summary", (summary) => child.finish(summary)],
  ["note", (note) => request.answer("deny", { note })],
  ["text", (text) => Delegation.parse(text)],
  ["path", (path) => Delegation.fromFile(path)],
  ["cron", (cron) => new Schedule(cron)],
  ["zone", (zone) => parseDate("+1h", { zone })],
];

const MONEY: Cases = [
  ["cost", (cost) => new Team("x", { cost })],
  ["cost", (cost) => lead.start("x", { cost })],
  ["cost", (cost) => child.spend(cost)],
  ["cost", (cost) => child.fund({ cost })],
  ["max", (max) => child.hold(max)],
];

const OBJECTS: Cases = [
  ["input", (input) => chain.check("Other", input, HERE)],
  ["input", (input) => child.call("Other", input)],
  ["calls[0].input", (input) => suggest(chain, [{ tool: "Other", input }], HERE)],
  ["rules", (rules) => new Delegation(rules)],
  ["levels[1]", (level) => new Chain([{}, level])],
  ["owner", (owner) => new Chain([], { owner })],
  ["delegation", (delegation) => lead.start("x", { delegation })],
  ["project", (project) => team.govern({ project })],
  ["sources[0]", (source) => lint(source)],
];

test("text must be a string of valid Unicode, of a bounded length", () => {
  refuses("ArgumentTypeError", [7, Symbol(), ["x"], { toString: () => "x" }], TEXTS);
  refuses("ArgumentError", ["/a\uD800", "/\uDC00b", "/".repeat((16 << 20) + 1)], TEXTS);
});

test("money must be a decimal string", () => {
  refuses("ArgumentTypeError", [1, 0.1, 1n, NaN, true], MONEY);
  refuses("ArgumentError", ["", "-1", "1e3", "0.0000000001", "9".repeat(99), "\uD800"], MONEY);
});

test("an object must be plain, and made of what JSON holds", () => {
  class Hidden {
    get deny() {
      return [this.constructor.name];
    }
  }
  const inherited = Object.create(Object.assign(Object.create(null) as object, LS)) as object;
  const whole = [7, [], new Map(), new Hidden(), inherited, Promise.resolve({}), () => 0];
  const parts = [1n, new Date(), () => 0, [undefined], Array(2 ** 32 - 1)].map((x) => ({ x }));
  refuses("ArgumentTypeError", [...whole, ...parts], OBJECTS);
  refuses("ArgumentError", [{ x: NaN }, { x: "\uD83D", "\uDE00": "" }, { x: ["\uD800"] }], OBJECTS);
});

test("an object that is cyclic, too deep or too large is refused", () => {
  const cycle: Record<string, unknown> = {};
  cycle.self = [cycle];
  refuses("ArgumentError", [cycle, nested(65), nested(100_000)], OBJECTS);
  assert.equal(child.check("Other", nested(64)).verdict, "ask");

  let doubled: unknown = "x";
  for (let level = 0; level < 60; level++) doubled = [doubled, doubled];
  const long = "x".repeat(15 << 20);
  const many = Object.fromEntries(Array.from({ length: 99 }, (_, key) => [key, long]));
  refuses("ArgumentError", [{ doubled }, many], OBJECTS.slice(0, 1));
  refuses("ArgumentError", [Array(1e6).fill({})], [["levels", (levels) => new Chain(levels)]]);
});

test("a misspelt option is refused", () => {
  refuses(
    "ArgumentTypeError",
    [{ costs: "1" }],
    [
      ["costs", (options) => new Team("x", options)],
      ["costs", (options) => lead.start("x", options)],
      ["costs", (options) => child.call("Bash", LS, options)],
      ["costs", (options) => chain.check("Bash", LS, Object.assign({}, HERE, options))],
    ],
  );
});

test("other wrong values name their argument", () => {
  refuses(
    "ArgumentTypeError",
    ["main", 7],
    [
      ["levels", (levels) => new Chain(levels)],
      ["chain", (chain) => suggest(chain, [], HERE)],
      ["context", (context) => chain.check("Bash", LS, context)],
      ["protected", (names) => new Team("x", { ...HERE, protected: names })],
      ["events", (events) => Team.replay(events)],
      ["options", (options) => child.spend("1", options)],
      ["estimate", (estimate) => child.spend("1", { estimate })],
      ["clock", (clock) => new Team("x", { clock })],
    ],
  );
  refuses(
    "ArgumentError",
    [undefined],
    [
      ["depth", () => new Team("x", { depth: 1.5 })],
      ["deadline", () => new Team("x", { deadline: new Date(0) })],
      ["clock", () => new Team("x", { clock: () => 8.64e15 })],
      ["id", () => new Team("x", { id: "Not an id" })],
      ["by", () => child.stop("x", { by: smallTeam().lead })],
      ["answer", () => request.answer(wrong("yes"))],
      ["hostToken", () => chain.check("Bash", LS, { ...HERE, hostToken: "token" })],
      ["cwd", () => child.call("Bash", LS, { cwd: "src" })],
      ["input", () => chain.check("Bash", {}, HERE)],
      ["calls[0]", () => chain.checkMany([{ tool: "Read", input: {} }], HERE)],
    ],
  );
});

test("no nesting of a command or of a rule overflows the stack", () => {
  const shapes: [string, string][] = [
    ["$(", ")"],
    ["( ", " )"],
    ["{ ", "; }"],
    ["if a; then ", "; fi"],
    ['echo "${a:-', '}"'],
    ["echo $((1+(", ")))"],
    ["eval ", ""],
    ["sudo env xargs ", ""],
    ["f() { ", "; }; f"],
    ["cat <(", ")"],
    ["rm {a,", "}"],
    ["rm **/[", "]"],
  ];
  for (const [open, close] of shapes) {
    for (const depth of [20, 31, 63, 64, 1000, 20_000]) {
      const text = `${open.repeat(depth)}rm x${close.repeat(depth)}`;
      for (const use of [
        () => chain.check("Bash", { command: text }, HERE).parts,
        () => new Chain([{ deny: [`Bash(${text})`] }]).check("Bash", { command: text }, HERE),
        () => new Chain([{ deny: [`Read(${text})`] }]).check("Read", { file_path: text }, HERE),
        () => Delegation.parse(`{"a":${"[".repeat(depth)}`),
      ]) {
        try {
          use();
        } catch (error) {
          assert.ok(error instanceof KedalioError && error.code !== "internal", String(error));
        }
      }
    }
  }
});

test("a getter that throws changes nothing, and one may use the team or change its answer", () => {
  const failure = new Error("mine");
  const throwing = {
    get command(): string {
      throw failure;
    },
  };
  assert.throws(() => child.call("Bash", throwing), failure);

  let reads = 0;
  const shifty = {
    timeout: 1,
    get command() {
      lead.spend("0.01");
      chain.check("Bash", LS, { worktree: "/elsewhere" });
      return reads++ === 0 ? "deploy" : "ls";
    },
  };
  assert.deepEqual(child.call("Bash", shifty).request?.input, { command: "deploy", timeout: 1 });
  assert.equal(team.spent, "0.01");
});
