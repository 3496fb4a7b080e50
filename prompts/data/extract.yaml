# Words that tell the tables and columns of a warehouse extract. Abbreviations are expanded first (columns.yaml).
tables:
  complaints: [complaint, feedback, note, case, ticket, comment, grievance]
  accounts: [account, holding, arrangement, agreement, contract, subscription, policy, policies, membership, product]
ledgers: [ledger, stmt, entry, posting, movement, statement, journal, entries, transaction, purchase, order, sale]
# A table of who holds which account, its column of roles, the roles that are no holder's, and a column with a second holder.
holders: [holder, owner, ownership, relationship, relation, link, bridge, brg, xref, role, joint, signer, signatory]
roles: [role, relationship, relation, type, capacity]
no_holders: [signatory, signer, attorney, poa, guarantor, beneficiary, authorised, authorized, bevollmachtigter, mandataire, autorizado, apoderado]
joint: [joint, second, secondary, co]
# The day from which a row holds, in a table that keeps each version.
versions: [valid, effective, row start, record start, snapshot, as of, month, period, business date, version]
account_ids: [account, arrangement, agreement, contract, subscription, policy, iban]

opening: [open, opened, opening, start, started, join, joined, joining, since, signup, sign up, signed up, onboarded, onboarding, created, creation,
  registered, registration, acquired, acquisition, inception, activation, activated, enrolled, enrolment, enrollment, established, issued, issue, begin,
  originated, origination, entry, effective]
joining: [join, joined, joining, since, signup, sign up, onboarded, onboarding, registered, registration, acquired, acquisition, enrolled]
closing: [close, closed, closing, closure, left, leave, leaving, exit, exited, churn, churned, attrition, termination, terminated, cancelled, canceled,
  cancellation, cancel, departure, departed, offboarded, offboarding, deactivated, deactivation, ended, ceased, lost]
# Closing dates where nothing plainer is there, unless most of them lie ahead.
ending: [end, until]
# A date with one of these is neither the opening nor the closing of the relationship.
other_dates: [last, latest, next, birth, expiry, maturity, due, planned, scheduled, expected, renewal, promotion, offer, trial, fixed, statement, address,
  employment, updated, modified, loaded, load, etl, batch, valid, record, row]
# On the clients table, these are dates of one product.
one_product: [card, loan, mortgage, contract, complaint, case, ticket, app, online]
loading: [updated, modified, loaded, load, etl, batch, extract, extracted, export, exported, resolved, resolution, due, birth, expiry, maturity]
status: [status, state, closed, active, open]
closed_codes: [c, cl, cls, clsd, clo]
product: [product name, product type, account type, product, plan, type, product code, product cd, category, scheme type, account class, share type, product group, kind]
amounts: [amount, value, price, spend, spent, revenue, sum, total]
# Beside "balance" in a ledger, these say that it is the one after each posting.
running: [run, running, rolling, ledger, book, booked, after, post, new, end, ending, resulting, transaction, account, amount]
texts: [text, complaint, comment, feedback, note, narrative, verbatim, message, description, details, summary, body, remark, subject, particular, narration, memo]

# On an undated table. A category is taken to last, unless it is one of these:
momentary: [status, active, inactive, activity, dormant, dormancy, closed, closing, closure, reason, lifecycle, stage, balance, arrears, last, latest,
  current, recent, product, holding, outstanding, churn, churned, exited]
# These change slowly. They describe a client in any month, and are still no input.
slow: [income, salary, score, rating, grade, tier, segment, plan, package, children, dependent, household, limit, value, risk band, engagement]
# A figure or a flag with one of these does not change.
lasting: [at opening, at joining, at signup, at onboarding, at origination, initial, original, acquisition, referred, opening]
# In a table of events: figures to average and not add up, and those that are known only later.
averaged: [score, rating, rate, ratio, percent, nps, csat, satisfaction, sentiment, average, level, utilization, utilisation]
known_later: [resolution, resolve, resolved, outcome, upheld, redress, compensation, closed, close, status, outstanding, current, remaining]
# Postings that a bank makes on a silent account too.
passive_kinds: [fee, interest, charge, tax]
# Words that say nothing of a complaint's subject, beside the usual English ones.
empty_words: [customer, client, complaint, complained, complains, called, says, said, dear, hello, thanks, thank, regards, unhappy, really, just, want, like,
  did, does, don, didn, doesn, got, told, bank, der, die, das, und, ich, nicht, ist, mit, ein, eine, mein, meine, les, des, une, est, pas, pour, que, mon, los, las,
  del, por, con, una, para, het, een, van, niet]
