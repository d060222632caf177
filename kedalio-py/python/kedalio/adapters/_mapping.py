"""Maps a framework's own tools to those that rules know."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeAlias

from kedalio import _native, values
from kedalio.values import Json

AsTool: TypeAlias = (
    tuple[Literal["Bash", "Read", "Edit"], str]
    | Callable[[dict[str, Any]], tuple[str, Mapping[str, object]]]
)
"""What a tool is judged as: one of those three, with the name of the argument that holds its
command or path, or else a function from its arguments to any tool and input."""

_FIELDS = {"Bash": "command", "Read": "file_path", "Edit": "file_path"}


class ToolMapping:
    def __init__(self, as_tools: Mapping[str, AsTool] | None) -> None:
        if not isinstance(as_tools, Mapping | None):
            raise values.wrong_type("as_tools", "a mapping", as_tools)
        self._as_tools = dict(as_tools or {})
        for name, target in self._as_tools.items():
            _check(f"as_tools[{_native.checked_text('as_tools', name)!r}]", target)

    def judged_as(self, tool: str, input: Json) -> tuple[str, Json]:
        """The tool and the input to decide."""
        target = self._as_tools.get(tool)
        if target is None:
            return tool, input
        if callable(target):
            known_tool, known_input = target(copy.deepcopy(input))
            return known_tool, dict(known_input)
        known_tool, argument = target
        field = _FIELDS[known_tool]
        if field != argument and field in input:
            raise values.bad_value(field, f"{tool} takes this as `{argument}`")
        # The other arguments stay, so that whoever is asked sees the whole call.
        others = {name: value for name, value in input.items() if name != argument}
        return known_tool, {field: _native.checked_text(argument, input.get(argument)), **others}


def _check(argument: str, target: object) -> None:
    if callable(target):
        return
    if not isinstance(target, tuple) or len(target) != 2:
        raise values.wrong_type(
            argument, 'a pair such as ("Bash", "command") or a function', target
        )
    values.choice(argument, target[0], tuple(_FIELDS))
    _native.checked_text(argument, target[1])
