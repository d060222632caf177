/** The look at the disk, against the program's own. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { Team } from "kedalio";
import { governed } from "kedalio/ai-sdk";

import { MODELS } from "./ai-agents.ts";
import { program, scratch } from "./teams.ts";

const RULES = { allow: ["Bash"], deny: ["Read(.env)", "Read(*.pem)", "Read(vault/**)"] };
const FILES = {
  ".env": "",
  ".gitignore": "\uFEFF.env\r\nbuild\r\n*.pem\r\n/vault\r\n",
  ".git/info/exclude": "",
  "build/site.pem": "",
  "vault/db.rs": "",
  "src/main.rs": "",
  "src/deep/site.pem": "",
  "shown/.gitignore": "!*.pem",
  "shown/site.pem": "",
  "dotted/.ignore": "!.env",
  "dotted/.env": "",
  "nested/.git/HEAD": "",
  "nested/site.pem": "",
  "excluded/.git/info/exclude": "*.pem",
  "excluded/site.pem": "",
  "overruled/.gitignore": "!*.pem",
  "overruled/.rgignore": "*.pem",
  "overruled/site.pem": "",
  "docs/guide.md": "",
};

/** Whether the adapter lets a command run in `work`. */
async function runs(work: string, command: string): Promise<boolean> {
  const { lead } = new Team("Lead", { delegation: RULES, worktree: work });
  const Bash = { execute: (input: object, options: object) => Promise.resolve([input, options]) };
  const { tools } = governed(lead, { model: MODELS.chat("http://127.0.0.1"), tools: { Bash } });
  return tools.Bash.execute({ command }, {}).then(
    () => true,
    (error: unknown) => !/^ToolRefusedError: (Denied|Not run: `input`)/.test(String(error)),
  );
}

test("a search is refused exactly when the program refuses it", async (t) => {
  const [work, home, kedalio] = [scratch(t), scratch(t), program()];
  for (const [name, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(work, name)), { recursive: true });
    writeFileSync(join(work, name), text);
  }
  symlinkSync("../vault", join(work, "docs/link"));
  symlinkSync(".", join(work, "src/loop"));
  symlinkSync("shown", join(work, "alias"));
  const settings = join(home, "settings.json");
  writeFileSync(settings, JSON.stringify({ permissions: RULES }));

  const allowed = [
    "rg KEY src docs",
    "rg --hidden -L KEY src",
    "rg KEY excluded overruled",
    "rg -u -t rust KEY src",
    "rg -u --glob='!*.pem' KEY src",
    "rg --hidden --glob='!{shown,dotted,nested}' KEY",
    "git grep KEY -- src",
    "grep -r KEY docs",
    "grep -R --include='*.md' KEY .",
    "cat docs/guide.md",
  ];
  const refused = [
    "rg KEY",
    "rg KEY shown",
    "rg KEY alias/",
    "rg KEY dotted",
    "rg KEY nested",
    "rg -u KEY src",
    "rg -g '*.pem' KEY src",
    "grep -r KEY src",
    "grep -R KEY docs",
    "grep -r KEY d*/l*",
    "tar chf - docs",
    "cp -r build out",
    "cat docs/link/db.rs",
  ];
  for (const command of [...allowed, ...refused]) {
    const check = ["check", "--json", "--settings", settings, command];
    const { stdout } = spawnSync(kedalio, check, { cwd: work, env: { HOME: home } });
    const { verdict } = JSON.parse(String(stdout)) as { verdict: string };
    const expected = allowed.includes(command);
    assert.deepEqual(
      [await runs(work, command), verdict === "allow"],
      [expected, expected],
      command,
    );
  }
});

test("a search through a folder whose name is not UTF-8 is refused", async (t) => {
  const work = scratch(t);
  assert.equal(await runs(work, "grep -r KEY ."), true);
  mkdirSync(Buffer.concat([Buffer.from(`${work}/`), Buffer.from([0xff])]));
  assert.equal(await runs(work, "grep -r KEY ."), false);
});
