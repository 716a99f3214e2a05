# Publisher 1 of Balseiro, Feldman, Mirrokni and Muthukrishnan (2014): each advertiser's capacity over 100,000 requests.
action: ACTION_RANKING
budgets:
  - {id: advertiser-1, resource: impressions, limit: 221, arm_ids: ["1"]}
  - {id: advertiser-2, resource: impressions, limit: 85, arm_ids: ["2"]}
  - {id: advertiser-3, resource: impressions, limit: 727, arm_ids: ["3"]}
  - {id: advertiser-4, resource: impressions, limit: 33, arm_ids: ["4"]}
  - {id: advertiser-5, resource: impressions, limit: 33, arm_ids: ["5"]}
  - {id: advertiser-6, resource: impressions, limit: 19479, arm_ids: ["6"]}
