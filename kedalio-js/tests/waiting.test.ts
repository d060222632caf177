/** Tests of the promises that wait for a team to change. */

import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";

import { ask, minutesLater, smallTeam, wrong } from "./support.ts";

test("an answer wakes every waiter, with no timer", async (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const { child } = smallTeam();
  const [first, second] = [ask(child, "make a"), ask(child, "make b")];
  const waits = [first.wait(), first.wait()];
  first.answer("allow");
  waits.push(second.wait());
  second.answer("deny");
  assert.deepEqual(await Promise.all(waits), [true, true, false]);
});

test("a waiter notices that the caller's clock has moved", async () => {
  const { child, time } = smallTeam();
  const waiting = ask(child, "make").wait();
  time.now = minutesLater(24 * 60);
  assert.equal(await waiting, false);
});

test("a time-out or a signal ends the wait, and leaves the request", async () => {
  const request = ask(smallTeam().child, "make");
  const controller = new AbortController();
  const { signal } = controller;
  assert.equal(await request.wait({ timeout: 5, signal }), false);
  assert.deepEqual(getEventListeners(signal, "abort"), []);

  const waiting = request.wait({ signal });
  controller.abort(new Error("Enough"));
  await assert.rejects(waiting, /Enough/);
  await assert.rejects(request.wait({ signal }), /Enough/);
  assert.equal(request.state, "pending");
});

test("a lead waits for its child's result", async () => {
  const { lead, child } = smallTeam();
  const waiting = lead.waitForMail();
  child.rest("Fixed");
  const [result] = await waiting;
  assert.deepEqual([result?.kind, result?.body], ["result", "Fixed"]);
  assert.deepEqual(await lead.waitForMail(), []);
});

test("a run waits while money may come back, and ends when none can", async () => {
  const { lead, child } = smallTeam();
  const waiting = lead.waitForMoney("9");
  child.finish();
  assert.equal(await waiting, true);
  assert.equal(await lead.waitForMoney("11"), false);
  assert.equal(lead.state, "out_of_budget");
});

test("a bad option rejects before anything changes", async () => {
  const { team, lead } = smallTeam();
  const before = team.snapshot();
  await assert.rejects(lead.waitForMail({ timeout: NaN }), { argument: "timeout" });
  await assert.rejects(lead.waitForMail({ signal: wrong({}) }), { argument: "signal" });
  await assert.rejects(lead.waitForMoney(wrong(1)), { argument: "needs" });
  assert.equal(team.snapshot(), before);
});
