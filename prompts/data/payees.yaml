# Words in transactions' descriptions, in lower case without accents or punctuation.
# The first kind that a description mentions decides. A salary is a credit.
kinds:
  refund: [refund, reversal, reversed, chargeback, cashback]
  salary: [salary, salaries, payroll, wages, wage, sal, paycheck, paycheque, pay cheque, net pay, direct dep, dir dep, gehalt, lohn, bezuge, salaire, paie,
    nomina, salario, stipendio, salaris, loon, ordenado]
  cash: [atm, cash deposit, cash dep, counter credit, einzahlung, cash withdrawal, cash wdl, cashpoint, abm, geldautomat, bargeld, retrait, cajero]
  fee: [fee, fees, service charge, monthly charge, account charge, bank charge, charges, commission, gebuhr, entgelt, frais, comision]
  interest: [interest, int paid, gross int, zinsen, interets, intereses]
  purchase: [pos, card, crd, visa, mastercard, purchase, contactless, cpt, apple pay, google pay, kartenzahlung, cb, carte, compra, tarjeta]
  payment: [dd, ddr, direct debit, bill, billpay, bpay, pad, rent, mortgage, loan, premium, invoice, lastschrift, miete, prelevement, prlv, loyer, recibo]
  transfer: [transfer, transfers, tfr, trf, xfer, trsf, trnsfr, tfer, fps, fpo, fpi, ft, faster payment, faster payments, chaps, bacs, sepa, swift, wire, ach, eft,
    etransfer, etfr, interac, zelle, neft, imps, rtgs, osko, so, sto, standing order, top up, topup, switch, uberweisung, ueberweisung, dauerauftrag,
    virement, vir, transferencia, transf, traspaso, bonifico, overboeking]
# Around a name, and no part of it.
fillers: [to, from, payment, pymt, pmt, out, in, outgoing, incoming, outward, inward, outbound, inbound, online, mobile, internet, web, app, external, ext, sent,
  received, debit, credit, dr, cr, e, via, instant, inst, domestic, funds, ppd, ccd, bgc, gutschrift, abono, an, von, a, de, vers, emis, recu, naar, van, for, deposit, withdrawal]
# A name ends before one of these.
references: [ref, reference, refno, conf, confirmation, id, trace, on, acct, account, acc, ac, iban, bic, sort, memo, "no", nr, mandate, txn, via]
own: [own, internal, int, self, my, savings, saver, checking, chequing, current, isa, between, holiday, joint, emergency, family, regular, easy, access, fixed, umbuchung]
banks: [bank, banking, bancorp, banco, banque, banca, bk, credit union, cu, fcu, building society, bs, sparkasse, volksbank, raiffeisen, caisse, caja, financial,
  monzo, revolut, starling, wise, n26, bunq, chime, sofi, ally, chase, barclays, hsbc, lloyds, natwest, santander, nationwide, halifax, tsb, rbs, first direct,
  virgin money, marcus, zopa, wells fargo, citi, citibank, capital one, pnc, truist, usaa, rbc, td, bmo, cibc, scotiabank, tangerine, simplii, desjardins, ing,
  dkb, commerzbank, comdirect, postbank, bnp, boursorama, credit agricole, societe generale, bbva, caixabank, unicredit, rabobank, abn amro, ubs, nubank,
  westpac, anz, nab, hdfc, icici]
investors: [invest, investing, investment, investments, investor, investors, wealth, securities, brokerage, broker, brokers, asset management, capital, funds,
  vanguard, fidelity, schwab, robinhood, etrade, etoro, wealthsimple, questrade, hargreaves lansdown, aj bell, nutmeg, freetrade, trading 212, trade republic,
  degiro, betterment, wealthfront, moneybox, coinbase]
endings: [savings, trust, direct, money, mutual]
# Paid by transfer or not, these are no competitors, unless the name also says "bank".
shops: [shop, store, stores, supermarket, market, mart, grocery, restaurant, cafe, coffee, pharmacy, garage, motors, energy, gas, water, electric, power, hydro,
  utilities, telecom, broadband, insurance, council, tax, hmrc, irs, cra, lettings, landlord, property, properties, estates, housing, school, nursery, gym,
  fitness, club, church, charity, travel, airlines, plumbing, builders, dental, amazon, tesco, sainsburys, asda, aldi, lidl, waitrose, morrisons, argos, ikea,
  walmart, costco, target, netflix, spotify, uber, ebay, paypal, apple, vodafone, shell, starbucks, rewe, edeka, carrefour, mercadona]
people: [mr, mrs, ms, miss, mum, mom, dad, herr, frau, mme, james, john, robert, michael, william, david, richard, joseph, thomas, tom, charles, daniel, matthew,
  mark, paul, peter, andrew, george, jack, harry, oliver, sam, ben, chris, alex, mohammed, ali, ahmed, raj, wei, jose, juan, carlos, luis, hans, jean, pierre,
  mary, patricia, jennifer, linda, elizabeth, susan, jessica, sarah, karen, lisa, emma, emily, olivia, sophie, anna, maria, marie, laura, jane, kate, amy, priya,
  fatima, smith, jones, brown, taylor, williams, wilson, johnson, davies, evans, patel, khan, singh, chen, wang, lee, nguyen, garcia, muller, schmidt, martin]
# With one of these, a name is no person's.
firms: [ltd, limited, plc, llp, llc, inc, corp, corporation, co, company, group, holdings, sons, partners, gmbh, ag, kg, sa, sarl, sas, sl, srl, spa, bv, nv, pty]
# Alone, these name no institution.
generic: [bank, banking, banco, banque, banca, caisse, caja, sparkasse, volksbank, financial, invest, investment, investments, investor, wealth, capital, funds,
  brokerage, securities, other, another, unknown, external]
