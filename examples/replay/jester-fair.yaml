# The paper's joke experiment with so much weight on fairness that all shares should be equal.
slots: 20
budgets:
  - {id: time, resource: time, limit: 7200000000}
regularizer: {weight: 400, max_min: {}}
