-- The settled entries that a team's snapshot no longer holds. They only answer a repeated id.
CREATE TABLE ledger_entries (
    team TEXT NOT NULL,
    -- The run, a space, and the entry's id.
    name TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (name)
);
CREATE INDEX ledger_entries_by_team ON ledger_entries (team);

-- The counter `hosts` when a host's runs last changed. The empty name stands for every host.
CREATE TABLE host_changes (
    host TEXT PRIMARY KEY,
    number BIGINT NOT NULL
);
CREATE INDEX host_changes_by_number ON host_changes (number);

UPDATE counters SET value = 16 WHERE name = 'format';
