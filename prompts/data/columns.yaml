# General banking and subscription words that describe a column from its name.
abbreviations: {acct: account, acc: account, addr: address, amt: amount, avg: average, bal: balance, cc: credit card, cat: category, nm: name, calc: calculated, chg: change,
  chng: change, cnt: count, ct: count, cr: credit, cust: customer, dob: date of birth, dt: date, edu: education, emp: employment, est: estimated, flg: flag,
  freq: frequency, inc: income, ind: indicator, intl: international, lvl: level, max: maximum, mgr: manager, min: minimum, mins: minutes, mon: months,
  mos: months, mth: month, mths: months, nb: number, nbr: number, nr: number, num: number, pct: percent, pmt: payment, prev: previous, prod: product, prods: products,
  qty: quantity, ref: reference, serv: service, svc: service, vmail: voicemail, tel: telephone, tot: total, trans: transaction, tx: transaction, txn: transaction,
  txns: transactions, util: utilization, yr: year, yrs: years, ord: order, val: value, pref: preferred, hrs: hours,
  accts: accounts, cls: close, clsd: closed, opn: open, desc: description, descr: description, narr: narrative, sts: status, trx: transaction, tran: transaction,
  trn: transaction, ac: account, dr: debit, eff: effective, stat: status, schm: scheme, mbr: member, agmt: agreement, agrmt: agreement, arrg: arrangement, eve: evening,
  rel: relationship, reln: relationship, relshp: relationship, rship: relationship, advsr: advisor, advr: advisor, ofcr: officer, offcr: officer, offr: officer,
  exec: executive, ownr: owner, asgn: assigned, asgnd: assigned, prim: primary, pers: personal, cus: customer, cli: client, memb: member, pty: party,
  nme: name, fst: first, lst: last, surnm: surname, eml: email, phn: phone, pcode: postcode, bdate: birth date, bday: birthday, gend: gender,
  natlty: nationality, ethn: ethnicity, relig: religion}

# A span of time, whatever else the name mentions: "days since last deposit".
spans: [since, until, to, overdue, late, past due, in, on, with, as]
# The first list that a name mentions decides.
units:
  rate: [rate, ratio, share, percent, percentage, utilization, utilisation, probability]
  none: [count, number, score, frequency, level, band, rank, index, points, quantity, minutes, change, transfers, payments, deposits, withdrawals, rating, delay, hour, group]
  money: [balance, amount, salary, income, charge, fee, price, revenue, spend, spending, spent, cost, limit, deposit, premium, assets, aum, debt, bill,
    cashback, worth, earnings, wage, lifetime value, cltv, clv, ltv, refund, order value, arpu, mrr, profit, savings, usd, eur, cad, gbp]
  days: [days, day since, recency]
  months: [months]
  years: [years, age]

# The age of one of these is in years only if its values are small.
short_lived: [account, policy, contract, relationship, subscription, membership, equipment, device, phone, loan, card]

# Whole numbers under one of these names, with only fillers around it, are codes and no quantity.
coded:
  names: [city, town, district, county, branch, location, region, state, province, country, geography, territory, area, zone, market, store, office, agency,
    department, occupation, profession, job, industry, sector, channel, source, via, method, type, category, segment, currency, language, status, cd]
  fillers: [customer, client, member, user, home, residence, sales, account, card, product, payment, acquisition, registration, registered, signup, contract, plan,
    employment, housing, device, main, local, primary, preferred, code, cd, "no", key, type, branch, region]

# A column has a meaning when its name is one of the names with only fillers or a currency around it. Earlier names win.
meanings:
  balance:
    kinds: [number]
    names: [total balance, balance, assets under management, aum, assets, deposit balance]
    fillers: [total, account, current, average, closing, end, month, monthly, bank, amount, customer, client, in, cur, curr, daily, mean, ledger,
      available, avail, eom]
  age:
    kinds: [number]
    names: [age]
    fillers: [customer, client, member, user, subscriber, holder, in, years, current]
    # Failing that, a name that mentions it and none of these, over values that could be adults' ages.
    unless: &things [account, policy, contract, relationship, vehicle, car, equipment, device, phone, loan, card, building, property, business, company, credit,
      child, spouse, partner, months, days, at, when, average, oldest, youngest, retirement]
  age_group:
    kinds: [category, flag, number]
    names: [age group, age band, age range, age bracket, age category, age class, age, senior citizen, senior, elderly, generation, pensioner]
    fillers: [customer, client, member, user, subscriber, holder, is, flag, over, under, plus, code]
    unless: *things
  gender:
    kinds: [category, flag, number]
    names: [gender, sex]
    fillers: [customer, client, member, user, code]
    unless: *things
  income:
    kinds: [number, category]
    names: [income, salary, earnings, wage]
    fillers: [estimated, annual, yearly, monthly, household, gross, net, level, band, bracket, category, group, range, customer, client, in]
  tenure:
    kinds: [number]
    names: [tenure, on book, with bank, with us, with company, as customer, as client, as member, account age, account length, relationship length,
      subscription length, membership length, vintage, at company, at bank, in company, of service, years member, months member]
    fillers: [in, months, years, days, customer, client, account, total]
  region:
    kinds: [category]
    names: [region, geography, country, province, state, territory, market, area, location, district, city]
    fillers: [customer, client, home, sales, name, code, id, of, residence]
  risk_profile:
    kinds: [category, number]
    names: [risk profile, risk appetite, risk tolerance, investor profile, risk attitude]
    fillers: [customer, client, investment, level]
  products:
    kinds: [number]
    names: [product, relationship count, holdings, accounts]
    fillers: [number, of, count, total, held, owned, active, bank, "n"]

# The TRIAD paper's own columns (its Table 1) keep its domains.
paper_domains:
  behavioral: [transaction amount, age, risk profile]
  media: [sentiment score, media engagement]
  strategic: [loan applied, ad clicked, income level]
# The first list that a name mentions decides; a name in none is behavioural.
domains:
  media: [sentiment, media, engagement, social, news, login, logon, visit, session, app, web, website, online, digital, email, newsletter, support, ticket,
    complaint, complain, complained, contact, service call, satisfaction, nps, csat, survey, rating, review, active, inactive, activity, streaming, view, viewing, watch, channel,
    paperless, notification, interaction]
  strategic: [loan, mortgage, ad, advert, campaign, offer, promotion, promo, discount, coupon, income, salary, earnings, wage, credit, contract, plan, tier, package,
    subscription, price, fee, charge, billing, bill, payment, premium, revenue, margin, profit, segment, region, geography, country, province, state, city,
    branch, market, competitor, reward, loyalty, card, referral, referred, interest]
  behavioral: [transaction, balance, tenure, usage, spend, deposit, withdrawal, transfer, product, order, purchase, minutes, risk, savings]

# What closing an account empties or switches off, and what counts the time since it was last used.
reset: [balance, product, active, activity, card, account, login, logon, session, visit, transaction, spend, usage, amount, deposit, assets, aum, limit, fee, charge,
  revenue, savings, holdings, direct debit, online, app, services]
holdings: [balance, assets, aum, savings, holdings, funds, deposit]
# Where all who left share one value of these, it may be that the others could not leave.
binding: [contract, term, commitment, lock, locked]
recency: [last, latest, recency, idle, inactive, inactivity]

# What the bank or the client can change, unless the name also mentions something fixed.
actionable: [product, active, card, contract, plan, package, subscription, tier, fee, price, charge, discount, offer, promotion, payment method, autopay,
  auto pay, auto renew, direct debit, direct deposit, billing, paperless, support, security, backup, protection, insurance, service, streaming, lines, online,
  digital, app, login, engagement, limit, interest rate, reward, loyalty, balance, newsletter, ad, mandate, payroll, standing order, salary paid, salary credit,
  salary credited, salary deposit, salary deposited, salary account, salary transfer, salary domiciled, salary domiciliation, primary bank, main bank,
  mobile banking, internet banking, alert, notification, overdraft, savings account, bundle, add on, addon, enrolled]
# How the relationship began. It can be neither changed nor usefully discussed.
settled: [acquisition, acquired, origin, origination, original, initial, signup, sign up, onboarding channel, joining, joined, join, opening, opened via,
  registration, referral source, referred by, lead source, source channel, sales channel, marketing source, first product, first channel, welcome]
fixed: [age, tenure, total charge, lifetime, since, previous, past, score, history, call, ticket, date, city]

# Further words, known only so that names written without breaks can be split.
other: [outstanding, close, closing, of, per, to, by, for, and, from, with, has, is, used, multiple, senior, citizen, partner, dependent, children, internet, device, tech, tv, movies, method,
  daily, weekly, quarterly, time, hour, day, night, evening, week, data, education, occupation, job, housing, default, overdraft, late, missed, revolving,
  duration, size, source, earned, point, buy, management, international, voice, mail, mobile, banking, signup, start, opened, applied, clicked, click,
  personal, percentile, information, investor, attendance, discounted, ownership, homeowner, offline, overage, network, checking, chequing,
  preferred, category, distance, registered, devices, hours, watched, last, first, renew, auto, since, multi, family]
