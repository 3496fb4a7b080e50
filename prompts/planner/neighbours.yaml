# Words whose job shows only beside others. A tag that fits `tag` `becomes` another kind (and value) by the first rule
# whose neighbours fit too. `before` and `after` look past the kinds in `past`; `with` and `without` ask about any tag.
# A test is alternatives (|) of conditions (+), each a kind, =value, :trait or a sort of term, and ! denies one.

# Read before strange words stop the answer.
doubts:
  # "might leave" is a prediction.
  - {tag: "filler+:might|unknown+:might", past: filler, after: "label+!value+!:plural|stay", before: "!stop+!comma", becomes: likely bare}
  # "clients who are students" asks about a trait, though a table may call its clients so.
  - {tag: "clients+:callings", past: filler|verb, before: "among|clients|who+:who", after: stop|comma, becomes: absent}
  # So do "how many are students" and "student accounts".
  - {tag: "clients+:callings", before: ":being", after: stop|comma, becomes: absent}
  - {tag: "clients+:callings", after: ":holding|:clientele|:group_noun", becomes: absent}
  # "do open or closed accounts hold more" sets two groups apart, and takes in nobody.
  - {tag: leavers, after: clients, with: more|contrast, becomes: absent}
  # "ex-smokers" have not left.
  - {tag: "label+:former+oneword", after: "yesno+column+!label", then: "!clients", becomes: absent}
  # "the target churn rate" is not the label, twice.
  - {tag: "label+weak+oneword+!value", after: "label+!weak", then: rate, becomes: absent}
  # "the expected churn rate" is the model's.
  - {tag: "filler+:expected", after: "label+!value", becomes: predicted}
  # To "have a loan" is not to have applied for one.
  - {tag: "deed+partial+oneword+!:past", past: ":indefinite", before: ":keeping", after: "!term", becomes: absent}
  # Those who "cancelled tech support" need not have left, and those who "need" it need not have it.
  - {tag: "label+:ending+oneword", past: refer, before: "clients|who+:who", after: "yesno+column+!label", without: cue, becomes: absent}
  - {tag: "filler+:wishing", before: "clients|=count|who+:who", after: "term+!label+!score|verb+:light", becomes: absent}
  # "auto renew disabled"
  - {tag: ":disabled", past: verb, before: term, becomes: yes false}
  # "French customers alone"
  - {tag: ":alone+!term", before: clients|value, after: stop|comma, becomes: only}

# Read with the filler still in place.
words:
  # "and those without one?"
  - {tag: "number+:one", before: "not+:without", after: stop, becomes: filler}
  # "how much does one of her clients hold"
  - {tag: "number+:one", before: ":doing|:being", after: ":of", then: "!refer", becomes: filler}
  # "get her up to five products"
  - {tag: "compare+:up", before: client|person, with: if|cue, becomes: to}
  # "use the median" is not about usage.
  - {tag: "numeric+:light+oneword", past: filler, before: stop|comma|me|and|again|only, after: stat, becomes: verb}
  # "monthly churn" is over time, and no count of months.
  - {tag: "numeric+:monthly+oneword", after: "label+!value", becomes: filler}
  # "the gold one"
  - {tag: "number+:one", before: value|rank|degree|ordinal, after: "!numeric+!unit", becomes: clients one}
  # "a small table", "two little questions"
  - {tag: degree|number|not, past: "filler+!:artifact|degree", after: "filler+:artifact", becomes: filler}
  # "does not hold a card" says nothing of a balance.
  - {tag: "numeric+verblike", past: filler|by|in|with, after: "term+!weak+!numeric+!label", before: not, becomes: verb}
  # "Annual revenue" is not about annual contracts, and no column has it.
  - {tag: "value+oneword+:yearly", after: numeric, becomes: aside}
  # "how big is the group", "billed the most in total", "how much of that relates to"
  - {tag: "bands+:group", before: "!term+!amount+!number+!unit+!by", becomes: clients}
  - {tag: "stat+=sum", before: rank, after: "!term", becomes: filler}
  - {tag: relate, with: "howmuch+:latest", becomes: verb}
  # "does each manager have"
  - {tag: "contrast+=each", after: "column+!label", becomes: by each}
  # "Negative" is a value of some columns, and beside a number its sign.
  - {tag: "value+oneword+:negative", after: "numeric+!weak", becomes: sign <}
  - {tag: "value+oneword+:negative", past: verb, before: "numeric+!weak", becomes: sign <}
  - {tag: "value+oneword+:positive", after: "numeric+!weak", becomes: sign >}
  - {tag: "value+oneword+:positive", past: verb, before: "numeric+!weak", becomes: sign >}
  # "all regions", after an answer about one
  - {tag: ":all+filler", past: of, before: stop|and|again, after: "category+:plural", then: stop, without: stat|rate|rank|list|which, becomes: drop}
  # "across all regions"
  - {tag: "category+:plural", past: verb, before: ":all", with: "stat|rate|rank|list|which|value|numeric|label", without: by|spread|contrast|versus|again|drop, becomes: filler}
  # "n Spain?" after an answer is "and Spain?"
  - {tag: "stat+:n", before: stop, after: "value+!:plural", then: stop, becomes: and}
  # "has gone paperless"
  - {tag: ":gone", after: "term+!label+!numeric", becomes: verb}
  # "recorded as divorced", "the highest score on record"
  - {tag: present, after: ":as", becomes: verb}
  - {tag: present, before: numeric|likely, with: stat|rank, without: not|with, becomes: verb}
  # "disregard the gender", "any country"
  - {tag: except, past: filler, after: "column+!yesno", then: stop|comma|and, becomes: drop}
  - {tag: ":any", before: stop|comma|and|in|again, past: filler|me|verb, after: "column+!yesno", then: stop|comma, becomes: drop}
  - {tag: "label+:lose", before: stop|comma|and|filler, past: "filler+:definite", after: "column+!label+!score", then: stop|comma|filler, becomes: drop}
  # "lapsed policies", "card holders" and "froze their membership" name no column, but "have a loan" does.
  - {tag: "category+:holding+partial", past: filler|of, before: "!by+!which+!spread+!not+!drop+!=common+!=rare+!=distinct", after: "!spread+!bands", becomes: clients}
  - {tag: "numeric+:holding+partial+oneword", past: "filler|of|verb+!:keeping|refer", before: "!:keeping+!with+!by+!rank+!unit+!number+!more+!sort+!not+!stat|=count|=share", after: "!compare+!number+!between+!more+!rank", becomes: clients}
  - {tag: "category+:holding+oneword", before: refer|person, without: by|which|spread, becomes: clients}
  - {tag: "category+oneword+!optional", before: "!not+!by+!which", after: clients, becomes: clients}
  - {tag: "category+oneword+:plural", before: value, without: spread, becomes: clients}
  - {tag: "category+oneword+:plural+unmeant", before: =count, with: value|compare, becomes: clients}
  - {tag: id, becomes: clients one}
  # "how much Polish members"
  - {tag: howmuch, past: value, after: clients, becomes: stat count}
  # "no, sorry"
  - {tag: "not+:no", before: stop|not, after: comma|me|not|again, becomes: filler}
  # "kindly share the average"
  - {tag: "stat+:share", before: me|filler|stop, after: "!of", with: "stat+!=share", without: which, becomes: filler}
  # "just the number please"
  - {tag: "filler+:count", before: "!term", without: stat|rate|rank|howmuch|cue, becomes: stat count}
  # "percent inactive among women"
  - {tag: "unit+=percent", past: filler, before: stop|list, after: term|not|likely|predicted, without: stat|rate, becomes: stat share}
  # "are all Germans active", "do most leavers have a card"
  - {tag: verb, before: stop, after: ":quantifier+oneword", with: term, without: stat|rate|cue|more|versus|by|which|who, becomes: stat share}
  - {tag: "rank+:quantifier+oneword", past: verb, before: stop, after: value|clients, with: verb, without: by|which|who, becomes: filler}
  # "twice as likely" and "three times more likely" compare, and set no threshold.
  - {tag: number, after: ":times", then: "more|:as", with: likely, becomes: filler}
  - {tag: ":times", after: more, with: likely, becomes: filler}
  - {tag: ":times", after: ":as", then: likely, becomes: more desc}
  # "how many have the maximum score" counts those at an extreme, and does not ask what it is.
  - {tag: "stat+=max|stat+=min", past: filler|compare, before: verb|with, with: =count, without: and|comma|which|number, becomes: rank desc}
  # "almost left" and "with about 100k" need a threshold.
  - {tag: ":almost", after: label, becomes: degree}
  - {tag: "filler+:roughly", before: "with|numeric+!weak", after: number, without: cue, becomes: degree}
  # "what if nobody had a card"
  - {tag: nobody, with: if, becomes: not}
  # "at what age does churn peak"
  - {tag: ":peak", before: label|rate|likely, after: stop, becomes: rank desc}
  # "missing a card" is not a blank.
  - {tag: ":missing", after: ":indefinite", then: yesno, becomes: not}
  # "summarise the book", "describe the leavers"
  - {tag: "filler+:overview", without: stat|rate|rank|cue|client|spread|which|predicted|:model|:method|number|column+!label+!yesno|column+score, becomes: overview}
  - {tag: "filler+:book", with: ":overview", without: term, becomes: all}
  # "$10 off"
  - {tag: "yes+:out", past: unit, before: number, becomes: change down}
  # "nobody under 30" leaves them out.
  - {tag: nobody, with: cue, becomes: except}
  # "how low do scores go", "the middle score"
  - {tag: "degree+:middle", before: ":definite", after: "numeric+!weak", without: stat|rate|rank, becomes: stat median}
  # "how many does that leave me with"
  - {tag: "label+!value+oneword", after: ":my+oneword", then: with, becomes: verb}
  # "is there any difference" counts nothing.
  - {tag: "stat+:there", after: "contrast|relate|spread", becomes: verb}
  # "the most anyone pays"
  - {tag: "clients+:anyone", before: "rank+:extent", past: verb, after: "numeric", becomes: filler}
  # "switch to the median"
  - {tag: "change+=set", before: stop|comma, past: to|filler, after: stat, becomes: again}
  # "min and max"
  - {tag: "unit+:min", before: "!number", after: "!number", without: compare|between, becomes: stat min}
  # "the other two"
  - {tag: "number+oneword", before: rest, after: stop|comma|filler|stat|category, becomes: filler}
  # "add country"
  - {tag: "change+:adding", before: stop|comma|and, past: filler|in, after: category, then: stop|comma, becomes: by each}
  # "balance down 30%"
  - {tag: "filler+:down", before: numeric, after: number|by, with: cue, becomes: change down}
  - {tag: "filler+:up", before: numeric, after: number|by, with: cue, becomes: change up}
  # "the biggest balance anyone has"
  - {tag: "clients+:anyone", before: numeric, after: verb, with: rank, becomes: filler}
  # "how low does it go"
  - {tag: "degree+:low", before: ":method", after: ":doing|:might", becomes: stat min}
  - {tag: "degree+:high", before: ":method", after: ":doing|:might", becomes: stat max}
  # "ten years or more, against newer ones"
  - {tag: "degree+:people|more+oneword", before: versus, after: ":those", with: number, becomes: rest}
  # "how does that compare to the bank"
  - {tag: ":whole", past: ":definite", before: versus, after: stop, becomes: all}
  # "held by active customers"
  - {tag: "by+oneword+!=each", before: verb, after: yesno, then: clients, becomes: in}
  # "in terms of churn, how do they compare"
  - {tag: "by+:terms", after: label|likely, with: contrast|more|rank, without: rate, becomes: in}
  # "the country with more leavers", "5 clients with the balance more high"
  - {tag: "more+=desc", past: "filler|numeric", before: with, with: which|number, without: versus|contrast|or|more|relate|cue|compare|stat, becomes: rank desc}
  # "the biggest single balance"
  - {tag: "number+:single", before: rank, after: numeric, becomes: filler}
  # "what is the actual figure"
  - {tag: "filler+:figure", before: ":real", without: stat|rate|rank|howmuch|cue|numeric, with: clients, becomes: stat count}

# Read once the filler is gone.
questions:
  - {tag: "who+:who", past: me|and|verb|only, before: stop|list|again, becomes: list who}
  - {tag: "who+:who", past: me|and|verb|only, before: comma, without: stat|list, becomes: list who}
  - {tag: "which+!:what", before: clients, after: verb|not|term, becomes: who}

# Read outside a what-if.
changes:
  # "does churn rise with age", "does support reduce churn"
  - {tag: change, past: rate|verb, before: label|score, after: with|in|by, becomes: relate}
  - {tag: "change+=up|change+=down|change+=set", past: verb, after: label|score, becomes: relate}
  # "raised a ticket", "tickets were raised", "falls outside"
  - {tag: "change+:acquire", past: verb, after: term|amount, becomes: verb}
  - {tag: "change+:acquire", past: verb, before: term, becomes: verb}
  - {tag: "change+:acquire", before: clients, after: stop, with: howmuch|stat, becomes: verb}
  - {tag: "change+:falling", after: in|except|amount|among, becomes: verb}
  - {tag: "change+=be", becomes: verb}
