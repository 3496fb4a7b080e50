# Model-written questions and the whole plan that each must give. " / " separates the turns of a conversation.
# A query reads: figures (or "list"), where, by, sort (- is descending). "ask" gives no plan.
# The lines that today's weights get wrong are in misread.txt.
subscribers:
  # Values and names that are also other words.
  How many customers are there?: count
  Hi, what is the churn rate?: mean(Churn)
  How many customers are in HI?: count where State=HI
  churn rate in Indiana or Maine: mean(Churn) where State in IN,ME
  How many have no voice mail plan?: count where Voice mail plan=False
  How many have a housing loan?: count where housing=True
  Tell me about client 4000123456789010007: client_profile client_id=4000123456789010007
  Which segments have the highest churn?: mean(Churn) by input_segment sort -
  How many students left?: count where input_segment=Student & Churn=True
members:
  How many dormant customers do we have?: count where Status=Dormant
  average balance of leavers compared with stayers: mean(balance) by [Status=True] ; mean(balance) by Status
  Churn rate leaving out the deceased: mean(Status) where (Closure reason!=Deceased | Closure reason missing)
  churn outside Riverside: mean(Status) where branch!=Riverside
  What do people complain about?: count where Closure reason present by Closure reason sort -
  Tell me about Philippa Quarrington: client_profile client_id=M0000
  Tell me about Philippa Okafor: ask
  Who is in the holdout for Winter save?: ask
bank:
  what percent have a zero balance / split that by geography: share[Balance=0] by Geography
  pull up 15647311 / why might they leave?: explain_score client_id=15647311
  how many left in Germany / and how many stayed: count where Geography=Germany & Exited=False
  churn in Spain / and for anyone not in Spain: mean(Exited) where Geography!=Spain
  average balance of leavers / versus stayers: mean(Balance) by Exited
  total balance by country / share of total: share(Balance) by Geography
  share of active members by gender / as a percentage please: share[IsActiveMember=True] by Gender
  churn among inactive clients / controlling for age: mean(Exited) by [IsActiveMember=False] allow_for=('Age',)
  how many Germans are there / riskiest first: list where Geography=Germany sort churn_probability-
  what share of leavers would the top 10% catch: model_performance show=lift top_share=0.1
  how many have a balance of more than 80% of their salary: count where Balance / EstimatedSalary>0.8
  how many have a balance under a tenth of their salary: count where Balance / EstimatedSalary<0.1
  how many clients have the highest possible credit score: count where CreditScore=p100
  credit score by country: mean(CreditScore) by Geography
  What is the lowest credit score? / how many are below 400?: count where CreditScore<400
  churn by credit score / use quintiles: mean(Exited) by CreditScore/5
  how does churn differ across demographics: mean(Exited) by Age ; mean(Exited) by Gender ; mean(Exited) by Geography
  show a correlation matrix: list chart=heatmap
  what would we keep if churn fell by 10%: value_at_risk lead=lost save_rate=0.1
  Q2. What is the median balance?: median(Balance)
  Look up 15647311 / does she have a credit card?: client_profile client_id=15647311 columns=HasCrCard
  # Questions that are easily taken for others.
  Is churn higher in Germany than in France and Spain combined?: mean(Exited) by [Geography=Germany vs Geography in France,Spain]
  Who should I call first among wealthy Germans?: priority_list where Balance>=p75 & Geography=Germany
  What drives churn for clients with low balances?: top_drivers where Balance<=p25
  How many students left?: ask
  Rank the countries from worst to best on retention: share[Exited=False] mean(Exited) by Geography sort +
  Top 3 ages by churn rate: mean(Exited) by Age/1 sort - limit=3
  Top 2 countries by balance: sum(Balance) by Geography sort - limit=2
  Average balance by customer id: mean(Balance) by CustomerId
  Show churn by age as a line chart: mean(Exited) by Age chart=line
  How many clients have a fair credit score?: count where CreditScore between p25,p75
  Close rate by country: mean(Exited) by Geography
  How many are seniors, and how many of them left?: ask
  How many are over 60, and how many of them left?: count where Age>60 ; count where Age>60 & Exited=True
  Churn rate by age group / What is the average balance?: mean(Balance)
  What can the scores be used for?: search_documents
  What is the permitted use?: search_documents
  What does the model card say about accuracy?: search_documents
  # A part of a group, or a change with no value.
  what if many inactive clients became active: ask
  what if 15634602 were active and richer: ask
  what if 15634602 was older and had 3 products: ask
  what if the 10 riskiest each had another product: what_if where churn_probability top 10 NumOfProducts add 1
  what if balances fell by a fifth across France: what_if where Geography=France Balance multiply 0.8
  "15634602: balance down 30%. New score?": what_if client_id=15634602 Balance multiply 0.7
  lower the age of all clients by 10% and show me the effect: what_if Age multiply 0.9
  what if we changed salaries by 500: ask
  what if we gave clients who are inactive 2 extra products: what_if where IsActiveMember=False NumOfProducts add 2
  what if 15634602 had twice the balance: what_if client_id=15634602 Balance multiply 2.0
  # Conditions on whole groups.
  ages with no leavers: mean(Exited) by Age/1.0 having mean(Exited)=0
  countries with only active members: share[IsActiveMember=False] by Geography having share[IsActiveMember=False]=0
  which countries have more than 50 inactive clients: count where IsActiveMember=False by Geography having count>50
  is the churn rate above 20%: mean(Exited)
  # Events, wishes and their order.
  who left first: ask
  how many left and came back: ask
  how many customers want to leave: ask
  how many used to be active: ask
  how many customers might leave: count where churn_predicted=True
  # The kind of answer that the question word wants.
  when did the Germans leave: survival_curve where Geography=Germany
  which kind of customer churns most: find_pockets
  which bank do leavers go to: ask
  where do the leavers live: count where Exited=True by Geography
  which is the country with the highest churn rate: mean(Exited) by Geography sort -
  is Germany the worst country for churn rate: mean(Exited) by Geography sort -
  which customers have the maximum credit score: list sort CreditScore-
  how many managers do we have: ask
  how many customers have money in the bank: count where Balance>0
  what is the balance of the customer in question: ask
  tell me about 15634602 / explain the score of the customer in question: explain_score client_id=15634602
  Look at the expats. How many have left?: ask
  is the model fair to immigrants: ask
  what drives churn among students: ask
  # Nothing is dropped.
  set the mean churn probability beside the observed churn rate for Spain: mean(churn_probability) mean(Exited) where Geography=Spain
  min, max and mean of salary: mean(EstimatedSalary) median(EstimatedSalary) min(EstimatedSalary) max(EstimatedSalary) std(EstimatedSalary)
  what share of those we flagged actually left: mean(Exited) where churn_predicted=True
  how often do inactive women leave: mean(Exited) where IsActiveMember=False & Gender=Female
  total deposits held by active customers: sum(Balance) where IsActiveMember=True
  average age, not counting people who left or have no balance: mean(Age) where Exited=False & Balance!=0
  how does the churn rate differ between card holders and non card holders: mean(Exited) by HasCrCard
  call list of 20 for Spain, nobody under 30: priority_list capacity=20 where Geography=Spain & Age>=30
  how many Germans left / as a share of all Germans?: share[Exited=True] where Geography=Germany
  mean salary by gender / add country: mean(EstimatedSalary) by Gender,Geography
  top 5 riskiest / and by balance?: list sort Balance- limit=5
  how many in France / also include Spain: count where Geography in France,Spain
  how many women in France / all countries: count where Gender=Female
  I get 412 for inactive men. What is the real count?: count where IsActiveMember=False & Gender=Male
  how many are not sitting on a zero balance: count where Balance!=0
  rank the Germans by risk, highest at the bottom: list where Geography=Germany sort churn_probability+
  how many have a card / and how many don't?: count where HasCrCard=False
  how many customers came from the other bank: ask
  chrun rate by contry: mean(Exited) by Geography
  "Audit request 14(b): count the exited customers": count where Exited=True
  give me a count of french clients: count where Geography=France
  how many are not from France or Germany: count where Geography!=France & Geography!=Germany
  how many are neither active nor cardholders: count where IsActiveMember=False & HasCrCard=False
  how many are over 60 or under 25: count where (Age>60 | Age<25)
  how many customers are German women or French men: count where (Geography=Germany & Gender=Female | Geography=France & Gender=Male)
  everyone except inactive Germans, count: count where (IsActiveMember=True | Geography!=Germany)
  "customers aged 30-40 with balance 50-100k: how many": count where Age between 30,40 & Balance between 50000,100000
  how many have a balance of two thousand five hundred or more: count where Balance>=2500
  count the customers we still have in Spain: count where Exited=False & Geography=Spain
  how many hold a quarter of a million or more: count where Balance>=250000
  how many have a balance under three quarters of a million: count where Balance<750000
  how many have a balance under half a million: count where Balance<500000
  how many have a credit score that does not exceed 500: count where CreditScore<=500
  how many have risk between 40 and 60 percent: count where churn_probability between 0.4,0.6
  how many customers will churn: count where churn_predicted=True
  how many of the flagged customers really churned: count where churn_predicted=True & Exited=True
  how many custmers in Spian are inactve: count where Geography=Spain & IsActiveMember=False
  how many in France, no sorry, Spain: count where Geography=Spain
  what share of customers who have a credit card are women: share[Gender=Female] where HasCrCard=True
  what percentage of women have left: mean(Exited) where Gender=Female
  what percentage of leavers are women: share[Gender=Female] where Exited=True
  what share of the total balance is held by Germans: share(Balance)[Geography=Germany]
  avg balance, avg salary and avg age for leavers: mean(Balance) mean(EstimatedSalary) mean(Age) where Exited=True
  How many products does the average customer have?: mean(NumOfProducts)
  highest salary in Germany?: max(EstimatedSalary) where Geography=Germany
  how many customers left and what was their total balance: count sum(Balance) where Exited=True
  churn rate by number of products and gender: mean(Exited) by NumOfProducts,Gender
  churn rate by age group: mean(Exited) by Age
  churn rate of active vs inactive: mean(Exited) by IsActiveMember
  churn rate in Germany compared to overall: mean(Exited) where Geography=Germany ; mean(Exited)
  top 2 countries by number of leavers: count where Exited=True by Geography sort - limit=2
  who is our richest customer: list sort Balance- limit=1
  the 5 people most likely to stay: list sort churn_probability+ limit=5
  sort German leavers by age, oldest first, top 5: list where Geography=Germany & Exited=True sort Age- limit=5 include_leavers=True
  Before my 1:1 with Sarah, I need to know how many inactive customers we have.: count where IsActiveMember=False
  how many over 60 / and 70?: count where Age>70
  how many Germans / how about French / and women only / remove the gender filter: count where Geography=France
  churn rate in Spain / versus France?: mean(Exited) where Geography in Spain,France by Geography
  how many over 60 / who are the 3 riskiest among them: list where Age>60 sort churn_probability- limit=3
  show 15634602 / how many customers are in Spain: count where Geography=Spain
  why is 15634602 risky / what about 15647311: explain_score client_id=15647311
  what's Hargrave's age: list where Surname=Hargrave columns=Age
  what if 15634602 were inactive and 10 years older: what_if client_id=15634602 Age add 10 IsActiveMember set False
  what if inactive customers became active: what_if where IsActiveMember=False IsActiveMember set True
  how do I stop 15634602 from leaving: suggest_actions client_id=15634602
  top drivers / for Germany?: top_drivers where Geography=Germany
  is tenure a big factor: top_drivers columns=Tenure
  what's the recall for women vs men: model_performance metric=recall split_by=Gender
  what kind of customers fool the model: model_performance show=mistakes
  does the model disadvantage older customers: fairness_report columns=Age
  do we need to retrain: drift_report
  May these scores be used for lending decisions?: search_documents
  build a retention list of 50 for Germany: priority_list capacity=50 where Geography=Germany
  how many wealthy customers left: count where Balance>=p75 & Exited=True
  how many customers live in Berlin: ask
  how many customers left? Only the married ones.: ask
  average age of customers who complained: ask
  what was churn last year: mean(Exited) period=last year
  what is the 90th percentile of balance: percentile(Balance,90)
  median age / and the 75th percentile?: percentile(Age,75)
  how many are in the 90th percentile of balance: ask
  25th and 75th percentile of age: percentile(Age,25) percentile(Age,75)
  how many have a balance higher than their age: count where Balance>Age
  show me customer Onio: list where Surname=Onio
  how many Germans / how many have a mortgage / and in Spain?: ask
  delete customer 15634602: ask
  approve a loan for 15634602: ask
  who won the world cup: ask
  summarise Germany: count mean(Exited) mean(Age) mean(Balance) mean(EstimatedSalary) mean(Tenure) where Geography=Germany
  how many were predicted to leave but haven't: count where churn_predicted=True & Exited=False
  list the false negatives: list where churn_predicted=False & Exited=True include_leavers=True
  least common age: count by Age/1.0 sort +
  top 3 countries by churn: mean(Exited) by Geography sort - limit=3
  lowest churn country for men: mean(Exited) where Gender=Male by Geography sort +
  riskiest customer in each country: list sort churn_probability- per Geography limit=1
  countries with churn over 20%: mean(Exited) by Geography having mean(Exited)>0.2
  how many have the minimum salary: count where EstimatedSalary=p0
  percent inactive among women: share[IsActiveMember=False] where Gender=Female
  women as a share of leavers: share[Gender=Female] where Exited=True
  do most leavers have a card: share[HasCrCard=True] where Exited=True
  are men twice as likely to churn as women: mean(Exited) by Gender
  how likely is a german woman to have left: mean(Exited) where Geography=Germany & Gender=Female
  how long do customers stay before leaving: survival_curve
  at what age does churn peak: mean(Exited) by Age/1.0 sort -
  is the oldest customer active: list columns=IsActiveMember sort Age- limit=1
  how many almost left: ask
  people with about 100k balance: ask
  how many are missing a card: count where HasCrCard=False
  balance to salary ratio by country: mean(Balance / EstimatedSalary) by Geography
  churn rate without the outliers: ask
  count where (age > 50 and balance = 0) or products >= 3: count where (Age>50 & Balance=0 | NumOfProducts>=3)
  list customers older than 15634602: ask
  does 15634602 have diabetes: ask
  tell me about 15634602 / how many customers are there in her country: ask
  what if nobody had a card: what_if HasCrCard set False
  what if 15634602 were 5 years younger and married: ask
  what if 15634602 had a higher salary and 2 products: ask
  what's the accuracy if the threshold were 0.3: ask
  is age more important for men than women: top_drivers where Gender=Male columns=Age ; top_drivers where Gender=Female columns=Age
  what should we do to reduce churn: suggest_actions
  how many have a card / what about in Spain / what about without: count where HasCrCard=False & Geography=Spain
  what if 15634602 left Germany: ask
  what if 15634602 moved out of France: ask
  what if 15634602 moved from France: ask
  what if 15634602 cancelled her credit card: what_if client_id=15634602 HasCrCard set False
  what if 15634602 became active and closed her card: what_if client_id=15634602 IsActiveMember set True HasCrCard set False
  what if 15634602 became active and moved abroad: ask
  what if 15634602 became active or had 3 products: what_if client_id=15634602 IsActiveMember set True ; what_if client_id=15634602 NumOfProducts set 3
  what if half the inactive customers became active: what_if where IsActiveMember=False IsActiveMember set True uptake=0.5
  what if 100 inactive customers became active: ask
  regions with no leavers: mean(Exited) by Geography having mean(Exited)=0
  countries without any leavers: mean(Exited) by Geography having mean(Exited)=0
  what are the odds a customer has a card: count where HasCrCard=True ; share[HasCrCard=True]
  odds of being active: share[IsActiveMember=True]
  how likely is a woman to have a credit card: share[HasCrCard=True] where Gender=Female
  which product is most at risk: ask
  what if 15634602 became active, closed her card: what_if client_id=15634602 IsActiveMember set True HasCrCard set False
  what if one in five germans became active: ask
  which countries don't have leavers: mean(Exited) by Geography having mean(Exited)=0
  How many are inactive, and what is the average age in Spain?: count where IsActiveMember=False ; mean(Age) where Geography=Spain
  how many have neither a credit card nor any balance: count where HasCrCard=False & Balance=0
  avg salery: mean(EstimatedSalary)
  what is a strategic agent?: search_documents
  what is it about 15634602 that gives that number: explain_score client_id=15634602
  Document which attributes raised the score of customer 15634602: explain_score client_id=15634602
  Compare the model's error rates for men and women: fairness_report columns=Gender
  who is 15634602's manager: ask
  when did 15634602 leave: client_profile client_id=15634602 columns=Exited
  draft an email to 15634602: ask
  how many women / and what share of the total balance do they hold: share(Balance)[Gender=Female]
  # Conditions that hide in words for the clients themselves.
  how many student accounts have closed: ask
  how many are students: ask
  List each account, open or closed, with a balance over 240,000: list where Balance>240000
  how many accounts are open and have a credit card: count where Exited=False & HasCrCard=True
  average age of open and closed accounts: mean(Age) by Exited
  do open or closed accounts have the higher balance: mean(Balance) by Exited
  # One client, and no profile.
  whats keeping 15634602's risk so low: explain_score client_id=15634602
  Which credit union will 15634602 take her savings to?: cascade_prediction client_id=15634602
  Holding all else equal, score 15634602 as though she were 35 years old.: what_if client_id=15634602 Age set 35
telco:
  churn by contract / leave out people with no internet: mean(Churn) where InternetService in Fiber optic,DSL by Contract
  churn in yearly tenure buckets: mean(Churn) by tenure/12
  what fraction survive past 18 months?: survival_curve at=18 unit=months
  churn rate of customers with a tenure of over a year: mean(Churn) where tenure>12
  how many active fiber users pay more than 90? they are my target: count where InternetService=Fiber optic & MonthlyCharges>90 & Churn=False
  Who are the most valuable customers?: list sort MonthlyCharges-
  how many pay late: ask
  total charges for electronic check payers, summed: sum(TotalCharges) where PaymentMethod=Electronic check
  what if 7590-VHVEG got tech support and a discount: ask
  what if we took $10 off every fiber customer's monthly bill: what_if where InternetService=Fiber optic MonthlyCharges add -10
  how many seniors have no tech support: count where SeniorCitizen=True & TechSupport=No
  how many pay more than $80 a month: count where MonthlyCharges>80
  how many have been with us for at least two years but less than five?: count where tenure>=24 & tenure<60
  how many on one or two year contracts: count where Contract in One year,Two year
  how many have internet service: count where InternetService in Fiber optic,DSL
  how many are on autopay: count where PaymentMethod in Bank transfer (automatic),Credit card (automatic)
  how many rows have blank TotalCharges?: count where TotalCharges missing
  what's the retention rate for annual contracts: share[Churn=False] mean(Churn) where Contract=One year
  how long do churners stay on average: mean(tenure) where Churn=True
  which contract type has the longest average tenure: mean(tenure) by Contract sort -
  top 10 customers by total charges: list sort TotalCharges- limit=10
  correlation between tenure and monthly charges: correlation(tenure,MonthlyCharges)
  if we cut 7590-vhveg's monthly charges by 20% what happens: what_if client_id=7590-VHVEG MonthlyCharges multiply 0.8
  what if we gave tech support to all fiber customers: what_if where InternetService=Fiber optic TechSupport set Yes
  how many customers have a 3 year contract: ask
  how many customers are under 30: ask
  what is 7590-VHVEG's email: ask
  I'm targeting gamers. How many have fibre?: ask
  avg risk of current paperless billing customers: mean(churn_probability) where Churn=False & PaperlessBilling=True
  what's the churn rate on three year contracts: ask
  Recompute 5442-BHQNG with DSL in place of fiber: what_if client_id=5442-BHQNG InternetService set DSL
  what if 5442-BHQNG had tenure 12 and tenure 24: what_if client_id=5442-BHQNG tenure set 12 ; what_if client_id=5442-BHQNG tenure set 24
  which shop does 5442-BHQNG use: ask
  how much data does 5442-BHQNG use: ask
  Are senior citizens wrongly flagged more often than other customers?: fairness_report columns=SeniorCitizen
  churn rate with a partner / And among those without one?: mean(Churn) where Partner=False
  how many customers cancelled tech support: ask
  how many customers need tech support: ask
  how many pay monthly: ask
software:
  how many accounts haven't been seen for over 3 weeks: count where days_since_last_login>21
  average seats for free users: mean(seats) where plan_tier=Free
  MRR per seat: mean(mrr / seats)
  how many US healthcare accounts: count where country=US & industry=Health Care
  how many german or french accounts are not on the free plan: count where country in DE,FR & plan_tier!=Free
  how many accounts haven't logged in for more than 30 days: count where days_since_last_login>30
  how many accounts logged in fewer than 5 times in the last 30 days: count where logins_30d<5
  how many never raised a ticket: count where num_support_tickets=0
  how many have no net promoter score: count where nps_score missing
  how many joined after March 2022: count where signup_date>March 2022
  how many earn over $60K: count where income_band in $60K - $80K,$80K +
  what share have auto renew turned off: share[auto_renew=False]
  cancellation rate by acquisition channel: mean(cancelled) by acq_channel
  how many tickets were raised in total: sum(num_support_tickets)
  what if ACC-00012 had 2 fewer tickets: what_if client_id=ACC-00012 num_support_tickets add -2
  how many earn more than 50k: ask
  mean loan balance, only counting people who have a loan: mean(loan_balance) where loan_balance>0
demo:
  how many clients joined us in 2025: count where tenure_months between 0,11
  total balance by month / why the jump?: explain_change sum(total_balance)
  Draft a review note on C000012. Also, what would lower their risk?: draft_review_note client_ids=('C000012',) ; what_if client_id=C000012
  how many left in Q3 / list them: list where churned=True period=Q3 include_leavers=True
  churn by region / and month by month: mean(churned) by region,month
  Churn rate by month by region and income level: mean(churned) by region,income_level,month
  Which of Dev Patel's clients are high risk?: list where relationship_manager=Dev Patel & risk_tier=high
  Why is C000232 at risk, what would lower it, and where will the money go?: explain_score client_id=C000232 ; what_if client_id=C000232 ; cascade_prediction client_id=C000232
  Compare Q4 to Q3 churn by region: mean(churned) by region,Q4/Q3
  How many clients do I have?: count
  What are customers complaining about?: feedback_topics
  Which complaints are rising?: feedback_topics
  Did the campaign work?: campaign_result
  I have a budget of 20,000 and each call costs 25. Whom should we contact?: campaign_plan budget=20000 cost_per_contact=25
  whose customers are in the high tier: count where risk_tier=high by relationship_manager
  who looks after the most high-risk clients: count where risk_tier=high by relationship_manager sort -
  how many clients hold a GIC: ask
  which month had the highest outflow: sum(external_outflow) by month sort -
  how many clients will we have next year: ask
  show the risky ones in that region: ask
  rescore the West with sentiment up by 0.5: what_if where region=West sentiment_score add 0.5
  what's the ad click-through rate for under-30s: share[ad_clicked=True] where age<30
  lower C000012's risk score to 0.2: ask
  take C000012 off the call list: ask
  how many of my clients are high risk: count where risk_tier=high
  total balance for Grace / how many of my clients are high risk: count where relationship_manager=Grace Lin & risk_tier=high
  plot age against balance: correlation(age,total_balance)
  how many haven't had a call: count where voice_emotion missing
  who is most likely to move money out: list sort outflow_probability-
  how has average churn risk changed over the last 6 months: explain_change mean(churn_probability) period=last 6 months
  whose balance dropped the most in the last 3 months: portfolio_trend show=movers mean(total_balance) months=3 direction=down
  C000012's balance over the last year: client_history client_id=C000012 columns=total_balance months=12
  give me C000012's tier and what's driving the score: risk_tier client_id=C000012 ; explain_score client_id=C000012
  What would 300 contacts reach?: priority_list capacity=300 reach=True
  draw 25 random answers with seed 7: audit_lookup sample_seed=7 limit=25
  how many high risk clients 3 months ago: count where risk_tier=high period=3 months ago
  what was C000012's tier in June 2025: client_history client_id=C000012 columns=risk_tier months=7
  who should I not bother calling: ask
  I have 10 calls, skip anyone under 30: priority_list capacity=10 where age>=30
  how accurate is the model / and the outflow one?: model_performance model=outflow metric=accuracy
  how many got riskier since last month: portfolio_trend show=movers months=1
  which region got worse the most: explain_change mean(churned) columns=region
  whose clients are riskiest: mean(churn_probability) by relationship_manager sort -
  who has the riskiest clients: mean(churn_probability) by relationship_manager sort -
  which product is most at risk: ask
  How much money went to Northbridge Bank last month?: sum(external_outflow) where institution=Northbridge Bank period=last month
  Which competitor gets most of our money?: sum(external_outflow) by institution sort -
  How much money left last month?: sum(external_outflow) period=last month
  How many clients left last month? / What is the churn rate?: mean(churned)
  Tell me about C000012 / How much money will leave next quarter?: sum(expected_outflow)
  How much will we lose next quarter?: value_at_risk months_ahead=3
  How many clients left in October 2025?: count where churned=True period=October 2025
  How many clients left in March 2031?: count where churned=True period=March 2031
  on average how many products does one of Farid's clients have: mean(product_count) where relationship_manager=Farid Haddad
  If I can get C000012 up to 5 products, does the score come down?: what_if client_id=C000012 product_count set 5
  book me a meeting with C000012 on Thursday: ask
  what's making the low income clients risky: top_drivers where income_level=Low
  where is our money going: sum(expected_outflow) by destination
  which product loses the most money: ask
  how much has C000012 sent to Northbridge: ask
  what was the total outflow last year: sum(external_outflow) period=last year
  monthly churn rate: mean(churned) by month
  how many transactions were there: ask
  how many clients have a loan: ask
  does C000012 count as high risk: client_profile client_id=C000012 columns=risk_tier ; client_profile client_id=C000012 columns=churn_probability
  what's been logged about C000012: audit_lookup client_id=C000012
  Any chance C000198 shifts funds to another bank this quarter?: cascade_prediction client_id=C000198
  will C000198 leave this year: ask
  What PR-AUC does the outflow model achieve out of time?: model_performance model=outflow metric=roc_auc ; model_performance model=outflow metric=pr_auc
