## The morning report

report-title = Resoconto del mattino
report-none = Nessun resoconto per quel giorno
report-none-advice = Ogni mattina un resoconto riassume quello che è successo dall’ultimo.
report-read = Leggilo
report-so-far = Dall’ultimo resoconto
report-earlier = Resoconto precedente
report-later = Resoconto successivo
report-needs-you = Parte del suo lavoro ha bisogno di te
report-teams = Squadre
report-for-you = Per te
report-spent = Spesa
report-unstarted = Non partiti
report-quiet = Nessuna squadra ha lavorato.
report-requests = Richieste che aspettavano
report-unanswered = Richieste rimaste senza risposta
report-pull = Pull request { $number }
report-follow-up = Un seguito programmato da { $agent } è mancato.
report-missed = { $count ->
    [one] 1 mancata
   *[other] { $count } mancate
}
report-skipped = { $count ->
    [one] 1 saltata
   *[other] { $count } saltate
}

## The journal

journal-title = Diario
journal-all = Tutto il diario
journal-quoted = «{ $title }»
journal-empty = Richieste, squadre finite e incarichi lasciano qui una riga.
