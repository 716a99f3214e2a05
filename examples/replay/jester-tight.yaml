# The paper's joke experiment with a budget of 0.03 a round, which pays for only a few jokes.
slots: 20
budgets:
  - {id: time, resource: time, limit: 216000000}
regularizer: {weight: 1, max_min: {}}
