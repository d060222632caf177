/** The Agent SDK's proxy, called as an engine calls it. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test, type TestContext } from "node:test";

import { governed } from "kedalio/agent-sdk";

import { KEY, Provider } from "./provider.ts";
import { embeddedTeam, eventually, scratch } from "./teams.ts";

const CALL = {
  model: "claude-sonnet-5-6",
  max_tokens: 1_000,
  messages: [{ role: "user", content: "Work." }],
};

async function setUp(t: TestContext, key = KEY, cost = "10") {
  const [provider, team] = [await Provider.start(t), await embeddedTeam(scratch(t), cost)];
  const own = { ANTHROPIC_BASE_URL: provider.url, ANTHROPIC_API_KEY: key };
  const options = await governed(team.lead, { env: own });
  const post = (body: object, path = "/v1/messages", more: RequestInit = {}) =>
    fetch(`${options.env?.ANTHROPIC_BASE_URL ?? ""}${path}`, {
      method: "POST",
      headers: { "x-api-key": options.env?.ANTHROPIC_API_KEY ?? "" },
      body: JSON.stringify(body),
      ...more,
    });
  return { provider, team, post, options };
}

test("it sends on only model calls and counts that it can bound, with its token", async (t) => {
  const { provider, post, options } = await setUp(t);
  const search = { type: "web_search_20250305", name: "web_search", max_uses: 1 };
  const refused = await Promise.all([
    post(CALL, "/v1/messages", { headers: { "x-api-key": KEY } }),
    post(CALL, "/v1/messages/batches"),
    post({ ...CALL, novelty: true }),
    post({ ...CALL, model: "unpriced" }),
    post({ ...CALL, tools: [search] }),
  ]);
  assert.deepEqual(
    refused.map((response) => response.status),
    [401, 404, 400, 402, 402],
  );
  assert.equal((await post(CALL, "/v1/messages/count_tokens")).status, 200);
  assert.deepEqual(provider.paths, ["/v1/messages/count_tokens"]);
  assert.doesNotMatch(JSON.stringify(options), new RegExp(KEY));
});

test("a response is booked before its end is seen, and an overload costs nothing", async (t) => {
  const { provider, team, post } = await setUp(t);
  provider.faults = [529];
  for (const [stream, status] of [
    [true, 529],
    [true, 200],
    [false, 200],
  ] as const) {
    const response = await post({ ...CALL, stream });
    await response.text();
    assert.deepEqual(
      [response.status, await team.ledger()],
      [status, { spent: provider.bill, held: 0 }],
    );
  }
});

test("a stream is passed on as it comes, and booked if the engine hangs up", async (t) => {
  const { provider, team, post } = await setUp(t);
  provider.faults = ["stall"];
  const reader = (await post({ ...CALL, stream: true })).body?.getReader();
  assert.match(new TextDecoder().decode((await reader?.read())?.value), /message_start/);
  await reader?.cancel();
  await eventually(async () => (await team.ledger()).held === 0);
  assert.ok((await team.ledger()).spent >= provider.bill);
});

test("a prompt whose bound is too much for the run is counted first", async (t) => {
  const { provider, post } = await setUp(t, KEY, "0.05");
  const messages = [{ role: "user", content: "word ".repeat(8_000) }];
  assert.equal((await post({ ...CALL, messages })).status, 200);
  assert.deepEqual(provider.paths, ["/v1/messages/count_tokens", "/v1/messages"]);
});

test("a refusal that quotes the key does not reach the engine", async (t) => {
  const { post } = await setUp(t, "wrong-key");
  const answer = await (await post(CALL)).text();
  assert.match(answer, /refused the API key/);
  assert.doesNotMatch(answer, /wrong-key/);
});

test("a token ends with its options, and the proxy lets the program end", async (t) => {
  const program = `
    import { Team } from "kedalio";
    import { governed } from "kedalio/agent-sdk";
    const env = { ANTHROPIC_API_KEY: "${KEY}", ANTHROPIC_BASE_URL: process.argv[1] };
    let options = await governed(new Team("Lead", { worktree: process.cwd() }).lead, { env });
    const { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: token } = options.env;
    for (const isDropped of [false, true]) {
      if (isDropped) options = undefined;
      await new Promise(setImmediate).then(() => gc());
      console.log((await fetch(url, { headers: { "x-api-key": token } })).status);
    }`;
  const { url } = await Provider.start(t);
  const flags = ["--expose-gc", "--input-type=module", "--eval", program, url];
  const printed = execFileSync(process.execPath, flags, {
    cwd: import.meta.dirname,
    env: {},
    timeout: 120_000,
  });
  assert.equal(String(printed), "404\n401\n");
});
