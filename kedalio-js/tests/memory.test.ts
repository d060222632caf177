/** Nobody has to free anything, and a trap leaves the module working. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import { Chain, InternalError, Team } from "kedalio";

import { guarded, wasm } from "../dist/native.js";
import { ask, HERE, smallTeam } from "./support.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc") as () => void;
// The module has started, so this only gives its exports.
const exports = wasm.initSync({ module: new Uint8Array() });
const MEGABYTE = "x".repeat(1 << 20);

function megabytes(): number {
  return exports.memory.buffer.byteLength / 2 ** 20;
}

test("teams are freed when the last of their handles is gone", async () => {
  const request = ask(smallTeam().child, "make");
  for (let count = 0; count < 100; count++) {
    const { lead } = new Team("x");
    for (const tool of "abcdefghij") lead.call(tool, { text: MEGABYTE.slice(0, 50_000) });
    collectGarbage();
    await setImmediate();
  }
  assert.ok(megabytes() < 30, `${megabytes()} MiB`);
  request.answer("allow");
  assert.equal(request.run.state, "working");
});

test("a loop that makes chains and never yields stays bounded, and the first still works", () => {
  const first = new Chain([{ deny: ["Bash(rm:*)"] }]);
  const decision = first.check("Bash", { command: "rm x" }, HERE);
  const churn = () => {
    for (let count = 0; count < 10_000; count++) new Chain([{ allow: [`Bash(make ${count})`] }]);
    return megabytes();
  };
  const settled = churn();
  assert.ok(churn() < settled + 2);
  assert.equal(decision.reasons[0]?.rule, "Bash(rm:*)");
  assert.equal(first.check("Bash", { command: "rm y" }, HERE).verdict, "deny");
});

test("a trap is an InternalError, and gives its stack back", () => {
  const { child } = smallTeam();
  // No input is known to trap, so this has the module read beyond its memory.
  const trap = () => exports.loadOwner(2 ** 31, 1);
  for (let count = 0; count < 20_000; count++) assert.throws(() => guarded(trap), InternalError);
  assert.equal(ask(child, "make").state, "pending");
});

test("a team that a trap interrupts refuses further use, and can be restored", () => {
  const { team, child, clock } = smallTeam();
  const saved = team.snapshot();
  const { driver } = child as unknown as { driver: { use(work: (team: object) => unknown): void } };
  const trap = (machine: object) =>
    exports.machine_handle(Reflect.get(machine, "__wbg_ptr") as number, 0, 2 ** 31, 1);
  assert.throws(() => driver.use(trap), InternalError);
  assert.throws(() => child.call("Bash", { command: "ls" }), InternalError);
  assert.ok(Team.restore(saved, { clock }).lead.call("Bash", { command: "ls" }).allowed);
});

test("a caller whose own stack is nearly full does no harm", () => {
  const chain = new Chain([{ allow: ["Bash"], deny: ["Bash(rm:*)"] }]);
  const check = () => chain.check("Bash", { command: "a $(b $(c $(rm x)))" }, HERE).verdict;
  const atTheEdge = (): string => {
    try {
      return atTheEdge();
    } catch {
      return check();
    }
  };
  assert.deepEqual([atTheEdge(), check()], ["deny", "deny"]);
});
