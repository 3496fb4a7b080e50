# Spellings of cell values, in lower case.
blank: ["", na, n/a, n.a., n.a, "#n/a", "#na", <na>, nan, nat, "null", (null), <null>, '\n', "-", "--", "---", "–", "—", "?", ".",
  (blank), (empty), 0000-00-00, "#value!", "#div/0!", "#ref!", "#null!", "#num!", "#name?"]
# These can be real categories, so they are blank only among numbers, dates and labels.
unknown: [none, nil, unknown, missing, not available, not applicable, not known, no data, undefined, tbd, inf, -inf, infinity, -infinity]
# Beside one of these, NA is North America.
world_regions: [emea, apac, latam, eu, apj, anz, mea]
"yes": ["yes", "y", "true", true., t, "1", "1.0", "on", ja, oui, si, sí, sim, wahr, vrai, ano, да]
"no": ["no", "n", "false", false., f, "0", "0.0", "off", nein, non, não, nee, falsch, faux, ne, нет]
currency_signs: $€£¥₹₽₩₺₪₫₦₱฿
currency_codes: [usd, cad, eur, gbp, chf, aud, nzd, jpy, cny, inr, rs, czk, kč, pln, zł, sek, nok, dkk, kr, huf, brl, mxn, zar, sgd, hkd, aed]
totals: [total, totals, grand total, subtotal, sub-total, sum, summe, gesamt, totaal, totale, somme, total général]
genders: [male, female, m, f, man, woman, men, women, mr, mrs, ms, miss, non-binary, nonbinary]
outgoing: [debit, dr, d, out, outgoing, outflow, withdrawal]
incoming: [credit, cr, c, in, incoming, inflow, deposit]
transaction_kinds: [transfer, investment, other]
