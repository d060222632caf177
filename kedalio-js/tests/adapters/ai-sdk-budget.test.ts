/** The budget of the adapter for the AI SDK, when a call is unusual or goes wrong. */

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import { generateText, streamText } from "ai";
import { LimitError, Team } from "kedalio";
import { governed } from "kedalio/ai-sdk";

import { drain, MODELS, settingsFor } from "./ai-agents.ts";
import { bash, Provider } from "./provider.ts";
import { billionths, eventually, RULES, scratch } from "./teams.ts";

const prompt = "Work.";
const onError = () => undefined;

async function setUp(t: TestContext, cost = "10", api: keyof typeof MODELS = "anthropic") {
  const [provider, work] = [await Provider.start(t), scratch(t)];
  const { lead } = new Team("Lead", { delegation: RULES, worktree: work, cost });
  const settings = governed(lead, { ...settingsFor(provider, work, api), prompt });
  const ledger = () => ({ spent: billionths(lead.spent), held: billionths(lead.held) });
  return { provider, lead, settings, ledger };
}

test("a run that cannot afford a call throws LimitError, and sends nothing", async (t) => {
  const { provider, settings } = await setUp(t, "0.01");
  await assert.rejects(generateText(settings), LimitError);
  assert.deepEqual(provider.paths, []);
});

test("the caller's own output limit is kept", async (t) => {
  const { provider, settings } = await setUp(t);
  await generateText({ ...settings, maxOutputTokens: 100 });
  assert.equal(provider.requests[0]?.max_tokens, 100);
});

test("thinking stays within the output limit", async (t) => {
  const thinking = (budgetTokens: number) => ({
    providerOptions: { anthropic: { thinking: { type: "enabled", budgetTokens } } },
  });
  for (const options of [thinking(2_000), thinking(30_000), { reasoning: "high" as const }]) {
    const { provider, lead, ledger } = await setUp(t, "0.10");
    const model = MODELS.anthropic(provider.url, "claude-sonnet-4-5");
    const prices = [{ model: model.modelId, rates: { input: "2", output: "10" } }];
    await generateText(governed(lead, { model, prompt, ...options }, { prices }));
    assert.ok(provider.bill <= billionths("0.10") && provider.bill > billionths("0.08"));
    assert.deepEqual(ledger(), { spent: provider.bill, held: 0 });
    assert.match(provider.heard, /"thinking"/);
  }
});

test("an option that a hold would not cover is refused before anything is sent", async (t) => {
  const { provider, settings, ledger } = await setUp(t);
  for (const providerOptions of [
    { anthropic: { speed: "fast" } },
    { anthropic: { fallbacks: "default" } },
    { anthropic: { compaction: { type: "summarize" } } },
    { anthropic: { mcpServers: [] } },
    { openai: { serviceTier: "priority" } },
    { openai: { previousResponseId: "resp_1" } },
    { openai: { maxCompletionTokens: 100_000 } },
    { local: { n: 4 } },
  ]) {
    const call = generateText({ ...settings, providerOptions: providerOptions as never });
    await assert.rejects(call, { code: "unbounded" });
  }
  const providerOptions = { anthropic: { toolChanges: [] } };
  const instructions = { role: "system" as const, content: "Search.", providerOptions };
  await assert.rejects(generateText({ ...settings, instructions }), /anthropic\.toolChanges/);
  assert.deepEqual([provider.paths, ledger()], [[], { spent: 0, held: 0 }]);
});

test("OpenAI stores nothing, and serves the default tier", async (t) => {
  const { provider, settings } = await setUp(t, "10", "responses");
  await generateText(settings);
  assert.match(provider.heard, /"store":false/);
  assert.match(provider.heard, /"service_tier":"default"/);
});

test("a document is held as a whole context window, and an image or odd text is not", async (t) => {
  const { lead, provider } = await setUp(t, "1");
  const send = (mediaType: string) => {
    const file = { type: "file" as const, data: new Uint8Array(9), mediaType };
    const messages = [
      { role: "user" as const, content: [file, { type: "text" as const, text: "\ud83d" }] },
    ];
    return generateText(governed(lead, { model: MODELS.anthropic(provider.url), messages }));
  };
  await assert.rejects(send("application/pdf"), LimitError);
  await send("image/png");
  assert.equal(provider.requests.length, 1);
});

test("earlier thinking is held at the length of its response", async (t) => {
  for (const api of ["anthropic", "responses"] as const) {
    for (const isStreamed of [false, true]) {
      const { provider, settings, ledger } = await setUp(t, "2", api);
      [provider.calls, provider.thinks] = [[bash("pwd"), bash("pwd")], true];
      await (isStreamed ? drain(streamText({ ...settings, onError })) : generateText(settings));
      assert.match(provider.heard, /sealed-1.*sealed-2/);
      assert.deepEqual(ledger(), { spent: provider.bill, held: 0 });
    }
  }
});

test("each retry has its own hold, and an overloaded or absent provider costs nothing", async (t) => {
  const { provider, lead, settings, ledger } = await setUp(t);
  provider.faults = [529, 429];
  await generateText(settings);
  const closed = await Provider.start(t);
  closed.close();
  const absent = governed(lead, { model: MODELS.anthropic(closed.url), prompt, maxRetries: 0 });
  await assert.rejects(generateText(absent), /Cannot connect/);
  assert.deepEqual([provider.requests.length, ledger()], [3, { spent: provider.bill, held: 0 }]);
});

for (const api of ["anthropic", "responses", "chat"] as const) {
  test(`${api}: a stream that is cut or aborted is booked at its worst case`, async (t) => {
    for (const fault of ["cut", "stall"] as const) {
      const { provider, settings, ledger } = await setUp(t, "10", api);
      const abort = new AbortController();
      const onChunk = ({ chunk }: { chunk: { type: string } }) => {
        if (fault === "stall" && chunk.type === "text-delta") abort.abort();
      };
      provider.faults = [fault];
      const result = streamText({ ...settings, abortSignal: abort.signal, onChunk, onError });
      await drain(result).catch(onError);
      await eventually(() => Promise.resolve(ledger().held === 0));
      assert.ok(provider.bill > 0 && ledger().spent >= provider.bill, fault);
    }
  });
}

test("a stream that nobody reads is booked at its true cost", async (t) => {
  const { provider, settings, ledger } = await setUp(t);
  streamText(settings);
  await eventually(() => Promise.resolve(ledger().spent > 0));
  assert.deepEqual(ledger(), { spent: provider.bill, held: 0 });
});

test("a model needs a price, and one that costs nothing is bounded in tokens", async (t) => {
  const { provider, lead } = await setUp(t);
  const model = MODELS.chat(provider.url, "local");
  await assert.rejects(generateText(governed(lead, { model, prompt })), { code: "unknown_price" });
  const prices = [{ model: "local", rates: { input: "0", output: "0" }, contextWindow: 4e9 }];
  await generateText(governed(lead, { model, prompt }, { prices }));
  const pdf = { type: "file" as const, data: new Uint8Array(9), mediaType: "application/pdf" };
  const messages = [{ role: "user" as const, content: [pdf] }];
  await assert.rejects(generateText(governed(lead, { model, messages }, { prices })), {
    limit: "tokens",
  });
  assert.deepEqual([Number(lead.spent), provider.requests.length], [0, 1]);
});
