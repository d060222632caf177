## The question

connections-asks = { $agent } chiede di connettersi a un host
connections-host = L’host
connections-allow-run = Consenti a questo agente
connections-allow = Consenti nel progetto
connections-notification = A un programma di { $run } è stata rifiutata una connessione, e ora chiede quell’host.

## Refused connections

connections-refused = Connessioni rifiutate
connections-advice = Quando consenti un host, i programmi degli agenti di questo progetto possono inviargli qualsiasi cosa.
connections-cause-rules = Non era consentita.
connections-cause-local = È un indirizzo locale o privato che il progetto non nomina.
connections-cause-name = Il programma ha chiesto a quel server un altro nome.
connections-cause-upload = L’host serve solo a scaricare pacchetti.
connections-cause-file = Nessun lock file nomina il file richiesto.
