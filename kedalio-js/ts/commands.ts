/** Turns options into the fields of the core's commands. */

import { CONTEXT_KEYS, namedContext } from "./context.js";
import { ownerRules, permissions } from "./delegation.js";
import { count, duration, type Fields, money, optional, text, texts } from "./values.js";

const SHARED_KEYS = ["delegation", "cost", "depth", "concurrent", "agents", "deadline"] as const;

export const CHILD_KEYS = [...SHARED_KEYS, "key", ...CONTEXT_KEYS] as const;
export const TEAM_KEYS = [
  ...SHARED_KEYS,
  ...(["project", "owner", "answerWithin", "ownerAnswerWithin", "id", "clock"] as const),
  ...CONTEXT_KEYS,
];

export function budget(given: Fields): object {
  return {
    cost: optional("cost", given.cost, money),
    deadline: optional("deadline", given.deadline, duration),
    depth: optional("depth", given.depth, count),
    concurrent: optional("concurrent", given.concurrent, count),
    agents: optional("agents", given.agents, count),
  };
}

/** What the spec of a team and of a child share. `worktree` gives the one to fall back on. */
export function runSpec(brief: unknown, given: Fields, worktree: () => unknown): object {
  return {
    brief: text("brief", brief),
    delegation: optional("delegation", given.delegation, permissions),
    budget: budget(given),
    context: namedContext(given, worktree),
  };
}

/** The JSON of only the fields that are named. */
export function governance(project: unknown, owner: unknown, branches?: unknown): string {
  return JSON.stringify({
    delegation: optional("project", project, permissions),
    restrictions: optional("owner", owner, (argument, rules) => [ownerRules(argument, rules)]),
    protected: optional("protected", branches, texts),
  });
}
