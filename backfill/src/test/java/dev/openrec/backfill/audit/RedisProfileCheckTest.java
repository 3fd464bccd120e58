package dev.openrec.backfill.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.testkit.TestMessages;
import org.junit.jupiter.api.Test;

class RedisProfileCheckTest {
    private static final Message USER = Message.parseValidated(
            TestMessages.insert("user", 5, "{'id':'u','name':'A'}").getBytes(UTF_8), EntityType.USER);
    private static final RedisReader.StringValue ABSENT = new RedisReader.StringValue(false, new byte[0]);

    @Test
    void jsonThatIsOnlyEscapedDifferentlyMatches() {
        assertThat(RedisProfileCheck.compare(USER, value("{\"id\":\"u\",\"name\":\"\\u0041\"}"), value("5:0")))
                .isEmpty();
    }

    @Test
    void anAbsentProfileIsMissing() {
        assertThat(RedisProfileCheck.compare(USER, ABSENT, value("5:0")))
                .contains(new AuditFindings.Example(RedisKeyKind.USERS, KeyVerdict.MISSING, "user:{u}", ""));
    }

    @Test
    void theRightJsonWithoutItsVersionKeyIsDifferent() {
        assertThat(RedisProfileCheck.compare(USER, value(USER.entityJson()), ABSENT)
                        .map(AuditFindings.Example::detail))
                .contains("its mutation: key is absent, not \"5:0\"");
    }

    private static RedisReader.StringValue value(String text) {
        return new RedisReader.StringValue(true, text.getBytes(UTF_8));
    }
}
