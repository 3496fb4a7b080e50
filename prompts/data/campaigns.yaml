# The groups of a campaign, as values. Fillers may stand around them: "Control group", "treatment arm".
control: [control, ctrl, holdout, hold out, held out, holdback, hold back, held back, untreated]
treated: [treated, treatment, treat, test, target, targeted, contacted, called, exposed]
fillers: [group, arm, cell, is, in, was, flag, campaign, retention, assignment, assigned, indicator, random, experiment, ab]
# These mean the control group only in a column that is named for the groups.
uncontacted: [no email, no e mail, no mail, no offer, no contact, no call, no sms, no letter, no treatment, no campaign, no action,
  not contacted, not called, not treated, not targeted]
headers: [group, arm, variant, cell, segment, treatment, assignment, campaign, test]
# Yes-or-no columns of a clients table that say who was treated. "Contacted" is none: that is seldom drawn by lot.
treated_flags: [treated, treatment]
# Columns of a clients table that tell what came of a campaign, and so not who a client was before it.
outcomes: [conversion, converted, visit, visited, spend, response, responded, accepted, redeemed, clicked]
