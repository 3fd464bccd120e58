package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.testkit.Json;
import dev.openrec.testkit.Messages;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArrivalTest {
    @Test
    void aBareUserGetsTheRecordsTimeAndABareEventStaysBare() throws Rejection {
        String event = "{'userId':'u','itemId':'i','time':1}";

        assertThat(line(read("{ 'id': 'é' }\n", EntityType.USER, 7)))
                .isEqualTo(Messages.insert("user", 7, "{ 'id': 'é' } "));
        assertThat(read("{'id':'i'}", EntityType.ITEM, -1).mutation().version().occurredAt())
                .isZero();
        assertThat(line(read(event, EntityType.EVENT, 7))).isEqualTo(Json.quoted(event));
    }

    @Test
    void whatHistoryCouldNotReadBackIsRejected() {
        String fitsOnlyBare = "{'id':'" + "x".repeat(Message.MAX_BYTES - 10) + "'}";

        assertThatThrownBy(() -> read(fitsOnlyBare, EntityType.USER, 7)).hasMessageContaining("1 MiB");
        assertThatThrownBy(() -> read("{'id':'a\nb'}", EntityType.USER, 7)).hasMessageContaining("malformed");
    }

    @Test
    void aDislikeMayNotMultiplyBeyondItsLimit() throws Rejection {
        String tags = IntStream.range(0, 1000).mapToObj(i -> "\\'" + i + "\\'").collect(Collectors.joining(","));
        Function<String, String> dislikeBy = user -> "{'userId':'" + user
                + "','itemId':'i','time':1,'type':'dislike','value':'{\\'tags\\':[" + tags + "]}'}";

        assertThat(((Mutation.OfEvent)
                                read(dislikeBy.apply("u"), EntityType.EVENT, 0).mutation())
                        .event()
                        .disliked())
                .hasSize(1000);
        assertThatThrownBy(() -> read(dislikeBy.apply("u".repeat(5000)), EntityType.EVENT, 0))
                .hasMessageContaining("1000 members");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 40_000})
    void theEntitysBytesAreFoundWhereverTheyAreInTheEnvelope(int padding) throws Rejection {
        String entity = "{ 'id' : '😀\\u0041}', 'extFields': {'data': {'x':'" + "é".repeat(padding) + "'}} }";
        String envelope = "{'data':{'id':'overridden'},'note':'" + "😀".repeat(padding) + "', 'data' : " + entity
                + " ,'more':{'data':{}},'schemaVersion':1,'entityType':'user','operation':'UPDATE'}";

        assertThat(new String(read(envelope, EntityType.USER, 0).entityBytes(), UTF_8))
                .isEqualTo(Json.quoted(entity));
    }

    @Test
    void aShiftKeepsEachTimesUnitAndShape() throws Rejection {
        String item = "{'id':'i','pubTime':'1000','modifyTime':1500000000250,'expireTime':'%s','weight':1.0}";

        for (String stays : List.of("never", "0", "99999999999")) {
            Message message = read(Messages.insert("item", 5, item.formatted(stays)), EntityType.ITEM, 0);

            assertThat(new String(new TimeShift(60).applyTo(message), UTF_8))
                    .isEqualTo(Messages.insert(
                            "item",
                            60_005,
                            item.formatted(stays).replace("'1000'", "'1060'").replace("00000250", "00060250")));
        }
    }

    private static Message read(String singleQuoted, EntityType type, long timestampMillis) throws Rejection {
        return Arrival.read(
                Json.quoted(singleQuoted).getBytes(UTF_8),
                type,
                timestampMillis,
                0,
                Instant.ofEpochMilli(timestampMillis));
    }

    private static String line(Message message) {
        return new String(message.line(), UTF_8);
    }
}
