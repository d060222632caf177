// Example: a team inside a TypeScript program: `node team.ts`, where kedalio is installed.

import { Delegation, Team } from "kedalio";

const rules = new Delegation({ allow: ["Bash(make:*)"], deny: ["Bash(git push:*)"] });
const team = new Team("Make the tests pass", { delegation: rules, cost: "10.00" });

// An empty delegation allows only the baseline: reading, and read-only commands.
const child = team.lead.start("Fix the parser", { delegation: {} });
console.log(`The child has $${child.available}.`);

// Around each model call: reserve the most that it can cost, then book what it did cost.
const hold = child.hold("0.40");
child.spend("0.03", { id: hold });

for (const command of ["git status", "make test", "git -C . push"]) {
  const { verdict, request } = child.call("Bash", { command });
  console.log(`${command}: ${verdict}`);
  if (request) {
    request.answer("allow", { by: team.lead });
    console.log(`  The lead's answer: ${request.state}`);
  }
}

child.finish("Fixed");
console.log(`The lead has $${team.lead.available}.`);
