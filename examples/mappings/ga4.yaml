# The tables events_YYYYMMDD of Google Analytics 4 in BigQuery, extracted as JSON, Avro or Parquet.
# Try it: openrec import ga4.jsonl --mapping ga4.yaml --dry-run
# The export has no event ids, so each event gets one from its row.
explode: items
null-ids: ['(not set)']
where: event_name IN ('view_item_list', 'view_item', 'add_to_cart', 'add_to_wishlist', 'purchase')
select:
  user: COALESCE(user_id, user_pseudo_id)
  item: items.item_id
  # A session's id is unique only together with the device's.
  session: user_pseudo_id || '.' || event_params.ga_session_id.int_value
  type: >
    CASE event_name WHEN 'view_item_list' THEN 'expose' WHEN 'view_item' THEN 'click'
      WHEN 'purchase' THEN 'buy' ELSE 'collect' END
  time: event_timestamp
  value: COALESCE(items.quantity, 1)
  category: items.item_category
  subcategory: items.item_category2
  price: items.price
  ext.brand: items.item_brand
