## The question

requests-more = { $count ->
    [one] Un’altra
   *[other] Altre { $count }
}
requests-no-more = Nessun’altra richiesta ti aspetta.
requests-title = Richieste
requests-waiting = Aspetta te
requests-asks-run = { $agent } chiede di eseguire un comando
requests-asks-push = { $agent } chiede di fare un push
requests-asks-pass = Il lavoro di { $agent } non ha superato il controllo
requests-asks-push-files = { $agent } chiede il push di modifiche a file soggetti a restrizioni
requests-asks-write = { $agent } chiede di modificare un file
requests-asks-read = { $agent } chiede di leggere un file
requests-asks-fetch = { $agent } chiede di scaricare una pagina
requests-asks-use = { $agent } chiede di usare { $tool }
requests-call = La chiamata esatta · { $tool }
requests-push-moves = Sposta
requests-push-forces = Forza
requests-push-deletes = Elimina
requests-why = Perché viene chiesta
requests-more-reasons = { $count ->
    [one] e un’altra
   *[other] e altre { $count }
}
requests-read-all = Leggi tutto e rispondi
requests-deferred = L’agente ha smesso di aspettare. Se consenti la chiamata, viene avvisato e può ripeterla.
requests-pushed-files = I file
requests-passes = Consenti solo se ogni segnalazione è un falso allarme: viene fatto il push del lavoro così com’è. Se neghi, il lavoro resta salvato sul suo host.
requests-holds-back = Se consenti, viene fatto il push del lavoro, e di ogni modifica successiva a questi file. Se neghi, il lavoro resta salvato sul suo host.
requests-who = Chi chiede e dove
requests-agent = Agente
requests-team = Squadra
requests-folder = Cartella

## The answer

requests-allow = Consenti
requests-session = Per tutta la sessione
requests-deny = Nega
requests-add-note = Aggiungi una nota
requests-add-denial-note = Aggiungi una nota a un rifiuto
requests-note = Nota per l’agente
requests-choose = Scegli una delle risposte.
requests-already-ended = Questa richiesta era già chiusa, quindi la tua risposta non ha cambiato nulla.
requests-offer = Vuoi che non te lo chiedano più?
requests-offer-advice = Continui a consentire chiamate come questa. Questa regola le consentirebbe in tutto { $project }.
requests-make-rule = Rendila una regola
requests-now-covered = Ora una regola copre questa chiamata, chiesta prima che ci fosse.
requests-covered-title = { $count ->
    [one] Ora le tue regole coprono una chiamata che aspetta ancora
   *[other] Ora le tue regole coprono { $count } chiamate che aspettano ancora
}
requests-covered-allow = { $count ->
    [one] Consenti anche questa
   *[other] Consenti anche queste { $count }
}

## States

requests-serious = Seria
requests-with = In mano a { $agent }
requests-allowed = Consentita
requests-allowed-session = Consentita per la sessione
requests-denied = Negata
requests-withdrawn = Ritirata
requests-unanswered = Senza risposta

## The history

requests-history = Storia
requests-reached = { $owner ->
    [yes] Arrivata a te
   *[no] Andata a { $holder }
}
requests-due = { $owner ->
    [yes] Senza risposta decade: { $time }.
   *[no] Senza risposta sale: { $time }.
}
requests-cause-nearest = È andata all’agente più vicino, sopra, che può consentirla.
requests-cause-nobody = Nessun agente sopra può consentirla.
requests-cause-serious = È seria: puoi consentirla solo tu, con la passkey.
requests-cause-timeout = L’agente che l’aveva non ha risposto in tempo.
requests-cause-passed = L’agente che l’aveva l’ha fatta salire.
requests-cause-gone = L’agente che l’aveva ha finito, o ha esaurito il budget.
requests-cause-rules = Le regole sono cambiate mentre aspettava.
requests-beyond = Va oltre le regole di: { $agents }.
requests-by-you = Hai risposto tu.
requests-by-passkey = Hai risposto tu, con la passkey.
requests-by = Ha risposto { $agent }.
requests-by-end = Il suo agente ha finito o è ripartito.
requests-by-timeout = Il tempo per rispondere è scaduto.
requests-by-rules = L’ha decisa un cambio di regole.
