/** `ServerRun`, on a real server behind a link that fails. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { test, type TestContext } from "node:test";
import { inspect } from "node:util";

import { generateText } from "ai";
import { ArgumentError, ForbiddenError, ServerError, ServerRun } from "kedalio";
import { governed } from "kedalio/ai-sdk";

import { settingsFor } from "./ai-agents.ts";
import { bash, Provider } from "./provider.ts";
import { filesIn, scratch, startServer } from "./teams.ts";

const { url, serverTeam } = await startServer();
const [id, token, prompt] = ["k3f9x2abcd-1", "private-token", "Work."];

async function listen(t: TestContext, listener: RequestListener): Promise<string> {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test("a call whose answer is lost is repeated, and takes effect once", async (t) => {
  const [provider, work, seen] = [await Provider.start(t), scratch(t), new Set<string>()];
  const team = await serverTeam(work);
  const lossy = await listen(t, (request, response) => {
    void text(request).then(async (body) => {
      const { method, url: path = "", headers } = request;
      const authorization = headers.authorization ?? "";
      const sent = await fetch(url + path, {
        method,
        headers: { authorization },
        body: body || null,
      });
      const answer = await sent.text();
      if (seen.has(path + body)) return void response.writeHead(sent.status).end(answer);
      seen.add(path + body);
      if (seen.size % 2) response.destroy();
      else response.writeHead(503).end();
    });
  });
  provider.calls = [bash("touch allowed")];
  await generateText(governed(team.leadAt(lossy), { ...settingsFor(provider, work), prompt }));
  assert.deepEqual(filesIn(work), ["allowed"]);
  assert.deepEqual(await team.ledger(), { spent: provider.bill, held: 0 });
});

test("a wrong token or a redirect lets no model call through", async (t) => {
  const [provider, work] = [await Provider.start(t), scratch(t)];
  const moved = await listen(t, (_, response) => {
    response.writeHead(307, { location: provider.url }).end();
  });
  for (const [address, refusal] of [
    [url, ForbiddenError],
    [moved, ServerError],
  ] as const) {
    const run = new ServerRun({ url: address, id, token });
    await assert.rejects(
      generateText(governed(run, { ...settingsFor(provider, work), prompt })),
      (error) => error instanceof refusal && !inspect(error).includes(token),
    );
  }
  assert.deepEqual(provider.paths, []);
});

test("its token is never shown, and is not for plain http beyond loopback", () => {
  const run = new ServerRun({ url, id, token });
  const shown = inspect(run, { showHidden: true, customInspect: false }) + inspect(run);
  assert.doesNotMatch(shown + JSON.stringify(run), /private/);
  for (const bad of [
    { url: "http://kedalio.invalid" },
    { url: "http://127.0.0.1.invalid" },
    { url: "https://me:private@kedalio.invalid" },
    { url: "kedalio.invalid" },
    { token: "private token" },
    { id: "../teams" },
  ]) {
    assert.throws(
      () => new ServerRun({ url, id, token, ...bad }),
      (error) =>
        error instanceof ArgumentError &&
        String(error.argument) in bad &&
        !error.message.includes("private"),
    );
  }
});
