"""What the rules need to know of the disk, since they read none themselves."""

import os.path
import subprocess

from kedalio import paths
from kedalio.values import Json

# Links here would lead to this process's files, and not to the agent's.
_PER_PROCESS = ("/proc/", "/dev/fd/", "/dev/stdin/", "/dev/stdout/", "/dev/stderr/")


def place_of(tool: str, input: Json, context: Json, cwd: str) -> Json:
    """The directory, the branch and the symbolic links of a call, as they are at this moment."""
    here: Json = {**context, "cwd": cwd}
    named = paths(tool, input, **here)
    real = {it: os.path.realpath(it) for it in named if not f"{it}/".startswith(_PER_PROCESS)}
    links = {path: target for path, target in real.items() if path != target}
    branch = _branch(context["worktree"]) or context.get("branch")
    return {"cwd": cwd, "branch": branch, "links": context.get("links", {}) | links}


def _branch(worktree: str) -> str | None:
    command = ["git", "-C", worktree, "symbolic-ref", "--quiet", "HEAD"]
    try:
        head = subprocess.run(command, capture_output=True, text=True, check=True, timeout=30)
    except (FileNotFoundError, subprocess.CalledProcessError):
        return None
    return head.stdout.strip().removeprefix("refs/heads/")
