"""A team's `call` and `hold` from Python, beside the same steps in Rust, in one run.

    scripts/install-python --release
    target/python/bin/python kedalio-py/benches/against_rust.py

`kedalio-bindings/examples/team_floor.rs` is the Rust side, and describes the workload. The two
take turns, and time their batches in the same way.
"""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path

import kedalio

ROUNDS, BATCHES, STEPS = 15, 101, 200
ROOT = Path(__file__).parents[2]
WORK = json.loads((ROOT / "kedalio-bindings/examples/team_floor.json").read_text())


def build_floor() -> str:
    # maturin's folder, which has the optimised core already.
    build = "cargo build --locked --release --target-dir target/maturin -p kedalio-bindings"
    subprocess.run([*build.split(), "--example", "team_floor"], cwd=ROOT, check=True)
    return str(ROOT / "target/maturin/release/examples/team_floor")


def last_child() -> kedalio.Run:
    team = kedalio.Team("Make the tests pass", delegation=WORK["lead"], worktree=WORK["worktree"])
    children = [
        team.lead.start("Fix one", delegation=WORK["child"]) for _ in range(WORK["children"])
    ]
    return children[-1]


def calls(child: kedalio.Run) -> None:
    command = WORK["command"]
    for _ in range(STEPS):
        assert child.call("Bash", {"command": command})


def calls_with_reasons(child: kedalio.Run) -> None:
    command = WORK["command"]
    for _ in range(STEPS):
        assert child.call("Bash", {"command": command}).reasons


def holds(amount: kedalio.Money) -> Callable[[kedalio.Run], None]:
    def batch(child: kedalio.Run) -> None:
        for _ in range(STEPS):
            child.hold(amount)

    return batch


def nanoseconds(batch: Callable[[kedalio.Run], None]) -> float:
    times = []
    for _ in range(BATCHES):
        child = last_child()
        begun = time.perf_counter_ns()
        batch(child)
        times.append((time.perf_counter_ns() - begun) / STEPS)
    return statistics.median(times)


def main() -> None:
    floor = build_floor()
    cases = {
        "call": ("call_ns", calls),
        "call, reading its reasons": ("call_ns", calls_with_reasons),
        "hold of a str": ("hold_ns", holds(WORK["hold"])),
        "hold of a Decimal": ("hold_ns", holds(Decimal(WORK["hold"]))),
    }
    rounds: dict[str, list[tuple[float, float]]] = {name: [] for name in cases}
    for _ in range(ROUNDS):
        rust = json.loads(subprocess.check_output([floor]))
        for name, (figure, batch) in cases.items():
            rounds[name].append((nanoseconds(batch), rust[figure]))
    for name, pairs in rounds.items():
        python, native = (statistics.median(times) / 1000 for times in zip(*pairs, strict=True))
        ratios = [own / floor_ns for own, floor_ns in pairs]
        spread = f"rounds: {min(ratios):.1f} to {max(ratios):.1f}"
        print(
            f"{name}: Python {python:.2f} µs, Rust {native:.2f} µs, "
            f"ratio {statistics.median(ratios):.1f} ({spread})"
        )


if __name__ == "__main__":
    main()
