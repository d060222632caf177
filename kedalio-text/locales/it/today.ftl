today-nothing-waits = Niente aspetta te.
today-dismiss = Archivia
today-dismiss-all = Archivia queste { $count } squadre
today-pull-not-opened = La sua pull request non si può aprire
today-pull-unreadable = La sua pull request non si può seguire
today-pull-needs-work = La sua pull request richiede lavoro, e non restano giri o denaro
today-idle = Nessuna squadra al lavoro
today-idle-advice = Avviane una con Nuova squadra, o lascia che la avvii un incarico.
