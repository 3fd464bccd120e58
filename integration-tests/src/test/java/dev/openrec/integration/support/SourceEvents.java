package dev.openrec.integration.support;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.testkit.RedisContents;
import dev.openrec.testkit.RedisServer;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Generates a shop's events, and writes each as a source of its own would and as the message that it should become. */
public final class SourceEvents {

    /** The second version adds a field in the middle, and widens another. */
    public static final String SCHEMA_V1 = TestJson.quoted("""
  {'type':'record','name':'Track','fields':[{'name':'event','type':'string'},{'name':'messageId','type':'string'},{'name':'userId','type':['null','string']},{'name':'anonymousId','type':'string'},
   {'name':'sentAt','type':{'type':'long','logicalType':'timestamp-millis'}},
   {'name':'properties','type':{'type':'record','name':'Product','fields':[{'name':'product_id','type':'long'},{'name':'price_cents','type':'int'},{'name':'brand','type':'string'}]}}]}""");

    public static final String SCHEMA_V2 = SCHEMA_V1
            .replace("\"int\"", "\"long\"")
            .replace(
                    "{\"name\":\"sentAt\"",
                    TestJson.quoted("{'name':'channel','type':'string','default':'web'},{'name':'sentAt'"));

    private SourceEvents() {}

    /** {@code userId} is null for a visitor who has not logged in. */
    public record Track(
            String event,
            String messageId,
            String userId,
            String anonymousId,
            Instant sentAt,
            long product,
            int cents,
            String brand) {
        public boolean isFiltered() {
            return event.equals("Signed Up");
        }

        public String json() {
            return json(userId == null ? "null" : "'" + userId + "'", "'" + sentAt + "'");
        }

        /** Returns the record in Avro's JSON encoding. */
        public String avroJson() {
            return json(userId == null ? "null" : "{'string':'" + userId + "'}", "" + sentAt.toEpochMilli());
        }

        public byte[] avro(String schemaJson) throws IOException {
            Schema schema = new Schema.Parser().parse(schemaJson);
            String json = schema.getField("channel") == null
                    ? avroJson()
                    : avroJson().replace("\"sentAt\"", "\"channel\":\"app\",\"sentAt\"");
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            new GenericDatumWriter<>(schema)
                    .write(
                            new GenericDatumReader<>(schema)
                                    .read(null, DecoderFactory.get().jsonDecoder(schema, json)),
                            EncoderFactory.get().directBinaryEncoder(bytes, null));
            return bytes.toByteArray();
        }

        private String json(String user, String time) {
            return TestJson.quoted(
                            "{'event':'%s','messageId':'%s','userId':%s,'anonymousId':'%s','sentAt':%s,'properties':{'product_id':%s,'price_cents':%s,'brand':'%s'}}")
                    .formatted(
                            event,
                            messageId,
                            TestJson.quoted(user),
                            anonymousId,
                            TestJson.quoted(time),
                            product,
                            cents,
                            brand);
        }

        private String message() {
            return TestMessages.insert(
                    "event",
                    sentAt.toEpochMilli(),
                    "{'eventId':'%s','userId':'%s','itemId':'%s','scene':'default','type':'%s','time':'%s','extFields':{'_openrecItemContext':{'price':%s}}}"
                            .formatted(
                                    messageId,
                                    requireNonNullElse(userId, anonymousId),
                                    product,
                                    event.equals("Product Viewed") ? "click" : "buy",
                                    sentAt.getEpochSecond(),
                                    BigDecimal.valueOf(cents, 2)));
        }
    }

    /** Returns events of the forty days that end a minute before {@code now}. */
    public static List<Track> generate(int seed, int count, long now) {
        Random random = new Random(seed);
        List<String> names = List.of("Product Viewed", "Product Viewed", "Order Completed", "Signed Up");
        return IntStream.range(0, count)
                .mapToObj(number -> new Track(
                        names.get(random.nextInt(names.size())),
                        seed + "-" + number,
                        random.nextBoolean() ? "u" + random.nextInt(20) : null,
                        "a" + random.nextInt(20),
                        Instant.ofEpochSecond(now - 60)
                                .minusMillis(random.nextLong(Duration.ofDays(40).toMillis())),
                        random.nextInt(30),
                        random.nextInt(100_000),
                        "Brand" + random.nextInt(5)))
                .toList();
    }

    /** Asserts that Redis holds the recount of these events. The expected messages are made without any mapping. */
    public static void assertRedisHolds(List<Track> tracks, RedisServer redis, long clock, String context) {
        List<String> messages = tracks.stream()
                .filter(track -> !track.isFiltered())
                .map(Track::message)
                .toList();
        RedisContents.by(redis)
                .assertIsRecountOf(type -> type.equals("event") ? messages : List.of(), clock, 3, context);
    }
}
