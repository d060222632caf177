## Refusals

message-unknown_run = l’agente { $run } non esiste
message-unknown_request = la richiesta { $request } non esiste
message-unknown_follow_up = il seguito { $follow_up } non esiste
message-unknown_price = non si conosce il prezzo del modello { $model }, quindi il suo costo non si può contare; indica un altro modello
message-follow_up_limit = questa squadra ha programmato { $max } seguiti in 24 ore, che è il suo limite
message-follow_up_closed = { $follow_up } è già { $state ->
        [queued] in coda
        [started] avviato
        [missed] mancato
       *[cancelled] annullato
    }; per terminare un agente al lavoro, fermalo
message-limit_reached = si supererebbe il limite di { core-limit } di { $run } (margine: { $left }); { $limit ->
        [depth] fai il lavoro a questo livello
        [concurrent] aspetta che un agente finisca
        [agents] un agente ne avvia altri solo se il suo `agents` è maggiore di 1
        [deadline] indica una scadenza più vicina, o falla prorogare dal proprietario
        [tokens] fallo riprendere dal proprietario
       *[cost] chiedi meno, o aumenta il suo budget
    }
message-too_little_to_resume = { $run } finirebbe di nuovo il budget prima della prossima chiamata; aggiungi almeno { $least } $
message-share_too_small = { $share } $ non bastano per una prima chiamata a { $model }, che richiede { $needs } $; dagli di più, o indica un modello più economico
message-needs_passkey = { $request } è seria: consentirla richiede la passkey del proprietario, e vale una volta sola; si può negare
message-key_reused = la chiave o l’id «{ $key }» è già in uso con un altro contenuto; scegline un altro
message-run_ended = { $run } è terminato: { $outcome ->
        [failed] fallito
        [stopped] fermato
        [out_of_budget] budget esaurito
        [expired] scaduto
        [lost] host perso
       *[done] fatto
    }
message-not_ending = { $run } non è terminato, quindi il suo host non può rilasciarlo
message-not_resumable = { $run } non si può riprendere: si può solo con un agente fallito, senza budget, scaduto o perso
message-request_closed = { $request } è già { $state ->
        [allowed] consentita
        [denied] negata
        [withdrawn] ritirata
       *[unanswered] chiusa senza risposta
    }, e vale la prima risposta
message-too_many_requests = { $run } ha già { $max } richieste in attesa, che è il limite; riprova quando ne ha meno
message-too_many_unread = { $run } ha già { $max } messaggi da leggere, che è il limite; riprova quando ne ha meno
message-assignment_closed = l’incarico { $assignment } è chiuso per sempre; aggiungine uno nuovo
message-queue_full = { $max } esecuzioni di { $assignment } sono in attesa, che è il limite; riprova più tardi
message-not_startable = l’esecuzione { $firing } non può partire: aspetta il suo turno, o non è più in attesa

core-limit = { $limit ->
    [depth] profondità
    [concurrent] agenti contemporanei
    [agents] agenti
    [deadline] tempo
    [tokens] token
   *[cost] spesa
}

## What is left under a limit

message-money_left = { $amount } $
message-levels_left = { $count ->
    [one] 1 livello
   *[other] { $count } livelli
}
message-agents_left = { $count ->
    [one] 1 agente
   *[other] { $count } agenti
}
message-slot_ceiling = un tetto di { $count }
message-no_slot_left = nessun posto libero
message-seconds_left = { $seconds } s
message-no_time_left = tempo esaurito

## Missing authority

message-outside_subtree = un agente raggiunge solo sé stesso e gli agenti sotto di lui
message-not_ancestor = solo il proprietario o un agente sopra di lui può fare questo a un agente
message-only_owner_extends = solo il proprietario può prorogare una scadenza
message-only_holder_answers = a una richiesta risponde solo chi l’ha in carico, o il proprietario
message-only_holder_passes_up = solo l’agente che ha in carico una richiesta può passarla più in alto
message-only_host_acts = per un agente su un host parla solo il suo host
message-other_hosts_run = questo agente non è per questo host
message-claim_first = prima un host deve prendere in carico l’agente
message-unclaimed_run = un agente che nessun host ha preso in carico non fa chiamate
message-no_own_branch = un agente esterno non ha un ramo suo

## Engines, accounts and models

message-engine_not_listed = quel motore, account o modello non è nell’elenco del progetto; scegli tra: { $choices }
message-engine_unavailable = { $problem }
message-unmetered_child = un agente a consumo non può avviarne uno non a consumo ({ $config }); indica un account a consumo
message-account_not_cleared = i dati del progetto sono { core-class }, e l’account { $account } è abilitato solo per dati { core-cleared }
message-host_account_not_cleared = i dati del progetto sono { core-class }, e l’account del suo host è abilitato solo per dati { core-cleared }

core-class = { $class ->
    [confidential] riservati
   *[internal] interni
}
core-cleared = { $cleared ->
    [public] pubblici
   *[internal] interni
}

## Texts and names

message-text_too_long = { $what } supera il limite di { $max } KiB
message-text_empty = manca { $what }; scrivi cosa c’è da fare
message-bad_name = { $what } deve avere da 1 a { $max } byte, senza caratteri di controllo
message-input_too_deep = l’input della chiamata supera il limite di { $max } livelli di annidamento; appiattiscilo

message-brief = il brief
message-message_text = il messaggio
message-summary = il riepilogo
message-note = la nota
message-question = la domanda
message-answer_text = la risposta
message-bad_choices = una domanda ha al massimo { $max } scelte, ognuna di una riga da 1 a { $length } byte
message-still_live = { $run } non ha finito, quindi gli si può scrivere un messaggio
message-host_problem = il problema
message-key = la chiave
message-id = l’id
message-call_id = l’id della chiamata
message-event_id = l’id dell’evento
message-issue_label = l’etichetta
message-name = il nome
message-branch_name = il nome del ramo
message-host_name = il nome dell’host
message-project_name = il nome del progetto
message-model_name = il nome di un modello
message-account_or_model_name = il nome di un account o di un modello
message-account_model_or_host_name = il nome di un account, di un modello o di un host
message-token_name = il nome del token
message-agent_name = il nome dell’agente
message-passkey_name = il nome della passkey
message-device_name = il nome del dispositivo

message-bad_branch = { $text } non è un nome valido per un ramo git; scrivine uno come main
message-bad_connection_host = { $text } non è un host; scrivi un nome in minuscolo, come example.com, o un indirizzo IPv4
message-no_project_rule = nessuna regola allow di un progetto può coprire la chiamata di { $request }; consentila una volta o per la sessione
message-bad_folder = { $text } non è una cartella di un repository; scrivi il suo percorso dalla radice, come apps/web
message-bad_commit = { $text } non è un commit; indica il suo hash completo, come lo stampa `git rev-parse`
message-short_ref = scrivi { $text } per esteso, come in refs/heads/main
message-too_many_refs = fai il push di al massimo { $max } ref alla volta
message-bad_team_id = { $text } non è l’id di una squadra, che ha fino a 64 lettere minuscole e cifre
message-bad_run_id = { $text } non è l’id di un agente, come k3f9x2abcd-1
message-bad_request_id = { $text } non è l’id di una richiesta, come k3f9x2abcd-q1
message-bad_follow_up_id = { $text } non è l’id di un seguito, come k3f9x2abcd-f1
message-bad_assignment_id = { $text } non è il nome di un incarico, che ha fino a 64 lettere minuscole, cifre e trattini, come test-notturni
message-reserved_assignment_id = un incarico non può chiamarsi new; scegli un altro nome
message-bad_engine = { $text } non è un motore; scrivi uno tra { $names }
message-bad_language = Kedalio non parla { $text }; scrivi en o it

## Money

message-amount_negative = { $text } non è un importo: non può essere negativo; scrivi dei dollari, come 10 o 10,50
message-amount_not_digits = { $text } non è un importo: scrivi i dollari in cifre, come 10 o 10,50
message-amount_too_precise = { $text } non è un importo: scrivi al massimo nove decimali
message-amount_overflows = { $text } non è un importo: è davvero troppo grande
message-amount_ambiguous = { $text } può indicare due importi; scrivi { $whole }{ $fraction } o { $whole }.{ $fraction }
message-amount_too_large = { $what } può essere al massimo { $max } $
message-rate_too_high = una tariffa è in dollari per milione di token, e può essere al massimo { $max } $
message-zero_context_window = una finestra di contesto è un numero di token, come 200000
message-zero_budget = la spesa di un budget deve essere maggiore di zero, come 10,00
message-tokens_out_of_range = il limite di token deve andare da 1 a { $max }
message-tokens_of_child = il limite di token vale per tutta la squadra, quindi un agente figlio non ne ha uno suo
message-budget_count_out_of_range = il limite di { core-limit } di un budget deve andare da 1 a { $max }; conta anche l’agente stesso

message-budget_cost = la spesa di un budget
message-hold_amount = un importo riservato
message-spent_cost = un costo
message-needed_amount = quello che serve a un agente

## Durations, dates and zones

message-bad_duration = la durata { $text } non si capisce; scrivila come 90s, 5m, 1h30m o 7d
message-duration_too_short = la durata { $text } è troppo breve; scrivi 1s o più
message-duration_too_long = la durata { $text } supera il limite di 30 giorni; scrivi 30d o meno
message-bad_time_of_day = { $text } non è un orario; scrivilo come 07:00
message-bad_zone = il fuso orario { $text } non esiste; scrivine uno come Europe/Rome, America/New_York o UTC
message-misspelled_zone = il fuso orario { $text } non esiste; intendevi { $zone }?

message-bad_date = la data { $text } { $error }
message-date_malformed = non si capisce; scrivila come 2026-11-03T09:00, 09:00 o +2h
message-date_lacks_time = non ha un orario; scrivila come { $date }T09:00
message-date_bad_time = non ha un orario tra 00:00 e 23:59; scrivila come { $date }T09:00
message-date_bad_offset = ha uno scarto da UTC che non si capisce; scrivi Z o uno come +01:00
message-date_not_in_calendar = non è nel calendario; scrivi anno-mese-giorno, come 2026-11-03
message-date_year_last = ha l’anno in fondo; scrivi prima l’anno, come { $date }T09:00
message-date_order_unknown = è ambigua; scrivi anno-mese-giorno, come 2026-11-03T09:00
message-date_day_or_month = è ambigua: giorno e mese si possono scambiare; scrivi prima l’anno, come { $one }T09:00 o { $other }T09:00
message-date_past = è nel passato: adesso è { $now }; indicane una successiva
message-date_repeated = è ambigua: il cambio dell’ora ripete quell’orario; scrivi { $first } per il primo o { $second } per il secondo
message-date_skipped = non esiste: il cambio dell’ora salta { $time }; indica un orario precedente o successivo

## Schedules

message-bad_schedule = { $text } non è una pianificazione: { $error }
message-schedule_too_long = supera il limite di { $max } byte
message-schedule_bad_shorthand = questa abbreviazione non esiste; scrivine una tra { $names }
message-schedule_field_count = { $count ->
        [0] è vuota
        [one] ha 1 campo
       *[other] ha { $count } campi
    }; scrivine cinque (minuto, ora, giorno del mese, mese, giorno della settimana), come "0 8 * * 1-5"
message-schedule_bad_field = il campo «{ $field }» { $text } { $error }
message-schedule_impossible_day = non arriva mai, perché nessuno dei suoi mesi ha il giorno { $day }; indica un giorno precedente o un altro mese

message-minute = minuto
message-hour = ora
message-day_of_month = giorno del mese
message-month = mese
message-day_of_week = giorno della settimana

message-cron_out_of_range = è fuori intervallo; scrivi da { $min } a { $max }
message-cron_zero_step = ha un passo di 0; scrivi 1 o più
message-cron_extra_comma = ha una virgola di troppo; toglila
message-cron_reversed = va all’indietro; scrivilo come due intervalli, per esempio { $ranges }
message-cron_malformed = non si capisce; scrivi *, un valore da { $min } a { $max }, un intervallo (1-5), un elenco (1,3) o un passo (*/2)

## Teams and assignments

message-external_team_with_host = una squadra esterna non gira su nessun host; non indicarlo
message-hosted_run_with_context = è l’host a dare il contesto ai suoi agenti; non indicare `context`
message-child_changes_guards = un agente figlio mantiene home, runs_root e host_token del padre; non indicarli
message-worktree_outside_root = { core-own-worktree }: mettila in una cartella sotto runs_root
message-worktree_too_far = { core-own-worktree }: mettila in una cartella non nascosta vicino a quella del padre, o imposta runs_root
message-worktree_overlaps = { core-own-worktree }: questa si sovrappone a quella di un altro agente
message-worktree_has_secrets = { core-own-worktree }: questa contiene la cartella home o il token dell’host
message-bad_finish_outcome = un agente finisce come done, failed o out_of_budget
message-empty_extension = indica un importo da aggiungere, o una nuova scadenza
message-deadline_shortened = la scadenza di { $run } è già più avanti, a { $deadline }; si può solo prorogare
message-follow_up_in_past = { $at } è già passato; indica un momento successivo
message-follow_up_too_far = un seguito può essere al massimo tra 30 giorni, e { $at } è oltre; indica un momento più vicino
message-plan_too_long = il brief, con quello che produce, supera il limite di { $max } KiB
message-daily_cap_too_low = un tetto giornaliero di { $cap } $ è sotto i { $cost } $ che una squadra può costare, quindi non partirebbe nulla; alza il tetto, o abbassa il budget
message-schedule_never_due = la pianificazione "{ $cron }" non arriva mai in { $zone }: i cambi dell’ora saltano tutti i suoi orari, o prima finisce il calendario; indica un’altra ora
message-due_date_in_past = la data { $at } è nel passato; indicane una successiva
message-assignment_cycle = sarebbe un ciclo, le cui squadre si avviano a vicenda senza fine: { $cycle }; dai a uno di questi incarichi una pianificazione, una data o un altro evento
message-other_assignments_team = { $assignment } non ha avviato { $team }

core-own-worktree = la cartella di lavoro di un agente figlio deve essere nuova e solo sua

## Damaged logs and snapshots

message-no_creation_event = gli eventi di un incarico iniziano con la sua creazione
message-no_start_event = gli eventi non iniziano con l’avvio di una squadra
message-event_out_of_order = un evento manca o è fuori ordine
message-events_inconsistent = un evento manca o è fuori ordine: { $error }
message-bad_run_count = una squadra ha da 1 a { $max } agenti
message-inconsistent_run = la squadra contraddice { $part } di { $run }
message-inconsistent_request = la squadra contraddice la richiesta { $request }
message-inconsistent_follow_up = la squadra contraddice il seguito { $follow_up }
message-inconsistent_pending = le richieste in attesa sono sbagliate

message-run_name = il nome
message-run_budget = il budget
message-run_phase = lo stato
message-run_context = il contesto
message-run_ledger = i conti
message-run_follow_ups = i seguiti
message-run_totals = i totali
message-run_inbox = i messaggi
message-run_memory = la memoria

message-edits_await_answer = modifica { $paths }, e il push avviene quando la richiesta { $request } è consentita
message-edits_denied_by_answer = modifica { $paths }, e la richiesta { $request } è stata negata
message-edits_denied_by_rules = modifica { $paths }, e le regole lo negano: { $rules }
message-secret_in_file = il valore del segreto { $secret } è nel file { $path }
message-secret_in_name = il valore del segreto { $secret } è nel nome { $name }
message-secret_in_message = il valore del segreto { $secret } è nel messaggio o nell’autore di { $object }
message-findings_to_mend = { $findings }
message-findings_await_answer = { $findings }, e il push avviene se la richiesta { $request } è consentita
message-findings_denied = { $findings }, e la richiesta { $request } è stata negata
message-likely_secret_in_file = { $path }:{ $line } sembra contenere un segreto ({ $rule })
message-likely_secret_in_message = il messaggio di { $object } sembra contenere un segreto ({ $rule })
message-unfiltered_file = { $path } non è passato per il filtro { $filter } di git
message-unknown_submodule_commit = il sottomodulo { $path } è a { $commit }, che non risulta nel suo repository
message-not_done = { $run } non ha finito, quindi non si può rimandare al lavoro
message-rework_limit = questa squadra è stata rimandata al lavoro { $max } volte, che è il limite
message-only_team_starts_check = un agente non può parlare per la verifica della sua squadra
message-external_team_with_check = una squadra esterna non ha un host che esegua una verifica o faccia push del suo lavoro; togli la verifica e la pull request
message-bad_check_command = una verifica è un comando di al massimo { $max } KiB, senza NUL
message-check_command = la verifica
message-check_output = l’output della verifica

## Caps and backlogs

message-cap_reached = questo supererebbe { $cap }
message-cap_leaves_too_little = { $cap } lascia meno dei { $needs } $ che servono alla prima chiamata di una nuova squadra
message-overall_daily = il tetto giornaliero di { $amount } $ su tutte le squadre
message-overall_monthly = il tetto mensile di { $amount } $ su tutte le squadre
message-project_daily = il tetto giornaliero di { $amount } $ su { $project }
message-project_monthly = il tetto mensile di { $amount } $ su { $project }
message-not_waiting = in quella coda non aspetta niente con il numero { $firing }
message-backlog_takes_briefs = una coda di lavori avvia squadre solo per i brief che vi sono accodati
message-briefs_need_backlog = i brief si possono accodare solo in una coda di lavori
message-backlog_stays_one = una coda di lavori non può diventare un altro tipo di incarico né passare a un altro progetto, e nessun altro tipo può diventare una coda
message-at_once_out_of_range = in una coda di lavori possono lavorare insieme da 1 a { $max } squadre
