package dev.openrec.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;

/** Compares the stream's catch-up through a mapping with its catch-up on the messages that the mapping gives. */
record MappingBenchmark(BenchmarkEnvironment setup, BenchmarkResultTable table, int size) {
    private static final int RUNS = 3;

    private static final String MAPPING = """
  format: json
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

    void run() throws Exception {
        Path mapping = Files.writeString(setup.work().resolve("mapping.yaml"), MAPPING);
        BenchmarkStreamLauncher streams = new BenchmarkStreamLauncher(setup, "light");
        List<Double> plainRates = new ArrayList<>();
        List<Double> mappedRates = new ArrayList<>();
        try (BenchmarkTopic messages = new BenchmarkTopic(setup.kafka());
                BenchmarkTopic records = new BenchmarkTopic(setup.kafka())) {
            fill(messages, records);
            for (int run = 1; run <= RUNS; run++) {
                plainRates.add(
                        streams.catchUp(messages, setup.freshData(), size).rate());
                long keys = setup.redis().dbSize();
                Path data = setup.freshData();
                mappedRates.add(streams.catchUp(records, data, size, "--set", "kafka.event.mapping=" + mapping)
                        .rate());
                if (setup.redis().dbSize() != keys) {
                    throw new IllegalStateException("The mapped records gave other keys than the messages.");
                }
                if (run == RUNS) {
                    setup.verify(data);
                }
            }
        }
        double plain = median(plainRates);
        double mapped = median(mappedRates);
        table.add(
                BenchmarkResultTable.text("Stream catch-up through a mapping, %,d", size),
                BenchmarkResultTable.text("%,.0f a second: %.0f%%", mapped, 100 * mapped / plain),
                BenchmarkResultTable.text("The same events as messages: %,.0f a second", plain),
                "at least 70%",
                mapped >= 0.7 * plain);
    }

    /** No record is filtered, so both topics give the stream the same work after the mapping. */
    private void fill(BenchmarkTopic messages, BenchmarkTopic records) {
        BenchmarkResultTable.note("Sending %,d messages and as many records", size);
        BenchmarkWorkload workload = BenchmarkWorkload.ofNinetyDays(size, 0);
        SplittableRandom random = new SplittableRandom(1);
        for (int number = 0; number < size; number++) {
            BenchmarkWorkload.GeneratedMessage event = workload.message(number);
            UUID id = new UUID(random.nextLong(), random.nextLong());
            boolean buys = random.nextInt(20) == 0;
            boolean loggedIn = random.nextBoolean();
            int cents = 199 + Math.floorMod(event.item().hashCode(), 20_000);
            Instant time = Instant.ofEpochSecond(event.time()).plusMillis(random.nextInt(1000));
            messages.send(withJson(
                    event,
                    "{'schemaVersion':1,'entityType':'event','operation':'INSERT','occurredAt':" + time.toEpochMilli()
                            + ",'data':{'eventId':'" + id + "','userId':'" + event.user() + "','itemId':'"
                            + event.item() + "','type':'" + (buys ? "buy" : "click") + "','time':'" + event.time()
                            + "','scene':'default','extFields':{'brand':'brand" + cents % 500
                            + "','_openrecItemContext':{'price':" + BigDecimal.valueOf(cents, 2) + "}}}}"));
            records.send(withJson(
                    event,
                    "{'type':'track','event':'" + (buys ? "Order Completed" : "Product Viewed") + "','messageId':'" + id
                            + "','userId':" + (loggedIn ? "'" + event.user() + "'" : "null") + ",'anonymousId':'"
                            + event.user()
                            + "','sentAt':'" + time + "','properties':{'product_id':'" + event.item()
                            + "','price_cents':" + cents + ",'brand':'Brand" + cents % 500
                            + "','currency':'EUR'},'context':{'locale':'en-GB','library':{'name':'analytics.js','version':'4.1.0'},"
                            + "'page':{'path':'/products/" + event.item() + "','title':'A product'}}}"));
        }
        messages.flush();
        records.flush();
    }

    private static BenchmarkWorkload.GeneratedMessage withJson(
            BenchmarkWorkload.GeneratedMessage event, String singleQuoted) {
        return new BenchmarkWorkload.GeneratedMessage(
                BenchmarkWorkload.Kind.INSERT,
                event.user(),
                event.item(),
                event.time(),
                singleQuoted.replace('\'', '"').getBytes(UTF_8));
    }

    private static double median(List<Double> rates) {
        return rates.stream().sorted().toList().get(rates.size() / 2);
    }
}
