"""Tests that the adapters are as their page says: its examples run, and each extra is optional."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import anyio
import claude_agent_sdk as sdk
import pytest

from programs import claude_code
from scripted_model import ScriptedModel
from support import run_page
from teams import ServerTeam, files_in


@pytest.mark.parametrize("example", ["with_agent_sdk", "with_langchain", "with_pydantic_ai"])
def test_an_example_runs(example: str, model: ScriptedModel, work: Path) -> None:
    names: dict[str, Any] = run_page("docs/adapters.md")
    tool = "Bash" if example == "with_agent_sdk" else "shell"
    model.calls = [(tool, {"command": f"touch {name}"}) for name in ("yes", "no")]
    pinned = sdk.ClaudeAgentOptions(cli_path=claude_code())
    names["ClaudeAgentOptions"] = lambda **options: replace(pinned, **options)
    with patch("builtins.input", side_effect=["y", "n"]):
        if example == "with_langchain":
            names[example]("Work.")
        else:
            anyio.run(names[example], "Work.")
    assert (files_in(work), names["team"].spent) == ({"yes"}, model.bill)


def test_the_example_of_a_servers_run(
    server: tuple[str, str], model: ScriptedModel, work: Path
) -> None:
    team = ServerTeam(server, work)
    started = {"lead": {"id": team.lead.id, "token": team.token}}
    assert run_page("docs/adapters.md")["lead_of"](server[0], started).id == team.lead.id


def test_the_package_and_the_adapters_shared_part_import_no_framework() -> None:
    program = "import sys, kedalio; print(*sys.modules)\n"
    program += "import kedalio.adapters._judge; print(*sys.modules)"
    bare, shared = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert "anyio" not in bare.split()
    assert not {"claude_agent_sdk", "langchain", "pydantic"} & set(shared.split())
