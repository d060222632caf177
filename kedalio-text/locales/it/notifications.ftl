# Le righe del diario, che sono anche i testi delle notifiche.

notification-test = Questa è una prova. Le notifiche ti arrivano qui.
notification-asked = { $serious ->
    [true] { $run } chiede una chiamata seria a { $tool } e aspetta la tua passkey.
   *[false] { $run } chiede di usare { $tool } e aspetta la tua risposta.
}
notification-unanswered = La richiesta di { $run } di usare { $tool } è rimasta senza risposta.
notification-out-of-budget = { $run } ha esaurito il suo budget di { $cost }.
notification-expired = { $run } ha raggiunto la sua scadenza.
notification-push-failing = Il lavoro di { $run } non arriva al suo repository.
notification-asked-push = Il lavoro di { $run } modifica file soggetti a restrizioni: il push aspetta il tuo consenso.
notification-held-back = Del lavoro di { $run } non si può fare il push. Resta salvato sul suo host.
notification-host-lost = L’host { $host } non risponde più e la squadra { $team } è persa.
notification-usage-limited = L’abbonamento { $account } è al limite di utilizzo. I suoi agenti aspettano fino a { $until }.
notification-pull-opened = { $run } ha aperto la pull request #{ $number }.
notification-team-ended = La squadra { $team } { $outcome ->
    [done] ha finito
    [stopped] è stata fermata
    [out_of_budget] ha esaurito il budget
    [expired] ha esaurito il tempo
    [lost] è andata persa
   *[failed] ha fallito
}{ $verification ->
    [verified] , verificato
    [check_failed] , verifica fallita
    [unchecked] , non verificato
   *[other] { "" }
}. Ha speso { $spent }.
notification-fired = { $assignment } ha avviato la squadra { $team }.
notification-unstarted = { $assignment } { $state ->
    [skipped] ha saltato
   *[missed] ha mancato
} { $count ->
    [one] l’avvio del { $last }
   *[other] { $count } avvii, fino al { $last }
}: { $reason ->
    [no_host] nessun host
    [server_down] il server era spento
    [overlap] la squadra precedente era ancora al lavoro
    [daily_cap] ha raggiunto il tetto giornaliero
    [paused] era in pausa
    [closed] era chiuso
    [spending_cap] un tetto di spesa non ha spazio
    [queue_full] troppi avvii erano in attesa
   *[cannot_start] la sua squadra non può partire
}.
notification-follow-up-started = { $run } ha ripreso il lavoro per un seguito.
notification-follow-up-missed = Un seguito di { $run } non è potuto partire in tempo.
notification-issues-unread = { $assignment } non riesce a leggere le issue del repository: per ora le etichette non avviano nulla.
notification-source-unread = { $assignment } non riesce a leggere la sua casella o il suo calendario, e per ora non avvia nulla.
notification-source-ignored = Un messaggio o un evento corrisponde a { $assignment }, ma non può avviarlo. I dettagli dell’incarico dicono quale, e perché.
notification-backlog-stalled = Il prossimo brief di { $assignment } aspetta: { $reason ->
    [spending_cap] un tetto di spesa non ha spazio
   *[cannot_start] la sua squadra non può partire
}.
notification-cap-used-up = Un tetto di spesa non ha spazio, e ferma { $run }. Ci sarà spazio quando viene alzato, o finisce il suo giorno o mese.
notification-clock-jumped = L’orologio del server è saltato { $direction ->
    [back] indietro
   *[ahead] avanti
} di { $length }. Controlla il servizio dell’ora di quella macchina.
notification-report = Resoconto del mattino: { $needs ->
    [0] niente da fare per te
    [one] 1 cosa ti aspetta
   *[other] { $needs } cose ti aspettano
}. { $teams ->
    [one] 1 squadra
   *[other] { $teams } squadre
}, { $unstarted ->
    [0] costo
    [one] 1 avvio mancato o saltato, costo
   *[other] { $unstarted } avvii mancati o saltati, costo
} { $cost }.
notification-change-pending = Una modifica aspetta che tu la confermi o la rifiuti.
notification-passkeys-reset = Tutte le passkey sono state rimosse, dal terminale del server. Finché non ne aggiungi una, nessuna modifica la richiede.
notification-proposed = { $by } propone «{ $title }», che parte solo se lo approvi.
notification-outage = { $run } aspetta da dieci minuti { $cause ->
    [overloaded] un fornitore sovraccarico
    [rate_limited] la fine di un limite di richieste
    [gateway] un gateway guasto
    [network] la rete
   *[other] il suo motore
}, e continua a riprovare.
notification-account-changed = { $run } ha raggiunto un limite di utilizzo e prosegue con l'account { $account }.
notification-run-failed = { $run } { $failure ->
    [gave_up] ha rinunciato
    [blocked] è bloccato
    [loop] è stato fermato perché si ripeteva
    [check] non supera la sua verifica
    [check_not_run] non ha potuto essere verificato
   *[other] ha fallito
}, e ha bisogno di te.
notification-pull-stalled = La pull request di { $run } { $cause ->
    [not_opened] non si può aprire; controlla il token della sua forge
    [unreadable] non si può seguire; controlla il token della sua forge
   *[other] richiede lavoro, e la sua squadra non ha più giri o denaro
}.
