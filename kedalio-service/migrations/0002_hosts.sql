-- The hosts that may join, and when each last asked for work. Their reports and the owner's
-- settings for them are in `settings`.
CREATE TABLE hosts (
    name TEXT PRIMARY KEY,
    heard_at BIGINT,
    has_left BIGINT NOT NULL
);
INSERT INTO hosts (name, has_left)
    SELECT name, 1 FROM settings WHERE kind = 'host'
    UNION SELECT host, 1 FROM hosted_runs WHERE host IS NOT NULL;

CREATE INDEX hosted_runs_by_host ON hosted_runs (host, number);

-- The host that was given a run's token, which goes when that host's own does.
ALTER TABLE tokens ADD COLUMN host TEXT;
