-- SQLite and PostgreSQL both run this, so it uses only TEXT and BIGINT.
-- Times are microseconds since 1970 in UTC, and flags are 0 or 1.

-- 'events' numbers the events of all teams in the order of their commits.
-- 'rules' rises with every change to what stands above teams.
CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);
INSERT INTO counters (name, value) VALUES ('events', 0), ('rules', 0);

CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);

-- Projects, forges, accounts, hosts' reports and the owner's rules, each as JSON.
-- A forge's token and an account's key are sealed inside it.
CREATE TABLE settings (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (kind, name)
);

CREATE TABLE teams (
    id TEXT PRIMARY KEY,
    number BIGINT NOT NULL UNIQUE,
    project TEXT,
    start_key TEXT UNIQUE,
    start_digest TEXT,
    version BIGINT NOT NULL,
    wake_at BIGINT
);
CREATE INDEX teams_by_wake_at ON teams (wake_at);

-- The truth. Everything below it, except the verdicts, can be rebuilt from it.
CREATE TABLE events (
    id BIGINT PRIMARY KEY,
    team TEXT NOT NULL,
    version BIGINT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (team, version)
);
CREATE INDEX events_by_team ON events (team, id);

CREATE TABLE snapshots (
    team TEXT PRIMARY KEY,
    version BIGINT NOT NULL,
    body TEXT NOT NULL
);

CREATE TABLE requests (
    id TEXT PRIMARY KEY,
    number BIGINT NOT NULL,
    team TEXT NOT NULL,
    project TEXT,
    state TEXT NOT NULL,
    holder TEXT NOT NULL,
    precedent BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX requests_by_number ON requests (number);
CREATE INDEX requests_by_state ON requests (state, number);
CREATE INDEX requests_by_precedent ON requests (project, precedent, number);

-- The live runs that need a host. A row is written with the events that call for it, so a
-- host that was away still finds what it must start or end.
CREATE TABLE hosted_runs (
    id TEXT PRIMARY KEY,
    number BIGINT NOT NULL,
    team TEXT NOT NULL,
    host TEXT,
    body TEXT NOT NULL
);

CREATE TABLE verdicts (
    run TEXT NOT NULL,
    decided_at BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX verdicts_by_run ON verdicts (run, decided_at);
