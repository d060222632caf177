## Signing in

sign-in = Accedi
sign-in-passkey = Accedi con passkey
sign-in-no-passkey = Non hai una passkey qui?
sign-in-link-how = Esegui questo comando sul server e apri il link che stampa.
sign-in-link-paste = Oppure incolla qui il link
sign-in-link-once = Questo link ti fa accedere una sola volta.
sign-in-link-expired = Questo link è già stato usato, o ha più di dieci minuti. Creane uno nuovo.

## Passkeys

passkey-allow = Consenti con passkey
passkey-add = Aggiungi una passkey
passkey-not-allowed = La richiesta non è stata consentita
passkey-to-request = Torna alla richiesta
passkey-missing = Non hai ancora una passkey.
passkey-needed = Serve la tua passkey.
passkey-cancelled = Nessuna passkey ha risposto. Riprova, oppure usa un dispositivo che ne ha una.
passkey-duplicate = Questo dispositivo ha già una passkey per Kedalio.
passkey-failed = Non è stato possibile usare la passkey. Controlla la connessione, e che l’app sia aperta al suo indirizzo pubblico.
passkey-other-site = Nessuna delle tue passkey è stata creata per { $site }. Torna al vecchio indirizzo, oppure esegui «kedalio passkeys reset» sul server.
passkey-address = Le passkey non funzionano su { $url }. Avvia il server con --public-url impostato su un nome https, o su localhost.
passkey-stale = La risposta della passkey è troppo vecchia, già usata o destinata ad altro. Riprova.
passkey-rejected = La passkey non è stata accettata. Riprova, con l’app aperta al suo indirizzo pubblico.
passkey-taken = C’è già una passkey di nome «{ $name }». Scegli un altro nome.
passkey-too-late = Non aspetta più te: nel frattempo ha avuto risposta, o si è chiusa.
