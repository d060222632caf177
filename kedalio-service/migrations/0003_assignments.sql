-- Assignments and their firings. Every write to these tables holds the 'events' counter's row.

-- `body` is the machine's snapshot, and the other columns are read off it.
CREATE TABLE assignments (
    id TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL,
    project TEXT NOT NULL,
    kind TEXT NOT NULL,
    -- The assignment that it comes after.
    follows TEXT,
    start_key TEXT UNIQUE,
    start_digest TEXT,
    is_open BIGINT NOT NULL,
    -- Whether a firing has its turn, and only needs a host.
    is_startable BIGINT NOT NULL,
    wake_at BIGINT,
    version BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX assignments_by_wake_at ON assignments (wake_at);
CREATE INDEX assignments_by_follows ON assignments (follows);
CREATE INDEX assignments_by_kind ON assignments (kind, is_open);
CREATE INDEX assignments_by_is_startable ON assignments (is_startable);

CREATE TABLE assignment_events (
    assignment TEXT NOT NULL,
    version BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (assignment, version)
);

-- Each firing as it now reads. `event` is the id of the event that made it, which fires once.
-- `data` is that event's outside text as JSON, kept for as long as the firing waits.
CREATE TABLE firings (
    assignment TEXT NOT NULL,
    number BIGINT NOT NULL,
    event TEXT,
    data TEXT,
    team TEXT UNIQUE,
    changed_at BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (assignment, number),
    UNIQUE (assignment, event)
);
CREATE INDEX firings_by_changed_at ON firings (changed_at);
