## Forms

bad-count = Scrivi un numero intero maggiore di zero, solo in cifre.
more-settings = Altre impostazioni
screen-name = «{ $name }»
settings-of = Impostazioni di { $project }
error-back = Torna indietro
error-sent-before = Questo modulo è già stato inviato, quindi non è stato ripetuto. Il suo token o indirizzo è stato mostrato solo quella volta.
gone-assignment = Questo incarico non c’è più
gone-assignment-advice = È stato eliminato, a meno che l’indirizzo non sia sbagliato. Le squadre che ha avviato restano.
gone-project = Questo progetto è stato rimosso. Le sue squadre passate restano.

## Asking first

replace-it = Sostituisci { $name }
replace-first = Spunta la casella per sostituire, o scegli un altro nome.
replace-forge = La forge su { $url } ha questo nome. Salvando ne sostituisci il tipo, l’indirizzo e il token.
replace-account = Un account per { $engine } ha questo nome. Salvando ne sostituisci il motore, la chiave e la classe di dati.
replace-host = Un host ha questo nome. Il suo token smette subito di funzionare, e resta escluso finché non ha quello nuovo.
replace-entry = Il progetto ha già questa voce. Salvando ne sostituisci il contenuto.
remove-price-warning = Il modello torna al suo prezzo predefinito. Se non ne ha uno, le sue chiamate vengono rifiutate.
remove-channel-warning = Lì non arriverà più nulla, nemmeno le notifiche in attesa.

## A team's settings

team-settings = Modello e limiti
team-rules = Regole per questa squadra
team-as-project = Come nel progetto
team-deadline = Tempo per lavorare
team-depth = Livelli di agenti
team-concurrent = Agenti al lavoro insieme
team-tokens = Token, per i modelli gratuiti
team-agents = Agenti in tutto
team-owner-wait = Per quanto una richiesta aspetta te
team-effort = Impegno
team-effort-default = Lo sceglie il motore
team-effort-level = { $level ->
    [low] Basso
    [medium] Medio
    [high] Alto
    [xhigh] Molto alto
   *[max] Massimo
}
team-agent-wait = Per quanto una richiesta aspetta un agente
team-to-deadline = Fino alla scadenza
team-no-check = Nessuna verifica, nemmeno quella del progetto
team-check-and-none = Togli la spunta, o svuota il comando di verifica.

## System

owner-rules = Regole per tutto
owner-rules-about = Cosa viene chiesto o negato in ogni progetto
owner-rules-hint = Prevalgono su ogni delega in ogni progetto, e vince la risposta più severa. Scrivi una regola per riga.
host-lost-after = Perso dopo
host-lost-after-hint = Per quanto può tacere prima che i suoi run risultino persi.
price-cache-hour = Scrittura cache, per un’ora
price-search = Una ricerca sul web
price-window = Finestra di contesto, in token
price-long-above = Una chiamata lunga ha più token in ingresso di
price-long-input = Input di una chiamata lunga
price-long-output = Output di una chiamata lunga
price-long-cache-read = Lettura cache di una chiamata lunga
price-is-long = Oltre { $tokens } token in ingresso:
price-cache-rates = Cache: { $read } in lettura, { $write } in scrittura, { $hour } per un’ora.

## MCP servers

mcp-servers = Server MCP
mcp-new = Nuovo server MCP
mcp-about = Server i cui strumenti vanno agli agenti. Aggiungerne uno ne consente anche gli strumenti.
mcp-definition = Definizione
mcp-definition-hint = L’oggetto di un solo server, come in .mcp.json. Scrivi ${"{"}NOME{"}"} per una variabile o un segreto.
mcp-bad = Scrivi un solo oggetto JSON, senza altre chiavi che type, command, args, env, url, headers.
