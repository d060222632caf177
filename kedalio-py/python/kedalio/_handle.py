"""The base class of `Run` and `Request`: an id in a team."""

from __future__ import annotations

from typing import TYPE_CHECKING

import kedalio
from kedalio import values
from kedalio._native import Driver

if TYPE_CHECKING:
    from kedalio.run import Actor


class Handle:
    __slots__ = ("_driver", "_id")

    def __init__(self, driver: Driver, id: str) -> None:
        """Only a team makes these."""
        self._driver = driver
        self._id = id

    @property
    def id(self) -> str:
        """Its name, by which a restored team finds it again."""
        return self._id

    def _actor(self, name: str) -> Actor:
        return "owner" if name == "owner" else kedalio.Run(self._driver, name)

    def _name(self, by: object) -> str:
        if isinstance(by, str):
            return values.choice("by", by, ("owner",))
        if not isinstance(by, kedalio.Run):
            raise values.wrong_type("by", 'a Run or "owner"', by)
        if by._driver is not self._driver:
            raise values.bad_value("by", f"{by.id} is a run of another Team object")
        return by.id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Handle) and (other._driver, other.id) == (self._driver, self.id)

    def __hash__(self) -> int:
        return hash(self.id)
