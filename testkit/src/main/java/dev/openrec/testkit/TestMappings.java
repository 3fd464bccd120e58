package dev.openrec.testkit;

/** Mappings that the tests of several modules use. */
public final class TestMappings {
    /** The example at the top of the manual's page on mappings. */
    public static final String SEGMENT = """
  format: json          # or avro
  where: event IN ('Product Viewed', 'Order Completed')
  select:
    id: messageId
    user: COALESCE(userId, anonymousId)
    item: properties.product_id
    type: CASE event WHEN 'Product Viewed' THEN 'click' ELSE 'buy' END
    time: sentAt
    price: properties.price_cents / 100.0
    ext.brand: LOWER(properties.brand)
  """;

    private TestMappings() {}
}
