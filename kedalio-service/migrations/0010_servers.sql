-- What lets several servers share a database, each with copies in its memory.

-- 'format' is the last migration, so that a server which still runs notices a newer one's.
-- 'hosts' rises when any host's list of runs may have changed, and 'tokens' when one is revoked.
INSERT INTO counters (name, value) VALUES ('format', 10), ('hosts', 0), ('tokens', 0);

CREATE INDEX follow_ups_by_team ON follow_ups (team);
