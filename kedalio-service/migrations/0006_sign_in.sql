-- Sessions, passkeys and the changes that wait for one. Passkeys themselves are settings.

-- Tokens from before this have no name.
ALTER TABLE tokens ADD COLUMN name TEXT;
CREATE INDEX tokens_by_role ON tokens (role);

-- The hashes of the codes in sign-in links. Using one deletes it.
CREATE TABLE sign_in_codes (
    hash TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

-- The hashes of browsers' cookies, each with the passkey that signed it in, if one did.
CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    passkey TEXT,
    expires_at BIGINT NOT NULL
);

-- Challenges that an authenticator has yet to sign, each for one purpose and one session.
-- That of a sign-in has the empty session. Answering one deletes it.
CREATE TABLE challenges (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    purpose TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    state TEXT NOT NULL
);
CREATE INDEX challenges_by_session ON challenges (session, expires_at);

-- A change stays open until the owner answers it, even after it has lapsed.
CREATE TABLE held_changes (
    id TEXT PRIMARY KEY,
    is_open BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX held_changes_by_expiry ON held_changes (is_open, expires_at);
