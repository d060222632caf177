"""`Chain.check` beside cedarpy at its fastest known encoding, by CPU time in one run.

    scripts/install-python --release
    target/python/bin/python kedalio-py/benches/against_cedarpy.py

Cedar parses no shell, so it gets each line whole, with its request built beforehand. The lines are
such that this gives the right verdict. Kedalio parses every line, and judges each command in it.
"""

import functools
import json
import random
import statistics
import string
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import cedarpy

import kedalio

LEVELS, RULES_PER_LEVEL, LINES, ROUNDS = 3, 100, 1000, 9
PREFIX_WORDS_MAX = 3

HIT = {
    "allow": "git status,git diff,git log,git add,git commit,git push,go test,cargo test,pnpm test,"
    "npm run,gh pr,ls,cat,grep,wc",
    "ask": "gh pr merge,npm publish",
    "deny": "rm -rf,git reset --hard,sudo",
}
PADDED = ["git", "git log", "gh", "gh pr", "go", "cargo", "pnpm", "npm run", "docker", "make"]
WORDS = ["session", "parser", "storage", "billing", "router", "cache", "hooks", "search"]
# The weights give about 79% allow, 18% ask and 3% deny.
COMMANDS = {
    "git status --short src/{0}": 9,
    "git diff main --stat -- src/{0}/{1}.ts": 8,
    "git log --oneline -10 -- src/{0}": 6,
    "git add src/{0}/{1}.ts README.md": 6,
    'git commit -m "Keep the {0} in step with the {1}"': 6,
    "git push -u origin fix/{0}-{1}": 3,
    "go test ./internal/{0}/... -run Test{1} -v": 7,
    "cargo test -p {0} {1} -- --nocapture": 7,
    "pnpm test src/{0}/{1}.test.ts": 7,
    "npm run lint -- src/{0}": 3,
    "gh pr list --label {0} --json title": 3,
    "ls -la src/{0}": 4,
    "cat src/{0}/{1}.ts": 5,
    'grep -rn "{0}" src/{1}': 5,
    "docker compose up -d {0}": 6,
    "make {0}-{1}": 6,
    "npm publish --tag {0}": 3,
    "gh pr merge fix/{0}": 3,
    "rm -rf build/{0}": 2,
    "git reset --hard origin/{0}": 1,
}
TAILS = [" 2>&1 | tail -20", " | head -n 40", " && git status", ' || echo "no {0} in $(pwd)"']

Level = dict[str, list[str]]
Item = TypeVar("Item")


def level(dice: random.Random) -> Level:
    """Rules that the lines hit, and padding: 80% prefix, 10% exact and 10% inner wildcard."""
    rules = {name: [f"{words}:*" for words in hit.split(",")] for name, hit in HIT.items()}
    while sum(map(len, rules.values())) < RULES_PER_LEVEL:
        (name,) = dice.choices(["allow", "ask", "deny"], [70, 15, 15])
        (shape,) = dice.choices(["{} {}:*", "{} {} --all", "{} * {}"], [80, 10, 10])
        word = "".join(dice.choices(string.ascii_lowercase, k=7))
        rules[name].append(shape.format(dice.choice(PADDED), word))
    return rules


def line(dice: random.Random) -> str:
    (command,) = dice.choices(list(COMMANDS), list(COMMANDS.values()))
    tail = dice.choice(TAILS) if dice.random() < 0.3 else ""
    return (command + tail).format(*dice.sample(WORDS, 2))


class Cedar:
    """Prefix and exact rules are sets on an entity. The first word picks the wildcard rules."""

    def __init__(self, levels: list[Level]) -> None:
        self.lists = [
            [rule for level in levels for rule in level[name]] for name in ("deny", "ask")
        ]
        self.lists += [level["allow"] for level in levels]
        sets = {}
        for number, rules in enumerate(self.lists):
            sets[f"prefixes{number}"] = [rule[:-2] for rule in rules if rule.endswith(":*")]
            sets[f"exact{number}"] = [rule for rule in rules if "*" not in rule]
        entity = {"uid": {"type": "Rules", "id": "all"}, "attrs": sets, "parents": []}
        self.entities = cedarpy.Entities.from_json_str(json.dumps([entity]))

    def condition(self, number: int, program: str) -> str:
        wildcards = [
            rule for rule in self.lists[number] if " * " in rule and rule.split()[0] == program
        ]
        terms = [
            f"resource.prefixes{number}.containsAny(context.prefixes)",
            f"resource.exact{number}.contains(context.command)",
            *(f'context.command like "{rule}"' for rule in wildcards),
        ]
        return f"when {{ {' || '.join(terms)} }}"

    def prepare(self, command: str) -> tuple[dict[str, str], Any]:
        words = command.split()
        deny, ask, *allow = (self.condition(number, words[0]) for number in range(len(self.lists)))
        effects = [("forbid", deny), ("forbid", ask), ("permit", " ".join(allow))]
        policies = "".join(
            f"{effect}(principal, action, resource) {when};" for effect, when in effects
        )
        prefixes = [" ".join(words[: count + 1]) for count in range(PREFIX_WORDS_MAX)]
        request = dict.fromkeys(("principal", "action", "resource"), 'Rules::"all"')
        request["context"] = json.dumps({"command": command, "prefixes": prefixes})
        return request, parsed(policies)

    def verdict(self, prepared: tuple[dict[str, str], Any]) -> str:
        result = cedarpy.is_authorized(*prepared, self.entities)
        if result.allowed:
            return "allow"
        return "deny" if "policy0" in result.diagnostics.reasons else "ask"


parsed = functools.cache(cedarpy.PolicySet.from_str)


def microseconds(decide: Callable[[Item], str], items: Sequence[Item], passes: int) -> float:
    start = time.thread_time()
    for item in list(items) * passes:
        decide(item)
    return (time.thread_time() - start) * 1e6 / len(items) / passes


def main() -> None:
    dice = random.Random(1)
    levels, lines = [level(dice) for _ in range(LEVELS)], [line(dice) for _ in range(LINES)]
    chain = kedalio.Chain(
        {name: [f"Bash({rule})" for rule in rules] for name, rules in level.items()}
        for level in levels
    )
    cedar = Cedar(levels)
    requests = [cedar.prepare(line) for line in lines]

    def check(command: str) -> str:
        return chain.check("Bash", {"command": command}, worktree="/home/dev/app").verdict

    for command, request in zip(lines, requests, strict=True):
        if check(command) != cedar.verdict(request):
            sys.exit(f"the verdicts differ on: {command}")
    print("Both give", dict(Counter(map(check, lines))))

    rounds = [
        (microseconds(check, lines, 20), microseconds(cedar.verdict, requests, 1))
        for _ in range(ROUNDS)
    ]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    ratios = [peer / own for own, peer in rounds]
    print(f"Chain.check {ours:.2f} µs, cedarpy {theirs:.1f} µs")
    print(f"Ratio {statistics.median(ratios):.1f} (rounds: {min(ratios):.1f} to {max(ratios):.1f})")


if __name__ == "__main__":
    main()
