## The question

requests-more = { $count } more
requests-no-more = No more requests wait for you.
requests-title = Requests
requests-waiting = Waiting for you
requests-asks-run = { $agent } asks to run a command
requests-asks-push = { $agent } asks to push
requests-asks-pass = The work of { $agent } did not pass screening
requests-asks-push-files = { $agent } asks to push changes to restricted files
requests-asks-write = { $agent } asks to change a file
requests-asks-read = { $agent } asks to read a file
requests-asks-fetch = { $agent } asks to fetch a page
requests-asks-use = { $agent } asks to use { $tool }
requests-call = The exact call · { $tool }
requests-push-moves = Moves
requests-push-forces = Forces
requests-push-deletes = Deletes
requests-why = Why it is asked
requests-more-reasons = and { $count } more
requests-read-all = Read it all and answer
requests-deferred = The agent has stopped waiting. If you allow the call, it is told, and can make it again.
requests-pushed-files = The files
requests-passes = Allow this only if each finding is a false alarm: the work is then pushed as it is. If you deny it, the work stays saved on its host.
requests-holds-back = If you allow this, the work is pushed, with any later change to these files. If you deny it, the work stays saved on its host.
requests-who = Who asks, and where
requests-agent = Agent
requests-team = Team
requests-folder = Folder

## The answer

requests-allow = Allow
requests-session = For the whole session
requests-deny = Deny
requests-add-note = Add a note
requests-add-denial-note = Add a note to a denial
requests-note = Note for the agent
requests-choose = Choose one of the answers.
requests-already-ended = This request had already ended, so your answer changed nothing.
requests-offer = Stop being asked?
requests-offer-advice = You keep allowing calls like this one. This rule would allow them throughout { $project }.
requests-make-rule = Make it a rule
requests-now-covered = A rule now covers this call, which was asked before it.
requests-covered-title = { $count ->
    [one] Your rules now cover a call that still waits
   *[other] Your rules now cover { $count } calls that still wait
}
requests-covered-allow = { $count ->
    [one] Allow it too
   *[other] Allow these { $count } too
}

## States

requests-serious = Serious
requests-with = With { $agent }
requests-allowed = Allowed
requests-allowed-session = Allowed for the session
requests-denied = Denied
requests-withdrawn = Withdrawn
requests-unanswered = Unanswered

## The history

requests-history = History
requests-reached = { $owner ->
    [yes] Reached you
   *[no] Went to { $holder }
}
requests-due = { $owner ->
    [yes] With no answer it lapses: { $time }.
   *[no] With no answer it climbs: { $time }.
}
requests-cause-nearest = It went to the nearest agent above that may allow it.
requests-cause-nobody = No agent above can allow it.
requests-cause-serious = It is serious, so only you can allow it, with a passkey.
requests-cause-timeout = The agent that it was with did not answer in time.
requests-cause-passed = The agent that it was with passed it up.
requests-cause-gone = The agent that it was with ended, or ran out of money.
requests-cause-rules = The rules changed while it waited.
requests-beyond = It goes beyond the rules of: { $agents }.
requests-by-you = You answered.
requests-by-passkey = You answered, with a passkey.
requests-by = { $agent } answered.
requests-by-end = Its agent ended or was restarted.
requests-by-timeout = The time to answer ran out.
requests-by-rules = A change of rules decided it.
