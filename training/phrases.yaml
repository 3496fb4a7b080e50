# What examples are composed from. {a|b} is a choice; <n>, <f>, <v>, <c>, <d> and <p> are mentions from the corpus, <x> and <y>
# numbers, <l> something that the table lacks, and <test> a condition. In a plan they stand for the same things.
# A mark is written [words:label] here.

# Conditions, as they follow "clients".
tests:
  - "{in|from|on|with|who are|that are in} <v> => <v>"
  - "{not in|outside|who aren't|other than|excluding|who are not on|apart from|except|not counting} <v> => not <v>"
  - "{in|from|on|in either} <v> or <v2> => <v> or <v2>"
  - "{in neither <v> nor <v2>|outside <v> and <v2>|not in <v> or <v2>} => not <v> and not <v2>"
  - "{with|who have|having|that use|with a|who are} <f> => <f>"
  - "{without|with no|who don't have|who do not have a|lacking|who aren't|who are non|who never had} <f> => not <f>"
  - "{with|who have|holding} {a|an|} <f> [{loan|plan|account|policy|card|package|subscription}:f99] => <f>"
  - "{with|holding|who have} {more than|over|above} {<money>} {with us|on the books|in the bank|} => money > <money>"
  - "{with|holding|who have} {at least <money>|<money> or more|<money>+} => money >= <money>"
  - "{with|holding|who have} {less than|under} <money> => money < <money>"
  - "with <f> {or|and/or} <f2> => <f> or <f2>"
  - "with <f> {but no|but without|and no|but not} <f2> => <f> and not <f2>"
  - "with neither <f> nor <f2> => not <f> and not <f2>"
  - "{with <n>|whose <n> is|where <n> is|with a <n>} {over|above|greater than|more than|higher than|>|exceeding|north of} <x> => <n> > <x>"
  - "{with|who have|having} {over|more than|upwards of} <x> <n> => <n> > <x>"
  - "{with <n>|whose <n> is|where <n> is|with a <n>} {under|below|less than|lower than|<|beneath} <x> => <n> < <x>"
  - "{with|who have} {under|fewer than|less than} <x> <n> => <n> < <x>"
  - "{with <n> of|whose <n> is} {at least <x>|<x> or more|<x>+|<x> and above|no less than <x>|>= <x>|<x> or higher|<x> and up} => <n> >= <x>"
  - "with {at least <x>|<x> or more|<x>+|a minimum of <x>|no fewer than <x>} <n> => <n> >= <x>"
  - "{with <n> of|whose <n> is} {at most <x>|<x> or less|up to <x>|no more than <x>|<= <x>|<x> or below|not over <x>|<x> and under} => <n> <= <x>"
  - "with {at most <x>|<x> or fewer|no more than <x>} <n> => <n> <= <x>"
  - "{with exactly <x> <n>|whose <n> is <x>|where <n> = <x>|with <x> <n>|with a <n> of <x>} => <n> = <x>"
  - "{with <x> or <y> <n>|whose <n> is either <x> or <y>} => <n> = <x> or <n> = <y>"
  - "{whose <n> is not <x>|where <n> != <x>} => <n> != <x>"
  - "{with <n>|whose <n> is} {between <x> and <y>|from <x> to <y>|<x>-<y>|in the <x> to <y> range} => <n> between <x> <y>"
  - "with <n> {under|below} <x> or {over|above} <y> => <n> < <x> or <n> > <y>"
  - "with <n> over <x> or <n2> under <y> => <n> > <x> or <n2> < <y>"
  - "with <n> {over|above} <x> {but|and} {under|below} <y> => <n> > <x> and <n> < <y>"
  - "with {no|zero} <n> => <n> = 0"
  - "with {any|some|non-zero|a positive} <n> => <n> > 0"
  - "with {a negative <n>|<n> below zero} => <n> < 0"
  - "with {a single|just one|only one} <n> => <n> = 1"
  - "with {high|a high|large|big|a lot of|very high} <n> => <n> high"
  - "with {low|a low|small|little|few|poor} <n> => <n> low"
  - "with {medium|mid|middle|moderate|a medium} <n> => <n> mid"
  - "with {above average <n>|<n> above the mean|<n> higher than average} => <n> > mean"
  - "with {below average <n>|<n> under the average} => <n> < mean"
  - "{with a missing <n>|whose <n> is blank|with no <n> recorded|where <n> is null} => <n> blank"
  - "whose <n> {exceeds|is greater than|is more than} their <n2> => <n> > <n2>"
  - "{over|older than|above the age of} <age> => age > <age>"
  - "{under|younger than} <age> => age < <age>"
  - "{who are <age> or older|who are <age> and over} => age >= <age>"
  - "{who are high risk|in the high tier|at high risk|rated high-risk} => risk high"
  - "{who are low risk|in the low tier|in the low risk band} => risk low"
  - "{in the mid tier|who are medium risk} => risk mid"
  - "{in the mid or high tier|who are medium or high risk} => risk mid or risk high"
  - "{who are not high risk|outside the high tier} => not risk high"
  - "with a {churn score|churn probability|risk score} {over|above} {<share>} => risk > <share>"
  - "{who had a negative call|who sounded upset on the phone} => voice negative"
  - "{whose call was positive|who sounded happy} => voice positive"
  - "{with no call on record|who have no recorded call} => voice blank"
  - "who {either|} {sounded negative|had an angry call|were upset on the phone} or have <n> {under|below} <x> => voice negative or <n> < <x>"
  - "who are {either|} high risk or {have <n> over <x>|whose <n> exceeds <x>} => risk high or <n> > <x>"
  - "{with either|who either have} <n> {over|above} <x> or {no|zero} <n2> => <n> > <x> or <n2> = 0"
  - "{who are either in|either on} <v> or {have|with} <f> => <v> or <f>"
  - "with <f> {turned off|switched off|disabled|set to no|= 0|= no} => not <f>"
  - "{flagged|marked|tagged|recorded|listed} as <f> => <f>"
  - "{with one|holding one|with only one} <n> {only|} => <n> = 1"
  - "with neither <f> nor any <n> => not <f> and <n> = 0"
  - "with (<n> > <x> and <n2> = 0) or <n3> >= <y> => ( <n> > <x> and <n2> = 0 ) or <n3> >= <y>"
  - "{on|in} <v> with <f>, or {on|in} <v2> with <f2> => ( <v> and <f> ) or ( <v2> and <f2> )"
  - "{other than|except|apart from|excluding} the <f> <v> ones => not ( <f> and <v> )"
  - "{who had a call|with a call on record|who have actually been called|whose call was recorded} => not voice blank"
  - "with {an outflow probability|a chance of moving money out|a fragmentation risk|a 90-day outflow risk} {over|above} <share> => outflow_risk > <share>"
  - "who are more likely than not to {move money out|transfer funds away|send money elsewhere} => outflow_risk > 0.5"
  - "{in their first <few> months|who have been here <few> months or less|within <few> months of joining} => tenure <= <few>"
  - "who <d> {in|during} <p> => <d> = <p>"
  - "whose <d> is before <p> => <d> < <p>"
  - "whose <d> is after <p> => <d> > <p>"
  - "{over|above|with over|with more than} <x> {in|on|} <n> => <n> > <x>"
  - "{under|below} <x> {in|on|} <n> => <n> < <x>"
  - "{<n>|w/ <n>} > <x> => <n> > <x>"
  - "{<n>|w/ <n>} < <x> => <n> < <x>"
  - "[{aged|age|ages}:n98] {<age> to 85|<age>-85|between <age> and 85} => n98 between <age> 85"
  - "who have been with us {less than|under} <few> {years|months} => tenure < <few>"
  - "who have been with us {more than|over} <few> {years|months} => tenure > <few>"
  - "who are {not|n't} <f> => not <f>"
# Conditions, as they come before "clients".
adjectives:
  - "<v> => <v>"
  - "<v> => <v>"
  - "[{female|male|German|French|retired|married|premium|urban|month-to-month}:v97] => v97"
  - "<f> => <f>"
  - "[{active|senior|verified|insured|paperless}:f96] => f96"
  - "{in[active:f95]|non-[smoking:f95]|un[verified:f95]|non-[senior:f95]} => not f95"
  - "{high |high-}<n> => <n> high"
  - "{low |low-}<n> => <n> low"
  - "{zero |zero-|no-}<n> => <n> = 0"
  - "{single|one}-<n> => <n> = 1"
  - "multi-<n> => <n> > 1"
  - "{high-risk|high risk|at-risk} => risk high"
  - "over-<age> => age > <age>"
nouns: [customers, "{clients|members|users|accounts}", "[{Germans|women|men|Texans|graduates|retirees|renters}:v93] => v93"]
# Conditions, as the verb of "how many clients ...".
predicates:
  - "{have|have a|use|are|hold|took} <f> => <f>"
  - "[{clicked an ad|applied for a loan|complained|work overtime|opted in|stopped paying in their salary|smoke|own a house}:f94] => f94"
  - "{don't have|do not have a|have no|are not|never had} <f> => not <f>"
  - "{are in|are on|are|come from|use|live in} <v> => <v>"
  - "have {a|} <n> {over|above|greater than} <x> => <n> > <x>"
  - "have {fewer than|less than|under} <x> <n> => <n> < <x>"
  - "have {at least <x>|<x> or more} <n> => <n> >= <x>"
  - "have {no|zero} <n> => <n> = 0"
  - "{have|had|made} {any|} <n> {at all|} => <n> > 0"
  - "are {over|older than} <age> => age > <age>"
  - "are {high risk|at high risk} => risk high"
  - "{have left|churned|exited|have cancelled|did we lose} => left"
  - "{are still with us|stayed|have not churned} => not left"
# The ends of a list of bands, whose edge is #, and names for the bands.
first_band: ["{under|below|less than|<} # => < #", "0-# => between 0 #", "{up to|<=} # => <= #"]
last_band: ["{#+|# and above|# or more} => >= #", "{over|above|more than|>} # => > #"]
band_names: ["low, medium, high, very high, top, extreme", "poor, fair, good, very good, excellent, exceptional", "A, B, C, D, E, F"]
# Conditions on leaving, for the heads that are not about it.
leaving:
  - "{who left|who have churned|that exited|we lost|who cancelled} => left"
  - "{who are still with us|who haven't left|who stayed|that have not churned} => not left"
clients: "{clients|customers|people|those|members|accounts|users|the ones}"
# How a condition is added to a question <q>.
narrowed:
  - "<q> {for|among|, for|, only|, just|, looking only at|, restricted to} <clients> <test>"
  - "{Among|For|Of|Looking at|Considering only|Taking just} <clients> <test>, <q>"
  - "<q>? {Only|Just|Limit it to|I only care about} <clients> <test>"
split: "{by|per|for each|split by|broken down by|across|, grouped by}"
periods: "{last quarter|last month|last year|this year|this quarter|Q4|Q3 2025|2025|2024|March|October 2025|the last 6 months|3 months ago|the past 12 months|year to date|all history|2025-06}"
# Two questions in one message.
joined: "<q>{, and|? Also|. And|; also|? Then|, and also|. Separately,|? And separately,} <q2>"
openers: "{Hi,|Hello!|Morning,|Hey|Quick question:|ok|Please|Thanks.|Sorry, one more:|Different question.|New topic:|OK start over.|For the board pack,|Out of curiosity,|My manager is asking:|Q:|Unrelated, but|Sanity check:|Using SQL,|Task:|Objective:|Business question:|Customer Analysis:|Q.|7.|12)|KPI:|As a data analyst,|Based on the data,|From the dataset,|Can you tell me,|I was wondering,|Management wants to know:}"
closers: "{please|pls|thanks|Thank you!|if you can|when you get a sec|for my report|as a table|as a bar chart|in a chart|as a line chart|with a plot|right now|at the moment|in this dataset|overall|(SQL)|(Power BI)|and round the result|. Explain your findings.|. Visualize it.|. What insights can you draw?|for the board}"

# Whole examples, for lengths and nestings that people seldom write.
frames:
  - "{Churn rate|Attrition|Calculate the churn rate} {by|for each|per} [{age|tenure|credit score|balance|spend}:n91] {group|band|bracket|bucket|range} (<bands>) => churn by <bands>"
  - "{Segment|Group|Bucket|Categorize} customers by [{age|tenure|credit score|income|usage}:n91]{:| into| as} <bands>{, and show churn for each|. Which group churns most} => churn by <bands>"
  - "{How many customers are in each|Count clients by|Distribution by} [{age|tenure|score|limit}:n91] {group|band|bracket}: <bands> => count by <bands>"
  - "{Average|Mean} <n> {by|for each} [{age|tenure|credit score}:n91] {group|bracket} (<bands>) => mean <n> by <bands>"
  - "How many <who> <predicate> => count where <who> and <predicate>"
  - "How many <who> <predicate> {and|but|and also} <predicate2> => count where <who> and <predicate> and <predicate2>"
  - "{Which|What} <who> <predicate> => list where <who> and <predicate>"
  - "{Number of|Count|How many|Count of} <who> => count where <who>"
  - "{Churn rate|Attrition|What's the churn} {of|for|among} <who> => churn where <who>"
  - "{Do|Are} <who> {churn more|more likely to leave|leave more often|leaving faster} {than the rest|than others|} => churn by ( <who> )"
  - "{Average|Mean} <n> {of|for} <who> => mean <n> where <who>"
  - "{List|Show|Find|Identify} <who> => list where <who>"
  - "{Top|Top|The top} <few> {at risk|at-risk|riskiest} {in|among} <v> => list where <v> sort risk desc top <few>"
  - "{How many|Count of} <clients> <test> in <v> and <v2> => count where <test> and <v> or <v2>"
  - "{list|show|give me|show me} the top <few> {of them|of those|of these} => list where those top <few>"
  - "{How many|Number of|Count the} <clients> <test> => count where <test>"
  - "{What is the churn rate|Attrition rate|Churn} {of|for|among} <clients> <test> => churn where <test>"
  - "{List|Show me|Pull up} <clients> <test> => list where <test>"
  - "{Of|Among} <clients> <test>, what {share|percentage|fraction} are ones <test2> => share <test2> where <test>"
  - "{Do|Are} <clients> <test> {churn more|more likely to leave|leave more often} than {the rest|others|everyone else} => churn by ( <test> )"
  - "{Average|Mean} <n>, <n2> and <n3> {by|per} <c> {and|x} <c2> => mean <n> <n2> <n3> by <c> <c2>"
  - "{What are the differences in|Compare|How do|Show} <n>, <n2>{,|} and <n3> {for each|across|by|between} <c> => mean <n> <n2> <n3> by <c>"
  - "{Total|Sum of} <n>{,| and} {average|mean|avg} <n2> {by|per|for each} <c> => sum <n> by <c> ; mean <n2> by <c>"
  - "{For each|By|Per} <c>{,|:} {number of customers|customer count|how many clients}, {churn rate|attrition} and {average|mean} <n> => count by <c> ; churn by <c> ; mean <n> by <c>"
  - "{How do|Do} <c>, <n>{,|} {and|or} <f> {affect|influence|relate to} {churn|attrition|the chance of leaving} => churn by <c> ; churn by <n> ; churn by <f>"
  - "{leave out|exclude|drop|without|ignore|take out|remove} {the|} <v> {ones|customers|clients|} => same where not <v>"
  - "{leave out|exclude|drop|ignore|take out} {those|people|the ones} {with no|without|who have no} <f> => same where <f>"
  - "{Top|The top|Find the top} <few> <clients> by <n> {in|within|for} each <c> => list sort <n> desc top <few> per <c>"
  - "{Top|The} <few> <clients> <test> by {highest|largest} <n> => list where <test> sort <n> desc top <few>"
  - "{The|Which} <few> {riskiest|most at-risk} <clients> <test> => list where <test> sort risk desc top <few>"
  - "{only|just|and for|now only|what about|same for|narrow it to} <clients> <test> => same where <test>"
  - "{of those|of these|among them}, how many are <clients> <test> => count where those and <test>"
  - "{and in|what about|now|how about|same for|and|only|just} <v> => same where <v>"
  - "{split that by|now by|break it down by|by|per|and by} <c> => same by <c>"
  - "{and|split that|break it down|now} by <c> {too|as well|also|on top of that} => same add by <c>"
  - "{how does that compare with|versus|compared to|and against} <v> => same add by <v>"
  - "{what about|and|now|make it|how about|try} {under|below} <age> => same where age < <age>"
  - "{what about|and|now|make it|how about|try} {over|above} <age> => same where age > <age>"
  - "{List|Show} <clients> <test>, {nobody|no one|skip anyone|leave out anyone|not those|exclude anyone} {under|younger than} <age> => list where <test> and age >= <age>"
  - "{What share|What percentage|What fraction} of <v> {are|is} ones <test>, {and of|and what about|and what share of|against} <v2> => share <test> by <v>"
  - "{and|now|what about|same for} {everyone else|the rest|all the others|the other [regions:c99] combined|all other [branches:c99] together|the remaining ones|those who don't|the ones without|how many don't|the opposite group} => same rest"
  - "{now|and|switch to|what about} {the <age>+ group|<age> and over|those <age> or older|the <age>-plus crowd} {instead|} => same where age >= <age>"
  - "{how many|how many did we lose|how many left|and the number of leavers} {in each|for each of those|per group} => same count where left"
  - "which {of them|of those|one|of these groups} {churns most|is worst|loses the most|has the highest attrition} => same churn highest"
  - "{actually|no,|I'd rather have|make that|instead give me} {the|their|her|his} top <few> by <n> {instead|} => same sort <n> desc top <few>"
  - "{what should I do about it|how do I keep her|what can I offer him|so what now, any action for this client|what do I say to them} => advice them"
  - "{Total|Sum of} expected outflow {by|per} {the [product:N99] it would leave|the originating [product:n99]|source [product:n99]|which account it comes out of} => sum expected_outflow by source"
  - "{Average|Mean} {90-day|three-month|next-quarter|} {outflow probability|fragmentation probability} {for|among} <clients> <test> => mean outflow_risk where <test>"
  - "{The|Top|Which} <few> <clients> {most likely to move money out|with the highest chance of transferring out|likeliest to fragment} {in the [next 90 days:p99]|[next quarter:p99]|}, <test> => list where <test> sort outflow_risk desc top <few>"
  - "{The|Which} <few> <clients> {most likely to stay|least likely to leave|who are safest|with the lowest churn risk} {, <test>|, <test>} => list where <test> sort risk asc top <few>"
  - "{List|Show} {all|every one of the} <clients> <test>, {leavers included|whether they have left or not|open or closed|churned or not}{. There should be fewer than <few>|. I expect about <few>|} => list where <test>"
  - "{Identify|Find} <clients> <test>. {How many are there|How many is that|What is the count} => count where <test>"
  - "{Do|Does having} {services like|things such as|} <f>, <f2> {and|or} <f3> {reduce churn|affect attrition|keep customers} => churn by <f> ; churn by <f2> ; churn by <f3>"
  - "{Are we losing|Do we lose} our {top|best|highest|biggest} <n> {people|customers|ones} => churn by <n>"
  - "{Do we have a|Is there a} <v> {problem|issue} => churn by <v>"
  - "{How is|How's} <v> {doing|performing|faring} {against the average|compared with the company|versus overall|} => churn by <v>"
  - "{How many|Count} <clients> in <v>, {no sorry|I mean|scratch that|make that}, <v2> => count where <v2>"
  - "{What|Which} {F1|macro F1|macro-F1} {does|did} the {destination model|destination stage|competitor prediction} {get|reach|score} {on our data|on held-out clients|} => model f1_score of destination"
  - "{Draw|Sample|Pick} <few> {random|} {answers|logged answers|past answers} {with seed|using seed|, seed} <x> => log top <few> at <x>"
  - "{fragmentation risk|will they fragment|outflow forecast|cascade|fragmentation outlook} {for|on|} [X1:i99] => cascade i99"
  - "{Is|Has} the {model|scoring} {gone stale|still current|out of date|still valid}{, does the latest data look like the training data|} => drift"
  - "what if {some|many|a few|most} of the <clients> <test> {had|got|took} <f> => unable"
  - "{what if|suppose|what happens if} {<few>% of|we got <few>% of} <who> {had|got|took|to take} <f> => whatif set <f> where <who> uptake <few>%"
  - "{What is our|What's the|Calculate|Show|} [{ARPU|ARPA|AOV}:n92] {by <c>|per <c>} => mean n92 by <c>"
  - "{drop|remove|forget|take off|never mind} the <c> {filter|condition|part|bit} => same drop <c>"
  - "{make it|try|change that to|no,|what about|lower it to|raise that to} <x> => same swap <x>"
  - "churn rate for <n> under <x>, <x> to <y>, and over <y> => churn by ( <n> < <x> vs <n> between <x> <y> vs <n> > <y> )"
  - "{Does|Is} <n> {affect churn|related to attrition|linked with leaving|a factor in churn} => churn by <n>"
  - "{How many|Churn rate for|List|Average <n> of|Top 10 riskiest} <l> {clients|customers|members} {<test>|} => unknown"
  - "{How many|Churn rate for|List the|What drives churn for|Who should I call first among} <clients> {<test> and|} {who are|with|in|without a|who have} <l> => unknown"

# Other names for the built-in columns, which take the place of a marked column of the same kind.
built_in:
  n:
    risk: "{churn probability|churn score|churn risk|risk score|probability of leaving|predicted churn probability|attrition risk score}"
    outflow_risk: "{outflow probability|outflow risk|chance of an external transfer|fragmentation risk|probability of moving money out}"
    expected_outflow: "{expected outflow|expected outflow|expected outflows|probability-weighted outflow}"
    predicted_amount: "{predicted amount|predicted transfer amount|predicted outflow size}"
    literacy: "{literacy score|financial literacy|literacy|financial literacy score}"
    behavioural: "{behavioural score|behavioral agent score|behavioural agent probability}"
    media: "{media score|media agent score|media agent probability}"
    strategic: "{strategic score|strategic agent score|strategic agent probability}"
  c:
    tier: "{risk tier|tier|risk band|risk level|risk category}"
    destination: "{destination|predicted destination|destination bank|competitor}"
    source: "{source product|likely source product}"
    voice: "{voice emotion|call emotion|tone of call}"

# Phrases of one line can take each other's place, outside the marks.
alike:
  - customers, clients, members, users, subscribers, people, cardholders, policyholders, account holders, employees
  - customer, client, member, user, subscriber, cardholder, policyholder, employee
  - my clients, our clients, my customers, our customers, the bank's customers
  - do we have, do I have, are there
  - churned, exited, attrited, cancelled, left the bank, quit, left the company
  - churn rate, attrition rate, exit rate, churn percentage, rate of churn, churn %, turnover rate, cancellation rate
  - churners, leavers, churned customers, exited customers, attrited customers, lost customers
  - average, mean, avg
  - percentage, proportion, percent, share, fraction
  - show me, display, give me, get me, pull up
  - calculate, compute, work out, determine
  - affect, influence, impact
  - greater than, more than, higher than
  - distribution, breakdown, spread
  - factors, variables, features, attributes
  - the dataset, the data, the table, the file, this dataset

# Words that column names hold and questions also use for other things, so that linking marks them by mistake.
false_links: >-
  account accounts rate risk score scores month months year years total average number count customer customers service calls call bank
  member members type status level value amount group category time data model card product products money plan active loss lost days
  relationship contact contacts book open use used change quarter ratio percentage list high low new other single current last top
  client user users people record records support business credit share size segment tier band media region behavior activity profile order report
  make pay paid spent time home work working help hold deposit method kind mode services option duration payment monthly annual
  job jobs worked workers relation interaction preferred rating levels max experience increase decrease issue calling paying back banking
  long big spend care offer reason reasons source term size volume frequency often online drop before previous length cost depend
