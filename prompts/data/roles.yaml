# Words that tell what a column is for. Abbreviations are expanded first (columns.yaml).
id:
  holders: [client, customer, user, member, subscriber, person, party, policyholder, cardholder, consumer, employee]
  accounts: [account, contract, policy, subscription, card, record, household]
  marks: [id, identifier, uuid, guid, uid, cif, key, reference, number, "no", code]
  alone: [id, identifier, uuid, guid, uid, cif, reference]
  fillers: [unique, bank, primary, internal, hashed, crm]
row_numbers: [row, source row, row number, row id, row no, index, unnamed, serial number, line number, sr no, s no, sl no, number, "no"]
month:
  names: [month, period, snapshot, as of, date, yyyymm]
  fillers: [year, date, month, end, start, report, reporting, snapshot, statement, calendar, observation, reference, data, business, of, key, id]

label:
  # Plainly about leaving, wherever they stand in a name or a value.
  churn: [churn, churned, churner, attrition, attrited, attrite, exited, defected, defection, leaver]
  # About leaving when they stand alone.
  left: [left, leave, exit, closed, closure, cancelled, canceled, cancel, cancellation, terminated, termination, lapsed, lapse, lost,
    departed, quit, unsubscribed, gone, former, deactivated, discontinued, ended, abandoned, dropped, dropout, withdrew, switched away, switched out, ported out]
  stayed: [retained, retention, stayed, stay, staying, renewed, renewal, remained, kept, survived, still, still active]
  # Say which way a chosen label points, but are too common in inputs to mark a label by themselves.
  present: [active, existing, current, open, loyal, joined, new, live, subscribed, ongoing]
  absent: [inactive]
  undecided: [dormant, suspended, paused, frozen, pending, trial]
  negations: [not, non, "no", never]
  # These say nothing by themselves: a yes under `y` or `target` could mean anything.
  status: [status, state, stage, target, label, class, "y", outcome]
  fillers: [is, out, has, did, was, will, have, the, a, us, flag, indicator, label, value, status, target, customer, client, member, user, account,
    subscriber, subscription, membership, relationship, bank, company, service, policy, contract, lifecycle, yn, "y", "n", "yes", or, binary, year, quarter, in, within, next, month, months, days, m, d]
  aftermath: [reason, date, category, type, survey]
  # A name with one of these is about someone's guess or response, not about who left.
  forecasts: [risk, score, predicted, prediction, probability, propensity, model, alert, intent, offer, campaign, email, call, sent]
  earlier: [previous, previously, prior, past, before]

identifying:
  names: [name, surname, forename, fname, lname, nickname, username, initials, email, e mail, phone, telephone, mobile, cell, fax, address, street,
    postcode, postal code, post code, zip, zipcode, iban, ssn, sin, social security, social insurance, passport, national id, tax id,
    driver licence, driver license, account number, account no, card number, card no, ip, date of birth, birth date, birthdate, birthday, birth number,
    latitude, longitude, lat long, contact person, account holder, d o b, mob no, mob number, ph no, ph number]
  fillers: [customer, client, member, user, subscriber, holder, account, contact, first, last, middle, full, given, family, maiden, legal, display,
    preferred, primary, secondary, home, work, mailing, billing, number, "no", code, cd, line, ln, address, phone, spouse, company, business, id]
# What a list calls a client by, best first, and the words that may stand around it.
client_names:
  names: [full name, name, surname, lname, last name, family name, account holder, first name, given name, forename, fname]
  fillers: [customer, client, member, user, subscriber, holder, account, legal, display, company, business, party]
dates: [date, opened, joined, since, signup, start, created, timestamp]
dating:
  # A column, or a title above the table, that gives the day of the export.
  stated: [as of, as at, as on, asof, snapshot, extract, extracted, extraction, export, exported, report, reporting, cut off, observation, reference date, run date]
  fillers: [date, day, data, on, at, timestamp, time]
  past: [last, latest, recent, previous, first, opened, open, opening, joined, join, since, signup, sign up, created, registered, registration, onboarded, updated]
  # These date what has happened too, as closings do, but may be booked ahead, and so never overrule a stated day.
  events: [death, deceased, complaint, complained, contacted, login, transaction, issued, activated, enrolled, acquired]
  ahead: [next, end, ends, expiry, expires, expire, expiration, renewal, renews, due, maturity, matures, until, valid, scheduled, planned, review]
  birth: [birth, birthdate, birthday, born, yob, d o b]
  not_birth: [place, country, city, number, child, spouse, partner]
places: [city, town, district, county, branch, location, region, state, country]
free_text: [note, comment, remark, description, feedback, memo, transcript, message]
sensitive: [gender, sex, male, female, race, ethnicity, ethnic, religion, religious, caste, marital, mar status, married, civil status, nationality,
  citizenship, national origin, country of birth, disability, disabled person, sexual orientation, pregnant, pregnancy, veteran, political,
  indigenous, immigrant, immigration, health condition, salutation]
manager:
  names: [manager, advisor, adviser, banker, officer, account owner, relationship owner, account executive, relationship executive, representative, rep,
    fin adv, rm]
  fillers: [relationship, account, portfolio, client, customer, financial, personal, assigned, primary, sales, success, wealth, private, fin, current, curr,
    responsible, servicing, full, name, id, code, cd, number, "no", key]

# The names of a table's file or sheet, and the words that may stand around them.
tables:
  transactions: [transaction, account transaction]
  activity: [activity, activities]
  balances: [balance, account balance, month end balance]
  context: [context]
  literacy: [literacy]
  calls: [call]
  campaigns: [campaign, retention campaign, campaign assignment, campaign group]
  clients: [client, customer, member, party, parties, cif]
table_fillers: [client, customer, bank, export, extract, data, list, table, history, log, all, daily, monthly, final, latest, dim, fact, fct, tbl, vw, stg,
  raw, dwh, dw, edw, core, crm, master, mstr, mast, file, hist, details, dump, full, retail]
# Other names under which a table's columns are recognised.
table_columns:
  date: [transaction date, booking date, posting date, call date, survey date, activity date, day, timestamp, posted date, value date, data,
    contact date, campaign date, start date, post date, booked at, posted at, received date, date received, created at, created date, opened date, date opened, opened at]
  month: [period, year month, date, reporting period, snapshot date, month end, as of date, balance date]
  amount: [transaction amount]
  description: [transaction description, narrative, narration, transaction narrative, details, transaction details, particulars, memo, statement text,
    transaction text, remittance information, payment reference, payee, merchant, text]
  institution: [counterparty bank, other bank, beneficiary bank, destination bank, receiving bank, counterparty institution, destination institution,
    external institution, institution name, counterparty, counterparty name, destination]
  kind: [transaction kind, transaction type, type]
  product: [product type, product name, source product, account type]
  balance: [running balance, balance after, closing balance, account balance]
  score: [literacy score]
  campaign: [campaign name, campaign id, campaign code]
  group: [arm, test group, campaign group, treatment group, treatment, treated, assignment, variant, cell]
  cost: [contact cost, cost per contact, offer cost, unit cost]
  # In place of one signed amount.
  debit: [debit amount, paid out, money out, withdrawal, withdrawals]
  credit: [credit amount, paid in, money in, deposit, deposits]
# Failing those, a table's only column of dates is its date, and its only column with one of these words is the one named.
table_hints:
  score: [score]
  emotion: [emotion, mood, sentiment]
  product: [account, from account, source account]
  unrelated: [birth, birthdate, birthday, born, opened, joined, since, signup, expiry, export, exported, extract, loaded, credit, risk, satisfaction, nps, agent]
