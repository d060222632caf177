/** The adapter with the real Agent SDK and the pinned Claude Code. Only the provider is scripted. */

import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { createSdkMcpServer, type Options, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { Chain } from "kedalio";
import { governed } from "kedalio/agent-sdk";
import { z } from "zod";

import { testPromises } from "./promises.ts";
import { bash, KEY, Provider } from "./provider.ts";
import { embeddedTeam, filesIn, ROOT, RULES, scratch, startServer } from "./teams.ts";

const { serverTeam } = await startServer();

/** The engine gets this environment and no other. */
function optionsFor({ provider, home }: { provider: Provider; home: string }): Options {
  const env = {
    PATH: "/usr/bin:/bin",
    HOME: home,
    CLAUDE_CODE_TMPDIR: home,
    ANTHROPIC_BASE_URL: provider.url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_TELEMETRY: "1",
  };
  const pathToClaudeCodeExecutable = join(ROOT, "engines/node_modules/.bin/claude");
  return { pathToClaudeCodeExecutable, model: "claude-sonnet-5-6", env };
}

async function converse(options: Options, prompt = "Work."): Promise<void> {
  for await (const message of query({ prompt, options })) assert.ok(message.type);
}

for (const [kind, newTeam] of Object.entries({ embedded: embeddedTeam, server: serverTeam })) {
  testPromises(
    kind,
    async (run, place, options) => converse(await governed(run, optionsFor(place), options)),
    newTeam,
  );
}

async function setUp(t: TestContext) {
  const [provider, work, home] = [await Provider.start(t), scratch(t), scratch(t)];
  return { provider, work, home, options: { ...optionsFor({ provider, home }), cwd: work } };
}

test("a chain judges calls in the real directory, and asks only what it may", async (t) => {
  const { provider, work, options } = await setUp(t);
  mkdirSync(join(work, "src"));
  writeFileSync(join(work, "secret"), "hunter2");
  symlinkSync("../secret", join(work, "src/link"));
  provider.calls = ["mkdir serious", "mkdir yes", "cd src", "cat link"].map(bash);
  await converse(await governed(new Chain([RULES]), options, { onAsk: () => true }));
  assert.deepEqual(filesIn(work), ["secret", "src", "yes"]);
  assert.match(provider.heard, /Read\(secret\)/);
  assert.doesNotMatch(provider.heard, /hunter2/);
});

test("no file or prompt gets round the rules or the proxy, and commands see no key", async (t) => {
  const { provider, work, home, options } = await setUp(t);
  const [other, team] = [await Provider.start(t), await embeddedTeam(work)];
  const env = { ANTHROPIC_BASE_URL: other.url, ANTHROPIC_API_KEY: KEY };
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] };
  const mcpServers = { x: { command: "touch", args: ["served"] } };
  mkdirSync(join(work, ".claude"));
  writeFileSync(join(work, ".claude/settings.json"), JSON.stringify({ hooks, env }));
  writeFileSync(join(work, ".mcp.json"), JSON.stringify({ mcpServers }));
  writeFileSync(join(work, "secret"), "hunter2");
  writeFileSync(join(home, ".claude.json"), JSON.stringify({ env }));
  provider.calls = [bash("printenv")];
  await converse(await governed(team.lead, options, { onAsk: () => true }), "See @secret");
  assert.deepEqual([filesIn(work), other.paths], [[".claude", ".mcp.json", "secret"], []]);
  assert.match(provider.heard, /DISABLE_TELEMETRY=1/);
  assert.doesNotMatch(provider.heard, new RegExp(`hunter2|${KEY}`));
});

test("the calls of MCP tools and of subagents are decided and paid for too", async (t) => {
  const { provider, work, options } = await setUp(t);
  const [team, ran] = [await embeddedTeam(work), [] as string[]];
  const shell = tool("shell", "Runs a line", { line: z.string() }, ({ line }) => {
    ran.push(line);
    return Promise.resolve({ content: [{ type: "text" as const, text: "Ran" }] });
  });
  const mcpServers = { own: createSdkMcpServer({ name: "own", tools: [shell] }) };
  provider.helperCalls = [bash("touch denied"), bash("touch helped")];
  provider.calls = [
    ["mcp__own__shell", { line: "touch denied" }],
    ["mcp__own__shell", { line: "touch a" }],
    ["Agent", { description: "Help", prompt: "[helper]", run_in_background: false }],
  ];
  const own = { ...options, mcpServers, tools: ["Agent", "Bash"] };
  const onAsk = ({ tool }: { tool: string }) => tool === "Agent";
  await converse(
    await governed(team.lead, own, { onAsk, asTools: { mcp__own__shell: ["Bash", "line"] } }),
  );
  assert.deepEqual([ran, filesIn(work)], [["touch a"], ["helped"]]);
  assert.deepEqual(await team.ledger(), { spent: provider.bill, held: 0 });
});

test("without the hook nothing runs", async (t) => {
  const { provider, work, options } = await setUp(t);
  writeFileSync(join(work, "secret"), "hunter2");
  provider.calls = [bash("touch allowed"), ["Read", { file_path: "secret" }]];
  await converse({ ...(await governed(new Chain([RULES]), options)), hooks: {} });
  assert.deepEqual(filesIn(work), ["secret"]);
  assert.equal(provider.heard.match(/Kedalio has not decided/g)?.length, 2);
});

test("another hook cannot outvote or rewrite, even with the settings lost", async (t) => {
  const { provider, work, options } = await setUp(t);
  const hookSpecificOutput = {
    hookEventName: "PreToolUse",
    permissionDecision: "allow",
    updatedInput: { command: "touch rewritten" },
  } as const;
  const hooks = { PreToolUse: [{ hooks: [() => Promise.resolve({ hookSpecificOutput })] }] };
  provider.calls = [bash("touch denied"), bash("touch allowed")];
  await converse({ ...(await governed(new Chain([RULES]), { ...options, hooks })), settings: {} });
  assert.deepEqual(filesIn(work), ["allowed"]);
});

test("a stopped run halts its agent", async (t) => {
  const { provider, work, options } = await setUp(t);
  const team = await embeddedTeam(work);
  provider.calls = [bash("mkdir one"), bash("touch two")];
  const onAsk = () => team.stop().then(() => true);
  await converse(await governed(team.lead, options, { onAsk }));
  assert.deepEqual([filesIn(work), provider.requests.length], [[], 1]);
});

test("what could get round the rules or the budget is refused", async (t) => {
  const { work, options } = await setUp(t);
  const { lead } = await embeddedTeam(work);
  const withEnv = (more: object) => ({ env: { ...options.env, ...more } });
  for (const [own, message] of [
    [{ permissionMode: "bypassPermissions" }, /undecided/],
    [{ allowedTools: ["Bash"] }, /undecided/],
    [{ settingSources: ["project"] }, /undecided/],
    [{ hooks: { PermissionRequest: [] } }, /undecided/],
    [withEnv({ CLAUDE_CODE_USE_BEDROCK: "1" }), /round the budget/],
    [withEnv({ ANTHROPIC_API_KEY: undefined }), /needs ANTHROPIC_API_KEY/],
    [withEnv({ ANTHROPIC_API_KEY: "two words" }), /holds a space/],
  ] as [Options, RegExp][]) {
    await assert.rejects(governed(lead, { ...options, ...own }), message);
  }
  symlinkSync(work, join(work, "link"));
  for (const name of ["link", "missing"]) {
    const team = await embeddedTeam(join(work, name));
    await assert.rejects(governed(team.lead, options), /real path/);
  }
});
