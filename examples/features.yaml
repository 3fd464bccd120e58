# yaml-language-server: $schema=features.schema.json
entities:
  brand: [ext.brand]
  user_brand: [user, ext.brand]
features:
  - {name: last_clicks,      entity: user, op: last, of: item, k: 20, where: {type: click}}
  - {name: clicks_by_cat_7d, entity: user, op: count, by: category, window: 7d, where: {type: click}}
  - {name: items_seen_24h,   entity: user, op: distinct_count, of: item, window: 24h}
  - {name: search_events,    entity: user, op: count, where: {scene: search}}
  - {name: clicks_decayed,   entity: user, op: count, half_life: 3d, where: {type: click}}
  - {name: price_p90,        entity: user, op: percentile, of: price, p: 90}
  - {name: since_last_buy,   entity: user, op: time_since_last, where: {type: buy}}
  - {name: buys_30d,         entity: brand, op: count, window: 30d, where: {type: buy}}
  - {name: clicks,           entity: user_brand, op: count, where: {type: click}}
