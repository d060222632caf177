-- What the app lists.

-- 0 while a team is live, and then the id of the event with which it ended. A live team has a
-- deadline to wake at, or a run that its host is still ending.
ALTER TABLE teams ADD COLUMN end_number BIGINT NOT NULL DEFAULT 0;
UPDATE teams SET end_number = (SELECT MAX(id) FROM events WHERE events.team = teams.id)
WHERE wake_at IS NULL AND id NOT IN (SELECT team FROM hosted_runs);
CREATE INDEX teams_by_end ON teams (end_number, number);
CREATE INDEX teams_by_project_and_end ON teams (project, end_number);

CREATE INDEX requests_by_team ON requests (team, number);

-- What a team had spent in all, in nanodollars, each time that it changed.
CREATE TABLE spend_totals (
    team TEXT NOT NULL,
    booked_at BIGINT NOT NULL,
    total BIGINT NOT NULL,
    PRIMARY KEY (team, booked_at)
);
