## The layout

skip = Skip to the content
nav-main = Main
nav-tabs = Sections
nav-today = Today
nav-projects = Projects
nav-assignments = Assignments
nav-system = System
demo-mark = Demo
demo-banner = The agents are scripted and the repository is a scratch one. Nothing is spent.
offline = Connection lost. Trying again…
saved = Saved

## Forms

cancel = Cancel
copy = Copy
copied = Copied
search = Search
required = Fill this in.
bad-amount = Write dollars above zero, such as 10 or 10.50, with no thousands separator.
bad-duration = Write a length of time up to 30 days, such as 90s, 15m or 2h.
bad-choice = Choose one of the options.
secret-again = Type the secret again: it is never sent back to the browser.

## Errors

error-missing = Not found
error-address = The address may be mistyped, or what it names may be gone.
error-server = Something went wrong
error-try-again = Try again in a moment. The server’s log says more.
error-refused = That did not happen
error-unchanged = Nothing was changed.
error-cross-site = Another site cannot send Kedalio's forms
error-malformed = { $detail }
error-home = Go to Today

## Amounts and times

money = ${ $whole }.{ $fraction }
time-now = just now
time-other-zone = Times are in { $zone }, which is not this device’s zone.
time-change-zone = Change it
time-ago = { $span } ago
time-yesterday = yesterday { $time }
time-tomorrow = tomorrow { $time }
time-days = d
weekday = { $number ->
    [1] Mon
    [2] Tue
    [3] Wed
    [4] Thu
    [5] Fri
    [6] Sat
   *[7] Sun
}
month = { $number ->
    [1] Jan
    [2] Feb
    [3] Mar
    [4] Apr
    [5] May
    [6] Jun
    [7] Jul
    [8] Aug
    [9] Sep
    [10] Oct
    [11] Nov
   *[12] Dec
}
