# The journal's lines, which are also the texts of notifications.

notification-test = This is a test. Notifications reach you here.
notification-asked = { $serious ->
    [true] { $run } asks for a serious { $tool } call, and waits for your passkey.
   *[false] { $run } asks to use { $tool }, and waits for your answer.
}
notification-unanswered = The request of { $run } to use { $tool } went unanswered.
notification-out-of-budget = { $run } has used up its budget of { $cost }.
notification-expired = { $run } has reached its deadline.
notification-push-failing = The work of { $run } is not reaching its repository.
notification-asked-push = The work of { $run } changes restricted files, and is not pushed until you allow it.
notification-held-back = The work of { $run } may not be pushed. It stays saved on its host.
notification-host-lost = The host { $host } went silent, and the team { $team } is lost.
notification-usage-limited = The subscription { $account } is at its usage limit. Its agents wait until { $until }.
notification-pull-opened = { $run } opened the pull request #{ $number }.
notification-team-ended = The team { $team } { $outcome ->
    [done] is done
    [stopped] was stopped
    [out_of_budget] ran out of budget
    [expired] ran out of time
    [lost] was lost
   *[failed] failed
}{ $verification ->
    [verified] , verified
    [check_failed] , check failed
    [unchecked] , unchecked
   *[other] { "" }
}. It spent { $spent }.
notification-fired = { $assignment } started the team { $team }.
notification-unstarted = { $assignment } { $state ->
    [skipped] skipped
   *[missed] missed
} { $count ->
    [one] its firing of { $last }
   *[other] { $count } firings, up to { $last }
}: { $reason ->
    [no_host] no host
    [server_down] the server was down
    [overlap] the previous team was still at work
    [daily_cap] its daily cap is reached
    [paused] it was paused
    [closed] it was closed
    [spending_cap] a spending cap has no room
    [queue_full] too many firings were waiting
   *[cannot_start] its team cannot start
}.
notification-follow-up-started = { $run } is back at work, on a follow-up.
notification-follow-up-missed = A follow-up of { $run } could not start in time.
notification-issues-unread = { $assignment } cannot read its repository's issues, so labels start nothing for now.
notification-source-unread = { $assignment } cannot read its mailbox or calendar, and starts nothing for now.
notification-source-ignored = A message or an event matches { $assignment }, and cannot start it. The assignment's details say which, and why.
notification-backlog-stalled = The next brief of { $assignment } waits: { $reason ->
    [spending_cap] a spending cap has no room
   *[cannot_start] its team cannot start
}.
notification-cap-used-up = A spending cap has no room, and holds up { $run }. There is room again when it is raised, or its day or month ends.
notification-clock-jumped = The server's clock jumped { $direction ->
    [back] back
   *[ahead] ahead
} by { $length }. Check that machine's time service.
notification-report = Morning report: { $needs ->
    [0] nothing needs you
    [one] 1 thing needs you
   *[other] { $needs } things need you
}. { $teams ->
    [one] 1 team
   *[other] { $teams } teams
}, { $unstarted ->
    [0] cost
    [one] 1 firing not started, cost
   *[other] { $unstarted } firings not started, cost
} { $cost }.
notification-change-pending = A change waits for you to confirm or decline it.
notification-passkeys-reset = All passkeys were removed, at the server’s terminal. Until you add one, no change needs a passkey.
notification-proposed = { $by } proposes “{ $title }”, which starts only if you approve it.
notification-outage = { $run } has waited ten minutes for { $cause ->
    [overloaded] an overloaded provider
    [rate_limited] a rate limit
    [gateway] a failing gateway
    [network] the network
   *[other] its engine
}, and keeps trying.
notification-account-changed = { $run } has reached a usage limit, and goes on with the account { $account }.
notification-run-failed = { $run } { $failure ->
    [gave_up] gave up
    [blocked] is blocked
    [loop] was ended in a loop
    [check] cannot pass its check
    [check_not_run] could not be checked
   *[other] has failed
}, and needs you.
notification-pull-stalled = The pull request of { $run } { $cause ->
    [not_opened] cannot be opened; check the token of its forge
    [unreadable] cannot be watched; check the token of its forge
   *[other] needs work, and its team has no round or no money left
}.
