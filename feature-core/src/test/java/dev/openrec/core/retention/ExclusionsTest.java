package dev.openrec.core.retention;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExclusionsTest {
    private static final long ERASED_AT = 1_790_000_000;
    private static final long CUT_OFF = 1_780_000_000;
    private static final ErasedUsers ERASED =
            ErasedUsers.keyedWith(new byte[] {1}).withUsers(List.of("ann", "zoë"), Instant.ofEpochSecond(ERASED_AT));
    private static final Exclusions EXCLUSIONS = new Exclusions(1, CUT_OFF, ERASED);

    @ParameterizedTest
    @CsvSource(textBlock = """
    ann, 1790000000, 1790000000000, ERASED
    ann, 1790000001, 1790000000000, ERASED
    ann, 1789999999, 1790000005000, ERASED
    ann, 1790000001, 1790000001000,
    Ann, 1790000000, 1790000000000,
    bob, 1779999999, 1790000000000, EXPIRED
    bob, 1780000000, 1770000000000,
    """)
    void anEventIsJudgedByItsUserAndItsTimes(
            String user, long time, long occurredAt, RejectionException.Reason expected) throws RejectionException {
        String data = TestJson.quoted("{'eventId':'e','userId':'%s','itemId':'i','type':'click','time':%s}")
                .formatted(user, time);

        assertThat(reasonFor(TestMessages.envelope("event", "INSERT", occurredAt, data), EntityType.EVENT))
                .isEqualTo(expected);
    }

    @Test
    void aProfileIsJudgedByWhenItWasSentAndNeverExpires() throws RejectionException {
        String ann = "{'id':'ann','registerTime':'1000000000'}";

        assertThat(reasonFor(TestMessages.insert("user", ERASED_AT * 1000, ann), EntityType.USER))
                .isEqualTo(RejectionException.Reason.ERASED);
        assertThat(reasonFor(TestMessages.insert("user", ERASED_AT * 1000 + 1, ann), EntityType.USER))
                .isNull();
        assertThat(reasonFor(TestMessages.insert("user", 5, "{'id':'bob'}"), EntityType.USER))
                .isNull();
        assertThat(reasonFor(TestMessages.insert("item", 5, "{'id':'ann'}"), EntityType.ITEM))
                .isNull();
    }

    @Test
    void aLaterErasureGetsALaterTimeThoughTheClockWasSetBack() {
        ErasedUsers again = ERASED.withUsers(List.of("ann"), Instant.EPOCH);

        assertThat(again.erasedAtMillis("ann")).isEqualTo(ERASED_AT * 1000 + 1);
        assertThat(again.erasedAtMillis("zoë")).isEqualTo(ERASED_AT * 1000);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    {"userId":"ann"}                | true
    {"data":{"userId":"ann"}}       | true
    {"userId":"bob","itemId":"ann"} | false
    {"userId":"ann","ite            | true
    {"userId":"zo\\u00eb","ite     | true
    ann;tent;yesterday              | true
    joanna;tent;yesterday           | false
                    {"a":"ann","userId":"bob","ite  | false
    """)
    void anInvalidRecordIsSearchedForErasedIds(String record, boolean expected) {
        long erasedAt = new ErasedIdSearch(ERASED).inRecord(record.getBytes(UTF_8), EntityType.EVENT);

        assertThat(erasedAt).isEqualTo(expected ? ERASED_AT * 1000 : ErasedUsers.NOT_ERASED);
    }

    private static RejectionException.Reason reasonFor(String message, EntityType type) throws RejectionException {
        return EXCLUSIONS.reasonFor(Message.parse(message.getBytes(UTF_8), type).mutation());
    }
}
