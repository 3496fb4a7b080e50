# Words that help to read any table's own column names and values.

# Short forms in column names.
abbreviations:
  {acc: account, acct: account, addr: address, amt: amount, avg: average, bal: balance, cat: category, cc: credit card,
   chg: charge, chng: change, cnt: count, cr: credit, ct: count, cust: customer, dept: department, dist: distance,
   dur: duration, edu: education, educ: education, emp: employment, est: estimated, eve: evening, freq: frequency, hh: household,
   hrs: hours, inc: income, ind: indicator, intl: international, lang: language, lim: limit, loc: location, mgr: manager,
   mins: minutes, mkt: marketing, mo: month, mon: month, mos: months, msg: message, msgs: messages, mth: month, mths: months,
   mthly: monthly, n: number, nb: number, nbr: number, no: number, num: number, occ: occupation, pct: percent, pmt: payment,
   pref: preferred, prev: previous, prod: product, prods: products, pymt: payment, qty: quantity, rev: revenue, sal: salary,
   sat: satisfaction, sess: sessions, sub: subscription, subs: subscription, supp: support, svc: service, tix: tickets, tkt: ticket, tkts: tickets,
   tot: total, trans: transaction, trx: transaction, tx: transaction, txn: transaction, txns: transactions, util: utilization,
   vmail: voicemail, vol: volume, wk: week, wks: weeks, yr: year, yrs: years, od: overdraft, dd: direct debit, mtg: mortgage}

# Words of one line can stand for each other in a column's name.
synonyms:
  - charge, money, bill, fee, cost, price, pay, paid, spend, spent, revenue, dues, payment, arpu, mrr, billed, expenditure, shell, fork, cough, invoice
  - number, count, many
  - amount, value, volume, size, sum
  - type, category, kind, class, level, tier, method, mode, status, band, bracket, grade, group, option, term, length
  - ratio, rate, percent, percentage, share
  - score, rating, rated, index
  - average, mean, typical
  - total, lifetime, cumulative, overall
  - year, annual, annum
  - day, daily, daytime
  - plan, package, subscription, tariff, membership, bundle
  - contract, agreement, commitment, deal
  - complaint, complain, grievance
  - ticket, case, issue, request
  - support, helpdesk, help, care
  - contact, call, interaction, touchpoint, touch, rang
  - login, log, logged, logon, signin, session
  - visit, attend, attendance, checkin, trip
  - transaction, purchase, bought, buy
  - transaction, spend, spent
  - use, usage, utilization, utilisation, utilize, consumption, used
  - dependent, dependant, child, children, kid
  - partner, spouse, partnered
  - senior, elderly, pensioner, retiree
  - phone, telephone, landline
  - mobile, cell, smartphone
  - internet, broadband
  - tv, television
  - movie, film
  - tech, technical
  - paperless, electronic, ebill
  - auto, automatic, automatically, autopay
  - renew, renewal
  - discount, promo, promotion, promotional, coupon, voucher, offer
  - refer, referral, referred, friend
  - satisfaction, csat, satisfied, happiness, happy
  - education, educated, degree, schooling, qualification
  - job, occupation, profession, employment, employed
  - marital, marriage
  - city, town
  - state, province
  - branch, office, store, site, club, gym, studio
  - channel, source
  - sale, sell, sold
  - purpose, reason
  - prior, previous, past, before, earlier, previously
  - appointment, visit, consultation
  - missed, skipped, noshow
  - medication, medicine, drug, med, prescription
  - debt, dti
  - guarantor, cosigner
  - own, owner, ownership
  - withdraw, withdrew, withdrawn, withdrawal
  - generation, gen
  - foreign, foreigner, immigrant
  - failure, fail, failed, bounced, declined
  - freeze, frozen, pause, paused, suspended
  - acquisition, acquired, signup
  - device, hardware, platform
  - near, nearby, close, local
  - distance, far, away
  - late, overdue, delay, delayed, missed, delinquent, arrears
  - loan, lending, borrow, borrowed
  - apply, application, applicant, applied
  - ad, advert, advertisement, advertising
  - engagement, engage, engaged
  - inactive, inactivity, dormant, idle
  - signup, join, joined, began, begin, begun, commenced, inception, incepted, created, issued, start, started, opened, registered, registration, enrolled, onboarded
  - watch, view, viewing, stream
  - protection, cover, coverage, insured
  - limit, line
  - home, house, homeowner, property
  - car, vehicle
  - pregnancy, pregnant
  - salary, income, earnings, wage
  - sex, gender
  - duration, length, long
  - frequency, often
  - extra, additional, addon
  - product, relationship
  - email, mail, newsletter
  - international, abroad, overseas, roaming
  - data, gb, gigabyte, gig
  - seat, licence, license
  - claim, claimed
  - trainer, training, coach
  - industry, sector, vertical
  - active, activate, reactivate, reengage

# A yes/no column with the first word in its name is "no" for a client whom the others describe.
opposites:
  active: inactive, dormant, idle, passive, disengaged
  male: female, woman, women, lady, ladies
  female: male, man, men
  paperless: paper
  near: far
  married: unmarried
  employed: unemployed, jobless
  unemployed: employed, job, working
  auto: manual, manually
  default: repay, repaid, pay back, paid back, pay off, paid off
  dropout: completer, complete, completed, finish, finished
  fraud: legitimate, genuine
  approved: rejected, denied, refused
  smoker: nonsmoker
  insured: uninsured
  verified: unverified

# Phrases of one line are the same value of a category.
values:
  - female, f, woman, women, lady, ladies, girl, gal
  - male, m, man, men, gentleman, gentlemen, gent, boy, bloke, guys, dudes, lad, fella, chap, fellow
  - mid, medium, middle, moderate, med
  - month to month, monthly, rolling, m2m, mtm, month by month
  - 1 year, annual, yearly, 12 month, 1 yr, annually
  - 2 year, 24 month, biennial, 2 yr
  - quarterly, 3 month
  - fiber optic, fibre optic, fibre, fiber
  - electronic check, e check, echeck, electronic cheque, e cheque
  - mailed check, paper check, mailed cheque, check by mail, postal check, check in the mail
  - chequing, checking, current account
  - negative, angry, upset, unhappy, annoyed, frustrated, bad
  - positive, happy, pleased, good
  - single, unmarried
  - doctorate, phd, doctoral
  - post graduate, postgraduate, postgrad
  - graduate, grad
  - uneducated, no education
  - retired, retiree, pensioner
  - unemployed, jobless
  - self employed, freelancer
  - rent, renter, tenant
  - own, owner, homeowner
  - ios, iphone
  - referral, referred
  - conservative, cautious
  - urban, city
  - rural, countryside
  - suburban, suburb

# Likewise for places and their people. Where a table has none of a line, its words stop the answer.
places:
  - north, northern, northerner
  - south, southern, southerner
  - east, eastern
  - west, western
  - central, centre, center
  - northeast, north east, northeastern
  - northwest, north west, northwestern
  - southeast, south east, southeastern
  - southwest, south west, southwestern
  - france, french, fr, frenchman, frenchmen
  - germany, german, de, deutschland
  - spain, spanish, spaniard, es
  - italy, italian
  - portugal, portuguese
  - netherlands, dutch, holland, nl
  - belgium, belgian
  - switzerland, swiss, ch
  - austria, austrian
  - poland, polish, pole, pl
  - sweden, swedish, swede, se
  - norway, norwegian
  - denmark, danish, dane, dk
  - finland, finnish, finn, fi
  - ireland, irish, ie
  - greece, greek
  - turkey, turkish, turk
  - russia, russian
  - ukraine, ukrainian
  - romania, romanian
  - hungary, hungarian
  - czechia, czech, czech republic
  - bulgaria, bulgarian
  - croatia, croatian, croat
  - egypt, egyptian
  - morocco, moroccan
  - ghana, ghanaian
  - israel, israeli
  - pakistan, pakistani
  - bangladesh, bangladeshi
  - indonesia, indonesian
  - malaysia, malaysian
  - singapore, singaporean
  - thailand, thai
  - vietnam, vietnamese
  - philippines, filipino
  - chile, chilean
  - colombia, colombian
  - peru, peruvian
  - northern ireland, northern irish
  - united kingdom, uk, britain, british, brit, gb, great britain
  - england, english
  - scotland, scottish, scot
  - wales, welsh
  - united states, usa, us, america, american
  - canada, canadian, ca
  - mexico, mexican, mx
  - brazil, brazilian, br
  - argentina, argentinian, argentine
  - australia, australian, aussie, au
  - new zealand, kiwi, nz
  - india, indian
  - china, chinese, cn
  - japan, japanese, jp
  - korea, korean, south korea
  - nigeria, nigerian
  - kenya, kenyan
  - south africa, south african
  - europe, european, eu
  - alabama, al
  - alaska, ak
  - arizona, az
  - arkansas, ar
  - california, ca, californian
  - colorado, co
  - connecticut, ct
  - delaware, de
  - florida, fl, floridian
  - georgia, ga
  - hawaii, hi
  - idaho, id
  - illinois, il
  - indiana, in
  - iowa, ia
  - kansas, ks
  - kentucky, ky
  - louisiana, la
  - maine, me
  - maryland, md
  - massachusetts, ma
  - michigan, mi
  - minnesota, mn
  - mississippi, ms
  - missouri, mo
  - montana, mt
  - nebraska, ne
  - nevada, nv
  - new hampshire, nh
  - new jersey, nj
  - new mexico, nm
  - new york, ny, new yorker
  - north carolina, nc
  - north dakota, nd
  - ohio, oh
  - oklahoma, ok
  - oregon, or
  - pennsylvania, pa
  - rhode island, ri
  - south carolina, sc
  - south dakota, sd
  - tennessee, tn
  - texas, tx, texan
  - utah, ut
  - vermont, vt
  - virginia, va
  - washington, wa
  - west virginia, wv
  - wisconsin, wi
  - wyoming, wy
  - ontario, on, ontarian
  - quebec, qc, quebecer, quebecois
  - british columbia, bc, british columbian
  - alberta, ab, albertan
  - manitoba, mb, manitoban
  - saskatchewan, sk
  - nova scotia, ns, nova scotian
  - new brunswick, nb
  - newfoundland, nl
  - prince edward island, pe, pei
  - new south wales, nsw
  - queensland, qld
  - victoria, vic
  - tasmania, tas
  - asia, asian
  - africa, african

# Words of one line can stand for each other inside a longer value.
value_words:
  - automatic, auto, autopay, automatically, automated
  - check, cheque
  - fiber, fibre
  - mailed, mail, posted
  - employed, employee
  - mobile, cell

# Words by which a column says that it covers the latest stretch of time.
recent: last recent past ytd current previous

# What a column may be called where the engine found none with that meaning.
stand_ins:
  tenure: tenure, lifetime, on book, account age, account length, membership month, month member, year member, year customer, month customer, month as member, month active, month subscribed, year with, month with, month as, year as
  age: age
  income: income, salary
  balance: balance

# Things that a table might record about a client. Where this one does not, they stop the answer.
attributes: >-
  credit (score|scores|rating|limit|card|cards|history), (phone|mobile|telephone|cell|card|social security) number(s|), email address(es|), address(es|),
  (zip|post|postal) code(s|), postcode(s|), date of birth, birthday(s|), nps, net promoter (score|), (customer|) lifetime value, clv, ltv, profit(s|ability|able|), margin(s|),
  (marital|employment) status, married, divorced, widowed, single, retired, mortgage(s|), overdraft(s|), debt(s|), default(s|ed|), fraud(ulent|), branch(es|),
  complain(t|ts|ed|), children, kids, pet(s|), smoker(s|), race, ethnicity, religion, language(s|), education, occupation(s|), job(s|), cit(y|ies), count(y|ies), app, website,
  satisfaction (score|), interest rate(s|), revenue, password(s|), (eye|hair) colo(u|)r, height, blood type, weather, stock(s|), household size, campaign response, logged, login(s|), survey(s|),
  discount(s|), loan(s|), refund(s|), ticket(s|), vip, weekly, daily, quarterly, hourly, business (customers|clients|accounts), corporate, online, offline, cardholder(s|)
