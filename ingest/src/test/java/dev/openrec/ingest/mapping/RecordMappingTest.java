package dev.openrec.ingest.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMappings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordMappingTest {
    private static final String VIEW =
            "{'event':'Product Viewed','messageId':'m','anonymousId':'a','sentAt':'2024-01-02T03:04:05.678Z','properties':{'product_id':17,'price_cents':1999,'brand':'ACME'}}";
    private static final String ORDERS =
            "explode: order.lines\nselect: {user: u, item: order.lines.sku, time: t, position: _index";

    @Test
    void aRecordBecomesAMessageThatReadsBackTheSame() throws RejectionException {
        Message message = new MappedTopic(TestMappings.SEGMENT).send(VIEW).get(0);

        assertThat(new String(message.line(), UTF_8))
                .isEqualTo(
                        TestJson.quoted(
                                "{'schemaVersion':1,'entityType':'event','operation':'INSERT','occurredAt':1704164645678,'data':{'eventId':'m','userId':'a','itemId':'17','type':'click','time':'1704164645',"
                                        + "'extFields':{'_openrecItemContext':{'price':19.99},'brand':'acme'},'scene':'default'},'kafkaTimestamp':1800000000000,'kafkaOffset':0}"));
        assertThat(Message.parse(message.line(), EntityType.EVENT).mutation()).isEqualTo(message.mutation());
    }

    @Test
    void aConditionThatIsFalseOrNullFiltersTheRecord() throws RejectionException {
        assertThat(new MappedTopic(TestMappings.SEGMENT).send("{'event':'Signed Up'}"))
                .isEmpty();
        assertThat(new MappedTopic(TestMappings.SEGMENT).send("{'type':'page'}"))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
  1999 | 'free' | price: "free" is not a number
  'anonymousId':'a' | 'userId':null | user: the value is null or blank
  'a' | 'undefined' | user: "undefined" is read as a missing id
  'a' | {'b':1} | user: {"b":1} is an object or array
            17 | {'a':1} | item: {"a":1} is an object or array
  2024-01-02T03 | 01/02/2024 03 | time: "01/02/2024 03:04:05.678Z" could have the day or the month first
  2024-01 | 2034-01 | over a day after the message arrived
  17 | '\\ud83d' | half of a surrogate pair
  """)
    void aRejectionNamesTheFieldAndTheCause(String good, String bad, String cause) {
        assertThatThrownBy(() -> new MappedTopic(TestMappings.SEGMENT).send(VIEW.replace(good, bad)))
                .isInstanceOf(RejectionException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void elementsThatShareTheirRecordsIdAreSeparateEvents() throws RejectionException {
        List<Message> messages = new MappedTopic(ORDERS + ", id: order.id}")
                .send("{'u':'u','t':1700000000,'order':{'id':'o','lines':[{'sku':'a'},{'sku':'b'},{'sku':'a'}]}}");

        assertThat(messages)
                .extracting(message ->
                        message.field("eventId") + " " + message.field("itemId") + " " + message.field("position"))
                .containsExactly("o a 0", "o#2 b 1", "o#3 a 2");
    }

    @Test
    void anEmptyArrayGivesNoEventAndOneBadElementRejectsItsRecord() throws RejectionException {
        MappedTopic topic = new MappedTopic(ORDERS + "}");

        assertThat(topic.send("{'u':'u','t':1700000000,'order':{'lines':[]}}")).isEmpty();
        assertThatThrownBy(() -> topic.send("{'u':'u','t':1700000000,'order':{'lines':[{'sku':'a'},{}]}}"))
                .hasMessageContaining("order.lines[1]: item:");
        assertThatThrownBy(() -> topic.send("{'u':'u','t':1700000000}")).hasMessageContaining("item:");
        assertThatThrownBy(() -> topic.send("{'order':{'lines':[" + "0,".repeat(10_000) + "0]}}"))
                .hasMessageContaining("limit of 10,000");
    }

    @Test
    void aGeneratedIdIsTheSameAtEachReadingAndDiffersByOffsetAndElement() throws RejectionException {
        String order = "{'u':'u','t':1700000000,'order':{'lines':[{'sku':'a'},{'sku':'a'}]}}";
        MappedTopic topic = new MappedTopic(ORDERS + "}");
        List<String> first = idsOf(topic.send(order));
        List<String> second = idsOf(topic.send(order));

        assertThat(idsOf(new MappedTopic(ORDERS + "}").send(order))).isEqualTo(first);
        assertThat(Stream.concat(first.stream(), second.stream())).hasSize(4).doesNotHaveDuplicates();
    }

    @Test
    void thePartsOfAKafkaRecordCanBeNamed() throws RejectionException {
        MappedTopic topic = new MappedTopic("""
   select:
     id: CONCAT_WS('-', _kafka.topic, _kafka.partition, _kafka.offset)
     user: _kafka.key.customer
     item: sku
     scene: _kafka.headers['x-scene']
     type: 'click'
     time: _kafka.timestamp
   """);
        topic.headers = Map.of("x-scene", "home");
        topic.offset = 7;

        assertThat(topic.send("{'customer':5}", "{'sku':'a'}").get(0).entityJson())
                .isEqualTo(
                        TestJson.quoted(
                                "{'eventId':'t-0-7','userId':'5','itemId':'a','scene':'home','type':'click','time':'1800000000'}"));
    }

    @Test
    void aSelectedOperationDeletesAndASelectedVersionOrders() throws RejectionException {
        MappedTopic topic =
                new MappedTopic("entity: user\nselect: {id: id, tags: likes, operation: op, occurredAt: version}");
        Message delete = topic.send("{'id':'u','op':'delete','version':3}").get(0);
        Message older = topic.send("{'id':'u','op':'UPDATE','version':2,'likes':['a','b']}")
                .get(0);

        assertThat(older.listField("tags")).containsExactly("a", "b");
        assertThat(delete.mutation().version().deleted()).isTrue();
        assertThat(delete.mutation().version()).isGreaterThan(older.mutation().version());
        assertThatThrownBy(() -> topic.send("{'id':'u','op':'remove'}")).hasMessageContaining("operation: \"remove\"");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "17",
                "Struct{shop=a,sku=17}",
                "'17'",
                "{'sku':17}",
                "{'schema':{'type':'struct'},'payload':{'sku':17}}"
            })
    void aNullValueCanDeleteItsKey(String key) throws RejectionException {
        String mapping = "entity: item\nselect:\n  id: CONCAT('p', sku)\n";
        Message delete =
                new MappedTopic(mapping + "null-value: delete").send(key, null).get(0);

        assertThat(delete.mutation().identity()).isEqualTo("p17");
        assertThat(delete.mutation().version().deleted()).isTrue();
        assertThat(new MappedTopic(mapping + "null-value: ignore").send(key, null))
                .isEmpty();
        assertThatThrownBy(() -> new MappedTopic(mapping).send(key, null)).hasMessageContaining("null-value");
    }

    @Test
    void allMistakesAreReportedTogetherWithTheirLines() {
        assertThatThrownBy(() -> MappedTopic.compile("""
   format: protobuf
   wher: a = 1
   explode: a + b
   select:
     usr: userId
     item: 'sku'
     time: NOW()
     scene: _kafka.partitions
     operation: op
     scene: x
   """))
                .isInstanceOfSatisfying(
                        OpenrecException.class,
                        e -> assertThat(e.details())
                                .map(detail -> detail.replaceFirst("\\. The choices.*", ""))
                                .containsExactly(
                                        "line 1: there is no format \"protobuf\". The nearest is avro",
                                        "line 2: there is no key \"wher\". The nearest is where",
                                        "line 3: explode is \"a + b\". It must be the path of an array, as in properties.products.",
                                        "line 4: select lacks user. Every event needs one.",
                                        "line 4: select lacks id. A delete needs the id of the event that it retracts.",
                                        "line 4: there is no field _kafka.partitions. A Kafka record has key, headers, timestamp, offset, partition, topic.",
                                        "line 5: there is no event field \"usr\". The nearest is user",
                                        "line 6: item could be a field or a constant. Write sku for the field, or \"'sku'\" for the text.",
                                        "line 7: time: NOW() is not allowed, since a record must give the same message whenever it is read.",
                                        "line 10: the key \"scene\" is repeated. Write it once. Where a key takes several values, they go in a list, as in [a, b]."));
    }

    private static List<String> idsOf(List<Message> messages) {
        return messages.stream().map(message -> message.field("eventId")).toList();
    }

    @Test
    void aTopicTakesConnectsWrapperAndNumbersThatAreNotFinite() throws RejectionException {
        MappedTopic topic = new MappedTopic(TestMappings.SEGMENT);

        assertThat(topic.send("{'schema':{'type':'struct'},'payload':" + VIEW + "}"))
                .hasSize(1);
        assertThat(topic.send(VIEW.replace("1999", "NaN")).get(0).entityJson()).doesNotContain("price");
    }

    @Test
    void aTimeFormatDoesNotKeepOccurredAtFromBeingAnEpochTime() throws RejectionException {
        Message message = new MappedTopic(
                        "time-format: yyyyMMddHH\nselect: {user: u, item: i, time: t, occurredAt: _kafka.timestamp}")
                .send("{'u':1,'i':2,'t':2020031502}")
                .get(0);

        assertThat(message.field("time")).isEqualTo("1584237600");
        assertThat(message.mutation().version().occurredAt()).isEqualTo(MappedTopic.TIMESTAMP);
    }

    @ParameterizedTest
    @CsvSource({
        "date-order: dmy,02/03/2025 10:00,28/02/2025 10:00",
        "date-order: mdy,03/02/2025 10:00,02/03/2025 10:00",
        "time-format: dd_MM_yyyy,02_03_2025,28_02_2025"
    })
    void aComparisonReadsTimesAsTheMappingSpellsThem(String spelling, String march, String february)
            throws RejectionException {
        MappedTopic topic = new MappedTopic(
                spelling + "\nwhere: t >= '2025-03-01' AND t > since\nselect: {user: u, item: u, time: t}");
        String record = "{'u':1,'t':'%s','since':'" + february + "'}";

        assertThat(topic.send(record.replace("%s", march))).hasSize(1);
        assertThat(topic.send(record.replace("%s", february))).isEmpty();
    }
}
