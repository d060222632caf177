"""Tests of schedules and dates."""

import pickle
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

import pytest

from kedalio import ArgumentError, ArgumentTypeError, Schedule, parse_date
from support import run_page

NOON = datetime(2027, 1, 4, 12, tzinfo=timezone.utc)


def utc(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=timezone.utc)


def test_a_fixed_time_comes_once_on_the_days_that_the_clocks_change() -> None:
    nightly = Schedule("30 2 * * *", "Europe/Rome")
    assert nightly.next(utc("2027-03-27 12:00")) == utc("2027-03-28 01:00")
    autumn = islice(nightly.times(utc("2027-10-30 12:00")), 2)
    assert list(autumn) == [utc("2027-10-31 00:30"), utc("2027-11-01 01:30")]


def test_any_aware_datetime_and_a_zoneinfo_will_do() -> None:
    schedule = Schedule("0 8 * * *", ZoneInfo("America/Vancouver"))
    after = NOON.astimezone(timezone(timedelta(hours=9)))
    assert schedule.next(after) == utc("2027-01-04 15:00")


def test_by_default_it_counts_from_now() -> None:
    before = datetime.now(timezone.utc)
    first = next(Schedule("* * * * *").times())
    assert before < first <= datetime.now(timezone.utc) + timedelta(minutes=1)


def test_times_end_with_the_calendar() -> None:
    assert list(Schedule("@yearly").times(utc("9998-06-01"))) == [utc("9999-01-01")]


def test_a_schedule_is_a_value_that_reads_in_two_languages() -> None:
    schedule = Schedule(" 0 8  * * mon-fri", "europe/rome")
    assert repr(schedule) == "Schedule('0 8 * * mon-fri', 'Europe/Rome')"
    assert {pickle.loads(pickle.dumps(schedule))} == {schedule}
    assert schedule != Schedule(schedule.cron)
    assert schedule.describe() == "Every weekday at 08:00"
    assert schedule.describe("it") == "Ogni giorno feriale alle 08:00"


def test_a_date_is_read_on_the_clock_of_its_zone() -> None:
    assert parse_date("9:00", "Europe/Rome", now=NOON) == utc("2027-01-05 08:00")
    assert parse_date("+1h30m", now=NOON) == utc("2027-01-04 13:30")


@pytest.mark.parametrize(
    ("call", "argument", "cause"),
    [
        (lambda: Schedule("0 0 8 * * *"), "cron", "6 fields"),
        (lambda: Schedule("0 0 30 2 *"), "cron", "never comes"),
        (lambda: Schedule("@daily", "Rome"), "zone", "did you mean Europe/Rome"),
        (lambda: Schedule("@daily").times(NOON.replace(tzinfo=None)), "after", "naive"),
        (lambda: parse_date("03/11/2027", now=NOON), "text", "ambiguous"),
        (lambda: parse_date("2026-01-01 09:00", now=NOON), "text", "in the past"),
    ],
)
def test_a_bad_value_names_its_argument(
    call: Callable[[], object], argument: str, cause: str
) -> None:
    with pytest.raises(ArgumentError, match=cause) as raised:
        call()
    assert raised.value.argument == argument


@pytest.mark.parametrize("arguments", [(8,), ("@daily", timezone.utc)])
def test_a_wrong_type_is_refused(arguments: tuple[Any, ...]) -> None:
    with pytest.raises(ArgumentTypeError):
        Schedule(*arguments)


def test_the_python_in_the_manual_runs() -> None:
    assert "mornings" in run_page("docs/assignments.md")
