## The morning report

report-title = Morning report
report-none = No report for that day
report-none-advice = Each morning, a report sums up what happened since the last one.
report-read = Read it
report-so-far = Since the last report
report-earlier = Earlier report
report-later = Later report
report-needs-you = Some of its work needs you
report-teams = Teams
report-for-you = For you
report-spent = Spent
report-unstarted = Not started
report-quiet = No team worked.
report-requests = Requests that were waiting
report-unanswered = Requests left unanswered
report-pull = Pull request { $number }
report-follow-up = A follow-up scheduled by { $agent } was missed.
report-missed = { $count } missed
report-skipped = { $count } skipped

## The journal

journal-title = Journal
journal-all = Whole journal
journal-quoted = “{ $title }”
journal-empty = Requests, ends and assignments each leave a line here.
