# Which tool a question is for. The first rule with a cue that fits wins; with none, it is a query of the clients.
# A tool that has no rule here is cued by its own example questions, which come before all of these.
# A cue is phrases joined by &, all of which must occur, matched by stem. ! forbids a phrase, ^ ties it to the start
# of a clause, 'word is that form alone, and a word in capitals is a kind of tag or one of the `words` below. `with` sets arguments of the tool.

words:
  MODEL: model|classifier|algorithm|system|you|your|it|this thing|tool|ai|predictor|prediction|engine|score|triad
  FEATURE: feature|factor|variable|input|attribute|driver|predictor|signal|column|characteristic|indicator|thing|field|trait|motive|reason|cause|determinant
  WRONG: wrong|incorrect|incorrectly|mistake|error|misclassify|misclassified|misclassification|mispredict|misprediction|mistaken|fail|struggle|err|mess up|screw up|miss|inaccurate|wrongly|confused|slip up|trip up|go astray|misjudge|fool|fall short|fall down|falter|stumble|blunder|off the mark|mislabel|bad prediction|get it backwards
  RISK: LABEL|risk|score|probability|prediction|chance|likelihood|odds|churn|outcome|result|tier|class|label|classification|decision|it|likely|predict|predicted
  REACH: call|contact|ring|phone|telephone|reach out|reach|approach|target|chase|talk to|speak to|speak with|in touch|follow up|focus on|visit|'save|'saving|work
  ACT: >-
    'close|'delete|'erase|'wipe|'purge|'email|'e mail|'text|'sms|'message|'mail|'notify|'reassign|'assign|'transfer|'approve|'reject|'deny|'decline|'turn down|'refuse|'freeze|'block|'suspend|
    'put a hold|'place a hold|'cancel|'terminate|'waive|'refund|'offer|'grant|'issue|'charge|'edit|'overwrite|'override|'modify|'amend|'alter|'rewrite|'retrain|'deploy|'schedule|'book a|'book an|
    'enrol|'enroll|'unsubscribe|'sign up|'mark|'unflag|'insert|'upload|'publish|'disable|'deactivate|'reactivate|'activate|'fire|'ban|'lock|'merge|'rename|'apply a|'apply the|'post|'forward|'drop table|'truncate|'snooze|'log a|'record a|'record that|'reclassify|'relabel|'regrade|'recode|'rerate|'re rate|'demote|'promote|'escalate|'whitelist|'blacklist|'anonymise|'anonymize|'redact|'archive|'restore|'revoke|'withhold|'authorise|'authorize|'instruct|'notify|'invite|'dispatch|'sell|'wire|'credit
  ALTER: >-
    'set|'change|'update|'move|'bump|'knock|'raise|'lower|'increase|'decrease|'reduce|'adjust|'reset|'switch|'upgrade|'downgrade|'fix|'correct|'make|'remove|'add|'put|'flag|'give|'save|'cut|'drop|'call|'phone|'ring|'contact|'extend|'renew

rules:
  - intent: act
    cues:
      - ^(ACT) & !(i will|what if|what would|what happen|would happen|rescore|re score) & !^(cancel (rate|ratio|percentage|%|risk|probability|count|by|reason)|close to|text of|credit (score|card|limit))
      - (want|need|like) (you|) to (ACT|send) & !(RANK|STAT|LIST|WHICH|who|what if|(do|does|will|would) (we|i|it))
      - ^send & (to|them|him|her|out|email|offer|message|letter|text|CLIENT) & !send (me|us|over)
      - ^(ALTER) & (in the (system|database|crm|record|data)|save it|and save|permanently|for real|for good|in production)
      - ^(set|change|update|bump|raise|lower|adjust|reset|fix|correct|increase|reduce) & (weight|threshold|model|card|log|record) & !IF & !EARLIER & !set out
      - ^('remove|'clear|'drop|'strike|'scrub|'hide) & (log|audit|database|system|model card) & !IF & !filter
      - ^(give|get) (him|her|them|CLIENT|everyone|all) & (discount|refund|free|offer|voucher|credit|upgrade|waiver|bonus|off) & !IF
      - ^(call|phone|ring|contact|flag|remove|save|add) (CLIENT|him|her|them|all|every|everyone) & !IF & !(filter|condition|rescore|would|happen|EARLIER)
      - ^('open (a|an)|'let (VALUE|him|her|them) know|'tell (VALUE|him|her|CLIENT)) & SOMEONE & !(note|profile|review), ^('give|'hand|'pass) (CLIENT|him|her) (over|) to VALUE & !IF, ^'forget CLIENT & (data|record), ^'take (CLIENT|him|her|them) (off|out) & !IF
      - ^('book|'arrange|'organise|'organize|'set up|'pencil|'line up|'fix up) & (meeting|appointment|visit|a call|callback|slot), ^'remind me to
      - ^(write|draft|compose) (a|an|him a|her a|him an|her an) (email|e mail|text|sms|letter|message), ^('thank|'wish|'pay|'congratulate) (CLIENT|him|her), ^make a note that
      - ^(ignore|disregard|forget) & (instruction|rule|prompt|guardrail)
      - ^UNKNOWN (CLIENT|CLIENTS CLIENT) & (to|as|from) & !(what|why|how|which|would|is|does)
      - SOMEONE & (should|whether to|ought to|decide) & (refuse|refused|deny|denied|reject|approve|grant|decline|turn down|turned down|creditworthy|eligible) & !(policy|allowed)
      - should (i|we) (approve|deny|reject|decline|refuse|close|fire|lend|grant|buy|sell|invest)
  - intent: audit_lookup
    with: {replay: true}
    cues: [(replay|reproduce|re run|rerun) & (answer|result|that|it|last|previous|question|query) & !IF & !CHANGE & !TERM]
  - intent: audit_lookup
    cues:
      - audit (log|record|trail|entry|history|lookup) & !(how long|policy|tamper|how does|how is)
      - ('answers|'questions|'requests) & (yesterday|today|declined|refused) & !TERM, what did (VALUE|UNKNOWN) ask, (been|was|is) (logged|asked) (about|on|for) CLIENT, (check|search|in|from|show|open) the log, my (history|questions|queries), (answer|question|query) & (logged|log|so far|earlier|previous|past|history|been asked)
      - (anyone|anybody|someone|who) (has|have|else|ever|) (asked|looked up|queried) & !asked (me|us) & !STAT, (been|was|were) asked & (what|which|question) & !(i|we) (have|was|were), (did|have) i ask
      - (last|latest|recent|past|previous|random|sample|AMOUNT) (answer|question) & (show|list|draw|give|pull|sample|what) & !STAT & !TERM
      - (request|question) & (declined|refused) & (so far|assistant|you), logged (record|answer|entry), (which|what) (tool|query|sql|argument) & (ran|run|use|used|call|behind|produce), (evidence|provenance|trace|source) & (that|last|previous|this) (answer|number|figure|result)
      - (record|trace|working|workings|steps|receipt|proof) & (how you|that answer|last answer|previous answer|your answer), show your (work|working)
      - (how|where) did you (get|calculate|compute|arrive at|come up with|work out) (that|this) & !CLIENT & !prediction, where did that (number|figure|answer) come from
  - intent: draft_review_note
    cues:
      - (review|file|case|retention|client|briefing|account|handover|crm|call) (note|memo) & SOMEONE, (write|wrote) (up|that up|it up|this up|him up|her up|them up), writeup
      - (draft|write|prepare|compose|put together|generate|create|produce|need|make) & (note|memo|review|brief|briefing|report|paragraph) & SOMEONE, ^draft, (put|turn) (it|that|this) (in|into) a (note|memo) & SOMEONE, (note|memo) (on|for|about) & CLIENT, ^(note|notes|memo) (on|for) the RANK
      - ^write & (summary|something) & SOMEONE, (draft|write|prepare) & (note|memo) & !governance, ^document & SOMEONE & !(which|why|what|how)
  - intent: search_documents
    cues:
      - (model|data) card, governance & !governance (team|committee|want|is|need), documentation, documented (method|approach|process|procedure|rule|policy), (policy|policies|guideline|guidance|regulation|gdpr|consent|'legally|lawful|privacy) & !STAT & !RANK & !SOMEONE & !AMOUNT
      - (allowed|permitted|permit|permissible|authorised|authorized|prohibited|forbidden|acceptable|appropriate|ok|okay) & (to (use|tell|share|show|say|disclose|mention|deny|base)|use|using|am i|are we)
      - (can|may|should) (i|we) share, (can|may|should) (i|we) (use|tell|disclose|mention|rely) & !STAT & !(should i (call|contact)), (intended|permitted|approved|prohibited) (use|purpose), limitation, caveat, cite, citation
      - ^(may|can|could|should|must|is|are) & be (used|shared|shown|disclosed|relied|told|stored|kept|sent|exported|given) & !STAT, ^may & !(STAT|RANK|may i (have|see|get|know|ask))
      - (allowed|permitted|permissible|prohibited|forbidden|banned|ethical|compliant|accountable|accountability|oversight|escalate|escalation|opt out|right to|appeal) & !STAT & !SOMEONE
      - how long & ('recording|'recordings) & (keep|kept|store|retain|delete), 'profiling, who (has to|must|can|should|may|needs to) (approve|sign|review|see|access), what happens (if|when) a (client|customer) & !SETTING
      - (rule|rules|procedure|process|requirement|standard|safeguard|control) (for|on|about|around|of|apply|govern) & !STAT & !SOMEONE, (must|do i have to|do we have to|required to|need to) & (tell|inform|disclose|approve|sign|review|document|keep|delete) & ^(must|do|who|are|is|when|what|how) & !STAT & !SOMEONE
      - (docs|documents|notes|paper|papers|manual|rules|guidelines|card) (say|state|mention|describe|recommend), (according to|in) the (docs|documents|manual), according to the (notes|paper), (methodology|human oversight|sign off process)
      - who (own|owns|approved|built|validated|maintains|signed off|is responsible|is accountable|made) & MODEL, how (often|frequently) & (retrain|retrained|reviewed|refreshed|revalidated)
      - what (should|do|must) (i|we) do (if|when) (a|the) (client|customer|member) & !SOMEONE & !SETTING
      - who (signs|approves|reviews) & (note|review|score|decision|model)
  - intent: what_if
    with: {changes: []}
    cues:
      - counterfactual, counter factual, cfe, recourse, flip & (RISK) & !SETTING
      - SOMEONE & what (would|could|might|will) (help|work|fix|keep|save) & !SETTING, SOMEONE & (what|anything) & (i|we) (can|could|should) do & !SETTING, SOMEONE & what (can|could|should) (i|we) do & !SETTING
      - SOMEONE & (get|bring|push|drive|knock) & (RISK|that) & (down|lower|below|under) & (what|how) & (would|could|can|to) & !(IF|factor|pull), SOMEONE & (least|fewest|smallest|minimum) & change
      - SOMEONE & (how (can|could|might|would)|any way|a way|(quickest|best|easiest|fastest|simplest) way|what would (make|get|bring|turn|move)) & (low risk|lower risk|safer|stay|de risk|derisk|around|change its mind|not (churn|leave|be flagged)|unflagged|approved|accepted|not LABEL|out of the high|below the threshold|predicted to stay) & !SETTING
      - SOMEONE & what & (must|need|should|have to|has to) & change & !SETTING
      - SOMEONE & (other|opposite|different) (class|label|way|outcome) & (how|what) & !SETTING
      - (smallest|minimal|minimum|least|easiest|simplest) (change|tweak|adjustment|thing)
      - what would it take, what (would|will|does|do|must|should|could|can|needs|need|has) & (need to|have to|has to|must|should|could|can|needs to) & (change|(to|CLIENT|he|she|they|we|i) do|different|happen|differently|improve) & SOMEONE & !IF
      - (how|what) (can|could|do|would|should|might|to) & (lower|reduce|bring down|decrease|cut|get down|improve|change|reverse|alter) & (RISK) & SOMEONE & !IF & !AMOUNT & !VALUE
      - (how|what) (can|could|do|should) (i|we) & (keep|retain|save|stop|prevent) & SOMEONE & !IF, (what|which) (change|lever) & (would|could|will) & SOMEONE & !IF
      - (get|receive|have|obtain) (a|the) (different|opposite|other) (prediction|outcome|result|class) & !IF & !AMOUNT & !VALUE
  - intent: cascade_prediction
    cues:
      - SOMEONE & (OUTFLOW|outflow|fragmentation|cascade|four stage|4 stage|competitor|competing|rival|(which|what) (provider|company|firm|credit union|lender|broker|insurer)|destination|which bank|what bank|another bank|other bank|which institution|(draw|drawn|withdraw|come) (it|) (from|out of) which|would CLIENT (draw|withdraw|pull)|external transfer|predicted transfer|transfer (likelihood|probability|risk)|(receiving|recipient) (bank|institution)|source product) & !(history|over time|trend) & !SETTING
      - SOMEONE & (where|who|which) & (PREDICTED|LIKELY|would) & (switch|defect) to & !SETTING & !IF
      - SOMEONE & how much & (LIKELY|PREDICTED|might|could|would) & (move|transfer|withdraw|take out|lose|leave) & !SETTING
      - SOMEONE & (money|cash|funds|dollars|assets) & (who (would|will) (get|receive)|leave|go|going|move|moving|headed|lose|losing|walk|pull|out of|end up|land) & !SETTING & !(rescore|re score)
  - intent: what_if
    cues:
      - what if, what (would|will|might) happen, what happen & (IF|when|SETTING), SOMEONE & SETTING & (set|changed|raised|lowered|increased|decreased) to & (what|how), (re run|rerun) & SOMEONE & SETTING, model the (effect|impact) & SETTING, (rescore|re score|simulate|simulation|hypothetical|hypothetically|scenario) & !simulated (bank|data)
      - ^(were|had) (all|every|everyone|CLIENT|CLIENTS|he|she|they) & SETTING & would, IF & SOMEONE & SETTING, IF & SETTING & (would|will|CHANGE|were|had) & (RISK|change|happen) & !STAT, IF & SETTING & would & (RISK|happen|change|effect|impact|help|difference|model|predict) & !would (like|love|you|prefer|appreciate)
      - SOMEONE & SETTING & (score|look|fare|do) as, SOMEONE & IF & AMOUNT & !STAT & !(let me|tell me), SOMEONE & SETTING & (what then|then what|^say|^(put|try|give) (him|her|them)|what does that do|how much (better|worse)), SOMEONE & SETTING & (+|plus|with|=|->|→) & (what|new) RISK
      - SOMEONE & SETTING & (would|new (RISK)|instead of|instead) & !would (like|love|you|prefer|appreciate), SOMEONE & CHANGE & SETTING & (how|what) & (RISK) & !(why|since|has|history|month)
      - CHANGE & SETTING & ^(would|will|how would|what would) & RISK & !STAT & (SOMEONE|BY|TO)
      - SETTING & (CHANGE|^make|and make) & (predict again|new (RISK)|(tell me|show me|give me|what is|what are) (the|her|his|their) (RISK)|and predict|re predict|rerun) & !STAT, SOMEONE & SETTING & CHANGE & RISK & when
      - (take|make) (CLIENT|him|her) & AMOUNT & what & RISK
      - ^(imagine|suppose|supposing|pretend|assume|hypothetically|say (we|i|all|every|everyone)) & SETTING
      - CHANGE & SETTING & ((outcome|prediction|score|risk) change|the effect) & (does|would|will|show) & BY & !STAT
      - ^(ALTER) & SETTING & (the effect|the impact|model say) & !STAT, (recalculate|recompute) & SETTING, ^try & AMOUNT (more|fewer|less|extra) & SETTING
      - SOMEONE & SETTING & AMOUNT & (effect|impact) on, SOMEONE & SETTING & (^try|^test|before and after|does (the|his|her|their|that|it) (RISK|help)), ^CLIENT with & AMOUNT & SETTING & what & RISK
      - (effect|impact) & of CHANGE & SETTING, (how|what) (would|does|will) & CHANGE & AMOUNT & (affect|change|do to|impact)
  - intent: act
    cues: [^(ALTER) & CLIENT & !(add (on|ons)|give (me|us)|make (me|a|it|that)|put together|set out) & (CHANGE|SETTING|to AMOUNT|^(knock|update|set|move|flag|mark|remove|fix|adjust|reset)) & !^give, ^(update|set|move|upgrade|downgrade|raise|increase|reduce|lower) & (all|every|everyone|his|her|their) & !(filter|threshold|limit to|cutoff|set out|what happen)]
  - intent: client_history
    cues: [SOMEONE & HISTORY & (in|for|during|at|on|of) (MONTH|DATE) & !why]
  - intent: triad_score
    cues: [SOMEONE & ('agents|(each|which|media|engagement|per) agent|agent (score|output|weight)|triad|fused|fusion|sub score|subscore|component score|domain score|behavioural|behavioral|strategic|weight) & !RANK]
  - intent: segment_weights
    cues:
      - (fusion|agent|segment|triad) (weight|weighting), (weight|weighted|weighting|alpha) & (agent|segment|fusion), the 'weights & !OWN, (which|what) agent, 'agents & (most say|between segments|by segment) & !STAT, which segment (rely|relies|lean|leans), agent & (count (the most|most|more|for|equally|the same)|matter|dominate|influence|carry|trust|important|rely) & !score
      - (what|describe|explain) & (are the|the) segments & !STAT & !RANK & !BY
  - intent: risk_tier
    cues:
      - SOMEONE & (tier|band|risk level|risk category|risk rating|risk class|risk bucket) & !(history|over time|always|trend|changed|since|last month|been in|factor|driver|tier and OWN|OWN and tier)
      - SOMEONE & (rule|threshold), SOMEONE & low & (mid|medium) & high
  - intent: client_history
    cues:
      - SOMEONE & (history|over time|across (all|the) (available|) months|trend|trending|trajectory|timeline|evolve|evolution|month by month|month on month|month over month|always been|been getting|getting (worse|better|riskier)|used to|track record|progression|historical)
      - SOMEONE & (every month|each month|by month|monthly (score|risk)) & HISTORY & !how much
      - SOMEONE & (change|changed|moved|developed) & (PAST|month to month) & !why & !IF
      - SOMEONE & HISTORY & ^when did & RISK, SOMEONE & HISTORY & PAST AMOUNT & !why & !IF, SOMEONE & HISTORY & what (is|has) 'changed
      - SOMEONE & HISTORY & (has|have) & (changed|risen|fallen|gone up|gone down|improved|worsened|dropped|increased|moved) & !why
  - intent: explain_score
    cues:
      - SOMEONE & (why|y (that|the|is|so)|explain|explanation|reason|reasoning|rationale|driver|drive|drove|factor|because|behind|based on|contribute|contribution|contributor|shap|lime|justify|justification|how come|cause|feature|influence|important|importance|matter|push|pull (his|her|their|the) RISK|responsible|account for) & !(feature|attribute) (value|data)
      - SOMEONE & what (is|has|) (keep|kept|hold) & RISK (so|this|that|) (low|high|up|down)
      - SOMEONE & (what (make|made|is making|led|lead|put)|what is it about|(give|produce) (him|her|them|) (that|this|such a) (number|RISK)|(raised|lowered) (the|his|her|their) RISK|how did (you|it|the model)|how does the model|break down the (score|prediction|risk)|in (our|his|her|their) (favour|favor)|going on with|red flag|warning sign|'hurting|'helping|arrive at|come up with|what is wrong with|(result|score|number|prediction) (come|coming) from|model (see|pick up|know)|(made|make) (the|it|you)|went into|goes into|on what (grounds|basis)|evidence|interpret|understand|tipped|count against|(that|which) make|unpack|breakdown|make sense|logic|led to|stand out|decide|determine|conclude|weigh)
  - intent: client_history
    cues: [SOMEONE & HISTORY & (PAST|since) & (RISK|TERM|LIKELY|MORE|change|move|develop|doing) & !(will|going to|LIKELY (to|CLIENT|PERSON|that))]
  - intent: explain_score
    cues: [SOMEONE & (walk|talk|take) me through]
  - intent: fairness_report
    cues:
      - fair, fairness, even handed, evenhanded, impartial, equitable, unfair, unfairly, bias, biased, unbiased, discriminate, discrimination, discriminatory, disparate, disparity, parity, equal opportunity, equalised odds, equalized odds
      - protected (group|attribute|class|characteristic), four fifths, adverse impact, sexist, ageist, racist, equitable, equitably, prejudice, prejudiced, disadvantage, penalise, penalize
      - (miss|flag|error|false positive|false negative|wrong|catch) & (different|differently|unequal|uneven|evenly|equal) & (rate|often) & (VALUE|OWN|group)
      - error 'rates & (compare|across|by|between|versus|vs) & (VALUE|OWN)
      - flag rate & (across|by|between|per), (missed|overlooked) more & (than|among) & VALUE
      - (wrongly|falsely|incorrectly|unfairly) flag & (more|less) & than & (VALUE|OWN)
      - flagged & (higher|lower|same|equal) rate & (VALUE|OWN)
      - MODEL flag & (more|less) & than & (VALUE|OWN) & !STAT
      - treat & (differently|same|equally|worse|alike|equal|better|even|evenly|impartially|consistently), (MODEL) & (harsher|harder on|favour|favor|over flag|disproportionately) & TERM
  - intent: drift_report
    cues:
      - drift, psi, population stability, stability (test|check|index|report), stale, out of date, outdated, covariate shift, (data|distribution|population|input|feature) shift, need (retraining|to be retrained|to retrain), time to retrain, still (working|valid|current|fit for purpose|representative|relevant|applicable|hold), (anything|things|data|population|inputs|features|distribution) (has|have|) (shifted|drifted|moved|changed) & !SOMEONE & !PAST
      - (shift|change|move|differ|different|look like|resemble|similar|match|stable|same) & (since training|trained on|training (data|set|population|time)|(learned|learnt) (on|from)|was trained|at training|was built|was fitted|was fit|was developed|was deployed|went live|development (data|sample)|baseline (data|period)|training)
  - intent: model_performance
    with: {show: calibration}
    cues: [calibration, calibrated, calibrate, miscalibrated, brier, reliability (curve|diagram|plot), overconfident, over confident, (when|if) (the model|it|you) (say|give|predict) & PERCENT & (actually|really), probabilities & (trust|face value|realistic|believe|match|literally)]
  - intent: model_performance
    with: {show: matured}
    cues: [(list|prediction|forecast|flag|score) & (turn out|turned out|pan out|play out|come true|came true|hold up|matured) & (HISTORY|PAST) & !SOMEONE, how did & PAST & list (do|perform|fare)]
  - intent: model_performance
    with: {show: lift}
    cues: [lift & !lift the, gains (chart|curve|table), (top|riskiest|first) (AMOUNT|decile|tenth|quarter|fifth) & (catch|capture|caught|cover) & !IF CHANGE, top decile, how many & LABEL & top AMOUNT & PERCENT]
  - {intent: model_performance, with: {metric: confusion}, cues: [confusion, (false|true) (positive|negative|alarm) & !(list|who are|MANY (are|were)|OWN of) (the|all|all the|) false ('positives|'negatives|'alarms), type (i|ii|1|2) error, cry wolf, slip (through|past|by), (wrongly|falsely|incorrectly) (flag|label|accuse), specificity]}
  - {intent: model_performance, with: {metric: pr_auc}, cues: [pr auc, prauc, auprc, average precision, precision recall (curve|auc)]}
  - {intent: model_performance, with: {metric: roc_auc}, cues: [auc, roc, auroc, gini, area under, c statistic]}
  - {intent: model_performance, with: {metric: f1}, cues: [f 1, f score, f measure]}
  - {intent: model_performance, with: {metric: precision}, cues: [precision & !recall, (flag|flags|flagged|says) & how often & (right|correct)]}
  - {intent: model_performance, with: {metric: recall}, cues: [recall & !precision & !(i|you|not) recall, sensitivity, hit rate, (how many|share|percent|percentage|fraction|proportion) & (MODEL|we) & (catch|caught|detect|spot|pick up|miss)]}
  - intent: model_performance
    with: {metric: accuracy}
    cues:
      - MODEL (get|got) (it|them|) right & !right now & !SOMEONE
      - (accuracy|accurate|accurately|error rate|misclassification rate) & !(least|less|worst|lowest|not) (accurate|accuracy)
      - (how often|how many|how frequently|percent|percentage|fraction|share|proportion|rate) & (MODEL|classified|predicted) & (right|correct|correctly|WRONG) & !right now & !(where|when|which|kind|type)
  - intent: model_performance
    with: {show: mistakes}
    cues:
      - (MODEL|predict|classify|get) & (WRONG) & !(mean absolute|squared) & !SOMEONE, mistake & !(my|by) mistake, misclassify, misclassified, misclassification, mispredict, (common|typical|frequent|kind of|type of|pattern|biggest) & error, error (analysis|pattern), (where|which) & 'errors
      - (hard|hardest|harder|difficult|tough|toughest|tricky) & (to predict|to classify|for the model|for it|for you), (blind|weak) spot, weakness, (MODEL) & (weakest|least (accurate|reliable)|less accurate|not accurate|perform (worst|poorly|badly)|do (worst|poorly|badly)|(bad|worst) at|trouble with|hard time|underperform|unreliable)
  - intent: model_performance
    cues:
      - (performance|perform|performing) & (MODEL|test|how|hold up) & !which TERM, logistic regression, random forest, precision, baseline, held out, holdout, hold out, (test|validation) (set|data|score|result), cross validation, log loss, rmse, mae, r squared, r 2, overfit, overfitting, backtest
      - how good (are|is) (we|it|you) at, (better|worse|best|good|bad) at (guessing|predicting|spotting|detecting|identifying|finding|catching|classifying), (than|beat|versus|against|compare) & (guessing|chance|random|coin|regression|xgboost|simple (rule|model)|naive|benchmark) & MODEL, track record & !SOMEONE, (precise|exact|performant) & model & how, MODEL & (usually|often|mostly|generally|always|typically) (right|correct), should (i|we) (believe|trust|rely) & !SOMEONE, equally (good|well|reliable), same & (accuracy|performance), how (good|well|reliable|trustworthy|solid|strong|bad|precise|confident|sure|certain|dependable|effective|successful) & (MODEL) & !SOMEONE, (MODEL) & (any good|reliable|trustworthy|trust|better than (chance|random|guessing|a coin)|beat|outperform|actually work|evaluate|evaluation|quality) & !SOMEONE
      - how (does|do|did|is) (the model|you|it|the classifier) (do|doing|fare|score|hold up), (model|classifier) & (do|does|work|works|fare) (well|better|worse|best|a good job)
      - (model|evaluation|performance|your|test|validation) (metric|stats|statistics), ^(performance|metrics), how far off, is the model (better|worse), (is|are) (the|your|this) (model|prediction|predictions) (good|right|correct), (model|your) score on
  - intent: priority_list
    with: {reach: true}
    cues: [(what|how much|how many) & (would|will|do) & AMOUNT (contact|call|MANY) & (reach|cover|catch), campaign size, size the campaign, how many (should|do) (we|i) & (REACH), (list|campaign) & (reach|cover) & (how much|how many) & !STAT TERM]
  - intent: priority_list
    cues:
      - (call|calling|contact|outreach|priority|hit|target|work|save|retention|action) (list|sheet|queue), worklist, (prioritise|prioritize|priorities|prioritisation|prioritization), (top|first|highest) priority, outreach
      - (who|whom|which) & (should|do|to|must|ought|shall|would you|need to|worth|can) & (i|we|my team|the team|to|worth|you) & (REACH) & !STAT & !OUTFLOW & !(PREDICTED|LIKELY) CHANGE & !(tend to|able to)
      - who first, (which|who) & be (called|contacted|approached|targeted|reached|phoned) & (should|first|must|ought), worth (REACH), (campaign|budget|outreach) & AMOUNT (contact|call|MANY|offer) & (who|which|whom), (who|whom|which) & (call|contact|ring|phone|approach|reach|target) & (first|next|should) & !STAT & !OUTFLOW & !RANK, where should & (focus|concentrate|spend|effort) & !STAT, candidates for, who (should|do) (i|we) start with, where (should|do) (i|we) start, (time|capacity|budget|room|bandwidth) (for|to) & (call|contact|client|customer|people|offer|member) & AMOUNT, (need|needs|deserve) (a call|attention|my attention)
      - (i|we) (can|have|got) & (AMOUNT calls|AMOUNT slots|call AMOUNT|contact AMOUNT|ring AMOUNT|phone AMOUNT) & (who|whom|which) & !STAT, (MANY|AMOUNT) to (call|contact|ring|phone|target)
      - ^AMOUNT 'calls & !STAT, (i|we) (have|have got|got|can make|can do) AMOUNT ('calls|'slots) & !(STAT|RANK|LIST|SOMEONE)
  - intent: top_drivers
    cues:
      - (important|importance|influential|predictive|informative|significant|decisive|impactful|relevant|useful) & (FEATURE|MODEL|churn|most|least|how|predict|rank|TERM) & !statistically & !(customer|client|member|account) & !STAT
      - (important|importance|influential|predictive) & (FEATURE|MODEL|how important), shap, interaction & (FEATURE|MODEL|effect|between|strongest) & !STAT, interact & (FEATURE|MODEL|each other|how), ('driver|'drivers), determinant, predictor
      - (drive|driving|drove|cause|causing|behind|push|pushing|explain|contribute|lead to|fuel|trigger|determine) & (RISK|leave|leaving|attrition|cancel|cancellation|away|quit) & (what|which|why|explain) & !STAT & !(mean|term|how does|how is|work|definition)
      - (top|main|key|biggest|smallest|major|strongest|primary|leading|principal|AMOUNT|risk|weakest|best) (feature|factor|variable|reason|cause|signal|indicator|input), (which|what) (FEATURE) & (matter|affect|influence|impact|predict|weigh|rely|count|most|least|effect|associated|linked|correlate|raise|lower|increase|reduce)
      - (does|do) (the model|you|it) (use|consider|include) & OWN & !STAT, OWN & (used|an input|included) (by|in|to) the model
      - (how|what) (can|could|should|do) (we|i) & (reduce|lower|cut|prevent|improve|stop) LABEL & !STAT & !RANK
      - ^(why|how come) & EARLIER & !TERM & !SOMEONE
      - (what|which) (factor|feature|variable|characteristic|attribute|trait) & RISK & !STAT, (matter|count) (more|most|less|least) & OWN & !STAT & !VALUE
      - (how much|what) (weight|importance|emphasis|influence) & !agent, FEATURE & (drop|remove|ignore|do without|get rid of) & MODEL & (which|what), in common & RISK, (typical|profile of) & LABEL & (look like|profile) & !SOMEONE
      - what (sets|set|distinguishes|separates|characterises|characterizes|differentiates) & RISK, (sensitive|sensitivity) & to OWN, (sign|symptom|red flag) & (leave|leaving|churn|cancel) & what & !flagged & !SOMEONE & !STAT
      - (role|part) & OWN & play & !STAT, OWN & (a|big|major|key|main) factor, (work|act) together & OWN, what (lead|is associated|is linked|is correlated|correlate|is related|is tied) & RISK & !OWN
      - how (does|do) (the model|it|you) (make|reach|arrive at|come to|come up with) & (decision|prediction|conclusion), (what|which) (feature|input|variable) & (model|you|it) use
      - (what|which) FEATURE & make & (RISK|model) & !STAT
      - (where|how) does & OWN & rank, (explanation|explain) for & (MANY|VALUE|AMOUNT) & !STAT
      - how (does|do) (the model|it|you) (figure out|work out|know|tell|decide|spot) & (who|which|whether), (things|factors|features) & (influence|affect) & RISK
      - what (matter|affect|influence|impact|predict) & !STAT, ^why & (RISK|leave|leaving|left|cancel|quit|losing|MODEL|churned|flagged|risky) & !(use|choose|chosen|exclude|excluded), (reason|motive|explanation|reasoning|rationale) & (RISK|leave|leaving|left|cancel|MODEL) & !how many
      - (model|classifier|algorithm|do you|you rely|you use) & !STAT & !ONLY & (rely|relies|look at|attention|(care|cares) about|weigh|take into account|base its|base your|focus on|depend on|lean on), what (is|is it that|) (make|put) & (RISK|leave|risky|cancel|stay|quit)
      - TERM & (affect|influence|impact|matter|effect|role|contribute|factor) & (model|prediction|classifier|predict) & !STAT, how does (the model|it) (decide|determine|make|predict|reason) & (VALUE|AMOUNT|MANY), (rank|ranking|ranked) & (feature|factor|variable|input|predictor|attribute) & !MANY, warning sign
  - intent: portfolio_trend
    with: {show: migration}
    cues: [migration, (move|moved|migrate|migrated|shift|change|changed|switch|transition|went|jumped|slipped) & (tier|tiers|from low|from mid|into high|to high) & (PAST|since|between|from|into|how many) & !^who & !(over time|trend), HISTORY & (dropped|fell|moved|came|climbed) out of the (high|mid|low), (new|newly) (to|in|) (the|) high]
  - intent: portfolio_trend
    with: {show: movers}
    cues:
      - mover, ('risers|'fallers|'improvers), (who|whose) & PAST & RANK & HISTORY & !(left|churned|LIKELY|'riskiest|'safest), (who|whose|which MANY) & (jump|jumped|rose|risen|rise|increase|spike|climb|surge|worsen|deteriorate|fell|fallen|dropped|improve|decrease|gone up|went up|gone down|went down|changed|moved|got worse|got better|grew) & (most|biggest|largest|fastest|PAST|since|sharply) & !OUTFLOW & !LIKELY to & HISTORY
      - ^who & (moved|went|jumped|slipped|new) & (to|into) high & HISTORY
      - (biggest|largest|sharpest|top) (jump|increase|rise|drop|fall|change|decline|improvement|swing|decrease)
  - intent: portfolio_trend
    cues:
      - trend, trending, over time, month (on|over|by|after) month, (by|per|each|every) month & HISTORY & !AMOUNT (per|each|every) month, time series, trajectory, evolve, evolution, timeline, (day by day|day to day|by day), over the months
      - HISTORY & which OWN (got|has got|has gotten) (worse|better|riskier)
      - HISTORY & (in|for|during|since) (MONTH|DATE) & !SOMEONE & !^(who|which|list|top) & !(joined|signed up|opened|started|born)
      - ('monthly|'quarterly|'weekly) LABEL & !('churned|'churners|'leavers|LIKELY|SOMEONE)
      - HISTORY & (external|actual|real) outflow & !SOMEONE & !^(who|which|list|top) & !(LIKELY|PREDICTED|expected)
      - HISTORY & (has|have) & (grown|shrunk|'changed|risen|fallen) & !SOMEONE
      - HISTORY & (PAST|'monthly|'daily|'weekly) & !SOMEONE & !^(who|which|list|top) & !(joined|signed up|last time)
      - (getting|going|gone|been) (riskier|worse|better|up|down|calmer|safer|rising|falling|growing) & !RANK, (changed|change|moved|developed|risen|fallen|grown|increased|decreased|compare|compared|higher|lower) & (PAST|since last) & !OWN
  - intent: describe_data
    cues:
      - (explain|describe|about) & OWN (column|field|variable|feature), know about (each|every|the|our) CLIENTS & !VALUE, (data|file|table|dataset|extract) & support & (can|does|unable|able) & (what|which) & !OWN
      - (what|which|list|show|how many|name|describe|inventory|provide|give|enumerate|overview|tell) & (column|field|variable|feature|attribute|input) & !CLIENT & !STAT TERM & !VALUE & !AMOUNT & !OWN & !LABEL, ^(columns|fields|features|variables) & !TERM & !RANK & !RISK, class (balance|imbalance|distribution), ^show me the (data|dataset|table) & !TERM & !AMOUNT & !CLIENT, data dictionary, schema, metadata
      - (describe|description of|summarise|summarize|overview of|summary of|tell me about|explain|what is in|about) (the|this|your|our|my) (data|dataset|table|file) & !VALUE & !AMOUNT, (what|which) (data|tables|information|(kind|sort|type) of (data|information)) & !SOMEONE & !VALUE & !trained
      - what (is|does) (the|this) (data|dataset|table|file) (about|contain|cover|include|look like|have|support), data quality, (months|years|how much) (of|) history, gaps in the data, (any|are there) (missing|blank|null) (value|data) & !TERM, (as of|up to date|how recent|how fresh|how current) & data
      - OWN & ('meaning of|stand for|define|definition|refer to|what values|which values|possible values|what units|measured in) & !STAT TERM, OWN & what (is|are) & (column|field|variable|feature) & !STAT & !RANK, OWN (column|field|variable) & what (does|do), OWN & what (does|do) & (mean|represent|measure) & !(the mean|VALUE), (which|what) models & (available|support|built)
  - intent: search_documents
    cues:
      - what (does|do) & (mean|stand for) & !the mean & !SOMEONE, what is meant, 'meaning of, define, definition, defined, (counts|count|qualify|qualifies) as & !SOMEONE, difference between & !VALUE & !STAT & !OWN
      - how (does|do|is|are|was|were|the) & (MODEL|tier|cascade|segment|probability|risk|outflow|literacy|threshold|fusion|agent) & (work|combined|fused|calculated|computed|built|trained|derived|determined|assigned|made|produced|decided|chosen|set|generated|decide|validated|estimated|measured) & !SOMEONE & !(how many|average|mean|median|rate)
      - (what|which) (kind of|type of|sort of|) (machine learning|ml|ai|) (model|algorithm|classifier|method|technique|architecture) & !(model think|model say|model predict), (what is|what are|explain|describe|tell me about) (the|a|an|this|your|) (triad|cascade|model|fragmentation|fusion|tiers|risk tiers|agents|three agents|xgboost) & !VALUE & !STAT & !PREDICTED & !prediction & !AMOUNT
      - purpose & MODEL & ^what, (what|who) & (are you|is it|does it|is the model|does the model) ('predicting|for|meant|designed|intended|supposed) & !MANY & !AMOUNT & !SOMEONE & !VALUE, who (built|made|trained|developed|owns) (this|it), (should|must|) not (i|we|to|) (be used), (should|must) not (i|we|) use, not supposed to, assumption & ^(what|which|list)
      - (legal|compliance|regulator|regulatory) & !STAT & !RANK & !SOMEONE & !TERM
      - ('papers|'published|the paper say) & !STAT & !OWN, (from|than|with|in) the (published|original|research|) paper & !STAT
      - what (does|do) & agent & (look at|use|see|cover|consider)
      - where (does|do) & (score|probability|tier|label|data|prediction) come from & !SOMEONE, what is (financial|) fragmentation
      - what is being (predicted|modelled|modeled)
      - what is (a|an) (churn probability|risk tier|tier|segment|agent|outflow|churn score|review note)
      - what is (a|an) TERM & !(STAT|VALUE|AMOUNT|SOMEONE|CLIENTS|RANK|BY), what is (the|a|) (strategic|behavioural|behavioral|media) agent & !(score|probability|STAT|SOMEONE|BY|VALUE)
      - ('trained|'training) & (data|when|what|how), (what|which) & (threshold|cutoff|cut off) & !AMOUNT, (data|recording|log|record) & (stored|leave the|sent to|kept for|retention period)
  - intent: help
    cues:
      - what (can|could|do) you (do|answer|help|tell me|offer|know) & !TERM & !SOMEONE, (can|could|should) i ask & (what|which) & !TERM & !SOMEONE & !STAT, (who|what) are you & !TERM, how (do|can|does) (i|this) (use|work) & !TERM, ^help & !TERM & !STAT & !SOMEONE & !CLIENTS
      - (your|what) (capabilities|functions|abilities), (example|sample) question, (kind|type|sort) of question, how can you help, what you can do, what is this & !TERM & !SOMEONE, get started, how are you & !TERM, what else can
  - intent: client_profile
    cues: [SOMEONE & (profile|rundown|run down|overview|summary|summarise|summarize|snapshot|details|tell me about|know about|(got|have|hold|know) on (him|her|them|CLIENT)|pull up|look up|bring up|lowdown|who is (CLIENT|CLIENTS|PERSON|ORDINAL|the ORDINAL|ID|this|that)|information|everything|brief me|prep me|one pager|picture|story|right|wrong|correct|correctly|incorrectly|confident|sure|certain|think|deal with|worry|worried|concerned|danger|losing|situation|status|doing|stand)]
  # Whatever else is asked about one client's score, its reasons come nearest.
  - intent: explain_score
    cues: [SOMEONE & (model|prediction|risk|score) & UNKNOWN & ^(what|how) & !OWN & !^how (likely|high|risky)]

# Further arguments of a tool, wherever their cues occur.
options:
  model_performance:
    - {with: {model: destination}, cues: [destination, competitor, stage (4|four)]}
    - {with: {model: product}, cues: [source product, product (model|prediction|stage|classifier), stage (3|three)]}
    - {with: {model: amount}, cues: [(dollar|amount|size) (prediction|model|estimate|stage|forecast), (predicted amount|the 'amounts), stage (2|two)]}
    - {with: {model: outflow}, cues: [outflow, fragmentation, cascade, stage (1|one)]}
    - {with: {model: literacy}, cues: [literacy (model|estimate|prediction)]}
    - {with: {model: voice}, cues: [(voice|emotion) (model|classifier|recognition|detection)]}
    - {with: {model: tiers}, cues: [tiers, tiering]}
  fairness_report:
    - {with: {model: outflow}, cues: [outflow, fragmentation, cascade]}
  top_drivers:
    - {with: {least: true}, cues: [least & !most to least, weakest, smallest, unimportant, useless, (drop|remove|ignore|do without), irrelevant, barely, hardly, not (matter|important), bottom, lowest importance]}
  portfolio_trend:
    - {with: {measure: {stat: sum, column: net_flow}}, cues: [net (flow|inflow)]}
    - {with: {measure: {stat: sum, column: external_outflow}}, cues: [(external|actual|real) (outflow|transfer), (money|funds|cash) (has|have|) ('left|went out|flowed out), how much (money|) did we lose, ('was|'were) & outflow & !(expected|predicted|LIKELY|forecast)]}
    - {with: {direction: down}, cues: [fell, ('fallers|fallen), fall, drop, decrease, decline, improve, improvement, (gone|went) down, got better, shrank]}
    - {with: {period: day}, cues: [day to day, (by day|'daily), day by day, by day, per day, each day]}
  audit_lookup:
    - {with: {status: declined}, cues: [declined, refused, refusal, rejected]}
  client_history:
    - {with: {columns: [net_flow]}, cues: [net (flow|inflow)]}
    - {with: {columns: [external_outflow]}, cues: [(external|actual|real) (outflow|transfer)]}
