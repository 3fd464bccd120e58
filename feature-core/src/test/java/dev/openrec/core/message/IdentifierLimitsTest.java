package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.feature.EntityRef;
import dev.openrec.testkit.TestMessages;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IdentifierLimitsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            user  | id          | 2048 | 'id':'%s'
            item  | id          | 2048 | 'id':'%s'
            item  | scene       | 2048 | 'scene':'%s'
            event | eventId     | 2048 | 'eventId':'%s'
            event | userId      | 2048 | 'userId':'%s'
            event | itemId      | 2048 | 'itemId':'%s'
            event | sessionId   | 2048 | 'sessionId':'%s'
            event | traceId     | 2048 | 'traceId':'%s'
            event | scene       | 2048 | 'scene':'%s'
            event | type        | 256  | 'type':'%s'
            event | category    | 2048 | 'extFields':{'_openrecItemContext':{'category':'%s'}}
            event | subcategory | 2048 | 'extFields':{'_openrecItemContext':{'subcategory':'%s'}}
            event | id          | 2048 | 'type':'dislike','value':'{\\'id\\':\\'%s\\'}'
            event | tags        | 2048 | 'type':'dislike','value':'{\\'tags\\':[\\'%s\\']}'
            """)
    void aNameIsRejectedBeyondItsLimit(String type, String field, int bytes, String member) throws RejectionException {
        String data = "{'id':'x','userId':'u','itemId':'i','time':1," + member + "}";
        String longest = "😀".repeat(bytes / 4);

        assertThat(parse(TestMessages.insert(type, 1, data.formatted(longest))).type())
                .hasToString(type);
        assertThatThrownBy(() -> parse(TestMessages.insert(type, 1, data.formatted(longest + "x"))))
                .hasMessageStartingWith(field + " \"")
                .hasMessageEndingWith("longer than the limit of " + bytes + " bytes");
        String halfPair = member.contains("dislike") ? "a\\\\ud800" : "a\\ud800";
        assertThatThrownBy(() -> parse(TestMessages.insert(type, 1, data.formatted(halfPair))))
                .hasMessage(field + " \"a?\" has half of a surrogate pair, which UTF-8 cannot store");
    }

    @Test
    void aDeleteByIdCountsWhateverElseItRepeats() throws RejectionException {
        Mutation.OfEvent delete = (Mutation.OfEvent)
                parse(TestMessages.delete("event", 1, "{'eventId':'e','userId':'a\\ud800','itemId':'i'}"));

        assertThat(delete.identity()).isEqualTo("event:e");
        assertThat(EntityRef.namedBy(delete.event())).isEmpty();
    }

    private static Mutation parse(String message) throws RejectionException {
        return Message.parseAny(message.getBytes(UTF_8), EntityType.EVENT).mutation();
    }
}
