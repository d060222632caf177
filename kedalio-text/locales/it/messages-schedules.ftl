## Schedules in words

message-words_unknown = la parola { $word } è sconosciuta; scrivila come "ogni giorno feriale alle 8", o in cron, come "0 8 * * 1-5"
message-words_misplaced = { $word } in quel punto non si capisce; scrivila come "ogni giorno feriale alle 8" o "ogni ora dalle 9 alle 17"
message-words_one_date = indica una sola data, e una pianificazione si ripete senza inizio né fine; indicala come data, o scrivila come "ogni giorno alle 9"
message-words_no_frequency = non dice ogni quanto; scrivila come "ogni giorno alle 9" o "ogni ora dalle 9 alle 17"
message-words_count = dice quante volte, ma non quando; indica gli orari o i giorni, come "ogni giorno alle 8 e alle 20"
message-words_several = unisce orari o giorni che non stanno in una sola pianificazione; aggiungi un incarico per ciascuno

message-words_seconds = una pianificazione non conta i secondi; scrivi "ogni minuto" o un intervallo più lungo
message-words_uneven_interval = una pianificazione ricomincia a ogni ora e a ogni giorno, quindi non può tenere quell’intervallo; scrivi ogni 1, 2, 3, 4, 5, 6, 10, 12, 15, 20 o 30 minuti, oppure ogni 1, 2, 3, 4, 6, 8 o 12 ore
message-words_uneven_times = una pianificazione ha gli stessi minuti in ognuna delle sue ore; scrivi orari come "alle 8:30 e alle 9:30", o aggiungi un incarico per ciascuno
message-words_uneven_end = una pianificazione ha gli stessi minuti in ognuna delle sue ore, anche nell’ultima; falla finire alle { $earlier } o alle { $later }
message-words_interval_and_time = ha sia un intervallo sia un orario; scrivila come "ogni ora dalle 9 alle 17" o "ogni ora al minuto 30"
message-words_cannot_follow_clock = può seguire l’orologio solo una pianificazione che ha il minuto 0 o l’ora 0; togli quelle parole
message-words_bad_time = { $time } non è un orario di quella parte del giorno; scrivine uno tra 00:00 e 23:59
message-words_bad_number = il campo «{ $field }» è fuori intervallo o va all’indietro; scrivi da { $min } a { $max }
message-words_bare_number = { $number } può essere un’ora, un giorno o un intervallo; scrivi per esempio "alle 9", "il 9 del mese" o "ogni 10 minuti"
message-words_half_of_day = può voler dire { $early } o { $late }; scrivi «di mattina», «di pomeriggio» o «di sera» dopo ogni orario
message-words_hour_or_minute = può voler dire un orario o due; scrivi i minuti dopo i due punti per uno, come 8:20, oppure "alle { $hour } e alle { $number }" per due
message-words_which_day_of_night = dopo mezzanotte può voler dire quel giorno o il successivo; indica il giorno in cui cade ogni orario, come "martedì alle 02:00"

message-words_uneven_days = una pianificazione segue il calendario, quindi non può contare giorni, settimane o anni, e conta i mesi solo per 2, 3, 4 o 6; indica i giorni, come "ogni lunedì" o "il 1 e il 15 del mese"
message-words_last_day = una pianificazione non può contare dalla fine del mese; scrivi "il 28 del mese" o "il primo del mese"
message-words_which_day = non dice quale giorno; scrivila come "ogni lunedì", "il 1 di ogni mese" o "il primo lunedì del mese"
message-words_day_and_weekday = può voler dire uno dei due giorni o entrambi; scrivi "il 1 del mese e ogni lunedì" per uno dei due, o "il 1 del mese, se è lunedì" per entrambi
message-words_weekday_of_month = una pianificazione può legare un giorno della settimana al mese solo nella prima settimana, o per la domenica; scrivi "il primo lunedì del mese" o "il 15 del mese"

## Dates in words

message-date_unknown_word = ha la parola sconosciuta { $word }; scrivila come domani alle 9, 2026-11-03T09:00, 09:00 o +2h
message-date_unclear = non si capisce: { $error }
message-date_other_weekday = indica un giorno della settimana che non è quello del { $date }; toglilo, o correggi la data
