# Two ads that pay by the impression, with $50 a day between them.
id: adserver
action: ACTION_SLATE
flight: {time_zone: UTC}
on_silence: ON_SILENCE_ASSUME_SPENT
arms:
  - {id: red, max_cost: {usd_micros: 400}}
  - {id: blue, max_cost: {usd_micros: 900}}
budgets:
  - {id: daily, resource: usd_micros, daily_limit: 50000000, pacing: PACING_ASAP}
