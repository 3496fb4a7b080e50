# Numbers as people write them. The reader is trained on what these give, so a change here needs new weights.
words:
  {zero: 0, one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10, eleven: 11, twelve: 12,
   thirteen: 13, fourteen: 14, fifteen: 15, sixteen: 16, seventeen: 17, eighteen: 18, nineteen: 19, twenty: 20, thirty: 30,
   forty: 40, fourty: 40, fifty: 50, sixty: 60, seventy: 70, eighty: 80, ninety: 90, dozen: 12, millionaire: 1000000, millionaires: 1000000}
ordinals: {first: 1, second: 2, third: 3, fourth: 4, fifth: 5, sixth: 6, seventh: 7, eighth: 8, ninth: 9, tenth: 10}
decades: {twenties: 20, thirties: 30, forties: 40, fifties: 50, sixties: 60, seventies: 70, eighties: 80, nineties: 90}
scales:
  {dozen: 12, hundred: 100, k: 1000, thousand: 1000, grand: 1000, lakh: 100000, m: 1000000, mm: 1000000, mn: 1000000,
   mil: 1000000, million: 1000000, bn: 1000000000, billion: 1000000000}
# Written out before anything else is read.
idioms:
  per cent: percent
  six[- ]figures?: 100k+
  seven[- ]figures?: 1m+
  "->": " to "
  \ba year and a half: 18 months
  \bhalf a year: 6 months
  \ba decade: 10 years
  \b(over|under|than|least|most|within|after|for|past) a (full )?(year|month|week)\b(?! ago| earlier): \1 1 \3
  \b(just|only|exactly|than|least) once\b: \1 1 time
  \b(just|only|exactly|than|least) twice\b(?! (as|the|their)): \1 2 times
  \b(one|1)[- ]+(and|or|vs\.?|versus) (two|2)([- ]year)\b: \1\4 \2 \3\4
  \ba quarter of(?! a million)(?= (the|our|its|all|those|them)\b): 25% of
  \ba fifth of(?= (the|our|its|all|those|them)\b): 20% of
  \ba tenth of(?= (the|our|its|all|those|them)\b): 10% of
  \b(twent|thirt|fort|fift|sixt|sevent)y[- ]somethings?\b: clients in their \1ies
  # The number of a question or a hypothesis is no quarter or half-year.
  ^(Q\d+[.)]|H\d[.:)])\s: ""
# Before "a million", the longest first.
parts: {three quarters of: 0.75, a quarter of: 0.25, quarter of: 0.25, half of: 0.5, half: 0.5}
# A word after a number, and its unit.
units:
  {"%": percent, percent: percent, pct: percent, year: years, years: years, yr: years, yrs: years, y: years, month: months,
   months: months, mo: months, mos: months, mths: months, week: weeks, weeks: weeks, wks: weeks, day: days, days: days,
   hour: hours, hours: hours, hrs: hours}
