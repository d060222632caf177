## Why a calendar cannot be saved or read

message-calendar_bad_address = l’indirizzo di un calendario inizia con https:// o webcal://
message-calendar_plain_http = con http in chiaro il calendario sarebbe visibile in rete; usa il suo indirizzo https
message-calendar_login_in_address = togli utente e password dall’indirizzo, e indicali come credenziali del calendario
message-calendar_half_login = le credenziali di un calendario richiedono sia un utente sia una password
message-calendar_bad_user = l’utente di un calendario non può essere vuoto, né contenere due punti o caratteri di controllo
message-calendar_bad_email = { $text } non è un indirizzo di posta; scrivine uno come owner@example.com
message-calendar_setting_too_long = l’indirizzo di un calendario, le credenziali e il titolo da cercare possono avere { $max } byte ciascuno
message-calendar_unnamed = indica un calendario salvato
message-calendar_blank_title = il titolo da cercare è vuoto; omettilo per includere ogni evento
message-calendar_before_and_after = un incarico scatta prima dell’inizio di un evento oppure dopo, non in entrambi i momenti
message-calendar_unreachable = impossibile raggiungere il calendario su { $host }: { $cause }
message-calendar_silent = { $host } non ha inviato il calendario entro { $seconds } secondi
message-calendar_unavailable = { $host } ora non può fornire il calendario (HTTP { $status })
message-calendar_login_refused = { $host } ha rifiutato utente e password del calendario, o non permette loro di leggerlo
message-calendar_login_needed = { $host } chiede le credenziali per questo calendario; indica utente e password, o usa il suo indirizzo privato
message-calendar_not_found = { $host } non ha un calendario a questo indirizzo; un indirizzo privato smette di funzionare quando viene reimpostato
message-calendar_refused = { $host } ha rifiutato di fornire il calendario (HTTP { $status })
message-calendar_moved = il calendario si è spostato su { $host }, a cui la password non viene inviata; salvalo con il nuovo indirizzo
message-calendar_bad_redirect = { $host } reindirizza in cerchio, o a un indirizzo non sicuro per un calendario
message-calendar_not_caldav = questo indirizzo su { $host } non è un calendario CalDAV; usa l’indirizzo di un singolo calendario, non quello dell’account
message-calendar_not_ics = l’indirizzo dà qualcosa che non è un calendario, come una pagina web; usa l’indirizzo iCal (ICS) del calendario
message-calendar_truncated = il calendario è arrivato incompleto, quindi non è stato usato
message-calendar_too_large = il calendario supera { $max } MiB; usane uno più piccolo, oppure CalDAV

## Why an event fires nothing

message-calendar_unknown_zone = l’evento { $title } non scatta: il suo fuso orario { $zone } è sconosciuto, e il calendario non lo definisce
message-calendar_bad_time = l’evento { $title } non scatta: il suo inizio, o una data della sua serie, manca o non è una data
message-calendar_bad_recurrence = l’evento { $title } non scatta: la sua regola di ricorrenza non è valida, o non è supportata
message-calendar_too_frequent = l’evento { $title } non scatta: si ripete più di { $max } volte al giorno
message-calendar_endless_recurrence = l’evento { $title } non scatta: seguire la sua ricorrenza richiede troppi passi; fai ripartire la serie da una data recente
message-calendar_email_unknown = l’evento { $title } non scatta: ha un organizzatore o degli invitati; salva il calendario con il tuo indirizzo di posta, per sapere se l’hai accettato
message-calendar_not_invited = l’evento { $title } non scatta: il tuo indirizzo di posta non è né l’organizzatore né uno degli invitati
message-calendar_shared_id = l’evento { $title } non scatta: un altro evento ha lo stesso UID
message-calendar_not_utf8 = parte del testo del calendario non è in UTF-8, quindi un titolo con accenti potrebbe non corrispondere
