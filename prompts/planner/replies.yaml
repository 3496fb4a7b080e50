# What the planner says when it calls no tool.
act: >-
  I can't do that. I only read and advise: I change no record, score, model or document, contact nobody and make no decision
  about a client. I can look something up, or try a change as a what-if.
help: >-
  I answer questions about the clients in this workspace and the models that score them: counts, averages and comparisons, who is
  most at risk and why, what-ifs, whom to call first, how good and how fair the models are, and what the governance notes say.
greeting: Hello! Ask me about your clients, their churn risk or the models behind it.
thanks: You're welcome. Ask whenever you need something else.
off_topic: I can only answer questions about these clients, their scores and the models behind them.
too_long: That is more than I can read at once. Please ask it in a sentence or two.
brackets: I cannot set a bracket of conditions against a single one with "or". Please ask about each side in turn.
too_much: That asks for more groups, figures or rows than one answer can hold. Please ask for a part of it.
model: >-
  What would you like to know about the model? I can say how well it does, where it goes wrong, which inputs it leans on,
  whether it is fair, whether the data has drifted, and what its model card says.
figures: I can give counts, shares, totals, means, medians, percentiles, extremes, standard deviations and correlations.
quotient: I cannot divide one column by another. Ask for the total or the mean of each.
past_transfers: >-
  I cannot total past transfers by the bank that received them. Ask for the external outflow by month, or for the expected
  outflow by destination.
outflows: Do you mean the expected outflow, or the external outflow by month, which is the money that did leave?
