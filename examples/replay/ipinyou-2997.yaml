# iPinYou campaign 2997, with an eighth of what winning every auction would cost.
action: ACTION_BID
on_silence: ON_SILENCE_RELEASE
arms:
  - {id: ad, max_cost: {cny: 300}}
budgets:
  - {id: total, resource: cny, limit: 1077143}
