package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.testkit.TestMessages;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeUnitsTest {
    @ParameterizedTest
    @CsvSource({
        "-1, -1",
        "999999999, 999999999",
        "1000000000, 1000000000000",
        "1700000000.25, 1700000000250",
        "99999999999, 99999999999000",
        "100000000000, 100000000000",
        "99999999999999, 99999999999999",
        "100000000000000, 100000000000",
        "1700000000123999, 1700000000123",
        "100000000000000000, 100000000000",
        "1700000000123999999, 1700000000123"
    })
    void theSizeOfAnOccurredAtGivesItsUnit(String written, long millis) throws RejectionException {
        String message = TestMessages.insert("user", 7, "{'id':'u'}").replace("7", written);

        assertThat(parse(message).mutation().version().occurredAt()).isEqualTo(millis);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1700000000", "1700000000999", "1700000000999999", "1700000000999999999"})
    void everyBusinessTimeIsCutToSeconds(String time) throws RejectionException {
        String data =
                "{'id':'x','userId':'u','itemId':'i','time':'%s','pubTime':'%<s','loginTime':'%<s'}".formatted(time);

        for (EntityType type : EntityType.ALL) {
            assertThat(parse(TestMessages.insert(type.toString(), 1, data)).businessTime())
                    .hasValue(1_700_000_000);
        }
        assertThat(((Mutation.OfProfile)
                                parse(TestMessages.insert("item", 1, data)).mutation())
                        .pubTime())
                .isEqualTo(1_700_000_000);
    }

    @Test
    void aShiftMovesTimesOfEveryUnitAndTheKafkaTimestamp() throws RejectionException {
        String item = "{'id':'i','pubTime':'17000000%s000123','modifyTime':17000000%<s000000123}";
        String sent = TestMessages.insert("item", 1_700_000_000_000_000L, item.formatted("00"));
        String shifted = TestMessages.insert("item", 1_700_000_060_000L, item.formatted("60"));

        assertThat(new MessageTimeShift(60, 60)
                        .applyTo(parse(TestMessages.withKafkaPosition(sent, 1_700_000_000_000L, 4))))
                .asString(UTF_8)
                .isEqualTo(TestMessages.withKafkaPosition(shifted, 1_700_000_060_000L, 4));
    }

    private static Message parse(String message) throws RejectionException {
        return Message.parseAny(message.getBytes(UTF_8), EntityType.EVENT);
    }
}
