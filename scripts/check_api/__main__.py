"""Starts a server in the current folder, and runs schemathesis on it."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from .seeds import Seeds, Setting

PASSES = {
    # With real ids, and the token that each call takes.
    "seeded": "examples,coverage,fuzzing",
    # With the owner's token alone, and the ids that the answers give.
    "plain": "fuzzing,stateful",
}


def main() -> int:
    parser = argparse.ArgumentParser(
        "scripts/check-api", epilog="Other options go to `schemathesis run`.", allow_abbrev=False
    )
    parser.add_argument("--database", metavar="URL", help="an empty one, on a Unix socket")
    parser.add_argument("--only", choices=PASSES, help="leave the other pass out")
    parser.add_argument("--examples", metavar="N", default="10", help="for each call (10)")
    parser.add_argument("--seed", metavar="N", default="1")
    options, others = parser.parse_known_args()
    if len(Path("/proc/net/route").read_text().splitlines()) > 1:
        sys.exit("error: there is a network here; run scripts/check-api, which takes it away")

    store = ["--data", "data", *(["--database", options.database] if options.database else [])]
    kedalio = os.environ["KEDALIO"]

    def new_token() -> str:
        return subprocess.check_output([kedalio, "token", "create", *store], text=True).strip()

    serve = [kedalio, "serve", "--no-host", "--listen", "127.0.0.1:0", *store]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            ready = server.stdout.readline() or sys.exit("error: the server did not start")
            url, failed = ready.split()[-1], False
            for name in [options.only] if options.only else PASSES:
                seeds = Seeds(url, new_token)
                configure(seeds.settings(is_seeded=name == "seeded"))
                arguments = [
                    "--phases",
                    PASSES[name],
                    "-n",
                    options.examples,
                    "--seed",
                    options.seed,
                ]
                failed |= not schemathesis(f"{url}/api/v1/openapi.json", *arguments, *others)
        finally:
            server.terminate()
    return int(failed or server.returncode != 0)


def configure(settings: dict[str, Setting]) -> None:
    """Each operation's token and parameters. JSON's strings and numbers are TOML's too."""
    lines = ['hooks = "check_api.refusals"', "request-timeout = 120"]
    for operation, setting in settings.items():
        lines += ["[[operations]]", f'include-operation-id = "{operation}"']
        lines += [f"{key} = {json.dumps(value)}" for key, value in setting.items()]
    Path("schemathesis.toml").write_text("\n".join(lines))


def schemathesis(*arguments: str) -> bool:
    program = Path(sys.executable).with_name("schemathesis")
    return subprocess.run([program, "run", *arguments], check=False).returncode == 0


sys.exit(main())
