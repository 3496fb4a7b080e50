# Each head of the plan language: its tool, and how a request under it is said.
heads:
  churn: [query_clients, Churn rate]
  retention: [query_clients, Retention rate]
  count: [query_clients, Number of clients]
  share: [query_clients, Share]
  mean: [query_clients, Average]
  median: [query_clients, Median]
  sum: [query_clients, Total]
  min: [query_clients, Minimum]
  max: [query_clients, Maximum]
  std: [query_clients, Standard deviation of]
  stats: [query_clients, Summary statistics of]
  percentile: [query_clients, Percentile of]
  relate: [query_clients, Correlation between]
  list: [query_clients, List the clients]
  overview: [describe_data, Summarise the data]
  movers: [portfolio_trend, The clients who moved most]
  migration: [portfolio_trend, Moves between risk tiers]
  profile: [compare_groups, What sets apart]
  pockets: [find_pockets, Find pockets of unusual churn]
  drivers: [top_drivers, What drives churn]
  survival: [survival_curve, Survival curve]
  value: [value_at_risk, Money]
  quality: [data_quality, Check the data quality]
  columns: [describe_data, Describe the columns]
  briefing: [briefing, What should I know today]
  calls: [priority_list, Whom to call first]
  reach: [priority_list, What a call list would reach]
  campaign: [campaign_plan, Plan a campaign]
  effect: [campaign_result, Did the campaign work]
  advice: [suggest_actions, What should we do]
  topics: [feedback_topics, What clients complain about]
  client: [client_profile, Show the details]
  explain: [explain_score, Explain the score]
  agents: [triad_score, Show the agents' scores]
  rule: [risk_tier, Explain the risk tier]
  cascade: [cascade_prediction, Predict where the money goes]
  history: [client_history, Show the history]
  note: [draft_review_note, Draft a review note]
  whatif: [what_if, Score again]
  model: [model_performance, Model performance]
  weights: [segment_weights, Show the fusion weights]
  fairness: [fairness_report, Check the model for bias]
  drift: [drift_report, Check for drift]
  docs: [search_documents, Search the documents]
  log: [audit_lookup, Search the audit log]
values: {lost: Money lost to churn, risk: Money at risk, leavers: Leavers to expect, lifetime: Lifetime value}

# Each built-in column: its meaning, role or name in a table, and its words where a table lacks it.
built_in:
  left: [label, who left]
  risk: [churn_probability, churn risk]
  tier: [risk_tier, risk tiers]
  flagged: [churn_predicted, churn risk]
  segment: [segment, segments]
  outflow_risk: [outflow_probability, "money moving to other institutions, which needs transactions"]
  predicted_amount: [predicted_amount, "money moving to other institutions, which needs transactions"]
  expected_outflow: [expected_outflow, "money moving to other institutions, which needs transactions"]
  source: [source_product, "the products that money leaves, which needs transactions"]
  destination: [destination, "where money goes, which needs transactions"]
  literacy: [literacy_score, "financial literacy, which needs a survey"]
  voice: [voice_emotion, "how clients sounded, which needs calls"]
  behavioural: [p_behavioral, a behavioural agent]
  media: [p_media, a media agent]
  strategic: [p_strategic, a strategic agent]
  age: [age, age]
  money: [balance, balances]
  tenure: [tenure, tenure]

# The tools' names for what a plan says.
amounts: {budget: budget, cost: cost_per_contact, worth: value_per_client, saves: save_rate, holdout: holdout}
metrics: {accuracy: accuracy, precision: precision, recall: recall, f1_score: f1, auc: roc_auc, pr_auc: pr_auc, confusion: confusion}
models:
  {outflow_probability: outflow, expected_outflow: amount, predicted_amount: amount, source_product: product, destination: destination,
   risk_tier: tiers, literacy_score: literacy, voice_emotion: voice}
charts:
  histogram: \bhistogram
  scatter: \bscatter
  box: \bbox[- ]?(and[- ]whisker|plot|chart)
  heatmap: \bheat[- ]?map
  line: \b(line (chart|graph|plot)|as a line)\b
  bar: \b((bar|column) (chart|graph|plot)|as bars)\b

# The parts of a request, for saying which one a tool cannot take.
parts:
  {where: a group of clients, by: a split, periods: a period, clients: one client, top: a number of rows, top_percent: a top percentage,
   show: chosen columns, order: that order, sort: that order, having: a test of groups, per: each group apart}
