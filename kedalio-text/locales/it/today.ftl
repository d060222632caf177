today-nothing-waits = Niente aspetta te.
today-idle = Nessuna squadra al lavoro
today-idle-advice = Avviane una con Nuova squadra, o lascia che la avvii un incarico.
