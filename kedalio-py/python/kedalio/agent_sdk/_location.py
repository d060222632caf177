"""Reads a call's git branch and symbolic links from the disk, which rules never do."""

import subprocess

from kedalio import _native, paths
from kedalio.values import Json


def location_of(tool: str, input: Json, context: Json, cwd: str) -> Json:
    """The directory, the branch and the symbolic links of a call, as they are at this moment."""
    here: Json = {**context, "cwd": cwd}
    links = _native.find_links(paths(tool, input, **here))
    branch = _branch(context["worktree"]) or context.get("branch")
    return {"cwd": cwd, "branch": branch, "links": context.get("links", {}) | links}


def _branch(worktree: str) -> str | None:
    command = ["git", "-C", worktree, "symbolic-ref", "--quiet", "HEAD"]
    try:
        head = subprocess.run(command, capture_output=True, text=True, check=True, timeout=30)
    except (FileNotFoundError, subprocess.CalledProcessError):
        return None
    return head.stdout.strip().removeprefix("refs/heads/")
