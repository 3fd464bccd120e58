# Debezium's changes to a table of order lines. The same file reads plain and flattened change records.
# Try it: openrec import debezium.jsonl --mapping debezium.yaml --dry-run
format: json
envelope: debezium
# A line that is deleted, or updated so that it fails this condition, retracts its event.
where: status <> 'cancelled'
select:
  id: CONCAT('order-line-', id)
  user: customer_id
  item: product_id
  type: "'buy'"
  time: created_at
  value: quantity
  price: unit_price
