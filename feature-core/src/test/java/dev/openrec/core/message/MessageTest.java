package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MessageTest {
    private static final String CLICK = "'userId':'u','itemId':'i','type':'click','time':'100'";

    @ParameterizedTest
    @CsvSource({"100,100", "100.0,100", "1e2,100", "0,0", "99999999999,99999999999", "1790000000999,1790000000"})
    void timesAreWholeSecondsOrMilliseconds(String text, long seconds) throws RejectionException {
        assertThat(event(",'time':'" + text + "'").time()).isEqualTo(seconds);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-5", "100.5", "soon", "NaN", "9223372036854775808", "1e999999999", "１００"})
    void otherTimesAreRejected(String text) {
        assertRejected("{" + CLICK + ",'time':'" + text + "'}", EntityType.EVENT, Reason.BAD_TIME);
    }

    @ParameterizedTest
    @ValueSource(strings = {"NaN", "Infinity", "1e999", "1000000000000000001", "abc", "", "0x1p3", "1e-999999999"})
    void anUnusableValueIsZero(String text) throws RejectionException {
        assertThat(event(",'value':'" + text + "'").value()).isZero();
    }

    @Test
    void aNumberWithAMillionDigitsIsRounded() throws RejectionException {
        assertThat(event(",'value':0." + "3".repeat(1_000_000)).value().precision())
                .isLessThanOrEqualTo(34);
    }

    @Test
    void aWrongShapeMattersOnlyInFieldsThatRulesUse() throws RejectionException {
        Event event = event(",'position':'top','isLogin':[],'role':{},"
                + "'extFields':{'_openrecItemContext':{'category':{},'subcategory':7,'price':-1}}");

        assertThat(event.category()).isNull();
        assertThat(event.subcategory()).isEqualTo("7");
        assertThat(event.price()).isNull();
        assertRejected("{" + CLICK + ",'scene':['a']}", EntityType.EVENT, Reason.WRONG_SHAPE);
        assertRejected("{'id':'u','tags':'a,b'}", EntityType.USER, Reason.WRONG_SHAPE);
        assertRejected("{'id':'i','status':1.5}", EntityType.ITEM, Reason.WRONG_SHAPE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'schemaVersion':2",
                "'schemaVersion':null",
                "'entityType':'Event'",
                "'entityType':'user','data':{'id':'u'}",
                "'operation':'insert'",
                "'occurredAt':null",
                "'occurredAt':1e30",
                "'data':[]"
            })
    void aBadEnvelopeIsRejected(String lastKeyWins) {
        String message = TestMessages.insert("event", 1, "{" + CLICK + "}").replaceAll("}$", "," + lastKeyWins + "}");

        assertRejected(message, EntityType.EVENT, Reason.BAD_ENVELOPE);
    }

    @Test
    void limitsAreAMebibyteAndSixtyFourLevels() throws RejectionException {
        String padded = "{" + CLICK + "}" + " ".repeat(Message.MAX_BYTES - CLICK.length() - 2);

        assertThat(event(",'x':" + "[".repeat(63) + "]".repeat(63)).userId()).isEqualTo("u");
        assertThat(parse(padded, EntityType.EVENT).mutation().type()).isEqualTo(EntityType.EVENT);
        assertRejected(
                "{" + CLICK + ",'x':" + "[".repeat(64) + "]".repeat(64) + "}", EntityType.EVENT, Reason.TOO_DEEP);
        assertRejected(padded + " ", EntityType.EVENT, Reason.TOO_LARGE);
    }

    @Test
    void junkIsRejected() {
        for (String junk : List.of("", "null", "[]", "{'a':[1,", "{" + CLICK, "{" + CLICK + "}{}")) {
            assertRejected(junk, EntityType.EVENT, Reason.NOT_JSON);
        }
        assertThatThrownBy(() -> Message.parse("{\"id\":\"é\"}".getBytes(ISO_8859_1), EntityType.USER))
                .hasMessageContaining("UTF-8");
    }

    @Test
    void identityIsTheUntrimmedIdOrElseSixFields() throws RejectionException {
        assertThat(parse("{'eventId':' e'," + CLICK + "}", EntityType.EVENT)
                        .mutation()
                        .identity())
                .isEqualTo("event: e");
        assertThat(parse("{'eventId':' ','traceId':1.50," + CLICK + ",'time':1e2}", EntityType.EVENT)
                        .mutation()
                        .identity())
                .isEqualTo("fields:u|i||click|100|1.50".replace('|', '\u001f'));
    }

    @Test
    void aDeleteWinsATieAndThenTheBusinessTimeDecides() throws RejectionException {
        MutationVersion early =
                version(TestMessages.insert("item", 5, "{'id':'i','pubTime':'900','modifyTime':'100'}"));
        MutationVersion late = version(TestMessages.insert("item", 5, "{'id':'i','pubTime':'200','modifyTime':' '}"));
        MutationVersion deleted = version(TestMessages.delete("item", 5, "{'id':'i'}"));
        MutationVersion revived = version(TestMessages.insert("item", 6, "{'id':'i'}"));

        assertThat(Stream.of(revived, deleted, late, early).sorted()).containsExactly(early, late, deleted, revived);
    }

    @Test
    void servedJsonIsCompactButKeepsOrderNullsAndNumberSpelling() throws RejectionException {
        String data = "{ 'x': [1.50, 1E3, -0], 'id': 'a\\u003db', 'name': null }";

        assertThat(parse(TestMessages.insert("user", 1, data), EntityType.USER).entityJson())
                .isEqualTo(TestJson.quoted("{'x':[1.50,1E3,-0],'id':'a=b','name':null}"));
        assertThat(parse(data, EntityType.USER).entityJson()).isEqualTo(TestJson.quoted(data));
    }

    @Test
    void theHistoryDayIsTheEntitysThenADeletesThenToday() throws RejectionException {
        Instant now = Instant.parse("2026-05-05T23:59:59Z");
        long occurredAt = Instant.parse("2020-02-02T00:00:00Z").toEpochMilli();

        assertThat(Stream.of(
                                parse("{'id':'u','registerTime':'1570000000000'}", EntityType.USER),
                                parse(TestMessages.delete("user", occurredAt, "{'id':'u'}"), EntityType.USER),
                                parse(TestMessages.insert("user", occurredAt, "{'id':'u'}"), EntityType.USER))
                        .map(message -> message.historyDay(now).toString()))
                .containsExactly("2019-10-02", "2020-02-02", "2026-05-05");
    }

    @Test
    void aDislikeOfAnyCaseSupportsItsPartsUnderTheLowerCaseKey() throws RejectionException {
        Event event =
                event(",'type':'DISLIKE','value':'{\\'id\\':\\'i9\\',\\'tags\\':[\\'gore\\',\\' spam \\',\\'\\']}'");

        assertThat(EventSetMember.supportedBy(event))
                .containsExactly(
                        new EventSetMember("u", "event:{u}:null:dislike", "id:i9", 100L),
                        new EventSetMember("u", "event:{u}:null:dislike", "tag:gore", 100L),
                        new EventSetMember("u", "event:{u}:null:dislike", "tag:spam", 100L));
        assertThat(EventSetMember.supportedBy(event(",'type':'dislike','value':'i9'")))
                .isEmpty();
    }

    private static MutationVersion version(String item) throws RejectionException {
        return parse(item, EntityType.ITEM).mutation().version();
    }

    private static Event event(String moreFields) throws RejectionException {
        return ((Mutation.OfEvent)
                        parse("{" + CLICK + moreFields + "}", EntityType.EVENT).mutation())
                .event();
    }

    private static Message parse(String json, EntityType type) throws RejectionException {
        return Message.parse(TestJson.quoted(json).getBytes(UTF_8), type);
    }

    private static void assertRejected(String json, EntityType type, Reason reason) {
        assertThatThrownBy(() -> parse(json, type))
                .isInstanceOfSatisfying(
                        RejectionException.class,
                        rejection -> assertThat(rejection.reason()).isEqualTo(reason));
    }
}
