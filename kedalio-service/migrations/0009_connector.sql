-- The connector: OAuth clients, what the owner has let in, repeated calls and proposals.

INSERT INTO counters (name, value) VALUES ('connector', 0);

-- A client is known once the owner has let it in.
CREATE TABLE oauth_clients (
    id TEXT PRIMARY KEY,
    is_known BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    body TEXT NOT NULL
);

-- A connection lasts as long as the last of its credentials.
CREATE TABLE connections (
    id TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL
);

-- The hashes of codes, access tokens and refresh tokens. A used one stays, so that reuse shows.
CREATE TABLE credentials (
    hash TEXT PRIMARY KEY,
    connection TEXT NOT NULL,
    kind TEXT NOT NULL,
    is_used BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX credentials_by_connection ON credentials (connection);
CREATE INDEX credentials_by_expiry ON credentials (expires_at);

-- The key that a chat's call was given, for as long as the same call counts as a repeat.
CREATE TABLE chat_calls (
    digest TEXT PRIMARY KEY,
    call_key TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE proposals (
    id TEXT PRIMARY KEY,
    is_open BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX proposals_by_state ON proposals (is_open, created_at);
