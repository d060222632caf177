-- The cluster's jobs that count against its ceiling. `instance` is the process that has joined.
CREATE TABLE jobs (
    name TEXT PRIMARY KEY,
    team TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    heard_at BIGINT,
    revoked_at BIGINT,
    instance TEXT
);

CREATE INDEX hosted_runs_by_team ON hosted_runs (team, number);

-- The files from which engines resume their conversations, in parts.
CREATE TABLE transcripts (
    run TEXT NOT NULL,
    file TEXT NOT NULL,
    number BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, file, number)
);

UPDATE counters SET value = 15 WHERE name = 'format';
