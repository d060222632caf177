## Names and states

teams-lead = Lead
teams-agent = Agent { $number }
teams-you = you
teams-external = External
teams-queued = Queued
teams-working = Working
teams-waiting = Waiting
teams-waits-for-you = Waits for you
teams-ending = Ending
teams-limited = At its usage limit until { $time }
teams-done = Done
teams-failed = Failed
teams-stopped = Stopped
teams-out-of-budget = Out of budget
teams-expired = Expired
teams-lost = Host lost
teams-unfinished = { $count ->
    [one] 1 agent unfinished
   *[other] { $count } agents unfinished
}

## Lists

teams-all = All teams
teams-at-work = At work
teams-ended = Ended
teams-agents = { $count ->
    [one] 1 agent
   *[other] { $count } agents
}
teams-show-tree = Show the tree
teams-older = Older
teams-none = No team yet
teams-none-advice = Write what should be done, give it a budget, and leave the rest to the agents.

## A new team

teams-new = New team
teams-brief-label = What should it do?
teams-brief-hint = The goal, the context, and what “done” means. The first line names the team.
teams-project = Project
teams-host = Host
teams-any-host = Any online host
teams-host-offline = { $name } (offline)
teams-budget = Budget in dollars
teams-budget-hint = For the whole tree. The server stops the team there.
teams-start = Start the team
teams-no-project-advice = A team works in a project: a repository, and the rules for its agents.

## A team

teams-started = Started { $time }
teams-assignment = From an assignment
teams-budget-used = Budget used
teams-of = of { $whole }
teams-agents-of = { $count } of { $most } agents
teams-live-of = { $count } of { $most } at once
teams-until = deadline { $time }
teams-took = took { $span }
teams-estimated = { $amount } estimated
teams-chart = Spend rose to { $amount } between { $from } and { $to }.
teams-chart-caption = Spend over time
teams-all-agents = All { $count } agents
teams-more-agents = { $count } more
teams-tree = Agents
teams-waits-for-host = The team waits for a host.
teams-no-host = None has connected yet.
teams-hosts-offline = None that it can use is online.
teams-host-full = Those that it can use are full.
teams-host-unfit = None can run its engine and account.
teams-see-hosts = See the hosts
teams-held-back = Work held back
teams-held-back-fetch = It is saved on its host. On that machine, this copies it into a checkout:
teams-held-back-tree = Its working tree is kept at
teams-unpushed = Some work is not on its branch

## An agent

teams-brief = Brief
teams-summary = Summary
teams-details = Details
teams-below = Agents below it
teams-own-cost = Own cost
teams-engine = Engine
teams-model = Model
teams-account = Account
teams-branch = Branch
teams-commit = Commit
teams-parent = Started by
teams-deadline = Deadline
teams-activity = Activity
teams-verdicts = Verdicts
teams-no-verdicts = No calls yet
teams-no-verdicts-advice = Each tool that the agent calls shows here, with what the rules said.
teams-verdict-allow = Allowed
teams-verdict-ask = Asked
teams-verdict-serious = Serious
teams-verdict-deny = Denied
teams-see-request = See the request

activity-started = Started with { $amount }
activity-started-child = Started { $agent }
activity-claimed = Taken by the host { $host }
activity-asked = Opened a request
activity-was-asked = Got a request from { $agent }
activity-message = Message from { $sender }
activity-warned = Warned that { $amount } is left
activity-rebudgeted = Budget now { $amount }, deadline { $time }
activity-pushed = Pushed { $commit }
activity-stopped-by = Stopped by { $actor }
activity-resumed = Resumed

## Stopping, funding and resuming

teams-stop-branch = Stop this branch
teams-stop = Stop
teams-stop-warning = This stops the agent and every agent below it, for good. The work done so far stays on their branches.
teams-fund = Add money or time
teams-fund-button = Add
teams-more-money = Dollars to add
teams-least = At least { $amount }, for one more step.
teams-too-little = With less than { $amount }, it would run out again at once.
teams-more-time = New deadline
teams-same-deadline = Unchanged
teams-in-hours = { $count ->
    [one] In an hour
   *[other] In { $count } hours
}
teams-in-days = In { $count } days
teams-ran-out = The money ran out
teams-timed-out = The deadline passed
teams-host-lost = Its host was lost
teams-resume-advice = Resuming restarts this agent alone, from the work on its branch.
teams-fund-and-resume = Add money and resume
teams-resume = Resume
teams-verified = Verified
teams-check-failed = Check failed
teams-unchecked = Unchecked
teams-check = Check
teams-check-hint = A command that must pass on the final work. If empty, the project's.
teams-pull-request = Open a pull request, and see it through
teams-check-output = Its output
teams-base-fails = It fails on the base too.
teams-base-passes = It passes on the base.
teams-changed-tests = Tests that the team changed:
teams-gave-up = It gave up
teams-blocked = It is blocked, and needs you
teams-looped = It was in a loop
teams-check-kept-failing = Its check keeps failing
teams-check-not-run = Its check could not be run
teams-could-not-go-on = It could not go on
teams-delay-overloaded = Waits for an overloaded provider
teams-delay-rate-limited = Waits for a rate limit
teams-delay-gateway = Waits for a failing gateway
teams-delay-network = Waits for the network
teams-delay-engine = Its engine restarts
teams-delay-background = Waits for its commands
teams-delay-check = The check is running
activity-account-changed = Went on with the account { $account }
activity-rework = Got feedback on its pull request
