/** Tests of schedules and dates. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { parseDate, Schedule } from "kedalio";

import { START, wrong } from "./support.ts";

test("a fixed time comes once on the days that the clocks change", () => {
  const nightly = new Schedule("30 2 * * *", "Europe/Rome");
  assert.deepEqual(nightly.next(new Date("2027-03-27T12:00Z")), new Date("2027-03-28T01:00Z"));
  const [first, second] = nightly.times(Date.parse("2027-10-30T12:00Z"));
  assert.deepEqual([first, second], [new Date("2027-10-31T00:30Z"), new Date("2027-11-01T01:30Z")]);
});

test("by default it counts from now, and its times end with the calendar", () => {
  const before = new Date();
  assert.ok(before < (new Schedule("* * * * *").next() ?? before));
  const last = [...new Schedule("@yearly").times(new Date("9998-06-01"))];
  assert.deepEqual(last, [new Date("9999-01-01")]);
});

test("a schedule reads in two languages", () => {
  const schedule = new Schedule(" 0 8  * * mon-fri", "europe/rome");
  assert.deepEqual([schedule.cron, schedule.zone], ["0 8 * * mon-fri", "Europe/Rome"]);
  assert.equal(schedule.describe(), "Every weekday at 08:00");
  assert.equal(schedule.describe("it"), "Ogni giorno feriale alle 08:00");
});

test("a date is read on the clock of its zone", () => {
  const now = START;
  assert.deepEqual(parseDate("8:30", { zone: "Europe/Rome", now }), new Date("2027-01-05T07:30Z"));
  assert.deepEqual(parseDate("+1h30m", { now }), new Date("2027-01-04T09:30Z"));
});

test("a bad value names its argument", () => {
  const cases: [() => unknown, string, RegExp][] = [
    [() => new Schedule("0 0 30 2 *"), "cron", /never comes/],
    [() => new Schedule("@daily", "Rome"), "zone", /did you mean Europe\/Rome/],
    [() => new Schedule("@daily").times(new Date(NaN)), "after", /invalid/],
    [() => new Schedule("@daily").describe(wrong("fr")), "language", /fr/],
    [() => parseDate("03/11/2027", { now: START }), "text", /ambiguous/],
  ];
  for (const [call, argument, message] of cases) {
    assert.throws(call, { name: "ArgumentError", argument, message });
  }
});
