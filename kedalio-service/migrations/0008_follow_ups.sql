-- Each follow-up as it now reads. It can be rebuilt from its team's events.
CREATE TABLE follow_ups (
    id TEXT PRIMARY KEY,
    team TEXT NOT NULL,
    project TEXT,
    due_at BIGINT NOT NULL,
    is_settled BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX follow_ups_by_due_at ON follow_ups (is_settled, due_at);

ALTER TABLE teams ADD COLUMN is_assignment_closed BIGINT NOT NULL DEFAULT 0;
