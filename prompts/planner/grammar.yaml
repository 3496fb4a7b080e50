# Phrases and the tags that they become. A key is a tag's kind, then its value, then the concept that it is about.
# Phrases are separated by commas and matched word for word, longest first. (a|b|) stands for a, b or nothing.

# Comparisons
compare >: >-
  over, above, (more|greater|higher|larger|bigger|better) (than|then), exceed(s|ing|ed|), in excess of, north of, >,
  beyond, upwards of, strictly (over|above|more than|greater than), topping, tops, surpass(es|ing|), gt, past,
  more of,
  (major|superior) (to|than)
compare >=: >-
  at least, at the very least, no (less|fewer|lower) than, not (less|fewer|lower) than, >=, ≥, a minimum of,
  (at|on|equal to) or (above|over|more than|greater than), (greater|more|higher) than or equal (to|), starting (at|from)
compare <: >-
  under, below, (less|fewer|lower|smaller) (than|then), <, south of, beneath, (short|shy) of, sub, lt,
  strictly (under|below|less than),
  less of, (minor|inferior) (to|than)
compare <=: >-
  at most, no (more|greater|higher) than, not (more|greater|higher) than, up to (and including|), <=, ≤, a maximum of,
  (at|on|equal to) or (below|under|less than), (less|lower|fewer) than or equal (to|), within
compare =: exactly, precisely, equal(s|) (to|), =, ==
compare !=: "!=, <>, ≠, (not equal|unequal) to"
compare > age: older (than|then), (over|above|past) (the|) age (of|)
compare < age: younger (than|then), (under|below) (the|) age (of|)
compare >= age: no younger than
compare <= age: no older than
compare > tenure: longer (than|then)
compare < tenure: shorter (than|then)
compare after: after, later than
compare before: before, prior to, earlier than
compare since: since, on or after
bound >=: >-
  (or|and) (more|over|above|up|upwards|higher|greater|better|beyond|longer|later), plus, +, or bigger, onward(s|),
  at (the|) minimum
bound <=: (or|and) (less|fewer|under|below|lower|down|shorter|earlier|worse), or smaller, at (the|) maximum
bound >= age: (or|and) older, and overs
bound <= age: (or|and) younger, and unders
between: between, btw, btwn, ranging from, in the range (of|)
to: to, through, thru, until, till, into, onto, over to, ->, →
unit days: day(s|)
unit weeks: week(s|), wk(s|)
unit months: month(s|), mo, mos, mth(s|)
unit years: year(s|), yr(s|)
unit years age: (year|years|yr|yrs) (old|olds|of age), yo, y o
unit money: dollar(s|), euro(s|), pound(s|), buck(s|), quid, usd, eur, gbp, cad
unit percent: percent, per cent, pct, %
unit times: times, time, occasion(s|)
unit minutes: minute(s|), min(s|)
unit hours: hour(s|), hr(s|)
unit points: point(s|), pts
per years: (a|per|each|every) (year|annum), / (year|yr)
per months: (a|per|each|every) month, / (month|mo)
per weeks: (a|per|each|every) week, in (the|a|one) week, / (week|wk)
per days: (a|per|each|every) day
per hours: an hour
per points: a point
number 1: single, sole
number 0.5: one half, a half
number 5: a handful (of|)
number 6 months: half (a|) year
number 18 months: a year and a half
number 10 years: a (full|whole|) decade
number 2 weeks: a fortnight
number 250000: a quarter (million|mil)
decade 13: teens, teenager(s|)
decade 20: twenties, twenty somethings
decade 30: thirties, thirty somethings
decade 40: forties, fourties, forty somethings
decade 50: fifties
decade 60: sixties
decade 70: seventies
decade 80: eighties
decade 90: nineties
amount = 0: zero, nil, nothing, empty
amount != 0: non zero, nonzero
amount = 1: (a|one) single, (just|only) (a|the) (single|one), once
amount = 2: twice, a (couple|pair) of
amount > 1: multiple, multi, several
amount > 0.5: more likely than not, better than even, odds on
amount >= 100000: six figure(s|)
amount >= 1000000: seven figure(s|), millionaire(s|)
period past: >-
  (in|over|during|within|for|across|) (the|) (last|previous|prior|recent|preceding|trailing), (in|over|during|within|for|across|) (the|this) past, in past, ago, yesterday,
  (this|current) (year|quarter), year to date, ytd, recently, lately, used to (be|have|hold|live), formerly
period future: (in|over|during|within|for|) (the|) (next|coming|following|upcoming)

# Logic
not: not, no, non, never, without, lack(s|ing|), neither, none, no longer, fail(ed|s|) to, yet to, free of, not yet
nobody: nobody, no one
except: >-
  except (for|), exclud(e|es|ing), excl, other than, apart from, aside from, besides, outside (of|), ignor(e|ing),
  (leave|leaving|take|taking|filter|strip|cut|throw) out, skip(ping|), omit(ting|), not (counting|including), minus,
  (anyone|anywhere|everyone|everybody|everywhere|anything|everything|all) (but|except|bar), but not, barring,
  disregard(ing|), do not (count|include), setting aside,
  (do|does) not want, not interested in, net of, save for, with the exception of, exclusive of, discounting, bar the,
  (do not|no need to) (consider|look at|filter on|filter by|care about|worry about), without (considering|counting),
  (something|anything) (other than|besides|but)
drop: >-
  drop, remove, forget (about|), clear, get rid of, scrap, lift the, take (off|away), undo, ditch,
  regardless of, irrespective of, never mind (the|about), any value of, no matter (the|what|which), whatever (the|their), not just (in|for|)
aside: not both, aside, excluded, excepted, out of (it|this|that|the picture|the filter|the equation), to one side, at the (bottom|end)
and: and, &, but, as well as, also, plus also, along with, together with, while, yet, whereas, alongside, despite, in spite of
or: or, nor, and / or, /, or else
either: either
yes true: yes, true, enabled, (turn|turns|turned|switch|switches|switched) on, activated
yes false: "false, off, (turn|turns|turned|switch|switches|switched) off, opted out (of|)"
missing: >-
  missing, blank(s|), null(s|), nan, n / a, unknown, unrecorded, not (recorded|known|filled in|available|provided),
  no (value|data|entry|record|information) (for|on|of|in|), no recorded,
  unavailable, absent, not (captured|populated|on file)
present: (on|in) record, recorded, known, filled in, non (blank|null|missing)
only: only, just, solely, exclusively, (restrict|restricted|limited|narrow|narrowed|filter|filtered) (it|that|this|them|) (down|) (to|by|on|for), limit (it|that|this|them|) to, focus(ing|) on, zoom in on, (restricting|limiting|confining|narrowing) (attention|the analysis|the scope|ourselves|it|this|) to, confined to, (confine|confining|restrict|restricting|limit|limiting|narrow|narrowing|refine|scope) (it|that|this|them|these|those|the (population|sample|list|result|results|count|analysis|selection|figure|data|query)|) (down|further|) to, if (we|you|i) (only|just|) (look at|consider|count|take|include|keep) (only|just|), if (we|you|i) look (only|just) at
all: >-
  overall, (the|our) (whole|entire|full|complete) (book|file|table|data|dataset|data set|base|customer base|client base|membership|portfolio|bank|population|thing|lot),
  across the board, (bank|book|company|portfolio) wide, (all|all the|all our|all of the|all of our|every) (customers|clients|members|users|subscribers|accounts|people|records|rows),
  everyone, everybody, in general, as a whole, of (the|) total, of (the|our) (book|base),
  all (three|four|five) together,
  (go|) back to (everyone|everybody|all)
rest: >-
  (everyone|everybody|anyone|everywhere|everything) else, the rest (of|), (all|) (the|) others, elsewhere, the remainder,
  (all|) the (other|remaining), all other, the opposite,
  (everyone|everybody|anyone|those) (past|above|below|beyond|over|under) that
fresh: >-
  (different|new|separate|unrelated|another|next|fresh) (question|topic|subject), start (over|again|afresh|fresh), reset,
  (forget|scrap) (that|all that|all of that|it), (clear|drop|remove|no|without) (all|all the|the|any|) filters,
  changing (the|) (subject|topic), moving on, separately, on another note, switching (gears|topics),
  unrelated, something (else|different), new one, (change|switch) of (topic|subject), back to the start, from scratch, clean slate,
  (setting|putting|leaving|set|put) (all|) (those|these|the|that) (filters|conditions|criteria|) aside, (ignore|ignoring|forget|forgetting|disregard|disregarding) (all|) (those|these|the|my) (earlier|previous|) (filters|conditions|criteria), (a|) separate matter,
  without applying (any|) filters
leavers: >-
  whether or not they (have|ve|) (left|churned|exited|cancelled|stayed|are still with us),
  (leavers|churners|churned|former customers) included, (churned|left|exited|cancelled) or not,
  (include|including|incl|counting|even) (the|any|) (leavers|churners|churned|lost|former|exited|cancelled|ex),
  (include|including|incl|counting|even) (those|people|customers|clients|ones|the ones|anyone|members) (who|that) (have|has|) (already|) (left|churned|exited|cancelled),
  (current|past|present|active) (and|or) (former|present|past), whether they (have|) (left|churned) or not,
  (whether|) (open or closed|closed or open|former or current|(open|closed) or not),
  (regardless|irrespective) of (churn|churn status|exit status|attrition status|whether they (have|) (left|churned))

# Figures
stat count: >-
  how many, (total|) number of, count(s|), count up, headcount(s|), head count, tally, num of, no of,
  how (big|large) is, is there (even|) a single, size of, total count, how much (people|customers|clients|members|users|persons), (are|is) there any, (do|did) we have any, n, volume of, quantity of, numbers of, n of, population of,
  quantify
stat share: >-
  percentage(s|), proportion(s|), fraction(s|), share(s|), portion, what (percent|%|pct|per cent|part), ratio of,
  (percent|%|pct|per cent) (of|who|that|with), as a (percent|%|pct), in percent, how (common|prevalent|often|frequently),
  prevalence, incidence, penetration, uptake, take up, adoption, slice of, chunk of,
  how (many|much) (percent|%),
  how much of
stat mean: average(s|d|), avg, mean, (on|in) average, in the average, typical(ly|), ave, arithmetic mean, usual(ly|), expected value, per (head|capita)
stat median: median(s|), middle value, 50 th percentile, midpoint
stat sum: >-
  sum(s|med|), total(s|led|ed|), add(s|ed|) up (to|), sum up, in (total|all|sum|aggregate), altogether, all together, combined, aggregate(d|),
  cumulative, grand total, add(ed|s|) together, collectively, between them, tot up, all told, sum total
stat max: max, maximum, peak, upper limit, ceiling
stat min: minimum, lower limit
stat std: standard deviation(s|), std (dev|deviation|), stdev, stddev, sd, st dev, variability, dispersion, how spread out
stat range: range (of|), min and max, span of, extremes, (lowest|smallest) and (the|) (highest|largest|biggest), (highest|largest|biggest) and (the|) (lowest|smallest)
stat summary: >-
  (summary|descriptive|basic|key|) (statistics|stats), statistic, statistical summary, five number summary
stat distinct: >-
  how many (different|distinct|unique|kinds of|types of|separate), (number|count) of (different|distinct|unique), distinct, unique
stat correlation: correlat(ion|ions|e|es|ed), correlation coefficient, pearson
stat unsupported: >-
  (st|nd|rd|th|) percentile(s|), quartile(s|), decile(s|), quintile(s|), variance, skewness, kurtosis, interquartile, iqr,
  weighted (average|mean), geometric mean, p value, regression, forecast, outlier(s|), t test, chi square(d|)
rate: rate(s|), ratio
howmuch: how much, how much of (that|it|this)
spread: >-
  distribution(s|), distributed, histogram, breakdown(s|), break down, broken (down|out), break (it|that|this|them|those) (down|out|up),
  split(s|), spread, mix, composition, make up, makeup, cross tab(ulate|ulation|), crosstab, pivot, frequency table, divided, divide,
  disaggregat(e|ed|ion), stratif(y|ied|ication), partition(ed|), subdivide(d|), decompos(e|ed|ition), apportion(ed|), tabulation
relate: >-
  relationship(s|) between, relat(e|es|ed|ion) (to|with|between|), link(s|ed|) (to|with|between), associat(ed|ion), connection, affect(s|ed|ing|),
  impact(s|ed|), influence(s|d|), effect(s|), (go|goes) (with|along with|together), tied to, depend(s|ing|) on, matter(s|),
  (make|makes) (a|any) difference, var(y|ies) with, (change|changes) with, have anything to do with,
  help(s|) (with|reduce|prevent|retention|keep), protect(s|) against, lead(s|) to, (play|plays) a (role|part), a factor, bearing on,
  contribute(s|) (to|)
by: by, grouped by, group by, segmented by, according to, in terms of, based on, on the basis of, wise
by each: >-
  per, (fall|falls|fell) (in|into|under) (each|every), (for|in|into|of|at|on|by|from|within|across|with|under|to|) (each|every) (of|of the|), across (the|) (different|various),
  (for|in|among|between) (the|) (different|various), (vary|varies|differ|differs) (by|across|between|among),
  x, cross(ed|) (with|by), against each,
  (in|as a) function of, depending (on|of),
  var(y|ies) from
bands: band(s|ed|), bracket(s|), bucket(s|ed|), bin(s|ned|), group(s|ing|ings|), ranges, cohort(s|), decade(s|)
versus: >-
  vs, versus, v, against, compared (to|with|against), relative to, as opposed to, (in|by) comparison (to|with), next to,
  than, stack(s|) up (against|to|with)
contrast: >-
  compar(e|es|ed|ing|ison), contrast, differ(s|ence|ences|ent|ently|), gap, side by side, head to head, whether (or not|)
contrast each: each, individually, respectively, both (figures|numbers|groups|rates), (show|give me|give) both

# Order
rank desc: >-
  top, highest, most, largest, biggest, greatest, heaviest, leading, fattest, strongest, priciest, dearest, most expensive,
  (highest|largest|biggest|high|most) to (lowest|smallest|low|least), descending, desc, decreasing order, from the top, busiest, longest,
  most recent,
  most (big|high|large|great),
  in (descending|decreasing) order (of|),
  furthest, farthest,
  most (long|heavy)
rank asc: >-
  bottom, lowest, least, smallest, fewest, tiniest, weakest, cheapest, lightest, shortest, least expensive,
  (lowest|smallest|low|least) to (highest|largest|biggest|high|most), ascending, asc, increasing order,
  earliest,
  most (low|small|little),
  in (ascending|increasing) order (of|),
  nearest, closest,
  most (cheap|near|short|few)
rank best: best
rank worst: worst, poorest
rank common: most (common|commonly|popular|frequent|used|numerous|populous|typical), commonest, mode of, majority of
rank rare: least (common|popular|frequent|used), rarest
rank desc age: oldest, eldest, most (elderly|senior), most old
rank asc age: youngest, most young
rank desc tenure: >-
  longest (standing|serving|tenured|term|running), most (loyal|tenured), (with us|been here|been around) (the|) longest
rank asc tenure: newest, most recently (joined|signed up), (most recent|latest) (joiners|customers|members|clients), shortest (tenured|serving)
rank desc balance: richest, wealthiest, most (valuable|wealthy|affluent)
rank desc income: (highest|best|top) paid
rank asc income: (lowest|worst) paid
rank desc churn_probability: riskiest, most (risky|at risk|vulnerable|worrying|endangered|in danger), likeliest, shakiest, flightiest, most worried about, (should|need to|ought to) (be worried|worry) about, (closest|nearest) to (leaving|churning|cancelling|quitting|the (door|exit)|walking (away|out|out the door))
rank asc churn_probability: safest, least (risky|at risk), most (secure|stable|solid), stickiest, least worried about
more desc: more, higher, greater, larger, bigger, better, worse, longer, faster, quicker, more often, more frequently, heavier, more (big|high|large)
more asc: less, lower, fewer, smaller, shorter, less often, cheaper, more (low|small)
more desc age: older
more asc age: younger
more desc balance: richer, wealthier
more desc churn_probability: riskier, more risky
more asc churn_probability: safer, less risky
sort: (sort|sorted|order|ordered|rank|ranked|ranking|arrange|arranged) (them|it|that|those|these|) (by|on), sort(ed|), rank(ed|ing|s|), in order (of|), league table, leaderboard
degree: >-
  high, low, big, large, small, huge, tiny, young, old, elderly, rich, wealthy, poor, affluent, long, short, heavy, loyal,
  (a lot|lots|plenty) of, few, frequent, rarely, expensive, cheap, middle aged, valuable, premium, vip, new, newer, recent, good, bad,
  long (term|standing|time), high (value|net worth), substantial, significant, unhappy, happy,
  medium, mid, middle, moderate
sign >: positive, in the black, in credit
sign <: negative, in the red, overdrawn
ordinal 1: first, 1 st, former one, top one, (number|#) one on, the former
ordinal 2: second, 2 nd, runner up
ordinal 3: third, 3 rd
ordinal 4: fourth, 4 th
ordinal 5: fifth, 5 th
ordinal -1: (the|) (last|final|bottom) (one|person|client|customer|member|guy), the latter

# Predictions
likely: >-
  probabilit(y|ies), prob(s|), proba, likelihood(s|), chance(s|), odds, propensit(y|ies), risk(s|), (risk|probability|propensity) score(s|),
  flight risk(s|), riskiness, (model|predicted) score(s|),
  p
likely bare: likely, probably, at (a|) risk (of|), in danger (of|), prone, liable, about to, on the verge of, risky, apt, inclined
likely unlikely: unlikely, not likely
likely how: how (likely|risky|probable)
predicted verb: predict(s|ed|ing|), classif(y|ies|ied)
mistake flagged: false (positives|alarms)
mistake missed: false negatives
predicted flag: flag(s|ged|)
predicted expect: (do|should|can|would) (we|you) expect, (are|is) expected
predicted: >-
  expected to, will, going to, gonna, forecast(ed|) to, projected, tipped,
  model (think|thinks|say|says|expect|expects|believe|believes|reckons|label|labels|marks|mark|call|calls|called|consider|considers|guess|guesses),
  expects to, model (still|nevertheless|nonetheless) expect(s|)

# Changes, in a what-if
change be: becom(e|es|ing), became, set(s|ting|), (go|goes|went|going), turn(s|ed|), reach(es|ed|), hit(s|), put(s|ting|), start(s|ed|) (using|to use), (take|takes|took) up, adopt(s|ed|)
change set: >-
  (change|changes|changed|changing|switch|switches|switched|switching),
  mov(e|es|ed|ing), convert(s|ed|ing|), upgrad(e|es|ed|ing), downgrad(e|es|ed|ing),
  relocat(e|es|ed|ing), migrat(e|es|ed|ing)
change up: >-
  increas(e|es|ed|ing), rais(e|es|ed|ing), ris(e|es|ing|en), rose, (go|goes|went|going|gone|is|was|were) up, grow(s|n|ing|), grew,
  add(s|ed|ing|), gain(s|ed|), boost(s|ed|ing|), bump(s|ed|) (up|), improv(e|es|ed|ing), climb(s|ed|), jump(s|ed|), hik(e|ed), extra, additional, another, deposited,
  increment(ed|), surcharge
change down: >-
  decreas(e|es|ed|ing), reduc(e|es|ed|ing), lower(s|ed|ing), drop(s|ped|ping), fall(s|en|ing|), fell, (go|goes|went|going|gone) down,
  cut(s|ting|), shr(ink|inks|ank|unk), subtract(s|ed|ing|), declin(e|es|ed|ing), withdr(aw|aws|ew|awn), dip(s|ped|), slash(ed|), knock(ed|s|) (off|), shave(d|s|) (off|),
  discount(ed|), reduction, rebate
change off: stop(s|ped|ping|), (gave|gives|give) up, got rid of, remov(ed|es|ing), deactivat(e|es|ed), (move|moves|moved|switch|switches|switched) (out of|away from)
change 2: doubl(e|es|ed|ing), twice as (much|high|big|large|many), twice (the|his|her|their)
change 3: tripl(e|es|ed|ing)
change 0.5: halv(e|es|ed|ing), (cut|) in half, by half, half (of|as much|)
change 0: empt(ied|ies), zeroed (out|), drain(s|ed), wiped out
if: if, suppos(e|ing), assum(e|ing), imagine, as (if|though), pretend, were to, hypothetically, say that, let us say, in case, scenario

# Who is meant
clients one: >-
  customer, client, person, member, user, subscriber, account, record, row, individual, patient, applicant, employee,
  instance, data point, datapoint, sample, case, entry, observation, policyholder, holder, guy, player, borrower, cust, acct, investor, item,
  student, participant, respondent, guest, example
clients many: >-
  customers, clients, people, persons, members, users, subscribers, subs, accounts, records, rows, individuals, patients, applicants,
  employees, instances, data points, datapoints, samples, cases, entries, observations, policyholders, holders, folks, folk, ones,
  anyone, anybody, someone, somebody, names, players, borrowers, households, custs, accts, investors, clientele, population, shoppers, buyers, residents, ids,
  students, pupils, participants, respondents, guests, tenants, travellers, passengers, examples, rows of data
id: id, identifier, (id|customer|client|member|account|record|row|user|patient|case|subscriber) (number|no|id|#), index, ref, (client|customer|cust|account|acct|member|user)(num|id|no)
named: named, called, surname(d|), (last|family) name, by the name of, name is, mr, mrs, ms, miss, dr
person: (the|) (customer|client|person|member|user|subscriber|account|patient) (in question|concerned|at issue|mentioned|above|we discussed), he, she, him, her, his, hers, (this|that|the same|same) (customer|client|person|member|user|subscriber|account|one|guy|patient|record|instance|individual|data point|prediction|case)
refer: >-
  them, they, their, theirs, these, (of|among|amongst|from|within|for|about|out of) (those|these|them), (that|this|the same|same) (group|segment|list|set|lot|cohort|subset|bunch|population),
  (those|these|the same|same) (customers|clients|people|members|users|subscribers|accounts|ones|folks|guys|patients), of (which|whom)
those: those, the ones
it: it, (is|does|was|about|do|for|of|make|with) that, there too
again: >-
  (what|how) about, same (again|thing|question|but|for|as before|), again, instead, rather, try, this time,
  now (for|do), do the same, likewise, how bout, and for, (change|switch) (it|that) to,
  (bump|raise|lower|increase|decrease|reduce|drop|change|push|take|move|set|bring|up) (it|that|this|the threshold|the cutoff|the limit|the bar) (up|down|) to, repeat (that|this|it|the above|the analysis|the calculation), (equivalent|corresponding) (figure|number|rate),
  (extend|expand|widen|shorten|cut|trim|reduce|increase|lengthen) (it|that|this|(that|this|the) (list|ranking|table)) (down|out|) to,
  ditto,
  in (place|lieu)
again widen: (widen|broaden|extend|expand) (it|that|this|) to (include|cover|take in), (add|include|bring) in, also include, now include, throw in
again correction: >-
  (sorry|no|oops|wait|) i (mean|meant), (actually|no|sorry|wait|) make (it|that), no (sorry|wait|hang on|actually), (sorry|wait|actually|oops) no, or rather, correction, scratch that,
  i (wanted|meant|want) to say, i should have said
mine: my (own|) (clients|customers|book|portfolio|accounts|members|list|patch|people|client|customer), (of|are|is) mine, (do|did) i (have|manage|look after), i (manage|look after|handle|cover)
me: i, my, me, we are, we have, we need, we want, boss, ceo, cfo, board, meeting, presentation, deck, slide(s|), thanks, thank, sorry, hi, hello, hey, please, hope, we require, we would, we were, our (team|boss|manager), colleague(s|), coworker(s|), (retention|sales|risk|audit) team, new (here|starter|to this|to the (team|job|bank)), i am (new|lost|a bit lost)
verb: (take|takes|taking) out (a|an), (took|taken) out (a|an|the), (apply|applies|applied|applying|ask|asks|asked) for
own: "'s"
list: list(s|ing|ed|), show (me|us|), display, pull (up|out|), find, fetch, name, identify, print, export, bring up, enumerate, look up, lookup, surface, retrieve, (set|lay|spell) out, (can|could|may) i see, let me see, select
which: which, what, whats, by (what|which) (rule|threshold)
who: who, whom, whose, that, where, when
among: among, amongst, out of, within the, looking at, considering, when it comes to
of: of, for
in: in, from, at, on, across, inside, via, as, under the, (going|judging) by
with: with, having, w /
comma: "; , : , —, by which i mean, meaning, that is to say, namely"
reason: (because|as|cos|so that|so) (i|we|my|our)
stop: "., ?, !"
filler: >-
  a lot, (kind|sort) of, at all, of course, in fact, at (the moment|present|this point|this time|hand|a glance), right now, as of (now|today), so far, to date, these days,
  no (rush|worries|problem|pressure|hurry|idea|need), not sure, if (possible|you can|you could|you have it|any|so|that is ok|you do not mind|you would|you please|it is not too much trouble),
  if you (have|get) a (second|sec|minute|moment|chance), when you (have|get) a (second|sec|minute|moment|chance), by (the way|any chance),
  (good|) (morning|afternoon|evening), many thanks, thanks (a lot|in advance|so much), (a|one) (quick|more|last|other|small|simple|final) (one|question|thing), quick (one|question),
  (which|either|each|any|every) one, one is enough, the one, out of (curiosity|interest), just (curious|wondering|checking|wanted|want|need|tell|give|to), i (was|am) wondering (if|whether|),
  this (month|week), (do|would) you mind, (do|would) you happen to, tell me (if|whether),
  (with|from|to|for) us, in the (bank|file|data|dataset|data set|table|system|database|book|sample), on (the|our) books, on file, data set, (customer|client|user|member|subscriber) base,
  (all|everything) else (held|being|kept|stays|staying|) (constant|equal|the same|unchanged|fixed), nothing else (changed|changes|changing), not too much trouble,
  make sure, in plain (english|words|terms|language), (first|top) of all, to (start|begin) (with|), up to date, go (ahead|on), help me (out|), (look|looks|looking) like,
  (turn|turns|turned|end|ends|ended|work|works|come|comes) (out|up) (to|at|as|), (fall|falls|fell|falling) (in|into|under), signed up (for|to|with), opted (in|into|for), (go|goes|went) for,
  (came|come|comes) across as, inclusive, in (number|count), a (bit|little), (more|less) or less, give or take, (i|we) (do not|can not) (know|remember|recall), let me know,
  take a look (at|), one (by one|line|sentence), would (like|love) to, (need|want|wants|like|have|has|trying|able) to, no thanks, as well, (take|taken) together, oh no, for me, at once,
  how (bad|high|low|small|serious|severe) (is|are|was|were), is it (true|correct|the case|right|fair to say) (that|),
  (does|do) not matter, (i|we) do not (care|mind), (either|whichever|both) (is|are) (fine|ok|okay|good), or both, or the other, if (that|it) (makes sense|helps), if not,
  out the door, at the (top|start), (up|on) top, big picture, bottom line, (long|short) story short, in (short|brief|a nutshell|other words|the end|any case|round numbers|real terms|practice|reality),
  off the top of, to be (honest|clear|precise|exact|fair|sure|safe), (just|) to (be sure|check|confirm|clarify), (sanity|quick|gut|spot|double) check, for (the record|reference|context|completeness|starters|now|once|good measure),
  as (it stands|things stand|usual|always|far as|soon as|a matter of|a number|a table|a chart|a list|a figure|a graph), on (hand|the whole|the line|the spot),
  (bar|pie|line|column) (chart|graph|plot), (to|with|at) (one|two|three|four|1|2|3|4) decimal (place|places), (round|rounded) (off|up|down|to the nearest (euro|dollar|pound|whole number|cent)|),
  (no|any) (need|chance you|idea), (have|got) (a|any) (clue|idea), hold on, hang on, one (sec|second|moment), never mind, my (bad|mistake), excuse me, good (day|to know|question), (all|very) (good|right|well),
  (what|how) (exactly|precisely), (exactly|precisely) (how|what|which|who), and so on, by now, by (tomorrow|today|tonight|friday|monday|noon|lunch|lunchtime|eod|end of day), at your (earliest|) convenience, in advance,
  (kind|best|warm) regards, (i|we) would (appreciate|be grateful) (it|) if, (would|will) be (great|good|nice|helpful|useful) (if|to|), (is|would) it (be|) possible to, (most|much) (grateful|obliged|appreciated),
  (last|first|next) (but not least|question|thing|up|off), (a|one) follow up, follow up question, while (you are|we are|i am) (at it|here), speaking of (which|), on (that|this) note, in (that|this) case,
  is that (true|right|correct|so|the case|accurate), (true|right|correct) or (false|wrong|not), am i (right|wrong), one or the other, go back to, back to, in order to, in (respect|relation) (of|to), with (respect|regard|reference) to, as (regards|at today), at (present|the present time),
  in (money|monetary|dollar|cash|absolute|financial|currency) terms, (i|we) would (like|love|prefer|appreciate),
  (hi|hey|hello|thanks|you) guys,
  if (that|it) is (possible|all right|alright|okay|ok|fine|easy), if it is not (a|too much) (bother|trouble), (kind|good) enough to, generally speaking,
  at least one of (the two|them|those|these|the following), express (it|),
  once (you|we|i), in (real life|actual fact),
  for the avoidance of doubt, (down|along|across) the (side|top|left), in the (rows|columns), (two|three|a few|a couple of) (little|quick|small|short) questions, for the (risk|audit|credit|steering|executive) (committee|team|board|review|report), by any measure,
  walk (me|us) through,
  for free, free of charge, recurring, outstanding, and (rescore|re score|recalculate|recompute) (him|her|it|them|),
  before i (forget|go|leave), one more thing,
  (be|is) so (good|kind) as to, (going by|according to|based on|judging by) (the|our|your) (latest|) (data|dataset|model|records|numbers|figures|file|extract),
  (a|bit of a) long shot, (good|great|bad) news,
  a (bit|little) (lost|confused),
  (we|you|i) (think|believe|reckon),
  (for|of|between|) the (two|three|pair) of them, (for|) both of them, (need|want) (just|) one (number|figure)
