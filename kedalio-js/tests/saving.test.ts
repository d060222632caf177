/** Tests of snapshots and replays, whole and damaged. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { ArgumentError, RefusalError, SnapshotError, Team } from "kedalio";

import { ask, minutesLater, smallTeam, START } from "./support.ts";

// A count is 32 bits wide in WebAssembly, so those near that edge matter here.
const WRONG_VALUES = [null, 0, 2 ** 32 - 1, 2 ** 32, true, "t-2", "t-9", "9".repeat(19), [], {}];

function busyTeam() {
  const { team, lead, child, time, clock } = smallTeam();
  child.hold("0.40", { id: "m" });
  ask(child, "make a").answer("session", { by: lead });
  ask(child, "make b");
  lead.start("Other", { key: "k" }).spend("5");
  return { team, time, clock };
}

test("a restored team goes on where it was", () => {
  const { team, time, clock } = busyTeam();
  const restored = Team.restore(Buffer.from(` ${team.snapshot()}`).subarray(1), { clock });
  assert.ok(restored.run("t-2").call("Bash", { command: "make a" }).allowed);
  time.now = minutesLater(5);
  assert.equal(restored.pending[0]?.holder, "owner");
  assert.equal(restored.snapshot(), team.snapshot());
  assert.deepEqual(
    restored.events().map(({ type }) => type),
    ["request_held"],
  );
});

test("a restored team repeats no id", () => {
  const { team, lead, clock } = smallTeam();
  lead.spend("1");
  const restored = Team.restore(team.snapshot(), { clock });
  restored.lead.spend("1");
  assert.equal(restored.spent, "2.00");
});

test("events rebuild the team", () => {
  const { team, clock } = busyTeam();
  const events = team.events();
  const { type, at, data } = events[3] ?? {};
  assert.deepEqual([type, at, data], ["held", START, { run: "t-2", id: "m", max: "0.40" }]);
  assert.deepEqual([team.events(3), team.events(999)], [events.slice(3), []]);
  for (const log of [events, events.map(({ line }) => `${line}\r\n`)]) {
    assert.equal(Team.replay(log, { clock }).snapshot(), team.snapshot());
  }
});

test("a damaged snapshot is refused", () => {
  const text = busyTeam().team.snapshot();
  for (const damaged of [
    "",
    new Uint8Array(),
    text.slice(0, text.length / 2),
    Buffer.from(`\xff${text}`, "latin1"),
    "[".repeat(100_000),
    text.replace('"command":', `"deep":${"[".repeat(100_000)},"command":`),
    text.replace('"spent":"5.00"', '"spent":"0.00"'),
    text.replace('"holder":"t-1"', '"holder":"t-2"'),
  ]) {
    const refusal = { name: "SnapshotError", code: "damaged", argument: "snapshot" };
    assert.throws(() => Team.restore(damaged), refusal);
  }
});

test("a damaged log is refused", () => {
  const lines = busyTeam()
    .team.events()
    .map(({ line }) => line);
  assert.throws(() => Team.replay(lines.toSpliced(2, 1)), /missing or out of order/);
  assert.throws(() => Team.replay(lines.with(2, "{")), { argument: "events[2]", code: "damaged" });
  assert.throws(() => Team.replay([]), SnapshotError);
});

/** The value with each of its parts, in turn, replaced by each wrong value. */
function* damages(value: unknown): Generator {
  yield* WRONG_VALUES;
  if (typeof value !== "object" || value === null) return;
  for (const [key, part] of Object.entries(value)) {
    for (const damaged of damages(part)) {
      yield Array.isArray(value) ? value.with(Number(key), damaged) : { ...value, [key]: damaged };
    }
  }
}

function unlessRefused(work: () => unknown): void {
  try {
    work();
  } catch (error) {
    if (![SnapshotError, RefusalError, ArgumentError].some((kind) => error instanceof kind)) {
      throw error;
    }
  }
}

test("whatever one value is changed to, the team is refused or works", () => {
  let accepted = 0;
  for (const snapshot of damages(JSON.parse(busyTeam().team.snapshot()))) {
    unlessRefused(() => {
      let now = START;
      const team = Team.restore(JSON.stringify(snapshot), { clock: () => now });
      for (const run of team.runs) {
        unlessRefused(() => [run.read(), run.call("Bash", { command: "make z" }), run.start("x")]);
        unlessRefused(() => run.resume({ cost: "9" }));
      }
      now = minutesLater(48 * 60);
      assert.ok(team.runs.every((run) => !run.isLive));
      accepted++;
    });
  }
  assert.ok(accepted > 0);
});
