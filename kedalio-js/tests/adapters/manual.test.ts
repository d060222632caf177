/** The examples in the adapters' manual, outside the package. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { KEY, Provider } from "./provider.ts";
import { filesIn, ROOT, scratch } from "./teams.ts";

const PACKAGE = join(ROOT, "kedalio-js");
const run = promisify(execFile);

test("every example type-checks, and the first one runs", async (t) => {
  const [folder, work, provider] = [scratch(t), scratch(t), await Provider.start(t)];
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(PACKAGE, join(folder, "node_modules/kedalio"));
  for (const name of ["ai", "zod", "@ai-sdk", "@anthropic-ai", "@types"]) {
    symlinkSync(join(PACKAGE, "node_modules", name), join(folder, "node_modules", name));
  }
  const page = readFileSync(join(ROOT, "docs/adapters-typescript.md"), "utf8");
  const examples = [...page.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code = ""], index) => {
    writeFileSync(join(folder, `${index}.mts`), code);
    return `${index}.mts`;
  });
  const settings = "--strict --skipLibCheck --module nodenext --types node".split(" ");
  await run(join(PACKAGE, "node_modules/.bin/tsc"), [...settings, ...examples], { cwd: folder });

  provider.calls = ["touch notes", "rm notes"].map((line) => ["shell", { line }]);
  const env = {
    PATH: "/usr/bin:/bin",
    ANTHROPIC_BASE_URL: `${provider.url}/v1`,
    ANTHROPIC_API_KEY: KEY,
  };
  const { stdout } = await run(process.execPath, [join(folder, "0.mjs")], { cwd: work, env });
  assert.deepEqual([stdout, filesIn(work)], [`Done. Spent $${provider.bill / 1e9}\n`, ["notes"]]);
});
