## When an assignment falls due. The core words schedules.

when-once = Una volta, il { $date } alle { $time }
when-label = Quando un’issue riceve l’etichetta «{ $label }»
when-webhook = Quando il suo webhook viene chiamato
when-after = Quando una squadra di { $after } finisce
when-after-outcomes = Quando una squadra di { $after } finisce come { $outcomes }
when-mail = Quando { $mailbox } riceve posta da { $from }
when-mail-subject = Quando { $mailbox } riceve posta da { $from } con «{ $subject }» nell’oggetto
when-calendar-event = ogni evento di { $calendar }
when-calendar-titled = ogni evento di { $calendar } con «{ $title }» nel titolo
when-calendar = A { $event }
when-calendar-before = { $length } prima di { $event }
when-calendar-after = { $length } dopo l’inizio di { $event }
when-backlog = Una coda di lavori, { $count ->
    [one] una squadra alla volta
   *[other] { $count } squadre alla volta
}
when-outcome = { $outcome ->
    [done] completata
    [stopped] fermata
    [out_of_budget] senza budget
    [expired] scaduta
    [lost] persa
   *[failed] fallita
}
when-skipped = Il cambio dell’ora salta { $time }: scatta subito dopo il cambio.
when-repeated = Il cambio dell’ora ripete { $time }: scatta solo la prima volta.
