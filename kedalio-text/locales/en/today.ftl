today-nothing-waits = Nothing waits for you.
today-dismiss = Dismiss
today-dismiss-all = Dismiss these { $count } teams
today-pull-not-opened = Its pull request cannot be opened
today-pull-unreadable = Its pull request cannot be watched
today-pull-needs-work = Its pull request needs work, and no round or money is left
today-idle = No team is at work
today-idle-advice = Start one with New team, or let an assignment start it on time.
