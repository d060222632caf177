## La cronologia.

conversation-title = Conversazione
conversation-read = Leggi la conversazione
conversation-empty = Non è ancora stato detto nulla.
conversation-earlier = Passi precedenti
conversation-latest = Ultimi passi
conversation-you = Tu
conversation-agent = Agente
conversation-thought = Ragionamento
conversation-earlier-call = Una chiamata precedente
conversation-unread = Non ancora letto
conversation-failed = Non è riuscita
conversation-edit = Modifica: +{ $added } −{ $removed }
conversation-input = { $count ->
    [one] Parametri, una riga
   *[other] Parametri, { $count } righe
}
conversation-output = { $count ->
    [one] Risultato, una riga
   *[other] Risultato, { $count } righe
}

## Scrivere a un agente e farlo continuare.

talk-message = Scrivi a questo agente
talk-message-hint = Leggerà il messaggio al prossimo passo.
talk-send = Invia
talk-to-lead = Scrivi al caposquadra
talk-continue = Che cosa deve fare adesso?
talk-continue-hint = Prosegue nella stessa conversazione e sullo stesso ramo.
talk-continue-button = Continua
talk-continue-link = Dagli altro da fare
talk-continued = Gli hai dato altro da fare
talk-left = Gli restano { $amount }.
talk-late = L’agente ha finito prima di ricevere il messaggio. Puoi farlo continuare con le stesse parole.

## Le domande di un agente.

question-title = Domanda
question-asks = { $agent } ha una domanda
question-your-answer = La tua risposta
question-answer = Rispondi
question-other = Un’altra risposta
question-decline = Lascia decidere all’agente
question-answered = Risposta data
question-declined = Lasciata all’agente
notification-question = { $run } ha una domanda per te.
notification-question-unanswered = La domanda di { $run } è rimasta senza risposta.
