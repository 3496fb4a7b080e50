# Words that help to read any table's own column names and values.

# Short forms in column names.
abbreviations:
  {acc: account, acct: account, addr: address, amt: amount, avg: average, bal: balance, cat: category, cc: credit card,
   chg: charge, chng: change, cnt: count, cr: credit, ct: count, cust: customer, dept: department, dist: distance,
   dur: duration, edu: education, educ: education, emp: employment, est: estimated, eve: evening, freq: frequency, hh: household,
   hrs: hours, inc: income, ind: indicator, intl: international, lang: language, lim: limit, loc: location, mgr: manager,
   mins: minutes, mkt: marketing, mo: month, mon: month, mos: months, msg: message, msgs: messages, mth: month, mths: months,
   mthly: monthly, n: number, nb: number, nbr: number, no: number, num: number, occ: occupation, ord: order, val: value, pct: percent, pmt: payment,
   pref: preferred, prev: previous, prod: product, prods: products, pymt: payment, qty: quantity, rev: revenue, sal: salary,
   sat: satisfaction, sess: sessions, sub: subscription, subs: subscription, supp: support, svc: service, tix: tickets, tkt: ticket, tkts: tickets,
   tot: total, trans: transaction, trx: transaction, tx: transaction, txn: transaction, txns: transactions, util: utilization,
   vmail: voicemail, vol: volume, wk: week, wks: weeks, yr: year, yrs: years, od: overdraft, dd: direct debit, wh: warehouse, prov: province, dir: direct, mtg: mortgage}

# Some tables call their clients so. In any other, these are a group.
callings: student students patient patients donor donors tenant tenants

# Short forms in questions.
short_forms: {biz: business, accts: accounts, acct: account, bals: balances, ttl: total, mgrs: managers, fico: credit, sal: salary}
maybe_before_an_id: does will why 's reasons explain
before_an_id: "# id client customer member account employee user subscriber record row person applicant patient sample instance case"

# Words of one line can stand for each other in a column's name.
synonyms:
  - charge, bill, fee, cost, price, pay, payer, paid, spend, spent, revenue, premium, arpu, mrr, expenditure, invoice
  - payment, pay, paid
  - number, count
  - amount, value, volume, size, sum
  - order, basket
  - change, drop, decline, decrease, fall, fell, growth, increase
  - preferred, favourite, favorite
  - hike, raise, increase, rise
  - type, category, kind, class, level, tier, method, mode, status, band, bracket, grade, group, option, term, length, duration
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
  - support, helpdesk, care
  - contact, call, interaction, touchpoint, touch
  - login, log, logged, logon, signin, session
  - visit, attend, attendance, checkin, trip
  - transaction, purchase, bought, buy
  - transaction, spend, spent
  - usage, utilization, utilisation, utilize, utilise, consumption, use
  - utilization, utilisation, maxed
  - dependent, dependant, child, children, kid
  - partner, spouse, partnered, couple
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
  - satisfaction, csat, satisfied, dissatisfied, sentiment, happiness, happy, unhappy, happiest, unhappiest, mood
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
  - owe, owed, owing, debt, revolving
  - overdraft, overdrawn, nsf
  - saving, saver
  - salary, payroll
  - experience, experienced, working
  - guarantor, cosigner
  - redeem, redeemed, redemption
  - overpay, overpaid, overpayment
  - own, owner, ownership
  - withdraw, withdrew, withdrawn, withdrawal
  - generation, gen
  - foreign, foreigner, immigrant
  - failure, fail, failed, bounced, declined, nsf
  - freeze, frozen, pause, paused, suspended
  - acquisition, acquired, signup
  - device, hardware, platform
  - near, nearby, close, local
  - distance, far, away, km, miles, commute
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
  - email, mail, newsletter
  - international, abroad, overseas, roaming
  - data, gb, gigabyte, gig
  - seat, licence, license
  - claim, claimed, claimant
  - trainer, training, coach
  - industry, sector, vertical
  - active, activity, engagement, engaged, activate, reactivate, reengage

# A yes/no column with the first word in its name is "no" for a client whom the others describe.
opposites:
  active: inactive, inactivity, dormant, idle, passive, disengaged
  male: female, woman, women, lady, ladies
  female: male, man, men
  paperless: paper
  near: far
  married: unmarried
  partner: single customer, single client, single people, unpartnered
  employed: unemployed, jobless
  unemployed: employed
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
  - male, m, man, men, gentleman, gentlemen, gent, boy, bloke, guys, lad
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
  - buy to let, btl, landlord
  - first time buyer, ftb
  - svr, standard variable rate
  - own, owner, homeowner
  - ios, iphone
  - cod, cash on delivery
  - cc, credit card
  - widowed, widow, widower
  - motor, car, auto
  - referral, referred
  - conservative, cautious
  - urban, city
  - rural, countryside
  - suburban, suburb

# Likewise for places and their people.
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
  - representative, rep
  - executive, exec
  - technician, tech
  - laboratory, lab

# Words for the columns that the engine knows by meaning or role, whatever a table calls them. Those after | are weak links.
meanings:
  age: age, aged, years of age | old, older, oldest, young, younger, youngest, elderly, years old, year olds
  gender: gender, sex
  balance: >-
    balance, account balance, bank balance, aum, assets under management | deposit, assets, in the account,
    in their account, wealthy, wealthiest, rich, richest, affluent
  income: income, salary, earn, earner, earnings, wage, annual income | pay, paid, make, payroll, compensation
  tenure: >-
    tenure, seniority, length of service, length of relationship, relationship length, longevity, time with us, time with the bank,
    time as a customer,
    months on book | been with us, been with the bank, been with the company, banked with us, been customers, been clients,
    been members, been a customer, been a member, been a client, long standing, longest standing, long term, longest serving, years with us,
    years with the bank, months with us
  region: geography | live, country, region, market, location, nation, nationality, territory, geographic, geographical, geographic region,
    geographical location, geographic location, area
  products: number of products, product count, product holding, product
  recency: recency | been in, been seen, last seen, shown up, showing up, turned up, gone quiet, heard from, speak to, spoke to, spoken to, talking to
  risk_profile: risk profile, risk appetite, risk tolerance, investor profile, investor type
  manager: relationship manager, account manager, rm, rms, advisor, adviser | manager, looks after, manages, rep

# Words for several columns at once. A table's services are the yes/no columns that can be changed, but for those `unless` names.
families:
  demographics:
    said: demographic, demographic factors, demographic groups, demographic variables
    columns: age gender sex senior partner dependent dependant children marital married education occupation geography country
  services:
    said: services, add-on, add-ons, addon, add-on services, additional services, extra services, value added services, extras
    counted: >-
      number of services, service count, count of services, multiple services, more services, fewer services, how many services,
      total services, number of add-ons, number of add-on services, number of additional services, more add-ons
    unless: billing paperless renew active payment
# A sum of money, where a word fits both an amount and a count.
paying: spend spends spent spending spender spenders revenue pay pays paid
# With one of these, a product can be the one that money is predicted to leave.
moving: outflow flow move transfer leave send sent source predict expect likely withdraw go going lose risk out from pull take
# With these in its name, a column is averaged unless a total is asked for.
unsummed: score rating satisfaction sentiment ratio rate level age tenure
# Their stems would be other words.
unstemmed: maxed balanced rating ratings marketing
# With a word before them, these make one: "signed up" is "signup".
particles: up ups in ins out back on over

# Words that may stand between those of a column's name.
joints: of the a an in on per since to their his her up as at has have is are was with / 's for from vs over (
# Words that tell too little of which column is meant to link it alone.
generic: >-
  customer client member user account number count total average mean type category kind class level status band group score rate ratio
  value amount index flag indicator percent percentage share id code name input estimated last month year day week date time risk
  churn bank has is service method mode option source citizen data change current used length duration size no not any model row trust been
  employee subscriber borrower policyholder company so far
# Those of them that never do, even after `splitting`.
clients: customer client member user account month year day week date time id name risk churn
# Values that are written as words of any sentence. They count only beside their column's name.
small: >-
  a i in on or me hi ok oh id is it as at be by do go he if my no of so to up us we an am all and any the yes not per new old low
  high mid none top one two more less same other others average good bad positive negative poor fair
# A category's values that mean "has none of it", and those that put it in order.
none: no none
levels: {low: low, mid: mid medium middle moderate med, high: high}
# After these, a generic word is a column all the same: "by category".
splitting: by per each which across
# A number after these is a quantity, and no year or value.
comparing: than over under above below least most top bottom within first last past exceeding > < >= <= between
# Words by which a column says that it covers the latest stretch of time.
recent: last recent past ytd current previous
# Words of a reply to the planner's own question that pick no choice, and those of them that accept one.
replying: >-
  i mean meant the one that option choice number please pls thanks sorry use by it is its 's want go with client customer column
  both yes yeah yep y sure ok okay right correct exactly
agreeing: yes yeah yep y sure ok okay right correct exactly that
# For a tool that is reached by its examples: words that only frame an example, and words that narrow a question.
framing: how what which who where does do show find client clients
restricting: month quarter year not no without except leavers left churned stayed current high low risk over under

# What a plan is checked against. @ is a number, and the first comparator that fits is the one stated.
comparators:
  "<=": ' (at most|<=|(no|not) (more|greater|higher|older) than|less than or equal to) @| @( %| years)? (or|and) (less|fewer|under|below|younger|lower) (?!than|\d)'
  ">=": ' (at least|>=|(no|not) (less|fewer|lower|younger) than|or equal to) @| @( %| years)? (\+|(or|and) (more|over|above|older|higher|longer|up)) (?!than|\d)'
  ">": ' ((more|greater|higher|older) than|over|above|exceeding|exceeds|>) @'
  "<": ' ((less|fewer|lower|younger) than|under|below|<) @'
# Clients who have not left, unless a column has the word. Under these heads a plan must not leave that out.
current: '\b(active|live|existing|current|in force) (\S+ ){0,4}?(customer|client|member|user|subscriber|account|polic)\w*s\b'
# A count that was asked for in these words goes on as a share.
as_share: '(?i)^(?!.*how many).*(what %|percent|proportion|fraction|share)'
of_current: count list share mean median sum min max
falling: fell fall fallen drop dropped decline declined decrease decreased
negating: no non not without w/o excluding except outside
ruling_out: '\b(nobody|skip|ignor|exclud|except|omit)\w* (\w+ )?\w+$|\bnot (have |be )?(at least|at most|over|under)$|not have \w+ than$'
# Heads under which a number that is left out may well be a condition.
queries: churn retention count share mean median sum min max list calls whatif
# Words that a query must not pass over, and the parts of a plan that can stand for them.
reaching:
  risk risky riskiest predicted agent: >-
    risk tier flagged outflow_risk expected_outflow predicted_amount destination source behavioural media strategic churn retention
    calls whatif same those
  cohort cohorts: cohort survival same where ( N C D
# A word after one of these names a column.
measuring: average avg mean median total
excluding: never neither nobody none exclude skip skipping ignore ignoring omit drop remove out apart other minus dont isnt arent didnt doesnt
