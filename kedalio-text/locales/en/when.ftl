## When an assignment falls due. The core words schedules.

when-once = Once, on { $date } at { $time }
when-label = When an issue gets the label “{ $label }”
when-webhook = When its webhook is called
when-after = When a team of { $after } ends
when-after-outcomes = When a team of { $after } ends as { $outcomes }
when-mail = When { $mailbox } gets mail from { $from }
when-mail-subject = When { $mailbox } gets mail from { $from } with “{ $subject }” in its subject
when-calendar-event = each event of { $calendar }
when-calendar-titled = each event of { $calendar } with “{ $title }” in its title
when-calendar = At { $event }
when-calendar-before = { $length } before { $event }
when-calendar-after = { $length } after the start of { $event }
when-backlog = A backlog, { $count ->
    [one] one team at a time
   *[other] { $count } teams at a time
}
when-outcome = { $outcome ->
    [done] done
    [stopped] stopped
    [out_of_budget] out of budget
    [expired] expired
    [lost] lost
   *[failed] failed
}
when-skipped = The clocks go forward and skip { $time }: it fires right after the change.
when-repeated = The clocks go back and repeat { $time }: it fires the first time only.
