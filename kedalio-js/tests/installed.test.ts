/** Packs the package, installs it outside the checkout, and runs the example and the manual. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";

const PACKAGE = join(import.meta.dirname, "..");
const PAGES = { manual: "docs/typescript.md", readme: "README.md", npm: "kedalio-js/README.md" };
const NODES = [process.execPath, process.env.KEDALIO_OTHER_NODE].filter((node) => !!node);
const folder = mkdtempSync(join(tmpdir(), "kedalio-"));

function read(path: string): string {
  return readFileSync(join(PACKAGE, "..", path), "utf8");
}

function run(program = "", ...words: string[]): string {
  const { status, stdout, stderr } = spawnSync(program, words, { cwd: folder, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

/** A page's blocks as one program. Those that need an agent framework have tests of their own. */
function program(page: string): string {
  const blocks = [...read(page).matchAll(/^```(?:ts|typescript)\n(.*?)^```/gms)];
  const own = blocks.map(([, code = ""]) => code).filter((code) => !code.includes('"kedalio/'));
  return own.join("\n");
}

before(() => {
  // The package is built already, and other tests are using its files.
  const archive = run("npm", "pack", "--ignore-scripts", "--silent", PACKAGE).trim();
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${archive}`);

  writeFileSync(join(folder, "team.ts"), read("examples/team.ts"));
  for (const [name, page] of Object.entries(PAGES)) {
    writeFileSync(join(folder, `${name}.ts`), program(page));
  }
  const sources = ["team", ...Object.keys(PAGES)].map((name) => `${name}.ts`);
  const types = ["--types", "node", "--typeRoots", join(PACKAGE, "node_modules/@types")];
  const settings = ["--strict", "--module", "nodenext", "--target", "es2022", "--lib", "es2022"];
  run(join(PACKAGE, "node_modules/.bin/tsc"), ...settings, ...types, ...sources);
});

after(() => rmSync(folder, { recursive: true }));

test("the example prints what those in Rust and Python print", () => {
  assert.equal(run(process.execPath, "team.ts"), read("examples/team.out"));
  for (const node of NODES) assert.equal(run(node, "team.js"), read("examples/team.out"));
});

test("the TypeScript in the manual runs", () => {
  assert.match(program(PAGES.manual), /assert\./);
  for (const name of Object.keys(PAGES)) for (const node of NODES) run(node, `${name}.js`);
});

test("CommonJS can require it", () => {
  const script = 'console.log(new (require("kedalio").Team)("x").lead.available)';
  assert.equal(run(process.execPath, "--input-type=commonjs", "--eval", script), "10.00\n");
});
