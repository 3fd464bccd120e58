# Snowplow's e-commerce events, as enriched events in JSON: what the Analytics SDKs and Snowbridge make of the tab-separated form.
# Try it: openrec import snowplow.jsonl --mapping snowplow.yaml --dry-run
format: json
explode: contexts_com_snowplowanalytics_snowplow_ecommerce_product_1
where: >
  unstruct_event_com_snowplowanalytics_snowplow_ecommerce_snowplow_ecommerce_action_1.type
    IN ('list_view', 'product_view', 'add_to_cart', 'transaction')
select:
  id: event_id
  user: COALESCE(user_id, domain_userid)
  item: _element.id
  session: domain_sessionid
  type: >
    CASE unstruct_event_com_snowplowanalytics_snowplow_ecommerce_snowplow_ecommerce_action_1.type
      WHEN 'list_view' THEN 'expose' WHEN 'product_view' THEN 'click' WHEN 'add_to_cart' THEN 'collect' ELSE 'buy' END
  # Snowplow corrects this time for the clock of the device.
  time: COALESCE(derived_tstamp, collector_tstamp)
  value: COALESCE(_element.quantity, 1)
  category: _element.category
  price: _element.price
  ext.brand: _element.brand
