"""Tests that every public class can be pickled, and that a release's pickles open whole."""

import pickle
from decimal import Decimal
from typing import Any

import pytest

import kedalio
from kedalio import agent_sdk
from pickle_samples import PICKLES, attributes, result, samples
from support import bash


@pytest.fixture(params=["current", *sorted(path.name for path in PICKLES.iterdir())])
def stored(request: pytest.FixtureRequest) -> Any:
    """Unpickled values, and the attributes that they had when they were pickled."""
    if request.param != "current":
        return pickle.loads((PICKLES / request.param).read_bytes())
    values = samples()
    return pickle.loads(pickle.dumps(values)), {name: attributes(values[name]) for name in values}


def test_there_is_a_sample_of_every_public_class() -> None:
    exported = [getattr(module, name) for module in (kedalio, agent_sdk) for name in module.__all__]
    classes = {each for each in exported if type(each) is type}  # No alias or TypedDict.
    classes.remove(kedalio.ServerRun)  # It refuses to be pickled, with its token.
    assert classes == {type(value) for value in samples().values()}


def test_every_value_opens_with_all_its_attributes(stored: Any) -> None:
    values, expected = stored
    assert {name: attributes(value) for name, value in values.items()} == expected


def test_an_unpickled_team_goes_on_where_it_was(stored: Any) -> None:
    values, _ = stored
    team, child = values["Team"], values["Run"]
    assert child.call(*bash("make a"))
    assert child.call(*bash("make b")).verdict == "deny"
    values["Request"].answer("allow", by=team.lead)
    assert values["Ruling"].request.state == "allowed"
    values["Meter"].book(result(0.25))
    assert team.spent == Decimal("0.25")
    assert kedalio.Team.replay(team.events(), clock=team._driver.clock).spent == team.spent


@pytest.mark.parametrize("name", ["Reason", "Part"])
def test_a_reason_keeps_its_kind_or_has_none(name: str) -> None:
    current = samples()[name]
    copied = pickle.loads(pickle.dumps(current))
    assert (copied.kind, copied.fields) == (current.kind, current.fields) != (None, {})
    released = pickle.loads((PICKLES / "0.1.0.pickle").read_bytes())[0][name]
    assert (released, released.kind, released.fields) == (current, None, {})
