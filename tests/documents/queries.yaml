# Model-written queries, each with the section of the default notes that answers it, or null where no note or model
# card does. Both sets were written before any was searched for. Choose constants on `tuning` alone.
tuning:
  Could we turn down a mortgage because of a high churn score?: Lending and credit decisions
  can the tier be a factor in someone's overdraft limit: Lending and credit decisions
  Are we able to sell the predictions to a partner firm?: Other uses that are not allowed
  Can bonuses for branch staff depend on these scores?: Other uses that are not allowed
  Is it OK to hold up a wire to a competitor?: Other uses that are not allowed
  Do I need marketing consent before making an offer?: Marketing and retention offers
  A customer wants to see what we store on them. What do I do?: What to tell a client
  Does the system phone people by itself?: A person decides
  I think the score is wrong, can I change it?: Disagreeing with or overriding a score
  Can I approve my own write-up?: Review notes and sign-off
  How would we notice if someone edited the log?: The audit log
  Is the model reliable for people who joined last month?: Known limitations
  Does a what-if prove that an offer will work?: Reasons are not causes
  Does the model look at gender?: Fairness and protected attributes
  When should we train the models again?: Monitoring and retraining
  Has this been independently validated?: Validation
  Is anything uploaded to the cloud?: Where client data goes
  Can an advisor look at a colleague's clients?: Who can see whose data
  right to be forgotten: Data retention and erasure
  Must callers agree before we analyse their emotions?: Consent to analyse calls
  Is emotion detection regulated in Europe?: The EU AI Act
  How long do we keep call audio?: Retention and deletion of recordings
  What counts as fragmentation?: Fragmentation event, or outflow
  difference between predicted amount and expected outflow: Predicted amount and expected outflow
  What is a false positive?: ROC-AUC, PR-AUC, precision and recall
  What is the policy on working from home?: null
  How many vacation days do staff get?: null
  What is the interest rate on a five-year mortgage?: null
  How do I reset my password?: null
  What are the anti-money-laundering reporting thresholds?: null
  What ID does a client need to open an account?: null
  How do we handle a deceased client's estate?: null
  What is the fee for an international wire?: null
  Who is the chief executive?: null
  What are the branch opening hours?: null
  How do I report a stolen card?: null
  What is our policy on cryptocurrency?: null
  What is the capital adequacy ratio?: null
  Can I accept a gift from a client?: null
  What is the daily ATM withdrawal limit?: null
  How is the disaster recovery plan tested?: null
  What is the whistleblowing procedure?: null
  How much deposit insurance does a client have?: null
  What is the budget for next year's advertising?: null
  Which encryption standard protects the backups?: null
  How do I claim travel expenses?: null
  What are the rules for power of attorney?: null
  How do I bake sourdough?: null
  What is the penalty for cashing a term deposit early?: null
  How are sanctions lists screened?: null
held_out:
  Would it be acceptable to price a car loan using churn risk?: Lending and credit decisions
  What are the scores actually for?: What the scores may be used for
  May we shut the accounts of high-risk clients?: Other uses that are not allowed
  Can we charge higher fees to people who are unlikely to leave?: Other uses that are not allowed
  Can I upsell to customers with poor financial literacy?: Marketing and retention offers
  Should I mention which bank we think they are moving to?: What to tell a client
  Who is accountable when a client gets contacted?: A person decides
  Where do I record that I disagree with the model?: Disagreeing with or overriding a score
  What happens to the approval if a note is edited?: Review notes and sign-off
  Are my questions being recorded?: The audit log
  Does the model know about a divorce or a new job?: Known limitations
  How can we find out whether calling clients helps?: Reasons are not causes
  Could other inputs act as a proxy for a protected group?: Fairness and protected attributes
  Do the models update automatically?: Monitoring and retraining
  Would the LLM vendor get client names?: What a hosted language model sees
  Who has access to the audit trail?: Who can see whose data
  Are old runs ever deleted?: Data retention and erasure
  Can we use the voice model to monitor call centre agents?: Staff voices on a call
  Was the voice model tested on real callers or on actors?: The limits of acted speech
  What does an angry call do to the tier?: What the voice signal is for
  How are clients grouped into segments?: Segments and fusion weights
  What are the four stages?: The cascade
  What kind of machine learning is behind this?: Algorithms and training data
  What does it mean for scores to be calibrated?: Calibration and lift
  Is the risk tier the same as risk appetite?: Risk tier
  What is the parental leave policy?: null
  How do I book a meeting room?: null
  What is today's exchange rate for euros?: null
  How does a client dispute a card transaction?: null
  What is the minimum balance for a savings account?: null
  How long does a cheque take to clear?: null
  What is the procedure after a branch robbery?: null
  Who is our external auditor?: null
  How do we treat dormant accounts?: null
  What is the policy on insider trading?: null
  Can a minor open an account?: null
  What are the liquidity coverage requirements?: null
  How do I order a new laptop?: null
  What is the bank's climate policy?: null
  Which tax forms do clients receive?: null
  How do I spot a phishing email?: null
  What is the notice period for resigning?: null
  How are safe deposit boxes rented?: null
  What rewards does the premium credit card give?: null
  When is the next board meeting?: null
  How do we onboard a new supplier?: null
  What is the process for collecting overdue debts?: null
  Who won the World Cup?: null
  How do I set up the mobile app for a client?: null
  What are the rules on politically exposed persons?: null
