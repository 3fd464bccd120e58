# Track calls of Segment's e-commerce specification, version 2.
# Try it: openrec import segment.jsonl --mapping segment.yaml --dry-run
format: json
# Lists and orders have an array of products. The other events have one product, directly under properties.
explode: properties.products
where: >
  type = 'track' AND event IN ('Product List Viewed', 'Product Viewed', 'Product Added',
    'Product Added to Wishlist', 'Order Completed')
select:
  id: messageId
  user: COALESCE(NULLIF(userId, ''), anonymousId)
  item: COALESCE(_element.product_id, properties.product_id)
  type: >
    CASE event WHEN 'Product List Viewed' THEN 'expose' WHEN 'Product Viewed' THEN 'click'
      WHEN 'Order Completed' THEN 'buy' ELSE 'collect' END
  time: timestamp
  value: COALESCE(_element.quantity, properties.quantity, 1)
  category: COALESCE(_element.category, properties.category)
  price: COALESCE(_element.price, properties.price)
  ext.brand: COALESCE(_element.brand, properties.brand)
