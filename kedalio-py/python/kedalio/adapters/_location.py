"""Reads a call's git branch, links and restricted files from the disk, which rules never do."""

import subprocess

from kedalio import Chain, _native
from kedalio.values import Json


def location_of(rules: Chain, tool: str, input: Json, context: Json, cwd: str) -> Json:
    """Where a call is made, and what it would meet there at this moment."""
    here: Json = {**context, "cwd": cwd}
    links, files = _native.look(rules, tool, input, **here)
    branch = _branch(context["worktree"]) or context.get("branch")
    return {"cwd": cwd, "branch": branch, "links": links, "files": files}


def _branch(worktree: str) -> str | None:
    command = ["git", "-C", worktree, "symbolic-ref", "--quiet", "HEAD"]
    try:
        head = subprocess.run(command, capture_output=True, text=True, check=True, timeout=30)
    except (FileNotFoundError, subprocess.CalledProcessError):
        return None
    return head.stdout.strip().removeprefix("refs/heads/")
