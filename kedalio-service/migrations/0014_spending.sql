-- Spend across teams, for caps and reports, and the reading of mailboxes and calendars.

-- What was booked in each quarter of an hour, in nanodollars. A name is empty where there is none.
-- It outlasts the teams that retention removes.
CREATE TABLE spend (
    slot BIGINT NOT NULL,
    project TEXT NOT NULL,
    assignment TEXT NOT NULL,
    model TEXT NOT NULL,
    cost BIGINT NOT NULL,
    PRIMARY KEY (slot, project, assignment, model)
);
INSERT INTO spend (slot, project, assignment, model, cost)
SELECT slot, project, assignment, '', CAST(SUM(cost) AS BIGINT) FROM (
    SELECT booked_at / 900000000 * 900000000 AS slot, COALESCE(teams.project, '') AS project,
        COALESCE(firings.assignment, '') AS assignment,
        total - LAG(total, 1, CAST(0 AS BIGINT)) OVER (PARTITION BY teams.id ORDER BY booked_at) AS cost
    FROM spend_totals JOIN teams ON teams.id = spend_totals.team
    LEFT JOIN firings ON firings.team = teams.id
    -- No real total is this high, and a sum of such could overflow.
    WHERE total < 1000000000000000
) AS booked GROUP BY slot, project, assignment HAVING SUM(cost) > 0;

-- What a team holds for calls that are under way.
ALTER TABLE teams ADD COLUMN held BIGINT NOT NULL DEFAULT 0;

-- How far an assignment has read its mailbox or calendar. A reader moves `due_at` to take its turn.
CREATE TABLE readers (
    assignment TEXT PRIMARY KEY,
    -- It changes with every edit, so that an older look saves nothing.
    edition TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    progress TEXT NOT NULL
);
CREATE INDEX readers_by_due_at ON readers (due_at);

UPDATE counters SET value = 14 WHERE name = 'format';
