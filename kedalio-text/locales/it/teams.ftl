## Names and states

teams-lead = Caposquadra
teams-agent = Agente { $number }
teams-you = te
teams-external = Esterno
teams-queued = In coda
teams-working = Al lavoro
teams-waiting = In attesa
teams-waits-for-you = Aspetta te
teams-ending = In chiusura
teams-limited = Al limite d’uso fino a { $time }
teams-done = Fatto
teams-failed = Fallito
teams-stopped = Fermato
teams-out-of-budget = Budget esaurito
teams-expired = Scaduto
teams-lost = Host perso
teams-unfinished = { $count ->
    [one] 1 agente a metà
   *[other] { $count } agenti a metà
}

## Lists

teams-all = Tutte le squadre
teams-at-work = Al lavoro
teams-ended = Finite
teams-agents = { $count ->
    [one] 1 agente
   *[other] { $count } agenti
}
teams-show-tree = Mostra l’albero
teams-older = Precedenti
teams-none = Ancora nessuna squadra
teams-none-advice = Scrivi cosa c’è da fare, dai un budget e lascia il resto agli agenti.

## A new team

teams-new = Nuova squadra
teams-brief-label = Cosa deve fare?
teams-brief-hint = Obiettivo, contesto, cosa vuol dire «fatto». La prima riga dà il nome alla squadra.
teams-project = Progetto
teams-host = Host
teams-any-host = Qualunque host in linea
teams-host-offline = { $name } (non in linea)
teams-budget = Budget in dollari
teams-budget-hint = Per tutto l’albero. Raggiunto quello, il server ferma la squadra.
teams-start = Avvia la squadra
teams-no-project-advice = Una squadra lavora in un progetto: un repository e le regole per i suoi agenti.

## A team

teams-started = Avvio: { $time }
teams-assignment = Da un incarico
teams-budget-used = Budget usato
teams-of = di { $whole }
teams-agents-of = { $count } su { $most } agenti
teams-live-of = { $count } su { $most } insieme
teams-until = scadenza { $time }
teams-took = durata { $span }
teams-estimated = { $amount } stimati
teams-chart = La spesa è salita a { $amount } tra { $from } e { $to }.
teams-chart-caption = Spesa nel tempo
teams-all-agents = Tutti i { $count } agenti
teams-more-agents = { $count ->
    [one] Un altro
   *[other] Altri { $count }
}
teams-tree = Agenti
teams-waits-for-host = La squadra aspetta un host.
teams-no-host = Non se n’è ancora collegato nessuno.
teams-hosts-offline = Nessuno di quelli che può usare è in linea.
teams-host-full = Quelli che può usare sono al completo.
teams-host-unfit = Nessuno può usare il suo motore e il suo account.
teams-see-hosts = Vedi gli host
teams-held-back = Lavoro trattenuto
teams-held-back-fetch = È salvato sul suo host. Su quella macchina, questo comando lo copia in un checkout:
teams-held-back-tree = La sua cartella di lavoro resta in
teams-unpushed = Del lavoro non è sul suo ramo

## An agent

teams-brief = Brief
teams-summary = Riepilogo
teams-details = Dettagli
teams-below = Agenti sotto di lui
teams-own-cost = Costo proprio
teams-engine = Motore
teams-model = Modello
teams-account = Account
teams-branch = Ramo
teams-commit = Commit
teams-parent = Avviato da
teams-deadline = Scadenza
teams-activity = Attività
teams-verdicts = Verdetti
teams-no-verdicts = Ancora nessuna chiamata
teams-no-verdicts-advice = Qui compare ogni strumento che l’agente usa, con quello che hanno detto le regole.
teams-verdict-allow = Consentita
teams-verdict-ask = Richiesta
teams-verdict-serious = Seria
teams-verdict-deny = Negata
teams-see-request = Vedi la richiesta

activity-started = Avviato con { $amount }
activity-started-child = Ha avviato { $agent }
activity-claimed = Preso dall’host { $host }
activity-asked = Ha aperto una richiesta
activity-was-asked = Ha ricevuto una richiesta da { $agent }
activity-message = Messaggio da { $sender }
activity-warned = Avvisato: restano { $amount }
activity-rebudgeted = Budget portato a { $amount }, scadenza { $time }
activity-pushed = Push di { $commit }
activity-stopped-by = Fermato da { $actor }
activity-resumed = Ripreso

## Stopping, funding and resuming

teams-stop-branch = Ferma questo ramo
teams-stop = Ferma
teams-stop-warning = Ferma per sempre l’agente e tutto quello che ha sotto. Il lavoro fatto finora resta sui loro rami.
teams-fund = Aggiungi budget o tempo
teams-fund-button = Aggiungi
teams-more-money = Dollari da aggiungere
teams-least = Almeno { $amount }, per un altro passo.
teams-too-little = Con meno di { $amount } finirebbe subito di nuovo il budget.
teams-more-time = Nuova scadenza
teams-same-deadline = Invariata
teams-in-hours = { $count ->
    [one] Fra un’ora
   *[other] Fra { $count } ore
}
teams-in-days = Fra { $count } giorni
teams-ran-out = Il budget è finito
teams-timed-out = La scadenza è passata
teams-host-lost = Il suo host si è perso
teams-resume-advice = Riparte solo questo agente, dal lavoro che è sul suo ramo.
teams-fund-and-resume = Aggiungi budget e riprendi
teams-resume = Riprendi
teams-verified = Verificato
teams-check-failed = Verifica fallita
teams-unchecked = Non verificato
teams-check = Verifica
teams-check-hint = Un comando che deve riuscire sul lavoro finale. Se vuoto, quello del progetto.
teams-pull-request = Apri una pull request e seguila fino in fondo
teams-check-output = Il suo output
teams-base-fails = Fallisce anche sulla base.
teams-base-passes = Sulla base riesce.
teams-changed-tests = Test che la squadra ha modificato:
teams-gave-up = Ha rinunciato
teams-blocked = È bloccato e ha bisogno di te
teams-looped = Ripeteva le stesse chiamate
teams-check-kept-failing = La sua verifica continua a fallire
teams-check-not-run = Non è stato possibile eseguire la sua verifica
teams-could-not-go-on = Non ha potuto proseguire
teams-delay-overloaded = Aspetta un fornitore sovraccarico
teams-delay-rate-limited = Aspetta la fine di un limite di richieste
teams-delay-gateway = Aspetta un gateway guasto
teams-delay-network = Aspetta la rete
teams-delay-engine = Il suo motore riparte
teams-delay-background = Aspetta i suoi comandi
teams-delay-check = Verifica in corso
activity-account-changed = Ha proseguito con l'account { $account }
activity-rework = Ha ricevuto riscontri sulla sua pull request
