# Words for the columns that the engine knows by meaning, role or name, whatever a table calls them.
# `term` names a column, or with =VALUE one of its values; `weak` is a term that yields to any other reading.

term label: >-
  churn(s|ing|), attrition, attrite, exit(s|ing|), leav(e|es|ing), cancel(s|ling|ing|), cancellation(s|), defect(s|ion|ions|ing|), turnover,
  quit(s|ting), departure(s|), depart(s|ing|), los(e|es|ing), loss(es|), drop(s|) out, dropping out, dropout, drop off, walk(s|ing|) (away|out|out the door), jump(ing|) ship,
  unsubscribe, lapse(s|), (churn|exit|attrition) (status|flag|label|outcome), (close|closing) (their|his|her|the) account(s|), closure(s|), bail, terminate,
  labels, outcomes,
  (close|closing|shut) (an|) account(s|), account (closure|closures|closing),
  walk,
  abandonment
weak label: label, outcome, ground truth, (true|actual|real) (label|labels|outcome|outcomes|class|classes), target (variable|column|)
term label=true: >-
  churned, churner(s|), left, leaver(s|), exited, lost, cancelled, canceled, canceller(s|), attrited, attriter(s|), defected, defector(s|), quit, quitter(s|),
  departed, gone, walked (away|out|), former, ex, dropped (out|off|us), dropouts, jumped ship, unsubscribed, lapsed, terminated, bailed, ditched us, switched away,
  (closed|shut) (their|his|her|the|) (account|accounts|card|cards), closed, no longer (with us|customers|clients|members|a customer|a client|subscribed|here),
  (took|taken) their business elsewhere, before (leaving|churning|cancelling|they leave|they churn), ended their (contract|subscription|membership), said goodbye,
  (walked|went) out (of|) the door, (gave|given) up on us, (pulled|pull) the plug, (called|call) it quits, non renewals, (taken|took) off, ditched, abandoned (us|), deserted, fled, dumped us
term label=false: >-
  stayed, stayer(s|), retained, remained, remainer(s|), (stuck|sticking) (around|with us), non churner(s|), nonchurner(s|), renewed, kept on,
  (that|who|) we still (have|got|serve), still (with us|here|around|on board|on the books|on our books|customers|clients|members|a customer|a client|a member|subscribed|subscribers|users|banking with us|paying|open|with the (bank|company|gym|firm)),
  (we|we have) kept, survivor(s|)
weak label=false: active, existing, remaining
stay: stay(s|ing|), remain(s|), retention, retain(s|ing|), stick around, renew(s|al|als|), loyalty
current: current, present, live, open, ongoing, in force

term age: age(s|d|), how old, years of age
term gender: gender(s|), sex(es|)
term balance: >-
  balance(s|), (account|bank) balance(s|), in (the|their|his|her) account(s|), on deposit, deposit(s|), aum, assets (under management|), holdings,
  (account|book) (size|sizes|value|values)
weak balance: money, funds, cash, savings, wealth, worth, hold(s|ing|), keep(s|), parked, sitting on
term income: income(s|), salar(y|ies), earn(s|ed|ing|ings|er|ers|), wage(s|), (annual|yearly) (income|salary|pay)
weak income: mak(e|es|ing), paid, pay, take home
term tenure: >-
  tenure(s|d|), seniority, length of (service|relationship|membership|stay), longevity, (customer|client|relationship|membership) length,
  time (with us|as a customer|as a client|as a member|with the bank|with the company|on book|on the books)
weak tenure: >-
  been (with us|here|around|with the (bank|company|firm|gym|club)|(a|our|) (customer|customers|client|clients|member|members|subscriber|subscribers|user|users)|on the books|subscribed|banking),
  banked with us, joined, signed up, lasted, of (service|membership),
  how long
term region: geograph(y|ies)
weak region: countr(y|ies), region(s|), market(s|), location(s|), area(s|), nation(s|), nationalit(y|ies), territor(y|ies), geo, place(s|)
term products: (number of|) products, product (count|counts|holding|holdings)
weak products: product
term risk_profile: (investor|investment|) risk (profile|profiles|appetite|tolerance|attitude), investor (type|types|profile|profiles)
term manager: >-
  (relationship|account) manager(s|), rm(s|), advis(o|e)r(s|), banker(s|), (look|looks|looking) after, managed by, handled by,
  whose (clients|customers|book|books|portfolio|portfolios|patch)
weak manager: manager(s|), rep(s|), owner(s|), books, manages

term churn_probability: (churn|attrition|exit|fused|triad|final|overall) score(s|), p churn, scoring, pchurn
weak churn_probability: scor(e|es|ed)
weak churn_predicted: prediction(s|), predicted (class|classes|label|labels|outcome|outcomes), classification(s|), (model|model 's) output(s|)
term risk_tier: (risk|) tier(s|), risk (level|levels|band|bands|category|categories|rating|ratings|class|group|groups|bucket|buckets|grade)
term risk_tier=high: (high|elevated) (churn|) risk (tier|band|level|category|group|bucket|), (top|highest|red) (risk|) (tier|band), red zone, hi risk (tier|)
term risk_tier=mid: (mid|medium|middle|moderate|amber) (churn|) (risk|tier|risk tier|risk band|risk level|risk category|risk group)
term risk_tier=low: low (churn|) risk (tier|band|level|category|group|bucket|), (bottom|lowest|green) (risk|) (tier|band)
weak segment: segment(s|), cluster(s|)
term p_behavioral: behavio(u|)ral (agent|) (agent|score|scores|probability|risk), behavio(u|)r (agent|score)
term p_media: (media|engagement) agent (score|scores|probability|), media (score|scores|probability|risk)
term p_strategic: strategic (agent|) (agent|score|scores|probability|risk)
term literacy_score: (financial|) literacy (score|scores|level|), (financially|) literate, financial knowledge
term voice_emotion: (voice|call) (emotion|emotions|tone|mood|signal|sentiment), emotion(s|), tone of voice
weak voice_emotion: call(s|), voice, (on|over) the phone, phone call(s|), sound(s|ed|ing|), mood, tone
term outflow_probability: >-
  (outflow|fragmentation|transfer|external transfer) (probability|probabilities|risk|chance|likelihood|score|odds), p outflow
outflow: >-
  (an|) external (transfer|transfers|outflow), fragment(s|ing|ation|),
  (move|moves|moving|pull|pulls|pulling|transfer|transfers|transferring|take|taking|send|sending|shift|shifts|shifting) (their|his|her|any|some|) (money|funds|cash|assets) (out|away|elsewhere|to another (bank|institution|provider)|)
term expected_outflow: >-
  expected (outflow|outflows|loss|losses|dollar outflow), (money|dollars|funds|amount|assets|value) (is|are|do we have|have we got|) at (risk|stake), exposure, probability weighted (outflow|amount|one),
  expect(ed|) to (lose|flow out|flow|go), stand to lose, exposed,
  (would|could|might) (we|i) (expect to|) lose, (we|i) (could|might) lose, in expectation,
  (money|funds|cash|dollars) (will|would|might|could|(is|are) (going|expected|likely|predicted) to) (leave|flow out|move out|go out|walk out),
  money (will|would|might|could) we lose, will we lose in (money|dollars),
  how much (will we|are we going to) lose,
  money (going|headed|heading)
weak expected_outflow: outflow(s|)
term predicted_amount: (predicted|estimated|forecast|likely) (outflow|transfer|) (amount|amounts|size), (outflow|transfer) (amount|size), predicted (outflow|transfer), predicted (transfers|outflows)
term source_product: source (product|products|account), product (it|the money|money|they) (would|will|) (come|comes|leave|leaves) (from|out of)
weak source_product: (come|comes|coming) (out of|from), source(s|), product, (drawn|withdrawn) from
term destination: (predicted|likely|) destination(s|) (bank|banks|institution|institutions|), competitor(s|), rival(s|), (receiving|other|competing) (bank|banks|institution|institutions)
weak destination: head(ed|ing), institution(s|), banks, bound for
