# What the planner says when it calls no tool.
act: >-
  I can't do that. I only read and advise: I change no record, score, model or document, contact nobody and make no decision
  about a client. I can look something up, or try a change as a what-if.
help: >-
  I answer questions about the clients in this workspace and the models that score them: who left, when, where and why, what it
  cost, who is at risk, whom to call first, what-ifs, how good and how fair the models are, and what the governance notes say.
hello: Hello! Ask me about your clients, their churn risk or the models behind it.
thanks: You're welcome. Ask whenever you need something else.
offtopic: I can only answer questions about these clients, their scores and the models behind them.
report: >-
  I write no files from the chat. The monthly pack is a button on Portfolio, or `churn-assistant report FILE` (.pptx or .html),
  and any answer here can be pinned to it. `churn-assistant export FILE` writes all the scores.
unable: I can't work that out as it is asked. Try it in parts, or in other words.
unknown: That needs something which this data does not hold. Ask which columns there are.
lacking: This data has nothing on “{words}” that I can find. If a column or value stands for it, tell me which.
no_column: This data has nothing on {title}.
too_long: That is more than I can read at once. Please ask it in a sentence or two.
too_much: That asks for more groups, figures or rows than one answer can hold. Please ask for a part of it.
too_many: That answer takes one client or group at a time, and I can give {most} of them at once. Please narrow it.
cannot_take: That answer cannot be given for {part}. Ask it without that, or ask for a count, a rate or a list.
unsure: I am not sure that I read that rightly. Do you mean this?
both: That can be read in two ways, so both are answered.
which: Which of these do you mean?
which_sense: “{words}” could mean more than one thing here. Which do you mean?
which_client: Which client do you mean? Give me their id.
which_column: Of which column?
which_group: Which group do you mean? Please name it.
which_values: "{title} is recorded as {values}. Which do you mean?"
which_date: "{title} holds dates. Which date, month or year do you mean?"
which_change: What should {title} become?
nothing_before: That builds on an earlier answer, and there is none here. Please ask the whole question.
not_in_last: The last answer had nothing like that to change. Please ask the whole question.
no_rest: The last answer covered every client, so there are no others.
no_time: "{title} is a count, so it cannot be tested against a number of {unit}."
no_dates: "{title} holds no dates, so it cannot be tested against a period."
added: Added up are {titles}.
passed_over: I did not use {words}.
# A what-if's changes.
set: with {title} set to {value}
add: with {title} changed by {value}
multiply: with {title} multiplied by {value}
