## What a pending change applies to

change-of-new-project = Nuovo progetto { $name }
change-of-project = Impostazioni di { $name }
change-of-removal = Rimuovere il progetto { $name }
change-of-rules = Le tue regole per tutto
change-of-merge = Unione della #{ $number } in { $name }
change-of-account = Account { $name }
change-of-host = Host { $name }
change-of-passkey = Passkey «{ $name }»
change-by-owner = Chiesta
change-by-connector = Chiesta da una chat

## Its state

change-pending = Da confermare
change-confirmed = Confermata
change-declined = Rifiutata
change-lapsed = Scaduta
change-outdated = Superata
change-failed = Non riuscita
change-waits = Non è ancora cambiato nulla. Se non l’hai chiesta tu, rifiutala. Scade { $due }.
change-other-passkey = Conferma con una passkey che hai già. Se è su un altro dispositivo, apri Oggi da lì. Se non l’hai chiesta tu, rifiutala.
change-made = La modifica è fatta.
change-made-with = La modifica è fatta. L’hai confermata con la passkey «{ $name }».
change-not-made = Non è cambiato nulla.
change-too-late = Nessuno l’ha confermata in tempo, quindi non è cambiato nulla.
change-outdated-advice = Nel frattempo è cambiato altro, quindi non farebbe più quello che vedi qui. Non è stata fatta: chiedila di nuovo.
change-could-not = L’hai confermata, ma non è stato possibile farla.
change-confirm = Conferma
change-confirm-passkey = Conferma con passkey
change-decline = Rifiuta
change-continue = Continua

## Why it needs confirmation

change-why = Perché serve la tua conferma
change-drops-rule = Una regola seria non vale più:
change-unprotects = Gli agenti possono fare push senza passkey su
change-merges = Unisce nel ramo protetto
change-moves = Le squadre lavorano su un altro repository:
change-unprotects-default = Il repository non è mai stato letto, quindi gli agenti potrebbero fare push senza passkey sul suo ramo predefinito.
change-clears = La chiave arrivata con questa modifica potrà essere usata su dati fino alla classe { $to }.
change-lowers = La classe dei dati scende da { $from } a { $to }.
change-sandbox-off = Spegne la sandbox: lì gli agenti possono leggere e cambiare tutto quello che può l’utente dell’host.
change-opens-network = Apre la rete: i programmi possono inviare qualsiasi cosa ovunque, e raggiungere i servizi dell’host.
change-opens-files = Apre i tuoi file: i programmi possono leggere i documenti e le copie di lavoro dell’utente dell’host.
change-adds-service = I programmi possono raggiungere il servizio locale
change-adds-registry = I programmi possono scaricare, con il token arrivato con questa modifica, da
change-sets-variable = Una variabile può eseguire codice che nessuna regola giudica, o indicare un host da cui scaricare. Viene impostata
change-sets-mcp-server = Nessuna regola giudica come parte un server MCP. La sandbox di ogni agente eseguirà o contatterà
change-sets-secret = Un segreto è una variabile, e può eseguire codice che nessuna regola giudica. Il valore arrivato con questa modifica va in
change-widens-sandbox = I programmi possono raggiungere qualsiasi host, o file fuori dal loro albero, tramite
change-adds-host = Aggiunge un host, che riceve i token delle tue forge e le chiavi dei tuoi account.
change-adds-passkey = Aggiunge una passkey, che può accedere e consentire le richieste serie.
change-removes-passkey = Rimuove una passkey. Senza passkey nessuna modifica aspetta la tua conferma e nessuna richiesta seria si può consentire.
change-removes-project = Con lui spariscono i suoi rami protetti e le sue regole serie.
change-setup = Ogni agente inizia con un comando che nessuna regola giudica:
change-allows = Gli agenti non chiedono più prima di
change-exception = Un’eccezione annulla regole precedenti:
change-drops-limit = Una restrizione non vale più:

## What it changes

change-what = Cosa cambia
change-yes = Sì
change-no = No
change-name = Nome
change-repository = Repository
change-base-branch = Ramo di base
change-protected = Rami protetti
change-forge = Forge
change-data-class = Classe dei dati
change-engine = Motore
change-accounts = Account
change-models = Modelli
change-setup-command = Comando di preparazione
change-default-shell = I comandi sono consentiti solo in una sandbox chiusa
change-default-tmp = I file temporanei sono consentiti solo in una sandbox chiusa
change-defaults-version = Versione delle regole predefinite
change-sandbox = Sandbox: { $setting }
change-network-open = La rete è aperta
change-files-open = I tuoi file sono leggibili
change-variable = Variabile { $name }
change-metered = A consumo
change-lost-after = Tempo dopo cui l’host è considerato perso
change-delegation = Delega: { $list }
change-rules = Regole: { $list }
change-pull = Pull request
change-branches = Rami
change-commit = Commit
change-method = Metodo
change-check = Verifica il lavoro delle squadre con questo comando, che nessuna regola giudica
change-provider = Invia le conversazioni di un account a questo indirizzo:
change-check-removed = Lascia il lavoro delle squadre senza verifica
