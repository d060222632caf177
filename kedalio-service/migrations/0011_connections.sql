-- Teams have new kinds of event, for connections and deferred requests. No table changes, but an
-- older version must refuse this data.

UPDATE counters SET value = 11 WHERE name = 'format';
