## The layout

skip = Vai al contenuto
nav-main = Principale
nav-tabs = Sezioni
nav-today = Oggi
nav-projects = Progetti
nav-assignments = Incarichi
nav-system = Sistema
demo-mark = Demo
demo-banner = Gli agenti seguono un copione, su un repository di prova. Non si spende nulla.
offline = Connessione persa. Riprovo…
saved = Salvato

## Forms

cancel = Annulla
copy = Copia
copied = Copiato
search = Cerca
required = Compila questo campo.
bad-amount = Scrivi una cifra in dollari sopra lo zero, come 10 o 10,50, senza separatore delle migliaia.
bad-duration = Scrivi una durata fino a 30 giorni, come 90s, 15m o 2h.
bad-choice = Scegli una delle opzioni.
secret-again = Riscrivi il segreto: non viene mai rimandato al browser.

## Errors

error-missing = Non trovato
error-address = L’indirizzo può essere sbagliato, oppure quello che indica non c’è più.
error-server = Qualcosa è andato storto
error-try-again = Riprova tra un momento. Il log del server dice di più.
error-refused = Non è stato possibile
error-unchanged = Non è cambiato nulla.
error-cross-site = Un altro sito non può inviare i moduli di Kedalio
error-malformed = L’indirizzo o il modulo non si può leggere: { $detail }
error-home = Vai a Oggi

## Amounts and times

money = { $whole },{ $fraction }{ "\u00A0" }$
time-now = adesso
time-other-zone = Gli orari sono nel fuso { $zone }, diverso da quello di questo dispositivo.
time-change-zone = Cambialo
time-ago = { $span } fa
time-yesterday = ieri { $time }
time-tomorrow = domani { $time }
time-days = g
weekday = { $number ->
    [1] lun
    [2] mar
    [3] mer
    [4] gio
    [5] ven
    [6] sab
   *[7] dom
}
month = { $number ->
    [1] gen
    [2] feb
    [3] mar
    [4] apr
    [5] mag
    [6] giu
    [7] lug
    [8] ago
    [9] set
    [10] ott
    [11] nov
   *[12] dic
}
