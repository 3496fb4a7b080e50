# Spellings of cell values, in lower case.
blank: ["", na, n/a, n.a., n.a, "#n/a", "#na", <na>, nan, nat, "null", (null), <null>, '\n', "-", "--", "---", "–", "—", "?", ".",
  (blank), (empty), 0000-00-00, "#value!", "#div/0!", "#ref!", "#null!", "#num!", "#name?"]
# These can be real categories, so they are blank only among numbers, dates and labels.
unknown: [none, never, nil, unknown, missing, not available, not applicable, not known, no data, undefined, tbd, k.a., s.o., n.d., n/d, s/d,
  unbekannt, inconnu, desconocido, inf, -inf, infinity, -infinity]
# Beside one of these, NA is North America.
world_regions: [emea, apac, latam, eu, apj, anz, mea]
"yes": ["yes", "y", "true", true., t, "1", "1.0", "on", x, j, ja, oui, si, sí, sim, wahr, vrai, verdadero, verdadeiro, vero, waar, ano, tak, evet, да]
"no": ["no", "n", "false", false., f, "0", "0.0", "off", nein, non, não, nee, falsch, faux, falso, onwaar, ne, nie, hayır, нет]
# In a category that holds both of a pair, or nothing else, an initial is one value with its word.
initials: [{"y": "yes", "n": "no"}, {m: male, f: female}]
# What a closed account shows in place of a value.
void: [none, closed, inactive, cancelled, canceled, terminated, unassigned, unknown, deleted, disabled, void, expired, not applicable]
currency_signs: $€£¥₹₽₩₺₪₫₦₱฿円元원
currency_codes: [usd, cad, eur, gbp, chf, aud, nzd, jpy, cny, inr, rs, czk, kč, pln, zł, sek, nok, dkk, kr, huf, brl, mxn, zar, sgd, hkd, aed, ron, lei, tl, руб]
currency_names: {$: [usd, cad, aud, nzd, sgd, hkd, mxn], us$: [usd], ca$: [cad], c$: [cad], a$: [aud], au$: [aud], nz$: [nzd], hk$: [hkd], s$: [sgd], r$: [brl],
  €: [eur], £: [gbp], ¥: [jpy, cny], 円: [jpy], 元: [cny], ₹: [inr], rs: [inr], kr: [sek, nok, dkk], kč: [czk], zł: [pln], lei: [ron], ₺: [tl], ₽: [руб]}
totals: [total, totals, grand total, subtotal, sub-total, sum, summe, gesamt, totaal, totale, somme, suma, gesamtergebnis, total général]
genders: [male, female, m, f, man, woman, men, women, mr, mrs, ms, miss, non-binary, nonbinary]
outgoing: [debit, dr, d, out, outgoing, outflow, withdrawal, s, soll, débit, débito, cargo, af]
incoming: [credit, cr, c, in, incoming, inflow, deposit, h, haben, crédit, crédito, abono, bij]
transaction_kinds: [transfer, investment, other]
# In English, German, French, Spanish, Portuguese, Italian and Dutch, without accents. The first three or more letters will do.
months:
  jan: [january, januar, janvier, enero, janeiro, gennaio, januari]
  feb: [february, februar, fevrier, febrero, fevereiro, febbraio, februari]
  mar: [march, marz, mrz, mars, marzo, marco, maart, mrt]
  apr: [april, avril, abril, aprile]
  may: [may, mai, mayo, maio, maggio, mei]
  jun: [june, juni, juin, junio, junho, giugno]
  jul: [july, juli, juillet, julio, julho, luglio]
  aug: [august, aout, agosto, augustus]
  sep: [september, septembre, septiembre, setembro, settembre]
  oct: [october, oktober, octobre, octubre, outubro, ottobre]
  nov: [november, novembre, noviembre, novembro]
  dec: [december, dezember, decembre, diciembre, dezembro, dicembre]
