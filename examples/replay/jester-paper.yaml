# The paper's joke experiment: 20 of 100 jokes, a budget of 1 a round (in millionths) over 7,200 rounds.
slots: 20
budgets:
  - {id: time, resource: time, limit: 7200000000}
regularizer: {weight: 1, max_min: {}}
