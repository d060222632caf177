"""Delegations, a shared budget and climbing requests for teams of agents.

A `Chain` of `Delegation`s decides tool calls. A `Team` is a tree of `Run`s under one budget, in
which a call beyond a run's own rules becomes a `Request` that climbs to its ancestors. A
`Schedule` says when recurring work is due.
"""

from kedalio._native import VERSION, Chain, Decision, Delegation, lint, paths, suggest
from kedalio.errors import (
    ArgumentError,
    ArgumentTypeError,
    ConflictError,
    ForbiddenError,
    InternalError,
    KedalioError,
    LimitError,
    NotFoundError,
    PolicyError,
    RefusalError,
    ServerError,
    SnapshotError,
)
from kedalio.records import (
    Budget,
    Event,
    Handover,
    Lint,
    Mail,
    Part,
    Reason,
    Ruling,
    Suggestion,
    Tokens,
)
from kedalio.request import Request
from kedalio.run import Actor, Run
from kedalio.schedule import Language, Schedule, Zone, parse_date
from kedalio.server_run import ServerRun
from kedalio.team import Team
from kedalio.values import Answer, Context, Duration, Money, RequestState, RunState, Verdict

__version__ = VERSION

__all__ = [
    "Actor",
    "Answer",
    "ArgumentError",
    "ArgumentTypeError",
    "Budget",
    "Chain",
    "ConflictError",
    "Context",
    "Decision",
    "Delegation",
    "Duration",
    "Event",
    "ForbiddenError",
    "Handover",
    "InternalError",
    "KedalioError",
    "Language",
    "LimitError",
    "Lint",
    "Mail",
    "Money",
    "NotFoundError",
    "Part",
    "PolicyError",
    "Reason",
    "RefusalError",
    "Request",
    "RequestState",
    "Ruling",
    "Run",
    "RunState",
    "Schedule",
    "ServerError",
    "ServerRun",
    "SnapshotError",
    "Suggestion",
    "Team",
    "Tokens",
    "Verdict",
    "Zone",
    "lint",
    "parse_date",
    "paths",
    "suggest",
]
