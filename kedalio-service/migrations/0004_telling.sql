-- The journal, the outbox and morning reports.

-- 'journal' numbers its entries in the order of their commits.
INSERT INTO counters (name, value) VALUES ('journal', 0);

-- All news. Morning reports read every entry; the owner's journal shows those that are listed.
CREATE TABLE journal (
    number BIGINT PRIMARY KEY,
    written_at BIGINT NOT NULL,
    team TEXT,
    is_listed BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX journal_by_listing ON journal (is_listed, number);
CREATE INDEX journal_by_team ON journal (team, number);

-- What the owner has been told, and is not told again for a while.
CREATE TABLE matters (
    name TEXT PRIMARY KEY,
    quiet_until BIGINT NOT NULL
);

-- Where notifications go. A sender takes a channel by moving its due_at, and so does a failure.
CREATE TABLE channels (
    id TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    problem TEXT
);

-- The journal's entries that a channel has not taken yet.
CREATE TABLE outbox (
    channel TEXT NOT NULL,
    entry BIGINT NOT NULL,
    matter TEXT,
    PRIMARY KEY (channel, entry)
);
CREATE INDEX outbox_by_matter ON outbox (matter);

-- Each begins where the one before it ends, so the two unique keys leave room for no second one.
CREATE TABLE reports (
    day TEXT PRIMARY KEY,
    since BIGINT NOT NULL UNIQUE,
    until BIGINT NOT NULL,
    last_entry BIGINT NOT NULL,
    body TEXT NOT NULL
);

-- What each team had spent at its latest report, so that no cost is counted twice.
CREATE TABLE reported_spend (
    team TEXT PRIMARY KEY,
    spent TEXT NOT NULL
);
