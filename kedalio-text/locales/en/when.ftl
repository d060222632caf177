## When an assignment falls due. The core words schedules.

when-once = Once, on { $date } at { $time }
when-label = When an issue gets the label “{ $label }”
when-webhook = When its webhook is called
when-after = When a team of { $after } ends
when-after-outcomes = When a team of { $after } ends as { $outcomes }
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
