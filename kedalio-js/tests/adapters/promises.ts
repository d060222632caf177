/** What every adapter promises, as tests that each one runs on each kind of team. */

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Run, ServerRun } from "kedalio";
import { type AdapterOptions, waitForAnswer } from "kedalio/ai-sdk";

import { bash, Provider } from "./provider.ts";
import { billionths, eventually, filesIn, type NewTeam, scratch } from "./teams.ts";

/** Runs an agent to its end, and rejects if it ends with an error. */
export type RunAgent = (
  run: Run | ServerRun,
  place: { provider: Provider; work: string; home: string },
  options?: AdapterOptions,
) => Promise<unknown>;

export function testPromises(name: string, runAgent: RunAgent, newTeam: NewTeam): void {
  test(`${name}: a denied command leaves no trace, and the ledger equals the bill`, async (t) => {
    const place = { provider: await Provider.start(t), work: scratch(t), home: scratch(t) };
    const [{ provider, work }, team] = [place, await newTeam(place.work)];
    provider.calls = [bash("touch allowed"), bash("touch first; touch denied")];
    await runAgent(team.lead, place);
    assert.deepEqual(filesIn(work), ["allowed"]);
    assert.match(provider.heard, /Denied.*Bash\(touch denied\)/);
    assert.deepEqual(await team.ledger(), { spent: provider.bill, held: 0 });
  });

  test(`${name}: an asked command climbs, and runs only after an allow`, async (t) => {
    const place = { provider: await Provider.start(t), work: scratch(t), home: scratch(t) };
    const [{ provider, work }, team] = [place, await newTeam(place.work)];
    provider.calls = [bash("touch no"), bash("touch yes")];
    const child = await team.startChild("5");
    const ended = runAgent(child, place, "url" in child ? {} : { onAsk: waitForAnswer });
    for (const [command, answer] of [
      ["touch no", "deny"],
      ["touch yes", "allow"],
    ] as const) {
      const asked = await eventually(async () => (await team.waiting())[0]);
      assert.deepEqual(asked, { id: asked.id, command, holder: team.lead.id });
      await team.passUp(asked.id);
      assert.deepEqual(await team.waiting(), [{ ...asked, holder: "owner" }]);
      assert.deepEqual(filesIn(work), []);
      await team.answer(asked.id, answer);
    }
    await ended;
    assert.deepEqual(filesIn(work), ["yes"]);
    assert.match(provider.heard, /Note: I said so/);
  });

  test(`${name}: agents in parallel never pass the cap`, async (t) => {
    const place = { provider: await Provider.start(t), work: scratch(t), home: scratch(t) };
    const [{ provider }, team] = [place, await newTeam(place.work, "1.50")];
    provider.calls = Array.from({ length: 40 }, () => bash("pwd"));
    const runs = [team.lead, team.lead, await team.startChild("0.50")];
    const outOfMoney = /cannot make its next model call|would pass the cost limit/;
    await Promise.all(runs.map((run) => assert.rejects(runAgent(run, place), outOfMoney)));
    assert.ok(provider.bill <= billionths("1.50") && provider.bill > billionths("1.25"));
    assert.deepEqual(await team.ledger(), { spent: provider.bill, held: 0 });
  });
}
