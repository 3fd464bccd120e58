package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaMessageDecoderTest {
    private static final long SENT = 1_790_000_000_000L;
    private static final long DAY = 86_400_000;

    @Test
    void aMessageWithoutAnOccurredAtGetsItsRecordsPosition() throws RejectionException {
        String event = "{'userId':'u','itemId':'i','time':1}";

        assertThat(line(read("{ 'id': 'é' }\n", EntityType.USER, 7)))
                .isEqualTo(TestMessages.withKafkaPosition(TestMessages.insert("user", 7, "{ 'id': 'é' } "), 7, 0));
        assertThat(read("{'id':'i'}", EntityType.ITEM, -1).mutation().version().occurredAt())
                .isZero();
        for (String sent : List.of(event, TestMessages.insert("event", 0, event) + " ")) {
            assertThat(line(read(sent, EntityType.EVENT, 7)))
                    .isEqualTo(TestMessages.withKafkaPosition(TestMessages.insert("event", 0, event), 7, 0));
        }
        String fromHistory = line(read(event, EntityType.EVENT, 7));
        for (String kept : List.of(TestMessages.insert("event", 5, event), fromHistory)) {
            assertThat(line(read(kept, EntityType.EVENT, 9))).isEqualTo(kept);
        }
    }

    @Test
    void historyReadsBackWhatTheStreamMadeOfARecord() throws RejectionException {
        RandomMessages random = new RandomMessages(1, SENT / 1000, "");
        int compared = 0;
        for (EntityType type : EntityType.ALL) {
            for (String sent : type == EntityType.EVENT ? random.events(500) : random.profiles(type.toString(), 100)) {
                Message arrived;
                try {
                    byte[] value = (compared % 2 == 0 ? sent : " " + sent + "\r\n").getBytes(UTF_8);
                    arrived = KafkaMessageDecoder.decode(value, type, SENT, compared, Instant.EPOCH);
                } catch (RejectionException junk) {
                    continue;
                }
                Message stored = Message.parse(arrived.line(), type);
                assertThat(stored.mutation()).as(sent).isEqualTo(arrived.mutation());
                assertThat(stored.entityJson()).as(sent).isEqualTo(arrived.entityJson());
                assertThat(stored.entityBytes()).as(sent).isEqualTo(arrived.entityBytes());
                compared++;
            }
        }
        assertThat(compared).isGreaterThan(400);
    }

    @ParameterizedTest
    @EnumSource(EntityType.class)
    void amongBareVersionsTheLaterRecordWins(EntityType type) throws RejectionException {
        MutationVersion before = null;
        for (int offset = 0; offset < 30; offset++) {
            // Ten records share each timestamp, and their business times run backwards.
            String sent = "{'id':'x','eventId':'e','userId':'u','itemId':'i','time':%d,'loginTime':%<d,'pubTime':%<d}"
                    .formatted(1000 - offset / 3);
            MutationVersion next = KafkaMessageDecoder.decode(
                            TestJson.quoted(sent).getBytes(UTF_8), type, SENT + offset / 10, offset, Instant.EPOCH)
                    .mutation()
                    .version();
            assertThat(before == null || (next.supersedes(before) && !next.tiesWith(before)))
                    .as("offset %d", offset)
                    .isTrue();
            before = next;
        }
    }

    @Test
    void aBareEventIsKnownFromItsTimestampAndLosesToEveryDeleteButOneBeforeZero() throws RejectionException {
        String event = "{'eventId':'e','userId':'u','itemId':'i','time':1780000000}";
        Message first = read(event, EntityType.EVENT, SENT);
        Message imported = Message.parse(TestJson.quoted(event).getBytes(UTF_8), EntityType.EVENT);
        MutationVersion again =
                read(event, EntityType.EVENT, SENT + DAY).mutation().version();

        assertThat(first.mutation().version().knownAtMillis()).isEqualTo(SENT);
        assertThat(EventTombstones.of(first).mutation().version().knownAtMillis())
                .isEqualTo(SENT);
        for (Message delete : List.of(
                EventTombstones.of(first),
                EventTombstones.of(imported),
                read(TestMessages.delete("event", 0, "{'eventId':'e'}"), EntityType.EVENT, SENT),
                read(TestMessages.delete("event", SENT, "{'eventId':'e'}"), EntityType.EVENT, SENT))) {
            assertThat(delete.mutation().version()).as(line(delete)).isGreaterThan(again);
        }
        assertThat(read(TestMessages.delete("event", -1, event), EntityType.EVENT, SENT + 2 * DAY)
                        .mutation()
                        .version())
                .isLessThan(imported.mutation().version())
                .isLessThan(again);
    }

    @Test
    void anOccurredAtOverADayAfterTheRecordsTimestampIsRejectedWheneverItIsRead() throws RejectionException {
        byte[] onTheLimit =
                TestMessages.insert("user", SENT + DAY, "{'id':'u'}").getBytes(UTF_8);
        byte[] beyond = TestMessages.insert("user", (SENT + DAY + 1) * 1000, "{'id':'u'}")
                .getBytes(UTF_8);

        for (Instant now : List.of(Instant.ofEpochMilli(SENT), Instant.ofEpochMilli(SENT + 9 * DAY))) {
            assertThat(KafkaMessageDecoder.decode(onTheLimit, EntityType.USER, SENT, 0, now)
                            .line())
                    .isEqualTo(onTheLimit);
            assertThatThrownBy(() -> KafkaMessageDecoder.decode(beyond, EntityType.USER, SENT, 0, now))
                    .hasMessage(
                            "occurredAt 2026-09-22T14:13:20.001Z is over a day after the message arrived, at 2026-09-21T14:13:20Z");
        }
        assertThatThrownBy(() -> KafkaMessageDecoder.decode(beyond, EntityType.USER, -1, 0, Instant.ofEpochMilli(SENT)))
                .hasMessageContaining("over a day");
        assertThat(KafkaMessageDecoder.decode(onTheLimit, EntityType.USER, -1, 0, Instant.ofEpochMilli(SENT))
                        .line())
                .isEqualTo(onTheLimit);
        assertThat(Message.parse(beyond, EntityType.USER).mutation().version().occurredAt())
                .isEqualTo(SENT + DAY + 1);
    }

    @Test
    void whatHistoryCouldNotReadBackIsRejected() {
        String fitsOnlyBare = "{'id':'u','name':'" + "x".repeat(Message.MAX_BYTES - 30) + "'}";
        String deepest = "{'id':'u','extFields':" + "[".repeat(63) + "]".repeat(63) + "}";

        assertThatThrownBy(() -> read(deepest, EntityType.USER, 7)).hasMessageContaining("64 levels");

        assertThatThrownBy(() -> read(fitsOnlyBare, EntityType.USER, 7)).hasMessageContaining("1 MiB");
        assertThatThrownBy(() -> read("{'id':'a\nb'}", EntityType.USER, 7)).hasMessageContaining("malformed");
    }

    @Test
    void aDislikeMayNotMultiplyBeyondItsLimit() throws RejectionException {
        String tags = IntStream.range(0, 2000).mapToObj(i -> "\\'" + i + "\\'").collect(Collectors.joining(","));
        Function<String, String> dislikeBy = user -> "{'userId':'" + user
                + "','itemId':'i','time':1,'type':'dislike','value':'{\\'tags\\':[" + tags + "]}'}";

        assertThat(((Mutation.OfEvent)
                                read(dislikeBy.apply("u"), EntityType.EVENT, 0).mutation())
                        .event()
                        .disliked())
                .hasSize(2000);
        assertThatThrownBy(() -> read(dislikeBy.apply("u".repeat(2000)), EntityType.EVENT, 0))
                .hasMessageContaining("2000 members");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 40_000})
    void theEntitysBytesAreFoundWhereverTheyAreInTheEnvelope(int padding) throws RejectionException {
        String entity = "{ 'id' : '😀\\u0041}', 'extFields': {'data': {'x':'" + "é".repeat(padding) + "'}} }";
        String envelope = "{'data':{'id':'overridden'},'note':'" + "😀".repeat(padding) + "', 'data' : " + entity
                + " ,'more':{'data':{}},'schemaVersion':1,'entityType':'user','operation':'UPDATE'}";

        assertThat(new String(read(envelope, EntityType.USER, 0).entityBytes(), UTF_8))
                .isEqualTo(TestJson.quoted(entity));
    }

    @Test
    void aShiftKeepsEachTimesUnitAndShape() throws RejectionException {
        String item = "{'id':'i','pubTime':'1000','modifyTime':1500000000250,'expireTime':'%s','weight':1.0}";

        for (String stays : List.of("never", "0", "99999999999")) {
            Message message = read(TestMessages.insert("item", 5, item.formatted(stays)), EntityType.ITEM, 0);

            assertThat(new String(new MessageTimeShift(60, 60).applyTo(message), UTF_8))
                    .isEqualTo(TestMessages.insert(
                            "item",
                            60_005,
                            item.formatted(stays).replace("'1000'", "'1060'").replace("00000250", "00060250")));
        }
    }

    private static Message read(String singleQuoted, EntityType type, long timestampMillis) throws RejectionException {
        return KafkaMessageDecoder.decode(
                TestJson.quoted(singleQuoted).getBytes(UTF_8),
                type,
                timestampMillis,
                0,
                Instant.ofEpochMilli(timestampMillis));
    }

    private static String line(Message message) {
        return new String(message.line(), UTF_8);
    }

    @Test
    void aRowThatDebeziumHasDeletedDoesNotBecomeALiveItem() {
        for (String marker : List.of("'__deleted':'true'", "'__deleted':true", "'__op':'d'")) {
            assertThatThrownBy(() -> KafkaMessageDecoder.decode(
                            TestJson.quoted("{'id':'i'," + marker + "}").getBytes(UTF_8),
                            EntityType.ITEM,
                            0,
                            0,
                            Instant.EPOCH))
                    .hasMessageContaining("envelope: debezium");
        }
    }
}
