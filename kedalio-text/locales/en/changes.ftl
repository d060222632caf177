## What a pending change applies to

change-of-new-project = New project { $name }
change-of-project = Settings of { $name }
change-of-removal = Remove the project { $name }
change-of-rules = Your rules for everything
change-of-merge = Merge #{ $number } in { $name }
change-of-account = Account { $name }
change-of-host = Host { $name }
change-of-passkey = Passkey “{ $name }”
change-by-owner = Asked
change-by-connector = Asked from a chat

## Its state

change-pending = To confirm
change-confirmed = Confirmed
change-declined = Declined
change-lapsed = Lapsed
change-outdated = Outdated
change-failed = Failed
change-waits = Nothing has changed yet. If you did not ask for this, decline it. It lapses on { $due }.
change-other-passkey = Confirm with a passkey that you already have. If that is on another device, open Today there. If you did not ask for this, decline it.
change-made = The change is made.
change-made-with = The change is made. You confirmed it with the passkey “{ $name }”.
change-not-made = Nothing was changed.
change-too-late = Nobody confirmed it in time, so nothing was changed.
change-outdated-advice = Something else changed meanwhile, so this would no longer do what is shown here. It was not made: ask for it again.
change-could-not = You confirmed it, but it could not be made.
change-confirm = Confirm
change-confirm-passkey = Confirm with passkey
change-decline = Decline
change-continue = Continue

## Why it needs confirmation

change-why = Why it takes your confirmation
change-drops-rule = A serious rule no longer applies:
change-unprotects = Agents can push with no passkey to
change-merges = It merges into the protected branch
change-moves = Teams work on another repository:
change-unprotects-default = The repository has never been read, so agents may be able to push to its default branch with no passkey.
change-clears = The key that came with this change can be used on data up to the class { $to }.
change-lowers = The data class drops from { $from } to { $to }.
change-sandbox-off = It turns the sandbox off: agents there can read and change all that the host’s user can.
change-opens-network = It opens the network: programs can send anything anywhere, and reach the host’s own services.
change-opens-files = It opens your files: programs can read the documents and checkouts of the host’s user.
change-adds-service = Programs can reach the local service
change-adds-registry = Programs can download, with the token that came with this change, from
change-sets-variable = A variable can run code that no rule judges, or name a host to download from. This sets
change-sets-mcp-server = No rule judges how an MCP server starts. Each agent’s sandbox will run or reach
change-sets-secret = A secret is a variable, and can run code that no rule judges. The value that came with this change goes into
change-widens-sandbox = Programs can reach any host, or files outside their tree, through
change-adds-host = It adds a host, which is handed your forges’ tokens and your accounts’ keys.
change-adds-passkey = It adds a passkey, which can sign in and allow serious requests.
change-removes-passkey = It removes a passkey. With none left, no change waits for you and no serious request can be allowed.
change-removes-project = Its protected branches and serious rules go with it.
change-setup = Each run starts with a command that no rule judges:
change-allows = Agents no longer ask before
change-exception = An exception cancels rules before it:
change-drops-limit = A restriction no longer applies:

## What it changes

change-what = What changes
change-yes = Yes
change-no = No
change-name = Name
change-repository = Repository
change-base-branch = Base branch
change-protected = Protected branches
change-forge = Forge
change-data-class = Data class
change-engine = Engine
change-accounts = Accounts
change-models = Models
change-setup-command = Set-up command
change-default-shell = Commands are allowed only in a closed sandbox
change-default-tmp = Temporary files are allowed only in a closed sandbox
change-defaults-version = Version of the default rules
change-sandbox = Sandbox: { $setting }
change-network-open = The network is open
change-files-open = Your files are readable
change-variable = Variable { $name }
change-metered = Billed by use
change-lost-after = Time until the host counts as lost
change-delegation = Delegation: { $list }
change-rules = Rules: { $list }
change-pull = Pull request
change-branches = Branches
change-commit = Commit
change-method = Method
change-check = Checks teams' work with this command, which no rule judges
change-provider = Sends an account’s conversations to this address:
change-check-removed = Leaves teams' work unchecked
