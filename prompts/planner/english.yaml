# General English, matched by stem. None of these words restricts which clients are meant:
# negations, quantifiers and anything that could describe a client do not belong here.

# Rewritten before anything else is read.
spellings:
  {"can't": can not, cant: can not, cannot: can not, "won't": will not, wont: will not, dont: do not, doesnt: does not, didnt: did not,
   isnt: is not, arent: are not, wasnt: was not, werent: were not, hasnt: has not, havent: have not, hadnt: had not, aint: is not, "ain't": is not,
   wouldnt: would not, couldnt: could not, shouldnt: should not, "what's": what is, whats: what is, "who's": who is, whos: who is, "how's": how is, hows: how is,
   "that's": that is, thats: that is, "it's": it is, "he's": he is, "she's": she is, hes: he is, shes: she is, "there's": there is, theres: there is,
   "where's": where is, "here's": here is, "let's": let us, lets: let us, im: i am, ive: i have, theyre: they are, theyve: they have, weve: we have, youre: you are, whove: who have,
   ppl: people, pls: please, plz: please, thx: thanks, ty: thanks, u: you, ur: your, r: are, gimme: give me, lemme: let me, wanna: want to, gotta: got to,
   "w/o": without, "w/": with, abt: about, cuz: because, b4: before, wat: what, wht: what, wut: what, hw: how, teh: the, hte: the, adn: and, nad: and,
   howmany: how many, avrg: average, avge: average, av: average, pc: percent, perc: percent, bal: balance, bals: balances, prods: products, txns: transactions, txn: transaction,
   amt: amount, num: number, nr: number, cnt: count, tot: total, med: median, mnth: month, mnths: months, yrly: yearly, ea: each, acc: account, accs: accounts, cc: credit card,
   info: information, diff: difference, distro: distribution, corr: correlation, pred: prediction, preds: predictions, feats: features, perf: performance,
   fico: credit score, qq: quick question, mbr: member, mbrs: members, ttl: total, rt: rate, rts: rates, wt: weight, wts: weights, biz: business, col: column, cols: columns, feat: feature, gov: governance,
   nvm: forget, whatif: what if, cx: customers, cus: customers, clts: clients, usrs: users, pts: points, mgr: manager, mgrs: managers, seg: segment, segs: segments,
   grp: group, grps: groups, pctg: percentage, prop: proportion, freq: frequency, imp: importance, expl: explain, hist: history, summ: summary, bkdn: breakdown, thru: through,
   vars: variables, cust: customer, hv: have, hav: have, shd: should, wld: would, cld: could, nd: and, frm: from, wth: with, wich: which, wen: when, ovr: over, undr: under,
   gte: ">=", lte: "<=", eq: "=", neq: "!=", lo: low, mdl: model, rsk: risk, tho: though, rn: now, atm: now, tmrw: tomorrow, wks: weeks, mths: months, hrs: hours,
   cardholder: card holder, cardholders: card holders, peoples: people, datas: data, informations: information, womens: women, womans: women, mans: men, mens: men, w: with, wo: without, custmer: customer,
   "i.e.": —, "e.g.": —, "vs.": vs, "no.": number, "approx.": about, "avg.": avg, "incl.": incl, "excl.": excl, "mr.": mr, "mrs.": mrs, "ms.": ms}
endings: {"n't": not, "'ve": have, "'re": are, "'m": am, "'d": would, "'ll": will, "'s": "'s"}

numbers:
  {one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10, eleven: 11, twelve: 12, thirteen: 13,
   fourteen: 14, fifteen: 15, sixteen: 16, seventeen: 17, eighteen: 18, nineteen: 19, twenty: 20, thirty: 30, forty: 40, fourty: 40, fifty: 50,
   sixty: 60, seventy: 70, eighty: 80, ninety: 90}
scales: {dozen: 12, hundred: 100, k: 1000, thousand: 1000, grand: 1000, m: 1000000, mm: 1000000, mn: 1000000, mil: 1000000, million: 1000000, bn: 1000000000, billion: 1000000000}
months: january jan, february feb, march mar, april apr, may, june jun, july jul, august aug, september sep sept, october oct, november nov, december dec

# Words that are often written as one with the thing that they follow.
compound_endings: holder owner user payer goer

# Words that would share a stem with another: "us" with "use", "not" with "note".
unstemmed: us not her on quite care fare

# Words that may come before a request's verb.
openers: please can could would will you kindly just now ok okay then also go ahead hey hi so let us thanks

# Small words that may stand inside a column's name, as in "days since the last login".
joints: of the a an in on per since to their his her up for is are was has have with as at from

# Parts of a column's name that say little about which column is meant.
generic: service citizen kind option mode method tier band bracket grade term score type status level amount value category flag date name index length duration group size indicator code total number info


# Words that mean a value of the same spelling only beside its column.
everyday: medium mid middle moderate med us own other high low good bad new it in or me is be no de

# Verbs that only link a client to a value.
verbs: >-
  is are was were be been being am has have had do does did done get got gotten hold held keep kept use own carry live reside base locate sit sat
  belong come came take took taken make made subscribe enrol enroll choose chose chosen pick opt run ran receive maintain possess place rate
  mark label tag class categorise categorize consider deem count stand stood lie bank pay paid spend spent buy bought purchase give gave given
  enable log file open submit lodge register sign bring brought attend rack clock average total appear seem remain show fit meet match qualify
  contain include represent account comprise constitute assign land generate report enjoy rely settle work serve handle manage contribute

filler: >-
  a an the this there here some any all every both such own same other another its our ours your yours you we us it itself themselves myself yourself
  how why so then too very quite really pretty fairly rather somewhat even ever still already currently presently now nowadays today tomorrow tonight
  actually basically honestly frankly simply merely exactly roughly approximately about around circa nearly specifically particularly especially generally
  essentially literally seriously definitely certainly obviously perhaps maybe possibly kindly quickly briefly ideally anyway anyhow however though although
  otherwise therefore thus hence because cause meanwhile finally lastly firstly secondly additionally furthermore moreover incidentally alright
  can could would should shall may might must ought let need want wish like love prefer hope try care mind wonder curious interested keen eager
  know knew tell told say said see saw seen look view check confirm verify calculate compute figure determine derive estimate measure quantify
  provide supply share send return present produce prepare build create draw plot chart graph visualise visualize table tabulate state
  help assist ask answer question query request enquire inquire understand learn think thought guess reckon suppose believe feel felt hear heard remember remind
  explain describe outline summarise summarize summary overview detail information data dataset database spreadsheet sheet extract system book portfolio
  ok okay k yeah yep yup yo sure right well oh ah hmm hm um uh er erm wait oops whoops lol haha wow huh cool great nice fine perfect awesome excellent
  brilliant lovely wonderful interesting helpful useful cheers ta regards dear sir madam mate buddy friend team colleague assistant bot greetings hiya howdy
  appreciate grateful obliged bother trouble apology apologies excuse pardon welcome possible able ready urgent urgently asap soon sec moment
  quick simple easy rough exact precise actual real observed historical historically raw plain basic general specific particular whole entire full complete
  final main key relevant respective corresponding following given available existing various certain individual single straight ballpark approximate
  thing stuff something anything everything way bit piece part side kind sort type number value amount level size result figure metric
  status situation picture story sense idea insight analysis review study research exercise purpose reason context background sake
  report memo note pack paper doc document dashboard update plan project task work job agenda committee audit sampling campaign budget
  company business firm organisation organization bank gym club service operator provider platform shop
  up down out off over back away along together apart onto upon regarding concerning re wrt towards toward throughout during
  much many often else next first last latest start begin end finish continue go went happen occur exist turn put set
  tend compare line shape break dig drill dive slice cut crunch grab throw shoot spit walk talk speak
  column field variable attribute feature category categories option bucket per each either enough etc thereof therein whereby herein
  monday tuesday wednesday thursday friday fyi btw tbh imo q ps nb double sanity gut curiosity favour favor
  cell breakdown model tool engine algorithm classifier ai machine thingy officially technically formally respectively accordingly
  stand top front ahead behind versus worth deal matter point view terms basis fact truth course kinda sorta gonna dude bro man
  ended ultimately eventually subsequently previously originally initially altogether entirely fully completely totally truly
  unfortunately sadly hopefully luckily apparently supposedly reportedly effectively practically presumably naturally
  require expect intend aim seek obtain establish ascertain indicate specify advise inform furnish disclose clarify note mention
  those these whichever whoever whatever wherever anywhere somewhere till unto amid
  filter condition constraint criteria criterion restriction requirement direction scope snapshot glance rundown lowdown skinny scoop gist
  correct right fine clear honest blunt brief short version reference record purposes benefit perspective angle regard respect light mind sure
  account profile connection subscription plan package deal arrangement setup offering tier segment pool crowd bunch lot cohort subset slice
  tally reading readout printout output input entry entries listing roster lineup shortlist rollup roll drill cut lens
  morning week quarter year deadline lunch coffee minute hour offsite workshop standup huddle agenda talk speech pitch newsletter article thesis homework
  manager director supervisor executive exec chief head lead leadership management  stakeholder regulator auditor
  promise bet swear argue insist suspect doubt worry concern afraid sorry glad delighted excited stuck confused puzzled
  forgive dumb silly stupid naive obvious odd weird strange funny tricky hard difficult basic beginner newbie novice
  anymore longer yet till been being gone going getting doing having taking making using coming looking
  either whom whose amongst aboard onboard board place spot position slot
  reported recorded listed stored shown stated noted captured tracked measured calculated computed
  incur accrue accumulate amass rake
  truly purely mainly mostly largely broadly loosely strictly plainly clearly directly separately individually equally similarly likewise
  suggest recommend propose mention relate pertain involve concern cover span
  yeah yea ya nah nope aye huh eh meh ugh argh yikes gosh geez damn heck hell omg
  kindly pray hereby forthwith thereafter aforementioned said herewith pursuant purposes
  combination combo pair pairing permutation
  damage tab haul deets specifics particulars nitty gritty facts figures numbers stats readings findings takeaway headline highlight
  unrelated related foregoing latter underlying supporting accompanying attached enclosed
  population universe cohort extract ledger register roster directory archive file workbook csv excel tab grid matrix
  correspond satisfy fulfil fulfill satisfying meeting fall fell exhibit display demonstrate feature possess classify identify attribute characterise characterize
  respect accordance pursuant regard relation reference connection behalf order sequence succession turn
  wondering asking checking thinking hoping trying looking digging poking playing exploring investigating researching studying preparing writing drafting finishing
  love hate enjoy fancy dig wanna keen dying itching desperate
  neat sweet super terrific fantastic amazing gotcha understood noted roger righto okey dokey alrighty
  kind kindly generous dear friend sir
  ever simply plain merely
  whereabouts thereabouts ish odd circa approx est estimate guess guesstimate
  grand entire sheer
  ok fine sure certain confident
  example illustration demo
  bear patience speedy swift prompt promptly immediately instantly straightaway
  happen luck luckily fortune
  sit sitting stand standing lie lying reside
  end result upshot
  concerning touching covering involving featuring comprising containing consisting consist
  problem concern trouble worry headache pain mess crisis panic
  hunch theory hypothesis suspicion assumption impression feeling belief opinion guess
  disagree agree settle debate argument dispute discussion conversation chat
  extent attention materially whatsoever payable attributable applicable pertaining belonging owing due bearing
  appendix annex exhibit schedule section paragraph clause submission filing workpaper memorandum inventory catalogue catalog compilation enumeration
  itemise itemize compile collate assemble gather collect tabulate render cite quote certify attest validate evaluate assess examine inspect scrutinise analyse analyze
  investigate explore consider deem observe perceive discover uncover reveal divulge relay convey communicate deliver forward
  comprise constitute amount equate correspond attain achieve reach sustain
  requisite necessary pertinent appropriate suitable proper due respective foregoing preceding subject thereto whereof wherein hereunder insofar
  testing sampling evidence assurance control compliance governance oversight validation verification reconciliation documentation
  elevator hallway desk commute laptop screen notes covering
  length duration
  search
  little goodness gracious heavens blimey crikey jeez phew whew yay bravo splendid marvellous marvelous speaking begin learning thing
  nevertheless nonetheless regardless notwithstanding whilst albeit indeed anyways somehow sometime someday somewhat anyhow evidently
  beside amidst thereby whereupon wherefore hitherto heretofore henceforth forthwith already almost apiece
  found seen shown taken given gotten drawn written spoken told heard sent built brought caught taught thought sought met led read
  pop whip rustle cook dish serve hand pass toss chuck shoot ping spin spool rattle reel jot scribble sketch paint
  fancy reckon daresay presume gather figure suss fathom puzzle ponder muse mull
  awfully terribly dreadfully jolly bloody frightfully darn damned freaking super mega
  love dear darling chief captain champ
  cheeky wee teeny brief handy
  supply output produce yield render deliver furnish proffer
  noon midday
  recompute recalculate frame
  prep
  lunchtime teatime

# What a rule may ask about a tag's words, beyond its kind. -x is an ending.
traits:
  acquire: raise raised raising add added adding extra additional
  action: hold holds keep keeps earn earns make makes pay pays spend spends use uses stream streams own owns owned live lives lived used paid held left churned exited cancelled canceled stayed quit attrited remained clicked applied
  age: old older elderly young younger youth ageist
  ago: ago
  all: all
  inside: in after during
  container: >-
    data dataset database table file book portfolio system bank gym club company business firm organisation organization spreadsheet sheet extract
    list report result results answer output population universe pool total general particular detail brief short full order question fact chart graph cell cells
  negative: negative
  positive: positive
  lose: lose
  possessive: their his her
  before_value: "by = : via"
  light: use uses used using get gets got make makes made take takes took pay pays paid paying live lives hold holds keep keeps
  supposing: were became become suppose supposing imagine pretend hypothetically
  plus: + plus
  any: any whatever whichever either
  crossed: x cross crossed
  artifact: numbers figures things table list chart graph question questions favour favor summary overview report request thing
  share: share
  wise: wise
  joined: joined signed
  days: day days week weeks
  often: often frequently
  yearly: annual yearly
  monthly: monthly
  harmless: >-
    a an the this our your its any some all every both such same other own many how there here now today still again then so too even ever about around
    individual actual various specific whole entire relevant corresponding respective given available existing bank gym club us we you it see
    are is were was do does did have has had be been exist exists included represented recorded listed contained covered stored held counted involved qualify match
  past: -ed
  routes: channel source method mode
  holding: policy policies card cards account accounts subscription subscriptions membership memberships loan loans licence licences license licenses
  out: out off
  group: group
  removing: leave leaving take taking put putting set setting keep keeping
  sorts: type category product plan tier class line kind package
  greeting: hi hello hey morning afternoon evening greetings hiya howdy yo
  indefinite: a an
  falling: fall falls falling fell
  being: was were is are be turned turns
  as: as
  gone: gone
  purpose: a an my tomorrow today tonight next upcoming
  speech: want wants wanted ask asks asked asking know knows need needs wonder wonders wondering curious tell told says said request requested requests like hope hoping remind prefer prefers thinks think reckons insists claims
  answers: answers questions queries entries
  call: call calls contact contacts visit visits
  flagged: flagged
  group_noun: seniors members citizens holders owners
  latest: that this last previous it
  random: random randomly sample seed
  seed: seed
  thanks: thanks thank cheers bye goodbye
  today: today
  yesterday: yesterday
  also: also further too additionally
  asking: what which who how why as
  band: group groups band bands bracket brackets
  count: number count
  definite: the
  distribution: distribution distributions distributed histogram
  ending: lost lose loses quit quits drop drops dropped cancel cancels cancelled stop stops stopped remove removes removed
  end: top bottom worst
  extra: another extra additional add added adds adding
  for: for
  frequency: >-
    daily weekly monthly quarterly yearly annually hourly nightly recently lately newly frequently regularly rarely occasionally hardly barely scarcely
    heavily lightly highly poorly badly early family elderly friendly lonely likely italy july apply reply supply constantly repeatedly actively
    voluntarily involuntarily wrongly correctly incorrectly jointly remotely locally digitally manually internationally consistently
  from: from
  instead: instead rather
  lasting: stay stays stayed staying stuck stick remain remains remained
  long: long longer longest
  lower: lower
  manner: -ly
  mass: savings earnings holdings funds assets deposits
  model: model classifier algorithm
  "no": "no"
  numbering: "# number"
  of: of
  one: one
  ongoing: -ing
  people: -ers -ors
  plural: -s
  polite: please me thanks thank hi hello hey sorry
  singular: is has was
  size: biggest largest smallest tiniest
  than: than then
  those: those ones
  top: top
  total: book books revenue mrr arr money deposits funds cash outflow outflows exposure aum assets sales volume dollars
  what: what
  where: where
  who: who whom whose
  wish: need want
  within: over under within above below
