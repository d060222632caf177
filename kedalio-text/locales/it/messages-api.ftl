## The core's refusals and lint hints, with the remedies that name a command

message-core = { $cause }
message-price_not_saved = { $cause }, oppure salva il suo prezzo con `kedalio price add`
message-no_cleared_account = { $cause }; salvane uno con `kedalio account add --cleared { $class }`
message-plain_fix = { $hint }
message-fix_by_suggested_rules = { $hint }; `kedalio rules suggest` propone delle regole
message-fix_by_some_suggested = { $hint }; `kedalio rules suggest` ne propone alcune

## Addresses

message-repository_not_address = un progetto ha bisogno di un repository: un percorso locale assoluto, o un indirizzo che inizia con https://
message-repository_not_named = l’indirizzo non indica un repository; scrivilo come https://forge.example/proprietario/nome
message-forge_not_address = l’indirizzo di una forge inizia con https://
message-server_not_address = scrivi l’indirizzo del server come https://kedalio.example
message-provider_not_address = scrivi l’indirizzo del fornitore come https://gateway.example/v1, senza password né parametri
message-keyless_needs_address = un account senza chiave ha bisogno dell’indirizzo del suo fornitore
message-subscription_is_bearer = il token di un abbonamento viene sempre inviato come bearer token
message-account_needs_key = indica la chiave dell’account, o che il suo fornitore non ne richiede
message-plain_http_address = con http in chiaro il token sarebbe visibile in rete; usa l’indirizzo https
message-ssh_address = gli indirizzi ssh non sono supportati, perché i push usano il token di una forge; usa l’indirizzo https, come https://forge.example/proprietario/nome
message-login_in_address = togli utente e password dall’indirizzo, e salva il token con `kedalio forge add`
message-public_url_not_address = un indirizzo pubblico inizia con https:// o http://, come in https://kedalio.example
message-public_url_not_root = un indirizzo pubblico non ha utente, percorso o query, perché Kedalio sta alla radice di un host; scrivi { $origin }
message-web_push_not_public = il servizio push di questo browser non ha un indirizzo https pubblico; usa un altro browser, oppure ntfy
message-ntfy_not_address = un indirizzo ntfy inizia con https://, come in https://ntfy.sh/TOPIC
message-ntfy_login_in_address = togli utente, password e query dall’indirizzo, e indica un token di accesso
message-ntfy_topic_invalid = indica un topic di al massimo 64 lettere, cifre, - e _, come in https://ntfy.sh/TOPIC

## Settings

message-name_not_plain = scrivi il nome { $of ->
    [Forge] della forge
    [Account] dell’account
    [Source] della casella o del calendario
   *[Host] dell’host
} con lettere, cifre, '.', '_' e '-'
message-project_name_invalid = { $name } non va bene come nome di un progetto; scrivilo come una cartella, per esempio personal/site, con lettere, cifre, '.', '_' e '-'
message-host_name_reserved = { $name } è l’host interno al server; scegli un altro nome, o avvia il server con --no-host per farne a meno
message-host_name_of_cluster = { $name } è l’host con cui lavorano i job di un cluster; scegli un altro nome
message-cluster_name_taken = una macchina si è unita come host cluster; rimuovila con `kedalio hosts remove cluster`, e aggiungila con un altro nome
message-cluster_invalid = queste non sono le impostazioni di un cluster: { $cause }
message-cluster_needs_vault_account = i job di un cluster prendono le chiavi dal vault; salva un account per { $engine } con `kedalio account add`
message-transcript_part_invalid = una parte di una trascrizione ha al massimo { $kib } KiB, e il suo file è un percorso relativo che finisce in .jsonl
message-setup_command_invalid = un comando di preparazione è un testo di al massimo { $kib } KiB; se è più lungo, mettilo in uno script
message-rules_of_another_list = la riga { $line } apre un’altra parte di un file di impostazioni; dai a ogni elenco solo le sue regole
message-variable_name_invalid = scrivi il nome di una variabile con lettere, cifre e “_”, senza una cifra all’inizio
message-variable_reserved = { $name } appartiene a Kedalio, a un motore o alla shell, quindi un progetto non può impostarla; scegli un altro nome
message-variable_value_invalid = il valore di { $name } deve essere un testo di al massimo { $kib } KiB, senza NUL
message-secret_too_short = il valore di { $name } è più corto di { $min } byte, quindi verrebbe oscurato anche nel testo comune; allungalo, oppure impostalo come variabile normale con `kedalio project set --env`
message-too_many_sandbox_entries = un progetto ha al massimo { $max } variabili, e altrettanti segreti, registri e servizi locali
message-local_service_invalid = scrivi un servizio locale come un nome o un indirizzo IPv4 con la sua porta, per esempio localhost:5432
message-size_invalid = scrivi una dimensione con la sua unità, per esempio 8G, 1,5G o 512M
message-process_count_invalid = scrivi il numero di processi in cifre, per esempio 2000
message-registry_not_address = scrivi l’indirizzo di un registro come https://packages.example/npm/, senza utente né password
message-registry_user_invalid = l’utente di un registro è una riga senza due punti; indica il token a parte
message-external_engine_mixed = un agente esterno non può stare in squadra con un altro motore; puoi combinare solo { $engines }
message-external_account = un agente esterno paga da sé il suo modello, senza account
message-subscription_unsupported = { $engine } funziona con una chiave API, non con un abbonamento
message-secret_malformed = un token o una chiave è una sola parola di caratteri semplici, fino a 8 KiB; incolla solo quella
message-signing_secret_malformed = il segreto del webhook è vuoto o supera 8 KiB; indicane un altro, o omettilo
message-outcomes_without_after = gli `outcomes` sono quelli di un altro incarico; indicalo in `after`
message-when_not_exactly_one = `when` vuole esattamente uno tra `cron`, `at`, `label`, `webhook`, `after`, `mail`, `calendar` e `backlog`
message-password_malformed = una password o un indirizzo privato non possono essere vuoti, né superare 8 KiB
message-source_not_exactly_one = una fonte vuole esattamente uno tra `mailbox` e `calendar`
message-backlog_has_no_daily_cap = una coda di lavori non ha un proprio tetto giornaliero; mettine uno al suo progetto
message-no_briefs = non c’è nessun brief da accodare; scrivi ognuno su una riga
message-chat_edit = solo il proprietario può modificare un incarico avviato dalla posta, da un calendario o da un webhook, nell’app
message-chat_source = solo il proprietario può far avviare squadre dalla posta o da un calendario, nell’app
message-cap_in_the_way = { $cause }; aspetta che si liberi spazio, o alzalo con `kedalio caps`
message-cap_raised = alza o toglie un tetto di spesa
message-delivery_not_json = la consegna non è JSON: { $cause }

## Chats

message-chat_may_only_propose = questa connessione può solo leggere e proporre; proponi il lavoro, e deciderà il proprietario
message-chat_local_repository = una chat indica un repository con il suo indirizzo https, come https://forge.example/proprietario/nome; solo il proprietario può aggiungere un percorso locale, nell’app
message-chat_external_engine = il progetto di una chat usa uno di questi motori: { $engines }
message-chat_public_data = i dati di un nuovo progetto sono interni o riservati; aggiungilo così, e abbassa la classe dopo, con la conferma del proprietario
message-chat_protected_branches = un nuovo progetto protegge il ramo di base e quello predefinito; aggiungilo senza `protected`, e cambialo dopo
message-chat_team_without_project = una chat avvia una squadra in un progetto, sugli host di quel progetto
message-chat_webhook = l’indirizzo di un webhook è un segreto, quindi solo il proprietario può aggiungerne uno, nell’app
message-chat_secret = qualcosa in questa chiamata sembra un token o una chiave, quindi non è stato salvato nulla. Toglilo: il proprietario lo salva nel vault, nell’app sotto Sistema, Chiavi e token. Se è stato incollato in una chat, va sostituito

## Hosts

message-unknown_host = non c’è un host «{ $name }»; `kedalio hosts` li elenca
message-server_has_no_host = il server non ha un host su cui far lavorare gli agenti; riavvialo senza --no-host, o aggiungine uno con `kedalio hosts add NOME`
message-required_host_missing = { $cause }
message-on_joined_host = sull’host { $host }: { $cause }
message-host_reports_problem = { $problem }
message-host_lacks_engine = { $engine } non c’è; indica un altro motore
message-host_lacks_account = non c’è { $account ->
    [null] un account
   *[other] un account di nome { $account }
} per { $engine }; salvane uno con `kedalio account add --engine { $engine }`, o avvia l’host con una di queste variabili: { $variables }

## Repositories and forges

message-run_branches_blocked = { $repository } ha un ramo di nome kedalio, che blocca i rami kedalio/… degli agenti; rinominalo
message-repository_empty = { $repository } è vuoto; fai un primo commit sul suo ramo di base { $base }
message-base_branch_missing = { $repository } non ha il ramo di base { $base }; crealo, o scegli come ramo di base di { $project } uno tra: { $others }
message-named_forge_missing = non c’è una forge «{ $forge }»; `kedalio forge add` ne salva una
message-repository_not_on_forge = { $repository } non è sotto { $url }, quindi il token della forge { $forge } non ci arriva; dai a { $project } la forge che ha il suo repository
message-repository_on_no_forge = nessuna forge è salvata per { $repository }; `kedalio forge add` ne salva una
message-repository_on_several_forges = più forge hanno { $repository }; scegline una come forge di { $project }
message-forge_down = la forge { $forge } non risponde su { $url } ({ $cause }); riprova quando è attiva
message-forge_untrusted = il certificato della forge { $forge } non è attendibile; per un’autorità di certificazione privata, salva di nuovo il token con `kedalio forge add { $forge }` e il suo certificato in --ca-file
message-forge_rejects_token = la forge { $forge } non accetta il suo token; creane lì uno nuovo, e salvalo con `kedalio forge add { $forge }`
message-forge_token_lacks = al token della forge { $forge } manca il permesso { $permission }; aggiungilo sulla forge, e salva di nuovo il token con `kedalio forge add { $forge }`
message-forge_rejects_push = il token della forge { $forge } non può fare push: gli serve il permesso { $permission }, e al suo utente l’accesso in scrittura; aggiungili sulla forge, e salva di nuovo il token con `kedalio forge add { $forge }`
message-forge_lacks_repository = la forge { $forge } non ha il repository { $repository }, o lo nasconde al suo token; `kedalio forge repos { $forge }` elenca quelli che mostra
message-forge_redirects = la forge { $forge } reindirizza fuori da { $url }, dove il suo token non la segue; salva la forge e il repository del progetto con i loro indirizzi attuali
message-forge_rate_limited = la forge { $forge } limita le richieste; riprova tra { $seconds } secondi

## OAuth

message-client_not_registered = questo client non è registrato; togli il connettore dal client, e aggiungilo di nuovo
message-grant_invalid = il codice o il token è sconosciuto, usato, scaduto o di un altro client; collegati di nuovo
message-consent_denied = il proprietario non ha autorizzato questo client
message-resource_not_served = i token valgono solo per /mcp all’indirizzo pubblico di questo server; collegati a quell’indirizzo
message-redirects_not_allowed = indica da 1 a 10 indirizzi di ritorno, ciascuno di Claude, di ChatGPT o http su loopback
message-client_name_invalid = client_name è una sola riga, da 1 a 256 byte
message-registration_malformed = il corpo deve essere JSON di al massimo 16 KiB, con un elenco di redirect_uris
message-redirect_not_registered = l’indirizzo di ritorno non è tra quelli registrati da questo client
message-pkce_required = serve PKCE con S256
message-token_form_malformed = il corpo deve essere un modulo, con ogni campo una sola volta
message-response_type_unsupported = response_type deve essere code
message-grant_type_unsupported = grant_type deve essere authorization_code o refresh_token

## Pending changes

message-change_closed = la modifica { $id } { $state ->
    [pending] aspetta il proprietario
    [confirmed] è già fatta
    [declined] è stata rifiutata
    [lapsed] è scaduta; chiedila di nuovo
    [outdated] non farebbe più quello che è stato mostrato; chiedila di nuovo
   *[failed] è stata confermata, ma non è riuscita; chiedila di nuovo
}
message-serious_rule_removed = toglie la regola seria { $rule }
message-branch_unprotected = lascia senza protezione il ramo { $branch }
message-default_branch_unprotected = potrebbe lasciare senza protezione il ramo predefinito, che non è mai stato letto
message-protected_merge = unisce nel ramo protetto { $branch }
message-repository_changed = sposta un progetto su { $repository }
message-data_class_lowered = tratta i dati { $from ->
    [confidential] riservati
   *[internal] interni
} come { $to ->
    [internal] interni
   *[public] pubblici
}
message-provider_changed = invia le conversazioni di un account a { $url }
message-clearance_raised = abilita la chiave di un account ai dati { $to ->
    [internal] interni
   *[confidential] riservati
}
message-project_removed = rimuove un progetto, con le sue protezioni
message-setup_changed = esegue «{ $command }» senza che una regola lo giudichi
message-sandbox_off = spegne una sandbox
message-host_added = aggiunge un host, che riceve i token delle forge
message-network_opened = apre la rete ai programmi di un progetto
message-files_opened = mostra i tuoi file ai programmi di un progetto
message-local_service_added = consente ai programmi di raggiungere { $service }
message-registry_added = consente ai programmi di scaricare da { $url }
message-variable_set = imposta la variabile { $name }, che può eseguire codice o indicare un host di pacchetti
message-secret_set = imposta il segreto { $name }, che può eseguire codice nel comando di preparazione
message-sandbox_widened = allarga la sandbox con { $rule }
message-passkey_added = aggiunge una passkey
message-passkey_removed = rimuove una passkey
message-allowed = consente { $rule }
message-restriction_removed = toglie la restrizione { $rule }
message-exception_made = introduce l’eccezione { $rule }
message-mcp_server_name_invalid = dai a un server MCP un nome di al più 64 lettere, cifre, trattini e trattini bassi singoli, diverso da kedalio
message-mcp_server_invalid = il server MCP { $name } vuole un comando oppure un indirizzo http o sse, in al più 16 KiB
message-mcp_server_has_secret = la definizione del server MCP { $name } sembra contenere un segreto; salvalo con `kedalio project secret set NAME`, e scrivi al suo posto ${"{"}NAME{"}"}
message-mcp_server_set = avvia il server MCP { $name } per gli agenti di un progetto
message-check_changed = verifica il lavoro delle squadre con «{ $command }» senza che una regola lo giudichi
message-check_removed = lascia il lavoro delle squadre senza verifica
