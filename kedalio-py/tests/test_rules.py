"""Tests of delegations, chains, reasons, suggestions and lint findings."""

import pickle
from pathlib import Path

import pytest

import kedalio
from kedalio import Chain, Context, Delegation, PolicyError
from support import bash

APP = "/home/dev/app"
SETTINGS = """{
  "model": "sonnet",
  "permissions": {
    "allow": ["Bash(pnpm test:*)"],
    "deny": ["Read(.env)"]
  }
}"""
RULES = Delegation(allow=["Bash(pnpm test:*)"], deny=["Read(.env)"])


def test_a_chain_allows_only_what_every_level_allows() -> None:
    chain = Chain([Delegation(allow=["Bash(pnpm:*)"]), RULES], owner={"serious": ["Bash(rm:*)"]})
    calls = [bash(line) for line in ("pnpm test", "pnpm add x", "rm x", "cat .env")]
    decisions = chain.check_many(calls, worktree=APP)
    assert [decision.verdict for decision in decisions] == ["allow", "ask", "serious", "deny"]
    assert [bool(decision) for decision in decisions] == [True, False, False, False]
    assert decisions == [chain.check(*call, worktree=Path(APP)) for call in calls]


def test_a_decision_names_the_part_the_level_and_the_rule() -> None:
    decision = Chain([RULES]).check(*bash("pnpm test && cat .env"), worktree=APP)
    assert [(reason.level, reason.rule) for reason in decision.reasons] == [(0, "Read(.env)")]
    first = decision.parts[0]
    assert (first.part, first.verdict, first.rule) == ("pnpm test", "allow", "Bash(pnpm test:*)")


@pytest.mark.parametrize(
    ("command", "context", "verdict"),
    [
        ("git push", {"branch": "main", "protected": ["main"]}, "serious"),
        ("git push", {"branch": "work", "protected": ("main",)}, "allow"),
        ("cat ../.env", {"cwd": Path(APP, "src")}, "deny"),
        ("cat ~/app/.env", {"home": "/home/dev"}, "deny"),
        ("cat notes", {"links": {Path(APP, "notes"): f"{APP}/.env"}}, "deny"),
        ("cat /home/dev/other/x", {"runs_root": "/home/dev"}, "serious"),
        ("cat /srv/token", {"host_token": "/srv/token"}, "serious"),
        ("cat notes", {"cwd": None, "protected": None, "links": None}, "allow"),
    ],
)
def test_each_part_of_the_context_reaches_the_rules(
    command: str, context: Context, verdict: str
) -> None:
    chain = Chain([{"allow": ["Bash"], "deny": ["Read(.env)"]}])
    assert chain.check(*bash(command), worktree=APP, **context).verdict == verdict


def test_a_path_in_an_input_is_read_as_its_text() -> None:
    assert Chain([RULES]).check("Read", {"file_path": Path(".env")}, worktree=APP).verdict == "deny"


def test_without_the_baseline_even_reading_is_asked_about() -> None:
    assert Chain([]).check(*bash("ls"), worktree=APP)
    assert not Chain([Delegation(baseline=False)]).check(*bash("ls"), worktree=APP)


def test_a_dict_may_be_the_permissions_or_the_whole_settings() -> None:
    permissions = RULES.to_dict()
    assert Delegation.from_dict(permissions) == RULES
    assert Delegation.from_dict({"model": "sonnet", "permissions": permissions}) == RULES
    assert Chain([{"permissions": permissions}]).levels == (RULES,)


@pytest.mark.parametrize(
    "text",
    [
        SETTINGS,
        "\ufeff" + SETTINGS.replace("\n", "\r\n"),
        SETTINGS.replace('"Read(.env)"]', '"Read(.env)",], // secrets'),
    ],
)
def test_a_settings_file_loads_as_people_save_it(tmp_path: Path, text: str) -> None:
    (tmp_path / "settings.json").write_bytes(text.encode())
    assert Delegation.from_file(tmp_path / "settings.json") == RULES


def test_a_broken_restriction_is_an_error_with_its_place(tmp_path: Path) -> None:
    file = tmp_path / "settings.json"
    file.write_text(SETTINGS.replace("Read(.env)", "Read(.env"))
    with pytest.raises(PolicyError, match=r"Read\(\.env") as raised:
        Delegation.from_file(file)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.path, error.line, error.column) == ("invalid_rule", str(file), 5, 14)


def test_a_file_that_cannot_be_read_is_named(tmp_path: Path) -> None:
    (tmp_path / "wide.json").write_text(SETTINGS, encoding="utf-16")
    for name in ("wide.json", "missing.json"):
        with pytest.raises(PolicyError, match=name) as raised:
            Delegation.from_file(tmp_path / name)
        assert raised.value.code == "unreadable"


def test_a_broken_allow_rule_grants_nothing_and_is_listed() -> None:
    delegation = Delegation(allow=["Bash(make"])
    assert "Bash(make" in delegation.warnings[0]
    assert not Chain([delegation]).check(*bash("make"), worktree=APP)


def test_suggested_rules_remove_the_questions() -> None:
    calls = [bash("cargo test -p a"), bash("cargo test -p b")]
    (suggestion,) = kedalio.suggest(Chain([RULES]), calls, worktree=APP)
    assert suggestion.calls == 2
    assert all(Chain([Delegation(allow=[suggestion.rule])]).check_many(calls, worktree=APP))


def test_lint_looks_at_files_delegations_and_mappings_together(tmp_path: Path) -> None:
    file = tmp_path / "settings.json"
    file.write_text(SETTINGS)
    assert kedalio.lint(file) == []
    found = kedalio.lint(file, Delegation(allow=["Bash(sudo:*)"]), {"deny": ["Bash(pnpm:*)", "("]})
    assert [(lint.file, lint.kind) for lint in found] == [
        (str(file), "shadowed"),
        ("sources[1]", "too_broad"),
        ("sources[2]", "invalid"),
    ]
    assert (found[0].line, found[0].rule) == (4, "Bash(pnpm test:*)")


def test_paths_says_where_to_look_for_links() -> None:
    assert {f"{APP}/a", "/b"} <= set(kedalio.paths(*bash("cp a /b"), worktree=APP))


@pytest.mark.parametrize(
    "value",
    [
        Delegation(),
        Delegation(allow=["Read"], ask=["Edit"], serious=["Bash(rm:*)"], baseline=False),
        Delegation.from_dict({"defaultMode": "acceptEdits", "deny": ["Bash(echo 'é')"]}),
        Chain([RULES], owner={"deny": ["WebFetch"]}),
    ],
)
def test_rules_survive_their_repr_and_a_pickle(value: object) -> None:
    copies = {eval(repr(value), vars(kedalio).copy()), pickle.loads(pickle.dumps(value))}
    assert copies == {value}


def test_a_decision_survives_a_pickle_and_shows_its_reasons() -> None:
    decision = Chain([RULES]).check(*bash("cat ../.env"), worktree=APP, cwd=f"{APP}/src")
    assert pickle.loads(pickle.dumps(decision)).reasons == decision.reasons
    assert repr(decision) == f"Decision(verdict='deny', reasons={decision.reasons!r})"


def test_a_reason_has_a_kind_with_its_fields() -> None:
    call, context = bash("git push origin main"), Context(protected=["main"])
    decision = Chain([RULES]).check(*call, worktree=APP, **context)
    request = kedalio.Team("Ship", worktree=APP, **context).lead.call(*call).request
    assert request is not None
    for reason in (decision.reasons[0], decision.parts[-1], request.reasons[0]):
        assert (reason.kind, reason.fields) == ("protected_branch", {"branch": "main"})
        assert pickle.loads(pickle.dumps(reason)).fields == reason.fields


@pytest.mark.parametrize(("saved", "kind"), [('"kind":"moon"', "moon"), ('"moon":1', None)])
def test_a_reason_from_another_version_keeps_its_text(saved: str, kind: str | None) -> None:
    team = kedalio.Team("Build")
    team.lead.call(*bash("make"))
    (request,) = kedalio.Team.restore(team.snapshot().replace('"kind":"no_rule"', saved)).pending
    assert (request.reasons[0].kind, request.reasons[0].text) == (kind, "no rule covers this")
