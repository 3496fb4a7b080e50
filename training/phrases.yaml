# What examples are composed from. {a|b} is a choice; <n>, <f>, <v>, <c>, <d> and <p> are mentions from the corpus, <x> and <y>
# numbers, <l> something that the table lacks, and <test> a condition. In a plan they stand for the same things.

# Conditions, as they follow "clients".
tests:
  - "{in|from|on|with|who are|that are in} <v> => <v>"
  - "{not in|outside|who aren't|other than|excluding|who are not on|apart from|except|not counting} <v> => not <v>"
  - "{in|from|on|in either} <v> or <v2> => <v> or <v2>"
  - "{in neither <v> nor <v2>|outside <v> and <v2>|not in <v> or <v2>} => not <v> and not <v2>"
  - "{with|who have|having|that use|with a|who are} <f> => <f>"
  - "{without|with no|who don't have|who do not have a|lacking|who aren't|who are non|who never had} <f> => not <f>"
  - "{with|who have|holding} {a|an|} <f> [{loan|plan|account|policy|card|package|subscription}|f99] => <f>"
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
  - "who <d> {in|during} <p> => <d> = <p>"
  - "whose <d> is before <p> => <d> < <p>"
  - "whose <d> is after <p> => <d> > <p>"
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
periods: "{last quarter|last month|last year|this year|this quarter|Q4|Q3 2025|2025|2024|March|October 2025|the last 6 months|the past 12 months|year to date|all history|2025-06}"
# Two questions in one message.
joined: "<q>{, and|? Also|. And|; also|? Then|, and also|. Separately,|? And separately,} <q2>"
openers: "{Hi,|Hello!|Morning,|Hey|Quick question:|ok|Please|Thanks.|Sorry, one more:|Different question.|New topic:|OK start over.|For the board pack,|Out of curiosity,|My manager is asking:|Q:|Unrelated, but|Sanity check:}"
closers: "{please|pls|thanks|Thank you!|if you can|when you get a sec|for my report|as a table|as a bar chart|in a chart|as a line chart|with a plot|right now|at the moment|in this dataset|overall}"

# Whole examples, for lengths and nestings that people seldom write.
frames:
  - "{How many|Number of|Count the} <clients> <test> => count where <test>"
  - "{What is the churn rate|Attrition rate|Churn} {of|for|among} <clients> <test> => churn where <test>"
  - "{List|Show me|Pull up} <clients> <test> => list where <test>"
  - "{Of|Among} <clients> <test>, what {share|percentage|fraction} are ones <test2> => share <test2> where <test>"
  - "{Do|Are} <clients> <test> {churn more|more likely to leave|leave more often} than {the rest|others|everyone else} => churn by ( <test> )"
  - "{Average|Mean} <n>, <n2> and <n3> {by|per} <c> {and|x} <c2> => mean <n> <n2> <n3> by <c> <c2>"
  - "{Top|The} <few> <clients> <test> by {highest|largest} <n> => list where <test> sort <n> desc top <few>"
  - "{The|Which} <few> {riskiest|most at-risk} <clients> <test> => list where <test> sort risk desc top <few>"
  - "{only|just|and for|now only|what about|same for|narrow it to} <clients> <test> => same where <test>"
  - "{of those|of these|among them}, how many are <clients> <test> => count where those and <test>"
  - "{and in|what about|now|how about|same for|and|only|just} <v> => same where <v>"
  - "{split that by|now by|break it down by|by|per|and by} <c> => same by <c>"
  - "{and|split that|break it down|now} by <c> {too|as well|also|on top of that} => same add by <c>"
  - "{how does that compare with|versus|compared to|and against} <v> => same add by <v>"
  - "{highest and lowest|max and min|the largest and the smallest} <n> => stats <n>"
  - "{what about|and|now|make it|how about|try} {under|below} <age> => same where age < <age>"
  - "{what about|and|now|make it|how about|try} {over|above} <age> => same where age > <age>"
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

# Words that column names hold and questions also use for other things, so that linking marks them by mistake.
false_links: >-
  account accounts rate risk score scores month months year years total average number count customer customers service calls call bank
  member members type status level value amount group category time data model card product products money plan active loss lost days
  relationship contact contacts book open use used change quarter ratio percentage list high low new other single current last top
  client user users people record records support business credit share size segment tier band media region behavior activity profile order report
  make pay paid spent time home work working help hold deposit method kind mode services option duration payment monthly annual
