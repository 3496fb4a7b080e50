# What a column's title spells out, beyond the abbreviations in columns.yaml. These decide no role, unit or domain.
# A short form with several meanings ("int", "dep", "mob") is listed only beside a word that settles it.
short_forms: {
  acq: acquisition, actv: active, arpu: average revenue per user, aum: assets under management, avail: available, ccy: currency,
  chk: checking, cltv: customer lifetime value, clv: customer lifetime value, cmpl: complaints, csat: customer satisfaction,
  dd: direct debit, deps: deposits, dept: department, dly: daily, dpd: days past due, dur: duration, eom: at month end, hh: household,
  hist: history, len: length, lim: limit, lmt: limit, mkt: market, mktg: marketing, mo: month, mrr: monthly recurring revenue,
  msg: message, msgs: messages, mtd: month to date, mtg: mortgage, mthly: monthly, nps: net promoter score, nsf: insufficient funds,
  od: overdraft, ovd: overdue, pmts: payments, pur: purchase, purch: purchase, pymt: payment, pymts: payments, qtr: quarter,
  rm: relationship manager, sal: salary, sav: savings, secs: seconds, seg: segment, sess: sessions, snc: since,
  subs: subscription, tkt: ticket, tkts: tickets, wh: warehouse, wk: week, wkly: weekly, wks: weeks, xfer: transfer, xfers: transfers,
  yoy: year on year, yrly: yearly, ytd: year to date,
  account no: account number, curr balance: current balance, curr manager: current manager, customer no: customer number,
  dep amount: deposit amount, dep balance: deposit balance, dir dep: direct deposit, disc amount: discount amount,
  disc percent: discount percent, dist km: distance km, dist to: distance to, home prov: home province, int rate: interest rate,
  ltv ratio: loan to value ratio, mob app: mobile app, mom change: monthly change, nps score: net promoter score,
  sat score: satisfaction score, sub len: subscription length, sub type: subscription type, tenure m: tenure months, to day: today,
}
