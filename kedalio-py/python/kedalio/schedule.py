"""Schedules with crontab's meaning, and dates as people type them."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime, timezone
from typing import Literal, TypeAlias
from zoneinfo import ZoneInfo

from kedalio import _native, values

Language: TypeAlias = Literal["en", "it"]
Zone: TypeAlias = str | ZoneInfo
"""An IANA zone, such as "Europe/Rome". Its rules are Kedalio's own copy, not the system's."""


class Schedule:
    """A schedule in words or as cron, such as "every weekday at 8", on the clock of a time zone.

    A fixed time that a clock change skips comes at the end of the gap, and one that it repeats
    comes once. Schedules are immutable, and can be compared, hashed and pickled.
    """

    __slots__ = ("_schedule",)

    def __init__(self, cron: str, zone: Zone = "UTC") -> None:
        """Raises `ArgumentError` for a bad expression or an unknown zone."""
        self._schedule = _native.ZonedSchedule(_native.checked_text("cron", cron), _zone_name(zone))

    @property
    def cron(self) -> str:
        """The expression, with single spaces."""
        return self._schedule.cron()

    @property
    def zone(self) -> str:
        """The zone's name."""
        return self._schedule.zone()

    def next(self, after: datetime | None = None) -> datetime | None:
        """Its first time later than `after`, or than now, in UTC. None if it never comes."""
        return self._schedule.next_after(_instant("after", after))

    def times(self, after: datetime | None = None) -> Iterator[datetime]:
        """Its times later than `after`, or than now, in UTC and in order."""
        return self._times_from(self.next(after))

    def describe(self, language: Language = "en") -> str:
        """It in words, such as "Every weekday at 08:00"."""
        return self._schedule.describe(_native.checked_text("language", language))

    def _times_from(self, time: datetime | None) -> Iterator[datetime]:
        while time is not None:
            yield time
            time = self._schedule.next_after(time)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schedule) and (other.cron, other.zone) == (self.cron, self.zone)

    def __hash__(self) -> int:
        return hash((self.cron, self.zone))

    def __reduce__(self) -> tuple[object, ...]:
        return Schedule, (self.cron, self.zone)

    def __repr__(self) -> str:
        return f"Schedule({self.cron!r}, {self.zone!r})"


def parse_date(text: str, zone: Zone = "UTC", *, now: datetime | None = None) -> datetime:
    """Reads "2026-11-03 9:00", "09:00" (the next one) or "+1h30m" as an instant in UTC.

    Raises `ArgumentError` for a date that is past or ambiguous, or that a clock change skips.
    """
    text = _native.checked_text("text", text)
    return _native.parse_date(text, _zone_name(zone), _instant("now", now))


def _zone_name(zone: object) -> str:
    name = zone.key if isinstance(zone, ZoneInfo) else zone
    if not isinstance(name, str):
        raise values.wrong_type("zone", 'a name such as "Europe/Rome", or a named ZoneInfo', zone)
    return _native.checked_text("zone", name)


def _instant(argument: str, value: object) -> datetime:
    return datetime.now(timezone.utc) if value is None else values.instant(argument, value)
