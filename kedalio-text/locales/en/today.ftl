today-nothing-waits = Nothing waits for you.
today-idle = No team is at work
today-idle-advice = Start one with New team, or let an assignment start it on time.
