"""A schemathesis hook that accepts the refusals which no schema can express.

schemathesis expects the server to take whatever fits the description. These 422s are right all the
same. Any other refusal of such a call is a gap in the description, and fails the check.
"""

import re
from typing import Any

import schemathesis

UNFORESEEABLE = {
    "a language that no pattern captures": [
        r"the (ask|serious|deny) rule `",
        r"is not a schedule",
        r"the date .* (is|has|does not)",
        r"there is no time zone",
        r"Kedalio does not speak",
        r"is not a time of day",
        r"must hold certificates in PEM",
        r"a call to \w+ needs `",
    ],
    "an address, once it is parsed": [
        r"address (that )?starts with https://",
        r"the address names no repository",
        r"ssh addresses are not supported",
        r"plain http would show the token",
        r"take the user.* out of the address",
        r"name a topic of up to",
    ],
    "letters and bytes beyond ASCII, and a text once it is trimmed": [
        r"must be 1 to 256 bytes",
        r"in letters, digits",
        r"is not an assignment's name|cannot be named new",
    ],
    "a sum": [
        r"the duration .* is (too short|past the limit|not understood)",
        r"is far too large",
        r"a budget's cost can be at most",
        r"a rate is in dollars",
        r"a daily cap of",
    ],
    "the time, or what is stored": [
        r"an event's id is from",
        r"is already later",
        r"name a cost to add, or a new deadline",
        r"a follow-up can be at most",
        r"a child keeps its parent's|a child's worktree must be",
        r"a host gives its runs their context|an external team runs on no host",
        r"an external run shares no tree",
        r"this would be a cycle",
    ],
    "a draft of rules, which a lint takes and a trial does not": [
        r"they have no `allow` list",
    ],
}
PATTERN = re.compile("|".join(text for group in UNFORESEEABLE.values() for text in group))


def filter_failure(context: Any, failure: Any, case: Any, response: Any) -> bool:
    if type(failure).__name__ != "RejectedPositiveData" or response.status_code != 422:
        return True
    return not PATTERN.search(response.json()["detail"])


schemathesis.hook(filter_failure)
