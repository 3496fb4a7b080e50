# Each head of the plan language: its tool, how a request under it is said, and any arguments that it always sets.
# `covers` names the parts of a request that need no argument of their usual name: the tool's own arguments take them
# (own_arguments.py), or its answer always holds them. `renames` gives its own names for amounts.
heads:
  churn: {tool: query_clients, says: Churn rate}
  retention: {tool: query_clients, says: Retention rate}
  count: {tool: query_clients, says: Number of clients}
  share: {tool: query_clients, says: Share}
  mean: {tool: query_clients, says: Average}
  median: {tool: query_clients, says: Median}
  sum: {tool: query_clients, says: Total}
  min: {tool: query_clients, says: Minimum}
  max: {tool: query_clients, says: Maximum}
  std: {tool: query_clients, says: Standard deviation of}
  stats: {tool: query_clients, says: Summary statistics of}
  percentile: {tool: query_clients, says: Percentile of}
  relate: {tool: query_clients, says: Correlation between}
  list: {tool: query_clients, says: List the clients}
  overview: {tool: describe_data, says: Summarise the data}
  change: {tool: explain_change, says: Explain the change in, covers: [columns, group, of, by, where, periods, show, order, top]}
  movers: {tool: portfolio_trend, says: The clients who moved most, covers: [columns, order, periods], sets: {show: movers}}
  migration: {tool: portfolio_trend, says: Moves between risk tiers, covers: [order, periods], sets: {show: migration}}
  profile: {tool: compare_groups, says: Profile, covers: [top]}
  pockets: {tool: find_pockets, says: Find pockets of unusual churn, covers: [columns, order, by, show]}
  drivers: {tool: top_drivers, says: What drives churn, covers: [order]}
  survival: {tool: survival_curve, says: Survival curve, covers: [by, order, periods]}
  value: {tool: value_at_risk, says: Money, covers: [topic, order, top], renames: {value_per_client: margin}}
  quality: {tool: data_quality, says: Check the data quality}
  columns: {tool: describe_data, says: Describe the columns}
  briefing: {tool: briefing, says: What should I know today}
  calls: {tool: priority_list, says: Whom to call first, covers: [order]}
  reach: {tool: priority_list, says: What a call list would reach, sets: {reach: true}}
  campaign: {tool: campaign_plan, says: Plan a campaign, covers: [top_percent]}
  effect: {tool: campaign_result, says: Did the campaign work, covers: [order, top, show]}
  advice: {tool: suggest_actions, says: What should we do}
  topics: {tool: feedback_topics, says: What clients complain about, covers: [order]}
  client: {tool: client_profile, says: Show the details}
  explain: {tool: explain_score, says: Explain the score, covers: [show, order]}
  agents: {tool: triad_score, says: Show the agents' scores, covers: [by, show, order, top]}
  rule: {tool: risk_tier, says: Explain the risk tier, covers: [by, show, order, top]}
  cascade: {tool: cascade_prediction, says: Predict where the money goes, covers: [by, show, order, top]}
  history: {tool: client_history, says: Show the history, covers: [periods, by]}
  note: {tool: draft_review_note, says: Draft a review note, covers: [by, show, order, top]}
  whatif: {tool: what_if, says: Score again}
  model: {tool: model_performance, says: Model performance, covers: [topic, of, top_percent, order, show]}
  weights: {tool: segment_weights, says: Show the fusion weights, covers: [by, where, show, order, top, clients]}
  fairness: {tool: fairness_report, says: Check the model for bias, covers: [by, where, show, of, order]}
  drift: {tool: drift_report, says: Check for drift, covers: [by, show, order, top]}
  docs: {tool: search_documents, says: Search the documents, covers: [by, where, show, order, top, periods]}
  log: {tool: audit_lookup, says: Search the audit log, covers: [periods], renames: {at: sample_seed}}
values:
  {lost: [lost, Money lost to churn], risk: [at_risk, Money at risk], leavers: [leavers, Leavers to expect],
   lifetime: [lifetime_value, Lifetime value]}
# For these, "this week" or "this month" only means now.
about_now: [calls, reach, briefing, campaign, advice, drift]
# These tools take one period, and are called for each of two.
one_period: [topics, pockets, profile, value, briefing, effect]
# The arguments that take each part of a request: whole, and where it has one member.
usual_names:
  {clients: [client_ids, client_id], where: [where, ""], show: [columns, ""], top: [limit capacity, ""], periods: ["", period],
   by: ["", group], changes: [changes, ""], of: [value, ""], group: [group, ""], against: [against, ""]}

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
  sent: [external_outflow, "money sent to other institutions, which needs transactions"]
  literacy: [literacy_score, "financial literacy, which needs a survey"]
  voice: [voice_emotion, "how clients sounded, which needs calls"]
  behavioural: [p_behavioral, a behavioural agent]
  media: [p_media, a media agent]
  strategic: [p_strategic, a strategic agent]
  age: [age, age]
  money: [balance, balances]
  tenure: [tenure, tenure]
  manager: [manager, relationship managers]

# The tools' names for what a plan says.
amounts: {at: at, budget: budget, cost: cost_per_contact, worth: value_per_client, saves: save_rate, holdout: holdout,
  uptake: uptake}
metrics: {accuracy: accuracy, precision: precision, recall: recall, f1_score: f1, auc: roc_auc, pr_auc: pr_auc, confusion: confusion}
models:
  {outflow_probability: outflow, expected_outflow: amount, predicted_amount: amount, source_product: product, destination: destination,
   risk_tier: tiers, literacy_score: literacy, voice_emotion: voice}
charts:
  histogram: (?i)\bhistogram
  scatter: (?i)\bscatter
  box: (?i)\bbox[- ]?(and[- ]whisker|plot|chart)
  heatmap: (?i)\bheat[- ]?map
  line: (?i)\b(line (chart|graph|plot)|as a line)\b
  bar: (?i)\b((bar|column) (chart|graph|plot)|as bars)\b

# The parts of a request, for saying which one a tool cannot take.
parts:
  {where: a group of clients, by: a split, periods: a period, clients: one client, top: a number of rows, top_percent: a top percentage,
   show: chosen columns, order: that order, sort: that order, having: a test of groups, per: each group apart}
# How the further parts of a request are said, in this order.
said:
  {periods: "in {}", given: "allowing for {}", having: "only groups with {}", order: "with the {} first", top: "top {}",
   top_percent: "top {:g}%", nth: "number {} only", per: "in each {}", show: "showing {}", running: as a running total, chart: "as a {} chart"}
