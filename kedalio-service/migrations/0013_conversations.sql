-- The steps of each run's conversation. A headline is the line that shows what its agent is doing.

CREATE TABLE steps (
    run TEXT NOT NULL,
    number BIGINT NOT NULL,
    headline TEXT,
    body TEXT NOT NULL,
    PRIMARY KEY (run, number)
);

UPDATE counters SET value = 13 WHERE name = 'format';
