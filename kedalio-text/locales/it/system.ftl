## System

system-keys = Chiavi e token
system-keys-about = Forge, account dei motori, caselle, calendari e token API
system-hosts = Host
system-hosts-about = Le macchine su cui girano gli agenti, e le loro sandbox
system-passkeys = Passkey
system-passkeys-about = Per accedere e per consentire le richieste serie
system-none-yet = Ancora nessuna
system-sign-out = Esci
system-name = Nome
system-address = Indirizzo
system-token = Token
system-save = Salva
system-done = Fatto
system-remove = Rimuovi
system-replace = Sostituisci
system-revoke = Revoca
system-made = creato
system-shown-once = Copia il token adesso. Si mostra una sola volta.
system-vault-hint = Va nel vault, e non si mostra mai più.
system-device-hint = Come chiami questo dispositivo, per esempio «Telefono».
system-bad-name = Usa solo lettere, cifre, punti, trattini e trattini bassi.
system-bad-secret = Incollalo da solo: è una sola parola, senza spazi.
system-class-public = pubblici
system-class-internal = interni
system-class-confidential = riservati

## Forges

system-forges = Forge
system-new-forge = Nuova forge
system-no-forge = Ancora nessuna forge
system-no-forge-advice = Aggiungi quella che ha i tuoi repository, così le squadre possono farci il push del loro lavoro.
system-forge-kind = Tipo
system-forge-name-hint = Come la chiamano i progetti. Riscrivi lo stesso nome per sostituire il token.
system-forge-gitea-permissions = Su Forgejo e Gitea il token vuole i permessi write:repository e write:issue. Con anche read:user, Kedalio elenca i tuoi repository senza usare la ricerca.
system-forge-github-permissions = Su GitHub il token vuole l’accesso in scrittura a Contents e Pull requests, oppure lo scope repo.
system-forge-gitlab-permissions = Su GitLab il token vuole write_repository, e read_api per elencare i tuoi repository.
system-forge-private = Autorità di certificazione privata
system-forge-ca = Certificato
system-forge-ca-hint = In formato PEM. Se resta vuoto, una forge salvata di nuovo allo stesso indirizzo tiene quello che aveva.
system-forge-remove-warning = La forge e il suo token escono dal vault. Sulla forge non cambia nulla.

## Accounts

system-accounts = Account
system-new-account = Nuovo account
system-no-account = Ancora nessun account
system-no-account-advice = Aggiungi la chiave API o l’abbonamento che paga i modelli dei tuoi agenti.
system-account-name-hint = Come lo chiamano i progetti. Riscrivi lo stesso nome per sostituire la chiave.
system-account-engine = Motore
system-account-key = Chiave
system-account-metered = chiave API
system-account-subscription = abbonamento
system-account-is-subscription = È il token di un abbonamento
system-account-subscription-hint = Le sue chiamate contano nel budget a prezzi di listino.
system-account-url = Indirizzo del fornitore
system-account-url-hint = Per un gateway o un server locale. Lascialo vuoto per Anthropic o OpenAI.
system-account-key-header = Come viene inviata la chiave
system-account-key-usual = Come prevede l’API del motore
system-account-key-none = Nessuna chiave
system-account-cleared = Classe di dati più alta
system-account-cleared-hint = Non viene mai usato in un progetto di classe più alta.
system-account-sees = fino ai dati { $class }
system-account-of-host = Su un host
system-account-remove-warning = L’account e la sua chiave escono dal vault.

## API tokens

system-tokens = Token API
system-new-token = Nuovo token
system-no-token = Nessun token
system-no-token-advice = Creane uno per ogni programma che chiama l’API. Alla riga di comando non serve.
system-token-unnamed = Senza nome
system-token-name-hint = Il programma che lo userà.
system-token-powers = Un token può fare tutto quello che puoi fare tu, tranne quello che richiede la passkey.
system-token-make = Crea il token
system-token-revoke-warning = Da adesso i programmi che usano questo token vengono rifiutati.

## Hosts

system-new-host = Nuovo host
system-no-host = Nessun host
system-no-host-advice = Le squadre aspettano finché non ce n’è uno. Aggiungi un’altra macchina, oppure avvia il server senza --no-host.
system-host-online = In linea
system-host-offline = Non in linea
system-host-not-joined = Non si è ancora collegato
system-host-own = L’host dentro il server.
system-host-heard = Ultimo contatto
system-host-teams = Squadre al lavoro
system-host-engines = Motori
system-host-trust = Un host riceve i token delle tue forge e le chiavi dei tuoi account per i suoi run, quindi aggiungi solo una macchina di cui ti fidi.
system-host-name-hint = Come lo chiamano le squadre. Riscrivi lo stesso nome per sostituire il suo token.
system-host-add = Aggiungi l’host
system-host-run = Esegui questo comando su quella macchina:
system-host-paste = Quando chiede il suo token, incolla questo:
system-host-warning = L’host viene escluso subito, e i suoi run risultano persi.
system-sandbox = Sandbox
system-sandbox-is-on = Accesa
system-sandbox-is-off = Spenta
system-sandbox-on = Accendi la sandbox
system-sandbox-off = Spegni la sandbox
system-sandbox-warning = Senza sandbox, ogni programma permesso dalle regole può fare tutto quello che può l’utente dell’host.

## Passkeys

system-new-passkey = Nuova passkey
system-no-passkey-advice = Senza, una richiesta seria si può solo negare. Quando ne hai una, serve anche per le modifiche che la aggirerebbero.
system-passkey-name-first = Prima dai un nome alla passkey.
system-passkey-made = Creata
system-passkey-used = usata
system-passkey-elsewhere = Vale solo su { $site }
system-lost-device = Se perdi un dispositivo
system-lost-device-advice = Esci ovunque, e rimuovi la sua passkey con un’altra. Se non te ne resta nessuna, esegui «kedalio passkeys reset» sul server.
system-sign-out-everywhere = Esci ovunque
system-sign-out-warning = Tutti i browser vengono disconnessi, anche questo.

## Preferences

system-preferences = Preferenze
system-preferences-about = Fuso orario, report del mattino e lingua
system-zone = Fuso orario
system-zone-hint = Gli incarichi e il report del mattino seguono questo orologio.
system-report-at = Ora del report del mattino
system-language = Lingua
system-language-hint = Per l’app, le notifiche e il report del mattino.
system-bad-zone = Scegli un fuso dall’elenco, per esempio Europe/Rome.

## Prices

system-prices = Prezzi
system-prices-about = Per i modelli che Kedalio non conosce
system-no-price = Solo i prezzi già inclusi
system-no-price-advice = Un modello senza un prezzo noto viene rifiutato. Aggiungi il suo prezzo qui sotto.
system-new-price = Nuovo prezzo
system-price-model = Modello
system-price-model-hint = Il suo nome presso il fornitore. Questo prezzo sostituisce ogni altro di quel modello.
system-price-unit = Dollari per un milione di token. Se restano vuote, le tariffe della cache sono le più care tra quelle dei fornitori.
system-price-input = Input
system-price-output = Output
system-price-cache-read = Lettura cache
system-price-cache-write = Scrittura cache
system-price-rates = { $input } in ingresso, { $output } in uscita, per milione di token
system-bad-rate = Scrivi una cifra in dollari, come 3 o 0,30. A tre decimali aggiungi uno zero: 1,1250.

## Notifications

system-notify = Notifiche
system-notify-about = Sui tuoi dispositivi, e tramite ntfy
system-no-channel = Ancora nessuna notifica
system-no-channel-advice = Attiva le notifiche qui sotto, per sapere subito quando un agente aspetta te.
system-notify-test = Invia una prova
system-notify-sent = La notifica di prova è partita.
system-notify-failing = Non funziona
system-notify-waiting = { $count } in attesa
system-push = Questo dispositivo
system-push-about = Un tocco sulla notifica apre la sua richiesta. Su iPhone e iPad, prima aggiungi Kedalio alla schermata Home e aprilo da lì.
system-push-on = Attiva le notifiche
system-push-blocked = Questo browser blocca le notifiche di Kedalio. Consentile nelle sue impostazioni per questo sito, e riprova.
system-push-unsupported = Questo browser non può ricevere notifiche qui. Usa un indirizzo https, aggiungi Kedalio alla schermata Home, oppure usa ntfy.
system-ntfy-topic = Indirizzo del topic
system-ntfy-hint = Sostituisce quello precedente. Su un server pubblico, chiunque indovini il topic può leggerlo.
system-ntfy-token-hint = Solo se il topic lo richiede.
