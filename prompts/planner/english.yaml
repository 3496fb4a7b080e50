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
   "w/o": without, "w/": with, abt: about, cuz: because, b4: before, wat: what, wht: what, wut: what, hw: how, hwo: how, teh: the, hte: the, adn: and, nad: and,
   howmany: how many, avrg: average, avge: average, av: average, pc: percent, perc: percent, bal: balance, bals: balances, prods: products, txns: transactions, txn: transaction,
   amt: amount, num: number, nr: number, cnt: count, tot: total, med: median, mnth: month, mnths: months, yrly: yearly, ea: each, acc: account, accs: accounts, cc: credit card,
   info: information, diff: difference, distro: distribution, corr: correlation, pred: prediction, preds: predictions, feats: features, perf: performance,
   fico: credit score, qq: quick question, mbr: member, mbrs: members, ttl: total, rt: rate, rts: rates, wt: weight, wts: weights, biz: business, col: column, cols: columns, feat: feature, gov: governance,
   nvm: forget, whatif: what if, cx: customers, cus: customers, clts: clients, usrs: users, pts: points, mgr: manager, mgrs: managers, seg: segment, segs: segments,
   grp: group, grps: groups, pctg: percentage, prop: proportion, freq: frequency, imp: importance, expl: explain, hist: history, summ: summary, bkdn: breakdown, thru: through,
   vars: variables, cust: customer, hv: have, hav: have, shd: should, wd: would, wld: would, cld: could, nd: and, frm: from, wth: with, wich: which, wen: when, ovr: over, undr: under,
   gte: ">=", lte: "<=", eq: "=", neq: "!=", lo: low, mdl: model, rsk: risk, tho: though, rn: now, atm: now, tmrw: tomorrow, wks: weeks, mths: months, hrs: hours,
   ads: ad, cardholder: card holder, cardholders: card holders, peoples: people, datas: data, informations: information, womens: women, womans: women, mans: men, mens: men, w: with, wo: without, custmer: customer,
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
  domicile situate describe feature boast earmark sell sold write written issue acquire source originate

# Words that add nothing, wherever they stand.
filler: >-
  a able about accordingly account actual actually additionally aforementioned ah ai albeit algorithm all along already
  alright although altogether amongst amount an analysis annex another answer any anyhow anymore anything anyway anyways
  anywhere apart apiece apparently appendix applicable appreciate approx approximate approximately around asap assigned
  attributable available away ballpark bank based basic basically basis bearing because been behalf being belonging
  beside bit bloody book both breakdown brief briefly bro broadly btw bucket buddy bunch calculate calculated can
  captured categories category cell certainly chart check cheers circa classifier classify clear clearly club cohort
  column combination combo coming committed company compare comprising compute computed concerning condition confirm
  consider consist consisting constitute containing correct correspond corresponding could cover covering criteria
  criterion crowd csv curiosity curious currently damage damn dashboard data database dataset deem definitely describe
  detail determine display doing down dude each effectively eh either else end ended entire entries entry equally equate
  er erm especially essentially estimate etc even eventually ever every everything exact exactly example excel exhibit
  exist existing extent extract fact fall feature featuring fell field figure figures file filter finally fine foregoing
  found frankly fulfil fulfill full fyi general generally getting given go going gone gonna graph grid guess gym haha
  happen having head here hereby herein hm hmm honest honestly hopefully how however huh ideally identify imo
  incidentally inclusive incur indeed indicate individual individually information involve involving ish it its itself
  key kind kinda kindly know ledger length let level lie like likewise line listed listing literally located lol look
  looked looking lot lying making many mate materially matrix maybe meanwhile measure measured merely met metric model
  moment much myself naturally nb necessary need needed nevertheless nonetheless note noted notwithstanding now nowadays
  number numbers observe observed obtain obviously occur officially oh ok okay onto order organisation organization
  other otherwise our ours out output over overview own pair pairing part particular particularly payable per perhaps
  pertain pertaining picture place plot point pool population portfolio possess possible possibly precise prefer present
  presently provide purely put quarter query question quick quickly quite rather raw re reading readings real really
  record recorded regard regarding regardless related relevant report reported respective respectively restriction
  result return right roster rough roughly same satisfy satisfying say see seen segment separately set shall share sheet
  shown side simple simply sit sitting slice so some sort sorta specific specifically spreadsheet stand standing state
  stated stats status still stored strictly subscription subset such summary sure system ta table tabulate taken taking
  tally tbh technically tell tend term terms the themselves then there thereof these thing this those though throughout
  thus tier today together too totally toward towards tracked truly type uh ultimately um underlying universe up upon us
  using value variable various very view visualise visualize want wanted we well went whatever whatsoever whereby
  wherein wherever whichever whilst whoever whole whom whose why would wrt yet you your yours

# Words that add nothing around a question, but might within it: "how many clients *work late*".
talk: >-
  aboard accompanying accordance accrue accumulate achieve advise afraid agenda agree ahead aim almost alrighty amass
  amazing amid amidst analyse analyze angle apologies apology appropriate archive argh argue argument arrangement
  article ascertain ask asking assemble assess assist assistant assumption assurance attached attain attention attest
  attribute audit auditor awesome awfully aye back background bear begin beginner behind belief believe benefit bet
  blimey blunt board bot bother bravo break brilliant brought budget build built business campaign captain care catalog
  catalogue caught cause certain certify champ characterise characterize chat checking cheeky chief chuck cite clarify
  clause coffee collate colleague collect committee communicate commute compilation compile complete completely
  compliance comprise concern confident confused connection constraint context continue control conversation convey cook
  cool course create crikey crisis crunch cut damned daresay darling darn deadline deal dear debate deets delighted
  deliver demo demonstrate derive desk desperate difficult dig digging direction directly director directory disagree
  disclose discover discussion dish dispute dive divulge doc document documentation dokey double doubt drafting draw
  drawn dreadfully drill due dumb duration during dying eager easy elevator enclosed engine enjoy enough enquire
  entirely enumeration est establish evaluate evidence evidently examine excellent excited excuse exec executive
  exercise expect explain explore exploring facts fairly fancy fantastic fathom favor favour feel feeling felt filing
  final findings finish finishing firm first firstly following forgive formally forthwith fortune forward frame freaking
  friday friend frightfully front fully funny furnish furthermore gather geez generous gist glad glance goodness gosh
  gotcha gotten governance grab gracious grand grateful great greetings gritty guesstimate gut hallway hand handy hard
  hate haul headache headline hear heard heavens heck hell help helpful hence henceforth heretofore hereunder herewith
  highlight historical historically hitherto hiya homework hope hoping hour howdy huddle hunch hypothesis idea
  illustration immediately impression inform initially input inquire insight insist insofar inspect instantly intend
  interested interesting inventory investigate investigating itching itemise itemize jeez job jolly jot k keen knew
  laptop largely last lastly latest latter lead leadership learn learning led lens light lineup little longer loosely
  love lovely lowdown luck luckily lunch lunchtime machine madam main mainly man management manager marvellous marvelous
  matter may meeting mega meh memo memorandum mention mess midday might mind minute monday moreover morning mostly mull
  muse must nah naive nearly neat newbie newsletter next nice nitty noon nope notes novice obliged obvious odd off
  offering offsite often okey omg onboard oops operator opinion option originally ought outline oversight owing pack
  package pain paint panic paper paragraph pardon particulars party pass patience perceive perfect permutation perspective
  pertinent phew piece ping pitch plain plainly plan platform playing poking ponder pop position practically pray
  preceding prep prepare preparing presumably presume pretty previously printout problem produce proffer profile project
  promise prompt promptly proper propose provider ps purpose purposes pursuant puzzle puzzled q quantify quote rake
  rattle reach read readout ready reason recalculate reckon recommend recompute reconciliation reel reference regards
  register regulator relate relation relay remember remind render reportedly request require requirement requisite
  research researching reside respect reveal review righto roger roll rollup rundown rustle sadly said sake sampling
  sanity saw schedule scoop scope screen scribble scrutinise search sec secondly section seek send sense sent sequence
  seriously serve service settle setup shape sheer shoot shop short shortlist should silly similarly single sir
  situation size sketch skinny slot snapshot someday somehow something sometime somewhat somewhere soon sorry sought
  span speak speaking specifics specify speech speedy spin spit splendid spoken spool spot stakeholder standup start
  story straight straightaway strange stuck study studying stuff stupid subject submission subsequently succession
  suggest suitable summarise summarize super supervisor supply supporting suppose supposedly suspect suspicion suss
  sustain swear sweet swift tab takeaway talk task taught team teatime teeny terribly terrific testing theory
  thereabouts thereafter thereby therefore therein thereto thesis thingy think thinking thought throw thursday till told
  tomorrow tonight tool top toss touching tricky trouble trust truth try trying tuesday turn ugh uncover understand
  understood unfortunately unrelated unto update upshot urgent urgently useful validate validation verification verify
  version versus wait walk wanna way wednesday wee week weird welcome whereabouts wherefore whereof whereupon whew whip
  whoops wish wonder wonderful wondering work workbook workpaper workshop worry worth wow writing written ya yay yea
  yeah year yep yield yikes yo yourself yup

# What a rule may ask about a tag's words, beyond its kind. -x is an ending.
traits:
  acquire: raise raised raising add added adding extra additional
  across: across
  action: hold holds keep keeps earn earns make makes pay pays spend spends use uses stream streams own owns owned live lives lived used paid held left churned exited cancelled canceled stayed quit attrited remained clicked applied
  adding: add
  against: against vs versus
  age: old older elderly young younger youth ageist pensioners retirees seniors
  ago: ago
  all: all
  almost: almost nearly
  alone: alone
  also: also further too additionally add
  answers: answers questions queries entries
  any: any whatever whichever either
  anyone: anyone anybody
  artifact: numbers figures things table list chart graph question questions favour favor summary overview report request thing
  as: as
  asking: what which who how why as
  auxiliary: is are was were has have had do does did will would can could the we you our
  band: group groups band bands bracket brackets
  before_value: "by = : via"
  being: was were is are be turned turns
  book: book portfolio
  call: call calls contact contacts visit visits
  callings: students student pupils employees employee tenants travellers passengers players patients patient tenant traveller passenger player pupil investor investors borrower borrowers guest guests
  causing: reactivate reactivated activate activated reengage reengaged
  choosing: which
  clientele: clients customers
  count: number count
  crossed: x cross crossed
  days: day days week weeks
  definite: the
  disabled: disabled
  distribution: distribution distributions distributed histogram
  doing: do does did
  down: down
  end: top bottom worst
  ending: lost lose loses quit quits drop drops dropped cancel cancels cancelled stop stops stopped remove removes removed
  expected: expected
  extent: most least
  extra: another extra additional add added adds adding
  falling: fall falls falling fell
  figure: figure
  flagged: flagged
  for: for
  former: ex former quit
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
    are is were was do does did have has had be been exist exists included represented recorded listed contained covered stored held counted involved qualify match already
  heading: headed heading go goes going flowing
  high: high
  holding: policy policies card cards account accounts subscription subscriptions membership memberships loan loans licence licences license licenses
  indefinite: a an
  instead: instead rather place lieu
  intending: want wants wanted trying tried asked asking threatened plan plans planning planned need needs thinking intend intends
  joined: joined signed
  judging: better worse
  kinds: kind kinds sort sorts type types
  lasting: stay stays stayed staying stuck stick remain remains remained
  latest: that this last previous it
  light: use uses used using get gets got make makes made take takes took pay pays paid paying live lives hold holds keep keeps
  long: long longer longest
  lose: lose
  low: low
  lower: lower
  manner: -ly
  mass: savings earnings holdings funds assets deposits
  method: how why
  middle: middle
  might: might may could
  min: min
  missing: missing
  model: model classifier algorithm
  monthly: monthly
  my: my i me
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
  over: over
  overview: summarise summarize summary overview describe snapshot
  owning: has have manages handles
  past: -ed
  peak: peak
  people: -ers -ors
  per: per
  plural: -s
  plus: + plus
  pointing: that this
  polite: please me thanks thank hi hello hey sorry
  portion: half some third thirds quarter quarters fifth tenth few many most several certain part portion majority minority handful
  positive: positive
  possessive: their his her
  purpose: a an my tomorrow today tonight next upcoming
  quantifier: all most every everyone everybody
  random: random randomly sample seed
  real: real really actual actually right correct true
  removing: leave leaving take taking put putting set setting keep keeping
  roughly: about around roughly approximately
  routes: channel source method mode
  seed: seed
  share: share
  single: single
  singular: is has was
  size: biggest largest smallest tiniest
  small: a an the this our your its any some there is are was were be been do does did has have had can could should would may how we us you please tell give get
  sorts: type category product plan tier class line kind package
  sorts_of: particular specific individual
  sourced: source outflow outflows from out
  speech: want wants wanted ask asks asked asking know knows need needs wonder wonders wondering curious tell told says said request requested requests like hope hoping remind prefer prefers thinks think reckons insists claims
  state: being having
  supposing: were became become suppose supposing imagine pretend hypothetically
  terms: terms
  than: than then
  thanks: thanks thank cheers bye goodbye
  there: there
  those: those ones
  times: times twice
  today: today
  together: altogether combined together collectively
  top: top
  total: book books revenue mrr arr money deposits funds cash outflow outflows exposure aum assets sales volume dollars totalled totaled totals lose
  up: up
  what: what
  when: when
  where: where
  who: who whom whose
  whole: bank book portfolio company
  whose: whose
  wise: wise
  wish: need want
  within: over under within above below
  without: without
  yearly: annual yearly
  yesterday: yesterday
  money: money funds cash
  moved: went sent moved transferred flowed lost left gone received
  keeping: hold holds held holding keep keeps have has
  nor: nor
  moving: lose loses losing leave leaves leaving go goes going send sends sending move moves moving
  wishing: need needs want wants like could prefer prefers
  percentile: percentile
