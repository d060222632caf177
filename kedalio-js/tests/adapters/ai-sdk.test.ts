/** The decisions of the adapter for the AI SDK. Only the provider is scripted. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { createAnthropic } from "@ai-sdk/anthropic";
import { generateText, streamText, tool, ToolLoopAgent } from "ai";
import { Team } from "kedalio";
import { governed, type GovernedOptions, waitForAnswer } from "kedalio/ai-sdk";
import { z } from "zod";

import { drain, MODELS, settingsFor } from "./ai-agents.ts";
import { testPromises } from "./promises.ts";
import { bash, Provider } from "./provider.ts";
import { embeddedTeam, eventually, filesIn, RULES, scratch, startServer } from "./teams.ts";

const { serverTeam } = await startServer();
const TEAMS = { embedded: embeddedTeam, server: serverTeam };
const prompt = "Work.";
const onError = () => undefined;

type Settings = ReturnType<typeof settingsFor>;

const LOOPS = {
  generateText: (settings: Settings) => generateText({ ...settings, prompt }),
  streamText: (settings: Settings) => drain(streamText({ ...settings, prompt, onError })),
  "agent.generate": (settings: Settings) => new ToolLoopAgent(settings).generate({ prompt }),
  "agent.stream": async (settings: Settings) =>
    drain(await new ToolLoopAgent({ ...settings, onError }).stream({ prompt })),
};

for (const [kind, newTeam] of Object.entries(TEAMS)) {
  for (const [loop, api] of [
    ["generateText", "anthropic"],
    ["generateText", "responses"],
    ["streamText", "anthropic"],
    ["streamText", "chat"],
    ["agent.generate", "chat"],
    ["agent.stream", "responses"],
  ] as const) {
    testPromises(
      `${loop} on ${api}, ${kind}`,
      (run, { provider, work }, options) =>
        LOOPS[loop](governed(run, settingsFor(provider, work, api), options)),
      newTeam,
    );
  }

  test(`${kind}: a call that is aborted stops waiting, and never runs`, async (t) => {
    const [provider, work, abort] = [await Provider.start(t), scratch(t), new AbortController()];
    const team = await newTeam(work);
    provider.calls = [bash("mkdir asked")];
    const settings = governed(team.lead, settingsFor(provider, work), { onAsk: waitForAnswer });
    const ended = generateText({ ...settings, prompt, abortSignal: abort.signal });
    await eventually(async () => (await team.waiting())[0]);
    abort.abort();
    await assert.rejects(ended, { name: "AbortError" });
    await eventually(async () => (await team.waiting()).length === 0);
    assert.deepEqual(filesIn(work), []);
  });

  test(`${kind}: calls are judged with the real directory, branch, links and files`, async (t) => {
    const [provider, work] = [await Provider.start(t), scratch(t)];
    const cwd = join(work, "src");
    execFileSync("git", ["init", "--quiet", "--initial-branch=main", work]);
    mkdirSync(cwd);
    writeFileSync(join(work, "secret"), "KEY=hunter2");
    symlinkSync("../secret", join(cwd, "link"));
    provider.calls = [bash("cat link"), bash("grep -r KEY .."), bash("git push")];
    const { lead } = await newTeam(work);
    const verdicts: string[] = [];
    const onAsk = ({ verdict }: { verdict: string }) => verdicts.push(verdict) < 0;
    await LOOPS.generateText(governed(lead, settingsFor(provider, cwd), { cwd: () => cwd, onAsk }));
    assert.match(provider.heard, /Read\(secret\).*--exclude='secret'.*protected branch main/);
    assert.doesNotMatch(provider.heard, /hunter2/);
    assert.deepEqual(verdicts, ["serious"]);
  });

  test(`${kind}: a run that is stopped makes no further call`, async (t) => {
    const [provider, work] = [await Provider.start(t), scratch(t)];
    const team = await newTeam(work);
    provider.calls = [bash("touch late")];
    const settings = governed(team.lead, settingsFor(provider, work));
    const onLanguageModelCallEnd = async () => {
      await team.stop();
    };
    await assert.rejects(generateText({ ...settings, prompt, onLanguageModelCallEnd }), {
      code: "ended",
    });
    assert.deepEqual([filesIn(work), provider.requests.length], [[], 1]);
  });
}

test("on a server, a yes only lets a call wait, and a late allow is used once", async (t) => {
  const [provider, work] = [await Provider.start(t), scratch(t)];
  const team = await serverTeam(work);
  provider.calls = Array.from({ length: 3 }, () => bash("echo ran >> log"));
  let asked = 0;
  const onAsk: GovernedOptions["onAsk"] = async ({ requestId }) => {
    if (++asked !== 2) return false;
    await team.answer(requestId ?? "", "allow");
    return true;
  };
  await LOOPS.generateText(governed(team.lead, settingsFor(provider, work), { onAsk }));
  assert.equal(execFileSync("cat", [join(work, "log")], { encoding: "utf8" }), "ran\n");
  assert.deepEqual([asked, await team.waiting()], [3, []]);
});

async function setUp(t: TestContext) {
  const [provider, work] = [await Provider.start(t), scratch(t)];
  const team = new Team("Lead", { delegation: RULES, worktree: work });
  return { provider, work, team, settings: settingsFor(provider, work) };
}

test("only true allows a question, never a serious one, and no request is left", async (t) => {
  const { provider, work, team, settings } = await setUp(t);
  const logged = t.mock.method(console, "error", () => undefined);
  provider.calls = ["throws", "truthy", "serious", "yes"].map((name) => bash(`mkdir ${name}`));
  const onAsk: GovernedOptions["onAsk"] = ({ input }) => {
    if (input.command === "mkdir throws") throw new Error("private");
    return input.command === "mkdir truthy" ? ("yes" as never) : true;
  };
  await LOOPS.generateText(governed(team.lead, settings, { onAsk }));
  assert.deepEqual([filesIn(work), team.pending, logged.mock.callCount()], [["yes"], [], 1]);
  assert.doesNotMatch(provider.heard, /private/);
});

test("tools are judged as what they are mapped to, and a mapping that fails denies", async (t) => {
  const { provider, team, settings } = await setUp(t);
  t.mock.method(console, "error", () => undefined);
  const ran: unknown[] = [];
  const own = tool({ inputSchema: z.looseObject({}), execute: (input) => ran.push(input) });
  const tools = { shell: own, open: own, save: own, broken: own, unmapped: own };
  provider.calls = [
    ["shell", { line: "touch denied" }],
    ["shell", { line: "touch denied", command: "ls" }],
    ["shell", { line: 1 }],
    ["shell", { line: "touch a" }],
    ["open", { path: "secret" }],
    ["save", { name: "main.rs" }],
    ["save", { name: "notes.txt" }],
    ["broken", {}],
    ["unmapped", {}],
  ];
  const asTools: GovernedOptions["asTools"] = {
    shell: ["Bash", "line"],
    open: ["Read", "path"],
    save: ({ name }) => ({ tool: "Edit", input: { file_path: name } }),
    broken: () => assert.fail(),
  };
  await generateText(governed(team.lead, { ...settings, tools, prompt }, { asTools }));
  assert.deepEqual(ran, [{ line: "touch a" }, { name: "notes.txt" }]);
});

test("a tool that streams is decided first, and the embedder's approval still counts", async (t) => {
  const { provider, team, settings } = await setUp(t);
  const Bash = tool({
    inputSchema: z.object({ command: z.string() }),
    async *execute({ command }) {
      yield await Promise.resolve("starting");
      yield command;
    },
  });
  provider.calls = [bash("touch denied"), bash("touch vetoed"), bash("touch a")];
  const result = streamText({
    ...governed(team.lead, { ...settings, tools: { Bash } }),
    prompt,
    toolApproval: { Bash: ({ command }) => (command === "touch vetoed" ? "denied" : "approved") },
  });
  const outputs = [];
  for await (const part of result.stream)
    if (part.type === "tool-result") outputs.push(part.output);
  assert.deepEqual(outputs, ["starting", "touch a", "touch a"]);
});

test("models and tools that a callback brings are governed too, and only once", async (t) => {
  const { provider, work, team, settings } = await setUp(t);
  provider.calls = [bash("touch denied"), bash("touch allowed")];
  const agent = new ToolLoopAgent(
    governed(team.lead, {
      model: settings.model,
      prepareCall: (call) => ({ ...call, tools: settings.tools }),
      prepareStep: ({ stepNumber, model }) => ({
        model: stepNumber === 1 ? MODELS.chat(provider.url) : model,
      }),
    }),
  );
  await agent.generate({ prompt });
  assert.deepEqual(provider.paths, ["/v1/messages", "/v1/chat/completions", "/v1/messages"]);
  assert.deepEqual([filesIn(work), Number(team.spent)], [["allowed"], provider.bill / 1e9]);
});

test("what cannot be governed is refused, by its name", async (t) => {
  const { team, settings } = await setUp(t);
  const search = createAnthropic({ apiKey: "none" }).tools.webSearch_20250305();
  for (const [argument, more, options] of [
    ["model", { model: "anthropic/claude-sonnet-5-6" }],
    ["tools.search", { tools: { search } }],
    ["tools.idle", { tools: { idle: { inputSchema: z.object({}) } } }],
    ["experimental_toolCallers", { experimental_toolCallers: {} }],
    ["onAsk", {}, { onAsk: true }],
    ["asTools.Bash", {}, { asTools: { Bash: "Bash" } }],
    ["asTools.Bsah", {}, { asTools: { Bsah: ["Bash", "command"] } }],
    ["prices[0].rates.input", {}, { prices: [{ model: "m", rates: { input: 1, output: "1" } }] }],
    ["on_ask", {}, { on_ask: () => true }],
  ] as const) {
    const govern = () => governed(team.lead, { ...settings, ...more }, options as never);
    assert.throws(govern, { argument });
  }
  assert.throws(() => governed(team as never, settings), { argument: "run" });
  await assert.rejects(LOOPS.generateText(governed(new Team("Lead").lead, settings)), /real path/);
});
