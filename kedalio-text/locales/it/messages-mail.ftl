## A mailbox and a filter

message-mail_server_invalid = scrivi il server di posta come imap.example.com o imap.example.com:993
message-mail_user_invalid = una casella ha bisogno di un nome utente: una riga di al massimo { $max } byte
message-mail_secret_invalid = la password o il token deve stare su una riga, e non può mancare
message-mail_senders_missing = per partire da una mail servono i mittenti; indica degli indirizzi, oppure @ e un dominio
message-mail_senders_too_many = i mittenti possono essere al massimo { $max }; indica @ e un dominio per quelli che lo condividono
message-mail_sender_invalid = { $text } non è un mittente; scrivilo come alerts@example.com o @example.com
message-mail_folder_invalid = il nome di una cartella è una riga di al massimo { $max } byte; omettilo per la posta in arrivo
message-mail_subject_invalid = il testo dell’oggetto è una riga di al massimo { $max } byte; omettilo per accettare qualsiasi oggetto

## Reading a mailbox

message-mail_unreachable = il server di posta { $server } non è raggiungibile: { $cause }
message-mail_silent = il server di posta non ha dato una risposta completa entro { $seconds } secondi
message-mail_disconnected = il server di posta ha chiuso la connessione
message-mail_unavailable = il server di posta ora non può rispondere; ha detto { $answer }
message-mail_certificate_refused = il certificato di { $server } non è attendibile ({ $cause }); controlla il nome del server, oppure indica in SSL_CERT_FILE il file della tua autorità
message-mail_not_tls = { $server } non usa TLS; indica la sua porta per IMAP su TLS, di solito la 993
message-mail_not_imap = la risposta del server di posta non è IMAP che Kedalio sappia leggere; controlla nome e porta
message-mail_login_refused = il server di posta ha rifiutato la password o il token di { $user }; salva di nuovo la casella con credenziali valide
message-mail_folder_missing = la casella non ha una cartella { $folder } che si possa leggere; scrivi il nome completo, come in INBOX/Avvisi o INBOX.Avvisi
message-mail_oauth_invalid = un segreto OAuth è un token di accesso, oppure un oggetto JSON con token_url (https), client_id, refresh_token ed eventualmente client_secret
message-mail_oauth_refused = il server OAuth non ha dato un token di accesso per il refresh token (HTTP { $status }); salva di nuovo la casella con uno nuovo
message-mail_oauth_unavailable = il server OAuth ora non può dare un token: { $cause }
message-mail_dns_unconfigured = questa macchina non indica un server DNS a cui chiedere le chiavi DKIM; salva di nuovo la casella indicandone uno
message-mail_dns_failed = il DNS non risponde per la chiave che proverebbe un messaggio da { $sender }; quel messaggio resta in attesa

## Messages that did not fire

message-mail_unproven = un messaggio da { $sender } non ha avviato nulla, perché il mittente non è provato: { $fault }
message-mail_too_large = un messaggio da { $sender } non ha avviato nulla, perché occupa { $megabytes } MB, e Kedalio legge al massimo { $max } MB
message-mail_automatic = un messaggio da { $sender } non ha avviato nulla, perché è una risposta automatica o un avviso di mancato recapito
message-mail_from_before = un messaggio da { $sender } non ha avviato nulla, perché risale a prima che la cartella fosse osservata
message-mail_waits_for_dns = un messaggio da { $sender } è in attesa, perché il DNS non risponde per la sua chiave DKIM
message-mail_dns_given_up = un messaggio da { $sender } non ha avviato nulla, perché per { $days } giorni il DNS non ha risposto per la sua chiave DKIM
message-mail_renumbered = il server di posta ha rinumerato la cartella (è cambiato il suo UIDVALIDITY), quindi la posta recente viene riletta; nulla parte due volte

## Why a sender is not proved

message-mail_unsigned = non ha una firma DKIM
message-mail_not_aligned = la sua firma DKIM è di un dominio diverso da quello del mittente
message-mail_partly_signed = la sua firma DKIM lascia fuori il mittente, l’oggetto o parte del testo
message-mail_weakly_signed = la sua firma DKIM usa SHA-1
message-mail_signature_expired = la sua firma DKIM era già scaduta all’arrivo
message-mail_key_missing = nel DNS non c’è una chiave utilizzabile per la sua firma DKIM
message-mail_signature_wrong = la sua firma DKIM non corrisponde, quindi è stato falsificato o modificato lungo la strada
message-mail_ambiguous = indica più mittenti, oppure un’intestazione come From o Subject è ripetuta o malformata
