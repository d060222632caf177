"""Example: a team inside a Python program: `python examples/team.py`."""

import kedalio

rules = kedalio.Delegation(allow=["Bash(make:*)"], deny=["Bash(git push:*)"])
team = kedalio.Team("Make the tests pass", delegation=rules, cost="10.00")

# An empty delegation allows only the baseline: reading, and read-only commands.
child = team.lead.start("Fix the parser", delegation=kedalio.Delegation())
print(f"The child has ${child.available}.")

# Around each model call: reserve the most that it can cost, then book what it did cost.
hold = child.hold("0.40")
child.spend("0.03", id=hold)

for command in ["git status", "make test", "git -C . push"]:
    ruling = child.call("Bash", {"command": command})
    print(f"{command}: {ruling.verdict}")
    if ruling.request:
        ruling.request.answer("allow", by=team.lead)
        print(f"  The lead's answer: {ruling.request.state}")

child.finish("Fixed")
print(f"The lead has ${team.lead.available}.")
