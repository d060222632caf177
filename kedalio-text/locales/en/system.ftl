## System

system-keys = Keys and tokens
system-keys-about = Forges, engine accounts, mailboxes, calendars and API tokens
system-hosts = Hosts
system-hosts-about = The machines that run agents, and their sandboxes
system-passkeys = Passkeys
system-passkeys-about = To sign in, and to allow serious requests
system-none-yet = None yet
system-sign-out = Sign out
system-name = Name
system-address = Address
system-token = Token
system-save = Save
system-done = Done
system-remove = Remove
system-replace = Replace
system-revoke = Revoke
system-made = made
system-shown-once = Copy the token now. It is shown only this once.
system-vault-hint = It goes into the vault, and is never shown again.
system-device-hint = What you call this device, such as “Phone”.
system-bad-name = Use only letters, digits, dots, dashes and underscores.
system-bad-secret = Paste it alone: it is one word, with no spaces.
system-class-public = public
system-class-internal = internal
system-class-confidential = confidential

## Forges

system-forges = Forges
system-new-forge = New forge
system-no-forge = No forge yet
system-no-forge-advice = Add the one that has your repositories, so that teams can push their work there.
system-forge-kind = Kind
system-forge-name-hint = What projects call it. Write the same name again to replace the token.
system-forge-gitea-permissions = On Forgejo and Gitea the token needs write:repository and write:issue. With read:user too, Kedalio lists your repositories without searching.
system-forge-github-permissions = On GitHub the token needs write access to Contents and Pull requests, or the scope repo.
system-forge-gitlab-permissions = On GitLab the token needs write_repository, and read_api to list your repositories.
system-forge-private = Private certificate authority
system-forge-ca = Certificate
system-forge-ca-hint = In PEM. Left empty, a forge saved again at the same address keeps the one it had.
system-forge-remove-warning = The forge and its token leave the vault. Nothing changes on the forge itself.

## Accounts

system-accounts = Accounts
system-new-account = New account
system-no-account = No account yet
system-no-account-advice = Add the API key or the subscription that pays for your agents’ models.
system-account-name-hint = What projects call it. Write the same name again to replace the key.
system-account-engine = Engine
system-account-key = Key
system-account-metered = API key
system-account-subscription = subscription
system-account-is-subscription = It is a subscription’s token
system-account-subscription-hint = Its calls count against a budget at list prices.
system-account-url = Provider’s address
system-account-url-hint = For a gateway or a local server. Leave it empty for Anthropic or OpenAI.
system-account-key-header = How the key is sent
system-account-key-usual = As the engine’s API has it
system-account-key-none = No key
system-account-cleared = Highest data class
system-account-cleared-hint = It is never used in a project of a higher class.
system-account-sees = up to { $class }
system-account-of-host = On a host
system-account-remove-warning = The account and its key leave the vault.

## API tokens

system-tokens = API tokens
system-new-token = New token
system-no-token = No token
system-no-token-advice = Make one for each program that calls the API. The command line needs none.
system-token-unnamed = No name
system-token-name-hint = The program that will use it.
system-token-powers = A token can do all that you can, except what takes a passkey.
system-token-make = Make the token
system-token-revoke-warning = Programs that use this token are refused from now on.

## Hosts

system-new-host = New host
system-no-host = No host
system-no-host-advice = Teams wait until there is one. Add another machine, or start the server without --no-host.
system-host-online = Online
system-host-offline = Offline
system-host-not-joined = Has not joined yet
system-host-own = The host inside the server.
system-host-heard = Last heard
system-host-teams = Teams at work
system-host-engines = Engines
system-host-trust = A host is handed your forges’ tokens and your accounts’ keys for its runs, so add only a machine that you trust.
system-host-name-hint = What teams call it. Write the same name again to replace its token.
system-host-add = Add the host
system-host-run = Run this on that machine:
system-host-paste = When it asks for its token, paste this:
system-host-warning = The host is shut out at once, and its runs are lost.
system-sandbox = Sandbox
system-sandbox-is-on = On
system-sandbox-is-off = Off
system-sandbox-on = Turn the sandbox on
system-sandbox-off = Turn the sandbox off
system-sandbox-warning = With no sandbox, any program that the rules allow can do all that the host’s user can.

## Passkeys

system-new-passkey = New passkey
system-no-passkey-advice = Without one, a serious request can only be denied. With one, changes that would get round it wait for it too.
system-passkey-name-first = Give the passkey a name first.
system-passkey-made = Made
system-passkey-used = used
system-passkey-elsewhere = Works only at { $site }
system-lost-device = If you lose a device
system-lost-device-advice = Sign out everywhere, and remove its passkey with another. If none is left, run “kedalio passkeys reset” on the server.
system-sign-out-everywhere = Sign out everywhere
system-sign-out-warning = Every browser is signed out, this one too.

## Preferences

system-preferences = Preferences
system-preferences-about = Time zone, morning report and language
system-zone = Time zone
system-zone-hint = Assignments and the morning report follow this clock.
system-report-at = Hour of the morning report
system-language = Language
system-language-hint = For the app, notifications and the morning report.
system-bad-zone = Pick a zone from the list, such as Europe/Rome.

## Prices

system-prices = Prices
system-prices-about = For models that Kedalio does not know
system-no-price = Only the built-in prices
system-no-price-advice = A model with no known price is refused. Add its price below.
system-new-price = New price
system-price-model = Model
system-price-model-hint = Its name at its provider. This price replaces any other of that model.
system-price-unit = Dollars for a million tokens. Left empty, the cache’s rates are the highest that a provider has.
system-price-input = Input
system-price-output = Output
system-price-cache-read = Cache read
system-price-cache-write = Cache write
system-price-rates = { $input } in, { $output } out, for a million tokens
system-bad-rate = Write an amount of dollars, such as 3 or 0.30.

## Notifications

system-notify = Notifications
system-notify-about = On your devices, and through ntfy
system-no-channel = Nothing notifies you yet
system-no-channel-advice = Turn notifications on below, to hear at once when an agent waits for you.
system-notify-test = Send a test
system-notify-sent = The test notification is on its way.
system-notify-failing = Failing
system-notify-waiting = { $count } waiting
system-push = This device
system-push-about = A tap on a notification opens its request. On an iPhone or iPad, first add Kedalio to the Home Screen, and open it from there.
system-push-on = Turn on notifications
system-push-blocked = This browser blocks Kedalio’s notifications. Allow them in its settings for this site, and try again.
system-push-unsupported = This browser cannot receive notifications here. Use an https address, add Kedalio to the Home Screen, or use ntfy.
system-ntfy-topic = Address of the topic
system-ntfy-hint = It replaces any earlier one. On a public server, anybody who guesses the topic can read it.
system-ntfy-token-hint = Only if the topic needs one.
