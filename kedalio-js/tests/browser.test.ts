/** The package in a real browser, with no bundler. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";

const PAGE = `<!doctype html><script type="module">
const seen = [];
try {
  const { Chain, Delegation, Schedule, Team } = await import("/dist/browser.js");
  const chain = new Chain([{ deny: ["Read(.env)"] }]);
  seen.push(chain.check("Bash", { command: "cat .env" }, { worktree: "/app" }).verdict);
  const team = new Team("Build", { cost: "1" });
  const { request } = team.lead.call("Bash", { command: "make" });
  setTimeout(() => request.answer("allow"));
  seen.push(await request.wait(), Team.restore(team.snapshot()).lead.available);
  seen.push(new Schedule("0 8 * * *", "Europe/Rome").next(0));
  for (const fail of [() => team.lead.hold("2"), () => Delegation.fromFile("settings.json")]) {
    try { fail(); } catch (error) { seen.push(error.name); }
  }
} catch (error) {
  seen.push(String(error));
}
await fetch("/seen", { method: "POST", body: JSON.stringify(seen) });
</script>`;

const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

test("rules, a team and a schedule work in Chromium", { timeout: 120_000 }, async (context) => {
  const server = createServer((request, response) => {
    const path = request.url ?? "";
    if (path === "/seen") {
      void text(request).then((seen) => server.emit("seen", seen));
      response.end();
    } else if (/^\/(dist|wasm)\/[\w-]+\.(js|wasm)$/.test(path)) {
      response.setHeader("content-type", "text/javascript");
      void readFile(new URL(`..${path}`, import.meta.url)).then((file) => response.end(file));
    } else {
      response.setHeader("content-type", "text/html").end(PAGE);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const profile = mkdtempSync(join(tmpdir(), "kedalio-"));
  const page = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const browser = spawn("chromium", [...FLAGS, `--user-data-dir=${profile}`, page], {
    stdio: "ignore",
  });
  const exited = once(browser, "exit");
  context.after(async () => {
    server.close().closeAllConnections();
    browser.kill();
    await exited;
    rmSync(profile, { recursive: true, maxRetries: 10 });
  });

  const [seen] = (await Promise.race([once(server, "seen"), exited])) as unknown[];
  assert.equal(seen, '["deny",true,"1.00","1970-01-01T07:00:00.000Z","LimitError","PolicyError"]');
});
