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
   vars: variables, cust: customer, hv: have, hav: have, shd: should, wd: would, wld: would, cld: could, nd: and, frm: from, wth: with, wich: which, wen: when, ovr: over, undr: under,
   gte: ">=", lte: "<=", eq: "=", neq: "!=", lo: low, mdl: model, rsk: risk, tho: though, rn: now, atm: now, tmrw: tomorrow, wks: weeks, mths: months, hrs: hours,
   cardholder: card holder, cardholders: card holders, peoples: people, datas: data, informations: information, womens: women, womans: women, mans: men, mens: men, w: with, wo: without, custmer: customer,
   "i.e.": —, "e.g.": —, "vs.": vs, "no.": number, "approx.": about, "avg.": avg, "incl.": incl, "excl.": excl, "mr.": mr, "mrs.": mrs, "ms.": ms}
endings: {"n't": not, "'ve": have, "'re": are, "'m": am, "'d": would, "'ll": will, "'s": "'s"}

numbers:
  {one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10, eleven: 11, twelve: 12, thirteen: 13,
   fourteen: 14, fifteen: 15, sixteen: 16, seventeen: 17, eighteen: 18, nineteen: 19, twenty: 20, thirty: 30, forty: 40, fourty: 40, fifty: 50,
   sixty: 60, seventy: 70, eighty: 80, ninety: 90}
# Before "a million", the longest first.
parts: {three quarters of: 0.75, a quarter of: 0.25, one quarter of: 0.25, a tenth of: 0.1, quarter of: 0.25, half of: 0.5, quarter: 0.25, half: 0.5}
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
generic: source service citizen kind option mode method tier band bracket grade term score type status level amount value category flag date name index length duration group size indicator code total number info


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
  a able aboard about accompanying accordance accordingly account accrue accumulate achieve actual actually additionally
  advise aforementioned afraid agenda agree ah ahead ai aim albeit algorithm all almost along already alright alrighty
  although altogether amass amazing amid amidst amongst amount an analyse analysis analyze angle annex another answer
  any anyhow anymore anything anyway anyways anywhere apart apiece apologies apology apparently appendix applicable
  appreciate appropriate approx approximate approximately archive argh argue argument around arrangement article asap
  ascertain ask asking assemble assess assist assistant assumption assurance attached attain attention attest
  attributable attribute audit auditor available away awesome awfully aye back background ballpark bank basic basically
  basis bear bearing because been begin beginner behalf behind being belief believe belonging benefit beside bet bit
  blimey bloody blunt board book bot both bother bravo break breakdown brief briefly brilliant bro broadly brought btw
  bucket buddy budget build built bunch business calculate calculated campaign can captain captured care catalog
  catalogue categories category caught cause cell certain certainly certify champ characterise characterize chart chat
  check checking cheeky cheers chief chuck circa cite clarify classifier classify clause clear clearly club coffee
  cohort collate colleague collect column combination combo coming committee communicate commute company compare
  compilation compile complete completely compliance comprise comprising compute computed concern concerning condition
  confident confirm confused connection consider consist consisting constitute constraint containing context continue
  control conversation convey cook cool correct correspond corresponding could course cover covering create crikey
  crisis criteria criterion crowd crunch csv curiosity curious currently cut damage damn damned daresay darling darn
  dashboard data database dataset deadline deal dear debate deem deets definitely delighted deliver demo demonstrate
  derive describe desk desperate detail determine difficult dig digging direction directly director directory disagree
  disclose discover discussion dish display dispute dive divulge doc document documentation doing dokey double doubt
  down drafting draw drawn dreadfully drill dude due dumb duration during dying each eager easy effectively eh either
  elevator else enclosed end ended engine enjoy enough enquire entire entirely entries entry enumeration equally equate
  er erm especially essentially est establish estimate etc evaluate even eventually ever every everything evidence
  evidently exact exactly examine example excel excellent excited excuse exec executive exercise exhibit exist existing
  expect explain explore exploring extent extract fact facts fairly fall fancy fantastic fathom favor favour feature
  featuring feel feeling fell felt field figure figures file filing filter final finally findings fine finish finishing
  firm first firstly following foregoing forgive formally forthwith fortune forward found frame frankly freaking friday
  friend frightfully front fulfil fulfill full fully funny furnish furthermore fyi gather geez general generally
  generous getting gist given glad glance go going gone gonna goodness gosh gotcha gotten governance grab gracious grand
  graph grateful great greetings grid gritty guess guesstimate gut gym haha hallway hand handy happen hard hate haul
  having head headache headline hear heard heavens heck hell help helpful hence henceforth here hereby herein heretofore
  hereunder herewith highlight historical historically hitherto hiya hm hmm homework honest honestly hope hopefully
  hoping hour how howdy however huddle huh hunch hypothesis idea ideally identify illustration immediately imo
  impression incidentally incur indeed indicate individual individually inform information initially input inquire
  insight insist insofar inspect instantly intend interested interesting inventory investigate investigating involve
  involving ish it itching itemise itemize its itself jeez job jolly jot k keen key kind kinda kindly knew know laptop
  largely last lastly latest latter lead leadership learn learning led ledger length lens let level lie light like
  likewise line lineup listed listing literally little lol longer look looking loosely lot love lovely lowdown luck
  luckily lunch lunchtime lying machine madam main mainly making man management manager many marvellous marvelous mate
  materially matrix matter may maybe meanwhile measure measured meeting mega meh memo memorandum mention merely mess met
  metric midday might mind minute model moment monday moreover morning mostly much mull muse must myself nah naive
  naturally nb nearly neat necessary need nevertheless newbie newsletter next nice nitty nonetheless noon nope note
  noted notes notwithstanding novice now nowadays number numbers obliged observe observed obtain obvious obviously occur
  odd off offering officially offsite often oh ok okay okey omg onboard onto oops operator opinion option order
  organisation organization originally other otherwise ought our ours out outline output over oversight overview owing
  own pack package pain paint pair pairing panic paper paragraph pardon part particular particularly particulars pass
  patience payable per perceive perfect perhaps permutation perspective pertain pertaining pertinent phew picture piece
  ping pitch place plain plainly plan platform playing plot point poking ponder pool pop population portfolio position
  possess possible possibly practically pray preceding precise prefer prep prepare preparing present presently
  presumably presume pretty previously printout problem produce proffer profile project promise prompt promptly proper
  propose provide provider ps purely purpose purposes pursuant put puzzle puzzled q quantify quarter query question
  quick quickly quite quote rake rather rattle raw re reach read reading readings readout ready real really reason
  recalculate reckon recommend recompute reconciliation record recorded reel reference regard regarding regardless
  regards register regulator relate related relation relay relevant remember remind render report reported reportedly
  request require requirement requisite research researching reside respect respective respectively restriction result
  return reveal review right righto roger roll rollup roster rough roughly rundown rustle sadly said sake same sampling
  sanity satisfy satisfying saw say schedule scoop scope screen scribble scrutinise search sec secondly section see seek
  seen segment send sense sent separately sequence seriously serve service set settle setup shall shape share sheer
  sheet shoot shop short shortlist should shown side silly similarly simple simply single sir sit sitting situation size
  sketch skinny slice slot snapshot so some someday somehow something sometime somewhat somewhere soon sorry sort sorta
  sought span speak speaking specific specifically specifics specify speech speedy spin spit splendid spoken spool spot
  spreadsheet stakeholder stand standing standup start state stated stats status still stored story straight
  straightaway strange strictly stuck study studying stuff stupid subject submission subscription subsequently subset
  succession such suggest suitable summarise summarize summary super supervisor supply supporting suppose supposedly
  sure suspect suspicion suss sustain swear sweet swift system ta tab table tabulate takeaway taken taking talk tally
  task taught tbh team teatime technically teeny tell tend terms terribly terrific testing the themselves then theory
  there thereabouts thereafter thereby therefore therein thereof thereto these thesis thing thingy think thinking this
  those though thought throughout throw thursday thus tier till today together told tomorrow tonight too tool top toss
  totally touching toward towards tracked tricky trouble truly trust truth try trying tuesday turn type ugh uh ultimately um
  uncover underlying understand understood unfortunately universe unrelated unto up update upon upshot urgent urgently
  us useful using validate validation value variable various verification verify version versus very view visualise
  visualize wait walk wanna want way we wednesday wee week weird welcome well went whatever whatsoever whereabouts
  whereby wherefore wherein whereof whereupon wherever whew whichever whilst whip whoever whole whom whoops whose why
  wish wonder wonderful wondering work workbook workpaper workshop worry worth would wow writing written wrt ya yay yea
  yeah year yep yet yield yikes yo you your yours yourself yup

# What a rule may ask about a tag's words, beyond its kind. -x is an ending.
traits:
  acquire: raise raised raising add added adding extra additional
  action: hold holds keep keeps earn earns make makes pay pays spend spends use uses stream streams own owns owned live lives lived used paid held left churned exited cancelled canceled stayed quit attrited remained clicked applied
  against: against vs versus
  age: old older elderly young younger youth ageist
  ago: ago
  all: all
  almost: almost nearly
  also: also further too additionally
  answers: answers questions queries entries
  any: any whatever whichever either
  artifact: numbers figures things table list chart graph question questions favour favor summary overview report request thing
  as: as
  asking: what which who how why as
  band: group groups band bands bracket brackets
  before_value: "by = : via"
  being: was were is are be turned turns
  book: book portfolio
  call: call calls contact contacts visit visits
  container: >-
    data dataset database table file book portfolio system bank gym club company business firm organisation organization spreadsheet sheet extract
    list report result results answer output population universe pool total general particular detail brief short full order question fact chart graph cell cells
  count: number count
  crossed: x cross crossed
  days: day days week weeks
  definite: the
  distribution: distribution distributions distributed histogram
  end: top bottom worst
  clientele: clients customers
  ending: lost lose loses quit quits drop drops dropped cancel cancels cancelled stop stops stopped remove removes removed
  extra: another extra additional add added adds adding
  falling: fall falls falling fell
  flagged: flagged
  for: for
  frequency: >-
    daily weekly monthly quarterly yearly annually hourly nightly recently lately newly frequently regularly rarely occasionally hardly barely scarcely
    heavily lightly highly poorly badly early family elderly friendly lonely likely italy july apply reply supply constantly repeatedly actively
    voluntarily involuntarily wrongly correctly incorrectly jointly remotely locally digitally manually internationally consistently
  from: from
  gone: gone
  greeting: hi hello hey morning afternoon evening greetings hiya howdy yo
  group: group
  group_noun: seniors members citizens holders owners
  harmless: >-
    a an the this our your its any some all every both such same other own many how there here now today still again then so too even ever about around
    individual actual various specific whole entire relevant corresponding respective given available existing bank gym club us we you it see
    are is were was do does did have has had be been exist exists included represented recorded listed contained covered stored held counted involved qualify match
  holding: policy policies card cards account accounts subscription subscriptions membership memberships loan loans licence licences license licenses
  indefinite: a an
  inside: in after during
  instead: instead rather
  joined: joined signed
  judging: better worse
  lasting: stay stays stayed staying stuck stick remain remains remained
  latest: that this last previous it
  light: use uses used using get gets got make makes made take takes took pay pays paid paying live lives hold holds keep keeps
  long: long longer longest
  lose: lose
  lower: lower
  manner: -ly
  mass: savings earnings holdings funds assets deposits
  method: how why
  missing: missing
  model: model classifier algorithm
  monthly: monthly
  n: n
  negative: negative
  "no": "no"
  numbering: "# number"
  odds: odds chance chances probability likelihood likely probable
  of: of
  often: often frequently
  one: one
  ongoing: -ing
  out: out off
  overview: summarise summarize summary overview describe snapshot
  owning: has have manages handles
  past: -ed
  peak: peak
  people: -ers -ors
  plural: -s
  plus: + plus
  polite: please me thanks thank hi hello hey sorry
  portion: half some third thirds quarter quarters fifth tenth few
  positive: positive
  possessive: their his her
  purpose: a an my tomorrow today tonight next upcoming
  quantifier: all most every everyone everybody
  random: random randomly sample seed
  removing: leave leaving take taking put putting set setting keep keeping
  roughly: about around roughly approximately
  routes: channel source method mode
  seed: seed
  share: share
  singular: is has was
  size: biggest largest smallest tiniest
  small: a an the this our your its any some there is are was were be been do does did has have had can could should would may how we us you please tell give get
  sorts: type category product plan tier class line kind package
  speech: want wants wanted ask asks asked asking know knows need needs wonder wonders wondering curious tell told says said request requested requests like hope hoping remind prefer prefers thinks think reckons insists claims
  state: being having
  supposing: were became become suppose supposing imagine pretend hypothetically
  than: than then
  thanks: thanks thank cheers bye goodbye
  those: those ones
  times: times twice
  today: today
  top: top
  total: book books revenue mrr arr money deposits funds cash outflow outflows exposure aum assets sales volume dollars
  what: what
  where: where
  who: who whom whose
  wise: wise
  without: without
  wish: need want
  within: over under within above below
  yearly: annual yearly
  yesterday: yesterday
