## Signing in

sign-in = Sign in
sign-in-passkey = Sign in with passkey
sign-in-no-passkey = No passkey here?
sign-in-link-how = Run this on the server, and open the link that it prints.
sign-in-link-paste = Or paste the link here
sign-in-link-once = This link signs you in once.
sign-in-link-expired = This link was already used, or is more than ten minutes old. Make a new one.

## Passkeys

passkey-allow = Allow with passkey
passkey-add = Add a passkey
passkey-not-allowed = The request was not allowed
passkey-to-request = Back to the request
passkey-missing = You have no passkey yet.
passkey-needed = This takes your passkey.
passkey-cancelled = No passkey answered. Try again, or use a device that has one.
passkey-duplicate = This device already has a passkey for Kedalio.
passkey-failed = The passkey could not be used. Check the connection, and that the app is open at its public address.
passkey-other-site = None of your passkeys was made for { $site }. Serve at the old address, or run “kedalio passkeys reset” on the server.
passkey-address = Passkeys do not work at { $url }. Start the server with --public-url set to an https name, or to localhost.
passkey-stale = The passkey’s answer is too old, already used, or for something else. Try again.
passkey-rejected = The passkey was not accepted. Try again, with the app open at its public address.
passkey-taken = There is already a passkey called “{ $name }”. Choose another name.
passkey-too-late = This no longer waits for you: it was answered, or ended, meanwhile.
