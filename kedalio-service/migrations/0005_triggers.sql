-- Webhooks and labelled issues.

-- An assignment's own webhook: the hash of its address, and its sealed secret if it has one.
CREATE TABLE hooks (
    assignment TEXT PRIMARY KEY,
    address_hash TEXT NOT NULL UNIQUE,
    secret TEXT
);

-- An assignment's watch on the labels of a repository. It outlasts a closed assignment, whose id
-- may go to another, until its webhook is off the forge.
CREATE TABLE watches (
    name TEXT PRIMARY KEY,
    assignment TEXT NOT NULL,
    is_open BIGINT NOT NULL,
    secret TEXT NOT NULL,
    -- When the forge last delivered.
    heard_at BIGINT,
    due_at BIGINT NOT NULL,
    -- Whoever looks at the forge has the watch until then, and alone writes its progress.
    taken_until BIGINT NOT NULL,
    progress TEXT NOT NULL
);
CREATE INDEX watches_by_assignment ON watches (assignment);
CREATE INDEX watches_by_due_at ON watches (due_at);
