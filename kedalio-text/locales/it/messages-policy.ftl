## Why a call got its verdict. $list is the name of a list of rules, such as "ask".

message-matches_rule = corrisponde { $owner ->
    [true] alla tua regola
   *[false] alla regola
} { $list }
message-may_match_rule = in esecuzione potrebbe corrispondere { $owner ->
    [true] alla tua regola
   *[false] alla regola
} { $list }
message-no_rule = nessuna regola lo copre
message-no_rule_for_variable = nessuna regola permette di impostare { $variable }
message-no_rule_for_file = nessuna regola lo copre
message-no_rule_for_push = nessuna regola lo copre: fa più che spostare il branch dell’agente
message-no_rule_for_unknown_file = nessuna regola lo copre: il percorso si conosce solo in esecuzione
message-baseline = ogni agente può farlo
message-accept_edits = lo copre la modalità acceptEdits
message-file_of_command = è nel worktree, quindi segue il suo comando
message-inner_command = segue il comando che lo esegue
message-needs_no_rule = non serve una regola
message-more_parts = altre parti con questo esito non sono elencate: { $count }
message-protected_branch = fa un push sul ramo protetto { $branch }
message-may_push_protected_branch = potrebbe fare un push su un ramo protetto; indica per esteso il remoto e il ramo
message-pushes_all_refs = fa il push di tutti i rami o i tag
message-may_delete_worktree = potrebbe cancellare tutto il worktree, o di più
message-disables_sandbox = spegne una sandbox o i suoi permessi
message-uses_host_token = usa il token dell’host
message-touches_host_token = tocca il token dell’host
message-may_touch_host_token = potrebbe toccare il token dell’host
message-touches_other_run = tocca i file di un altro run
message-may_touch_other_run = potrebbe toccare i file di un altro run; indica il percorso per esteso
message-opens_restricted_file = una ricerca o una copia aprirebbe questo file, nominato da una regola { $list }; va escluso
message-protected_path = scrive in un percorso protetto, che nessuna regola allow copre
message-engine_never_asks = è rifiutata, perché { $engine } non chiede mai
message-recently_denied = è appena stata negata nella richiesta { $request }{ $note ->
    [null] { "" }
   *[other] : { $note }
}
message-allowed_for_session = è consentita per la sessione dalla richiesta { $request }
message-allowed_once = è consentita una volta dalla richiesta { $request }
message-opens_host = un programma ha provato a connettersi a questo host; una volta consentito, i programmi dell’agente potranno inviarvi qualsiasi cosa
message-no_outside_network = è rifiutata, perché { $engine } non ha una rete esterna
message-already_asked = non è stata consentita nella richiesta { $request }{ $note ->
    [null] { "" }
   *[other] : { $note }
}
message-too_many_hosts = è rifiutata senza una richiesta, perché l’agente ha chiesto troppi host

## Why a call's text does not tell what it will do

message-shell_syntax = non è un comando di shell valido
message-nul_character = contiene un carattere NUL
message-dynamic_program = il programma che esegue si conosce solo in esecuzione
message-dynamic_script = lo script che esegue si conosce solo in esecuzione
message-dynamic_git_command = il suo comando git si conosce solo in esecuzione
message-runs_command_output = esegue ciò che stampa un altro comando
message-runs_script_from_input = esegue uno script che legge in esecuzione
message-may_change_command = un testo noto solo in esecuzione potrebbe cambiare il comando che esegue
message-may_add_command = un testo noto solo in esecuzione potrebbe aggiungervi un comando
message-may_disable_sandbox = un testo noto solo in esecuzione potrebbe spegnere la sandbox dell’agente
message-may_push_all_refs = un testo noto solo in esecuzione potrebbe causare il push di tutti i rami o i tag
message-redefines_command = cambia il significato del nome di un comando
message-changes_later_commands = cambia il significato dei comandi successivi
message-command_in_assigned_name = imposta una variabile il cui nome potrebbe contenere un comando
message-command_in_tested_name = controlla una variabile il cui nome potrebbe contenere un comando
message-command_in_declaration = dichiara una variabile il cui valore potrebbe contenere un comando
message-command_in_array = dichiara un array da un testo che potrebbe contenere un comando
message-command_in_arithmetic = fa calcoli su un testo che potrebbe contenere un comando
message-command_in_expansion = espande un testo che potrebbe contenere un comando
message-command_in_redirection = bash espande due volte il nome dopo `>&`, che quindi potrebbe contenere un comando
message-expansion_in_braces = le sue graffe formano un’espansione
message-recursive_function = chiama una funzione che chiama sé stessa
message-too_many_expansions = si espande in più di quanto si possa seguire
message-too_many_functions = definisce più funzioni di quante se ne possano seguire
message-too_many_links = crea più collegamenti di quanti se ne possano seguire
message-patch_without_file = la patch non nomina alcun file
message-url_without_host = il suo URL non ha un host

## Calls that cannot be judged

message-call_too_long = `{ $field }` supera 1 MiB; metti il testo in un file e indica il file
message-call_too_deep = il comando ha più di 64 livelli annidati; dividilo in comandi più semplici
message-missing_input = una chiamata a { $tool } deve avere `{ $field }` nel suo input, come stringa
message-relative_path = nel contesto `{ $field }` è «{ $path }»; indica un percorso assoluto, che inizia con `/`

## Rules that do not load, or grant nothing

message-policy_error = { $position ->
    [null] { $message }
   *[other] { $message } ({ $position })
}; { $hint }
message-settings_position = riga { $line }, colonna { $column }
message-ignored_allow_rule = la regola allow `{ $rule }` { $fault } e viene ignorata; { $hint }
message-ignored_mode = la modalità { $mode } non concede nulla; scrivi delle regole allow
message-ignored_settings_key = la chiave `{ $key }` qui non ha significato e viene ignorata
message-faulty_rule = la regola { $list } `{ $rule }` { $fault }
message-settings_not_json = le impostazioni non sono JSON: { $error }
message-settings_merge_conflict = le impostazioni contengono il marcatore di un conflitto di merge
message-permissions_not_object = i permessi non sono un oggetto
message-rules_not_strings = `{ $key }` non è un elenco di stringhe
message-baseline_not_boolean = `baseline` non è né true né false
message-unknown_rule_list = non esiste un elenco di regole `{ $key }`
message-nested_rule_lists = le regole sotto `{ $key }` verrebbero ignorate
message-unknown_restrictions_key = le regole del proprietario non hanno la chiave «{ $key }»
message-allow_in_restrictions = le regole del proprietario limitano ogni catena, quindi non hanno un elenco `allow`
message-bypass_permissions_mode = con la modalità bypassPermissions Claude Code esegue tutto ciò che nessuna regola limita

## What is wrong with one rule. Each follows the rule's name in a sentence.

message-stray_blanks = ha degli spazi di troppo
message-names_no_tool = non nomina alcuno strumento
message-names_no_host = non nomina alcun host
message-empty_pattern = ha un pattern vuoto
message-several_patterns = contiene più pattern
message-text_after_pattern = ha del testo dopo la `)`
message-unclosed_pattern = non viene mai chiusa
message-quoted_command = mette tra virgolette un intero comando
message-parent_or_variable_in_path = contiene un `..` o una variabile
message-too_many_patterns = si espande in troppi pattern
message-climbs_out_of_start = risale oltre il suo punto di partenza
message-pattern_too_deep = è troppo profonda
message-wildcard_in_tool_name = ha un carattere jolly nel nome dello strumento
message-wildcard_tool_with_pattern = ha sia un nome con un carattere jolly sia un pattern
message-unsupported_pattern = ha un pattern che il suo strumento non accetta
message-matches_nothing = non corrisponde a nulla
message-single_leading_slash = inizia con una sola `/`, che per Claude Code non è la radice del file system
message-names_protected_path = nomina un percorso protetto, che nessuna regola allow copre
message-names_program_as_tool = nomina uno strumento, quindi non ferma il programma con quel nome
message-script_fragment = è un pezzo di uno script, non un comando
message-wildcard_across_commands = ha un carattere jolly su più comandi, che sono confrontati uno per uno
message-star_before_prefix_mark = finisce con `:*`, che rende l’altro `*` un semplice asterisco
message-ignored_by_claude_code = vale in Kedalio, ma Claude Code la ignora
message-allows_every_command = consente ogni comando
message-allows_any_script = lascia eseguire qualsiasi codice, perché non nomina uno script
message-allows_any_program = lascia eseguire qualsiasi codice, come in `{ $example }`
message-covers_home_folder = copre tutta la tua cartella home, con le sue chiavi e i suoi token
message-repeats_rule = è già { $location }
message-overridden_by_rule = non ha effetto: vince sempre la regola { $list } `{ $other }` { $location }
message-covered_by_rule = non aggiunge nulla a `{ $other }` { $location }
message-in_same_file = alla riga { $line }
message-in_other_file = alla riga { $line } di { $file }

## How to mend rules

message-write_instead = scrivi `{ $text }`
message-write_one_rule = scrivi `{ $text }`, e una sola regola per stringa
message-spell_tool = si scrive `{ $tool }`
message-check_json_syntax = cerca qui, o poco prima, una virgoletta, una virgola o una parentesi che manca
message-finish_settings_merge = completa il merge: tieni le righe che vuoi ed elimina i marcatori
message-write_permissions_object = scrivili come `{ "{" }"allow": [], "deny": []{ "}" }`
message-write_baseline_false = scrivi `"baseline": false`, oppure toglilo
message-name_known_list = chiamalo `allow`, `ask`, `serious` o `deny`
message-use_restrictive_list = usa `ask`, `serious` o `deny`
message-unnest_lists = indica gli elenchi direttamente, o in un file di impostazioni sotto `permissions`
message-allow_in_delegation = metti le regole allow nella delega di un progetto o di una squadra
message-write_tool_name = scrivi il nome di uno strumento, come `WebSearch`, o `Bash(…)` per un comando
message-write_tool_or_pattern = scrivi `{ $tool }` per ogni uso dello strumento, oppure indica un pattern
message-write_tool_or_input_test = scrivi solo `{ $tool }`, oppure controlla un input con `{ $tool }(nome:valore)`
message-write_domain = scrivila come `WebFetch(domain:example.com)`
message-split_patterns = dai a ciascuno una sua regola
message-split_commands = dai a ogni comando una sua regola
message-remove_quotes = togli le virgolette
message-anchor_path = inizia con `/` per il worktree, `~/` per la home o `//` per la radice
message-anchor_path_at_root = indica il percorso a partire da `//`
message-use_fewer_braces = usa meno graffe
message-name_parent_folder = indica una cartella più in alto
message-name_excepted_path = indica un percorso dopo il `!`
message-name_each_tool = nomina ogni strumento, o quelli di un server con `mcp__server__*`
message-name_one_tool = nomina un solo strumento
message-name_skill = nomina solo la skill, oppure termina con ` *`
message-name_commands_in_full = indica i comandi per esteso
message-name_needed_folders = indica le cartelle che servono
message-remove_rule = toglila
message-remove_unused_pattern = toglila, perché il suo strumento non accetta pattern
message-remove_protected_path_rule = toglila; una modifica del genere viene sempre chiesta
message-replace_script_with_commands = toglila, e consenti ogni comando che lo script esegue
message-replace_mode_with_rules = toglila, e scrivi delle regole allow
message-remove_or_narrow = toglila, oppure restringi `{ $other }`
message-remove_or_narrow_other = toglila, oppure restringi l’altra
message-keep_one_rule = tienine una sola, a meno che i file servano a persone o progetti diversi
