"""Each feature of a team from Python, at two sizes and beside Rust, in one run.

    scripts/install-python --release
    target/python/bin/python kedalio-py/benches/features.py

`kedalio-bindings/examples/team_features.rs` is the Rust side, and describes the workload.
"""

import json
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import kedalio

ROUNDS, SIZES = 21, (20, 200)
# maturin's folder, which has the optimised core already.
FLOOR = "cargo run -q --locked --release --target-dir target/maturin -p kedalio-bindings"

T = TypeVar("T")
U = TypeVar("U")


def one_round(times: dict[str, list[float]], size: int) -> None:
    def each(feature: str, items: Sequence[T], step: Callable[[T], U]) -> list[U]:
        begun = time.perf_counter()
        results = [step(item) for item in items]
        times[feature].append((time.perf_counter() - begun) * 1e6 / len(items))
        return results

    rules = [f"Bash(make part-{number}:*)" for number in range(5 * size)]
    each("load rules", [rules], lambda allow: kedalio.Delegation(allow=allow))
    team = kedalio.Team("Work", cost="1000", agents=size + 1, concurrent=size + 1)
    runs = each("start a child", range(size), lambda _: team.lead.start("Help", cost="1"))
    each("spend", runs, lambda run: run.spend("0.02"))
    each("ask", runs, lambda run: run.call("Bash", {"command": "deploy"}))
    each("answer", team.pending, lambda request: request.answer("allow"))
    each("send", runs, lambda run: run.send("Go on"))
    each("read a balance", runs, lambda run: run.available)
    each("list the runs", [team], lambda team: team.runs)
    snapshots = each("snapshot", [team], kedalio.Team.snapshot)
    each("restore", snapshots, kedalio.Team.restore)
    each("replay", [[event.line for event in team.events()]], kedalio.Team.replay)
    each("finish", runs, kedalio.Run.finish)


def main() -> None:
    command = [*FLOOR.split(), "--example", "team_features"]
    floor = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2]))
    for index, size in enumerate(SIZES):
        times: dict[str, list[float]] = defaultdict(list)
        for _ in range(ROUNDS):
            one_round(times, size)
        for feature, figures in times.items():
            own, rust = statistics.median(figures), floor[feature][index]
            print(f"{size:3} {feature:15} {own:9.1f} µs; Rust {rust:9.1f}; ratio {own / rust:.1f}")


if __name__ == "__main__":
    main()
