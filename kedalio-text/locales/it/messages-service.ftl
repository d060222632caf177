# Gli errori e gli avvisi del servizio. L’inglese è nelle dichiarazioni di kedalio-service.

## NotFound

message-no_token = non c’è nessun token con quell’id; `kedalio token list` li elenca
message-no_data = { $folder } non contiene dati di Kedalio; indica la cartella del server con --data
message-no_pending_change = non c’è nessuna modifica in attesa «{ $id }»
message-no_saved_price = non è stato salvato alcun prezzo per il modello «{ $model }»
message-no_project = non c’è nessun progetto «{ $name }»; `kedalio project add` ne crea uno
message-no_vault_account = il vault non ha l’account «{ $name }»
message-no_saved_forge = non c’è nessuna forge «{ $name }»; `kedalio forge add` ne salva una
message-no_assignment = non c’è nessun incarico { $id }; `kedalio assignments` li elenca
message-no_connection = non c’è nessuna connessione con quell’id
message-no_proposal = non c’è nessuna proposta «{ $id }»
message-no_team = non c’è nessuna squadra { $id }
message-no_passkey = non c’è nessuna passkey «{ $id }»
message-no_channel = non c’è nessun canale «{ $id }»; `kedalio notify` li elenca
message-no_webhook = questo webhook non esiste; il suo incarico può essere chiuso, o averne uno nuovo
message-assignment_has_no_webhook = { $id } non ha un webhook: lo ha solo un incarico aperto su un webhook o su un’etichetta
message-no_morning_report = non c’è un resoconto del mattino per il { $day }
message-no_morning_report_yet = non c’è ancora un resoconto del mattino
message-no_report = non c’è un resoconto per il { $day }
message-none_named_yet = non c’è nessun { $what } «{ $name }», né ancora alcun altro
message-none_named = non c’è nessun { $what } «{ $name }»; i nomi più simili sono: { $near }

## NamedThing

message-named_project = progetto
message-named_assignment = incarico

## InvalidInput

message-nul_in_name = un nome non può contenere il carattere NUL
message-name_too_long_to_store = un nome o un id è troppo lungo per essere salvato
message-event_id_out_of_range = su questo server l’id di un evento va da 0 a { $last }
message-own_host_not_removable = { $name } è l’host interno di questo server; per farne a meno, avvia il server con --no-host
message-retention_out_of_range = scrivi un numero di giorni, da { $least }d a { $most }d
message-bad_steps = invia al massimo { $max } passi alla volta, numerati da 1
message-transcript_too_long = il server conserva al massimo { $max } parti delle trascrizioni di un run
message-too_many_checks = invia al massimo { $max } chiamate alla volta
message-outcome_of_stop = l’esito di un arresto è `stopped`; per un altro esito, concludi il run
message-team_needs_project = una squadra { $engine } lavora in un repository; indica il suo `project`
message-bad_certificates = un’autorità si indica con certificati in PEM, senza alcuna chiave privata
message-pull_needs_title = una pull request ha bisogno di un titolo
message-bad_database_url = l’indirizzo di un database è postgres://UTENTE:PASSWORD@HOST:PORTA/NOME, con ogni /, ?, # o @ della password in codifica percentuale
message-unknown_database_parameter = l’indirizzo di un database accetta solo { $known }
message-bad_subscription_keys = l’iscrizione del browser non ha chiavi valide; riprova
message-forge_cannot_reach_server = la forge non può raggiungere { $public }; avvia il server con --public-url

## Forbidden

message-teams_assignment_closed = l’incarico che ha avviato questa squadra è chiuso
message-session_only = nessun token può farlo; accedi all’app
message-owner_token_only = può farlo solo il token del proprietario
message-host_token_only = può farlo solo il token di un host
message-job_has_one_team = il token di un job vale solo per la sua squadra
message-host_needs_run_token = un host agisce per un run con il token di quel run

## InUse

message-too_many_pending_changes = { $max } modifiche aspettano già il proprietario; prima confermane o rifiutane qualcuna
message-host_joined_twice = un altro processo si è unito come host { $name }; dai a ogni macchina un token suo, con `kedalio hosts add`
message-data_is_elsewhere = questa cartella ha i suoi dati altrove, e quel database è vuoto; sposta i dati con `kedalio backup` e `kedalio restore --database`, o indica una cartella nuova
message-project_has_assignment = l’incarico { $id } lavora in { $name }; prima chiudilo
message-project_has_teams = { $name } ha squadre attive o seguiti; fermali, o aspetta che finiscano
message-repository_in_use = ci sono squadre al lavoro sul repository di { $name }; fermale, o aspetta che finiscano
message-forge_in_use = il progetto { $project } usa la forge { $name }; prima dagliene un’altra
message-account_in_use = il progetto { $project } usa l’account { $name }; prima dagliene un altro
message-assignment_exists = esiste già un incarico { $id }; eliminalo, o scegli un altro nome
message-too_many_proposals = { $max } proposte aspettano già il proprietario; riproponila quando alcune avranno avuto risposta
message-proposal_approved = la proposta { $id } è stata approvata; ferma la sua squadra { $team }
message-proposal_declined = la proposta { $id } è stata rifiutata
message-database_holds_data = il database contiene già dei dati; ripristina in una cartella nuova, o in un database nuovo

## RepositoryError

message-settings_unreadable = { $file } non si può leggere: { $cause }
message-settings_not_a_file = { $file } non è un file; metti lì un file di impostazioni
message-settings_too_large = { $file } supera { $mib } MiB
message-settings_not_utf8 = { $file } non è in UTF-8; salvalo con quella codifica
message-settings_invalid = { $file }: { $problem }; { $hint }
message-no_start_commit = { $path } non ha il commit { $commit }; parti da uno che ha
message-forge_moved = la forge { $forge } ora ha un altro indirizzo
message-not_a_repository = { $path } non si può leggere come repository git ({ $cause }); correggi il repository di { $project }
message-repository_unreadable = git non riesce a leggere { $path }: { $cause }
message-not_a_repository_url = { $url }/{ $path } non è l’indirizzo di un repository; imposta quello di { $name } a { $url }/PROPRIETARIO/NOME

## GitFailure

message-git_not_run = non si può eseguire git: { $cause }
message-git_output_too_large = la sua risposta supera il limite di { $mib } MiB
message-git_said = { $text }

## ForgeError

message-project_on_no_forge = il repository di { $name } è locale, e il suo origin non è su nessuna forge salvata; `kedalio forge add` ne salva una
message-limited_to_pushes = su GitLab, Kedalio fa solo push; apri le merge request dalle sue pagine
message-forge_refused = la forge { $forge } ha rifiutato: { $why }

## ForgeObjection

message-forge_said = { $text }
message-not_answering_as_git = quell’indirizzo non risponde come git
message-forge_answer_too_large = la sua risposta supera il limite di { $mib } MiB
message-not_that_forge_kind = la sua risposta non è quella di { $expected }; controlla tipo e indirizzo
message-forge_list_too_long = il suo elenco supera il limite di { $max } pagine
message-pull_head_moved = { $head } è passato a { $tip }; rivedi quello, e unisci di nuovo
message-pull_conflicts = { $head } è in conflitto con { $base }; prima unisci questo al suo interno

## VaultError

message-vault_key_missing = non si può aprire { $purpose }, perché la chiave { $file } del vault manca o è danneggiata; rimetti quel file al suo posto, copialo dal server che lo ha, o salva di nuovo il segreto
message-secret_damaged = { $purpose } non è più leggibile; ripeti il salvataggio
message-secret_missing = manca { $purpose }

## SecretPurpose

message-forge_token_secret = il token della forge { $name } su { $url }
message-account_key_secret = la chiave dell’account { $engine } { $name }
message-project_secret = il segreto { $name } del progetto { $project }
message-registry_token_secret = il token del registro { $url } del progetto { $project }
message-no_project_secret = il progetto { $project } non ha quel segreto o registro; `kedalio project secret list` li elenca
message-ntfy_token_secret = il token di ntfy su { $url }
message-label_webhook_secret = il segreto del webhook dell’etichetta di { $id }
message-webhook_secret = il segreto del webhook di { $id }
message-web_push_key = la chiave che firma i messaggi Web Push
message-web_push_subscription = l’iscrizione Web Push di un browser

## SignatureError

message-wrong_hub_signature = X-Hub-Signature-256 manca o è sbagliata; è sha256= seguito dall’HMAC-SHA256 del corpo con il segreto del webhook, in esadecimale
message-wrong_gitlab_token = X-Gitlab-Token manca o è sbagliato; è il segreto del webhook

## RateLimit

message-too_many_clients = troppi client si sono registrati senza essere ammessi; riprova tra un’ora
message-too_many_deliveries = un webhook accetta { $max } consegne al minuto; invia di nuovo questa più tardi

## ChannelError

message-ntfy_not_answering = ntfy non risponde su { $url } ({ $cause })
message-ntfy_rejected = ntfy su { $url } ha risposto { $status }; controlla che il nome dell’argomento sia ammesso
message-ntfy_unauthorized = ntfy su { $url } ha risposto { $status }; salva un token che possa scrivere nell’argomento, con `kedalio notify ntfy INDIRIZZO --token`
message-ntfy_busy = ntfy su { $url } ha risposto { $status }
message-not_ntfy = { $url } ha risposto { $status }, e non come fa ntfy; controlla l’indirizzo
message-notification_too_old = non è stato possibile inviarla per { $days } giorni
message-web_push_not_answering = il servizio Web Push { $host } non risponde ({ $cause })
message-device_unsubscribed = { $device } non è più iscritto; riattiva lì le notifiche
message-web_push_busy = il servizio Web Push { $host } ha risposto { $status }
message-web_push_rejected = il servizio Web Push { $host } ha risposto { $status }; riattiva le notifiche
message-no_public_address = non si trova un indirizzo pubblico per { $name }
message-http_client_failed = { $cause }

## DatabaseError

message-database_failed = il database non ha funzionato: { $cause }
message-database_tls_failed = il database non ha funzionato: TLS con PostgreSQL non è riuscito: { $cause }; per un’autorità di certificazione privata, aggiungi sslrootcert=FILE all’indirizzo
message-database_unreachable = il database non ha funzionato: PostgreSQL non è attivo a quell’indirizzo, o non è raggiungibile: { $cause }
message-database_timed_out = il database non ha funzionato: non ha risposto in { $seconds } secondi
message-database_encoding = il database non ha funzionato: la sua codifica è { $encoding }; crealo in UTF8
message-migration_failed = il database non ha funzionato: non si possono preparare le sue tabelle: { $cause }
message-database_connection_lost = il database non ha funzionato: la connessione si è interrotta

## FileError

message-backup_file_exists = { $file } esiste già; indica un file nuovo
message-backup_incomplete = { $file } non è un file intero di `kedalio backup`, o è stato modificato
message-file_invalid = { $file }: { $error }
message-file_failed = { $file }: { $cause }
message-vault_key_not_made = non si può creare una chiave in { $folder }: { $cause }

## DamagedData

message-data_unreadable = i dati salvati sono danneggiati: { $cause }
message-change_without_operation = i dati salvati sono danneggiati: una modifica in attesa non ha un’operazione
message-hosted_run_without_project = i dati salvati sono danneggiati: un run ospitato non ha un progetto
message-stored_time_out_of_range = i dati salvati sono danneggiati: un orario è fuori dall’intervallo
message-watch_without_label = i dati salvati sono danneggiati: l’incarico di un controllo delle etichette non aspetta alcuna etichetta

## PasskeyError

message-passkey_needed = serve una passkey
message-no_passkey_yet = non c’è ancora una passkey; aggiungine una nell’app, in Sistema
message-passkey_for_other_site = nessuna passkey è stata creata per { $site }; usa il vecchio indirizzo, o esegui `kedalio passkeys reset`
message-passkey_address = le passkey non funzionano su { $url }; imposta --public-url a un nome https, o a localhost
message-passkey_stale = la risposta della passkey è troppo vecchia, già usata o per qualcos’altro; riprova
message-passkey_rejected = la risposta della passkey non è stata accettata; riprova
message-passkey_taken = esiste già una passkey «{ $name }»; scegli un altro nome

## Error

message-unauthenticated = il token manca o è sconosciuto; `kedalio token create` ne crea uno
message-serious = { $request } è seria, quindi può consentirla solo la passkey del proprietario, su { $link }
message-change_pending = non è ancora cambiato nulla: la modifica { $why }, quindi il proprietario deve confermarla{ $has_passkey ->
    [true] {" "}con una passkey
   *[false] {""}
} su { $link }
message-project_exists = esiste già un progetto { $name }; modificalo, o scegli un altro nome
message-undelivered = { $cause }
message-team_id_taken = un’altra squadra ha preso lo stesso id nello stesso momento; riprova
message-cluster_failed = il cluster non ha risposto come previsto: { $cause }
message-interrupted = il server non ha portato a termine l’operazione; riprova
message-newer_format = questi dati sono stati scritti da una versione più recente di Kedalio, e restano come sono; usa quella versione

## SetupNotice

message-setup_text = { $text }
message-webhook_silent = il suo webhook si aggiunge a mano, e non ne è arrivato nulla; `kedalio assignments new-hook { $id }` mostra cosa aggiungere
message-server_on_loopback = solo questa macchina raggiunge { $public }; per una forge altrove, avvia il server con --public-url
message-github_webhook_steps = In { $repository }/settings/hooks/new, inserisci l’indirizzo come Payload URL e il segreto come Secret, e seleziona il singolo evento Issues.
message-gitlab_webhook_steps = In { $repository }/-/hooks, aggiungi un webhook con l’indirizzo come URL e il segreto come Secret token, e spunta l’attivazione per gli eventi delle issue.
message-first_address_gone = il suo primo indirizzo non c’è più, o è stato dato a un altro token; `kedalio assignments new-hook { $id }` ne crea uno nuovo
message-pull_is_draft = è una bozza; segnala prima come pronta sulla forge
message-diff_too_large = queste differenze sono troppo grandi perché le fornisca; leggile con git
message-no_own_pull = nessuna pull request è aperta dal ramo di { $run }

## Backlogs, mailboxes and calendars

message-project_has_backlog = { $name } ha già una coda di lavori, { $id }
message-source_in_use = l’incarico { $id } legge { $name }; prima dagli un altro evento, o chiudilo
message-source_of_other_kind = una casella e un calendario non possono chiamarsi entrambi { $name }; scegli un altro nome
message-no_mailbox = non c’è nessuna casella "{ $name }"; `kedalio mailbox add` ne salva una
message-no_calendar = non c’è nessun calendario "{ $name }"; `kedalio calendar add` ne salva uno
message-no_source = non c’è nessuna casella né calendario "{ $name }"
message-source_secret = il segreto della casella o del calendario { $name } su { $server }
