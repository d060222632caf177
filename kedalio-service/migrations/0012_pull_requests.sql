-- When to look next at the pull request of a team that is done.

ALTER TABLE teams ADD COLUMN watch_at BIGINT;
CREATE INDEX teams_by_watch ON teams (watch_at) WHERE watch_at IS NOT NULL;

UPDATE counters SET value = 12 WHERE name = 'format';
