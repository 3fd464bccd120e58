package dev.openrec.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EventProjection;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.testkit.TestJson;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pins the values that the manual promises, where the recount leaves room: ties, digits, and missing values. */
class OperatorExamplesTest {
    private static final long NOW = 1_790_000_000L;

    @Test
    void tiesGoByIdentityInListsAndByNameInMaps() {
        List<String> events = List.of(
                click("b", "y", NOW, ""),
                click("c", "x", NOW, ""),
                click("a", "z", NOW, ""),
                click("d", "z", NOW - 1, ""));

        assertThat(valueOf("'op':'last','of':'item','k':9", events)).isEqualTo("['x','y','z','z']");
        assertThat(valueOf("'op':'first','of':'item','k':9,'distinct':true", events))
                .isEqualTo("['z','y','x']");
        assertThat(valueOf("'op':'top','of':'item','k':2", events)).isEqualTo("['z','x']");
        assertThat(valueOf("'op':'count','by':'item','k':2", events)).isEqualTo("{'z':2,'x':1}");
    }

    @Test
    void onlyAnEventThatAListMayHoldKeepsItsIdentity() {
        String last = "'op':'last','of':'item','k':9,'where':{'ext.tag':'%s'}";
        String tagged = click("some-id", "x", NOW, ",'extFields':{'tag':'t'}");
        EventProjection listing = catalogWith(last.formatted("t")).projection();
        EventProjection other = catalogWith(last.formatted("other")).projection();
        Message message = Message.parseValidated(tagged.getBytes(UTF_8), EntityType.EVENT);

        assertThat(fieldsOf(listing.apply(message))).anyMatch(text -> text.endsWith("some-id"));
        assertThat(fieldsOf(other.apply(message))).containsExactlyInAnyOrder("t", "");
        assertThat(listing.layout()).isNotEqualTo(other.layout());
    }

    @Test
    void aMapKeepsFiftyGroupsByDefault() {
        List<String> events = IntStream.range(0, 60)
                .mapToObj(n -> click("e" + n, "i" + n, NOW, ",'price':" + n))
                .toList();

        assertThat(valueOf("'op':'max','of':'price','by':'item'", events))
                .startsWith("{'i59':59,")
                .endsWith(",'i10':10}");
        assertThat(valueOf("'op':'percentile','of':'price','p':90", events)).isEqualTo("53");
    }

    @Test
    void anEventHalvesWithEachHalfLife() {
        List<String> events = List.of(
                click("a", "x", NOW, ""), click("b", "x", NOW - 3 * 86_400, ""), click("c", "x", NOW - 6 * 86_400, ""));

        assertThat(valueOf("'op':'count','half_life':'3d'", events)).isEqualTo("1.75");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'op':'count'                                      | 0
            'op':'sum','of':'price','half_life':'1d'          | 0
            'op':'mean','of':'price'                          | null
            'op':'time_since_last'                            | null
            'op':'ratio','of':['event_count','event_count']   | null
            'op':'last','of':'item'                           | null
            'op':'last','of':'item','k':1                     | []
            'op':'count','by':'item'                          | {}
            """)
    void withoutEventsAValueIsZeroEmptyOrNull(String keys, String expected) {
        assertThat(valueOf(keys + ",'where':{'type':'buy'}", List.of(click("a", "x", NOW, ",'price':5"))))
                .isEqualTo(expected);
    }

    @Test
    void aTopLevelFieldCountsOnlyWhereTheItemContextLacksIt() {
        String context = ",'extFields':{'_openrecItemContext':{'price':2,'category':' '}}";
        List<String> events = List.of(
                click("a", "x", NOW, ",'price':9,'category':'top'" + context),
                click("b", "x", NOW, ",'price':'30','category':'top'"));

        assertThat(valueOf("'op':'sum','of':'price','by':'category'", events)).isEqualTo("{'top':32}");
    }

    @Test
    void anExtFieldIsANumberInAnySpellingThatIsNotAmbiguous() {
        List<String> events = Stream.of("1,200.50", "1.200,25", "0,25", "$3", "1,234", "many")
                .map(text -> click(text, "x", NOW, ",'extFields':{'n':'" + text + "'}"))
                .toList();

        assertThat(valueOf("'op':'sum','of':'ext.n'", events)).isEqualTo("2404");
    }

    @Test
    void aWholeNumberInAnExtFieldIsOneValueWithOrWithoutAFraction() {
        List<String> events = Stream.of("17", "17.0", "'17.0'", "'017'")
                .map(json -> click("e" + json.length(), "x", NOW, ",'extFields':{'n':" + json + "}"))
                .toList();

        assertThat(valueOf("'op':'count','by':'ext.n','where':{'ext.n':['17.0','017']}", events))
                .isEqualTo("{'17':3,'017':1}");
    }

    @Test
    void valuesBeyondTheLimitOnNamesStayDistinct() {
        String text = "é".repeat(100_000);
        List<String> events = Stream.of("a", "b", "c")
                .map(id -> click(id, "x", NOW, ",'content':'" + text + id.replace('c', 'a') + "'"))
                .toList();

        assertThat(valueOf("'op':'distinct_count','of':'content','window':'1d'", events))
                .isEqualTo("2");
    }

    @Test
    void aRatioOfBuiltInFeaturesEqualsTheBuiltInRatio() {
        List<String> events = List.of(
                click("a", "x", NOW, ""),
                click("b", "x", NOW, "").replace("click", "expose"),
                click("c", "x", NOW, "").replace("click", "buy"));

        assertThat(valueOf("'op':'ratio','of':['event_click_rate','event_unique_item_count']", events))
                .isEqualTo("0.5");
    }

    private static String click(String id, String item, long time, String moreFields) {
        return TestJson.quoted("{'eventId':'%s','userId':'u','itemId':'%s','type':'click','time':%d%s}"
                .formatted(id, item, time, moreFields));
    }

    private static List<String> fieldsOf(Message message) {
        return ((Mutation.OfEvent) message.mutation()).event().custom().values();
    }

    private static Catalog catalogWith(String keys) {
        return SimpleEngines.withCustomFeatures(
                TestJson.parse(TestJson.quoted("{'features':[{'name':'f','entity':'user'," + keys + "}]}")));
    }

    private static String valueOf(String keys, List<String> events) {
        return SimpleEngines.streamed(catalogWith(keys), events, new AsOfTime.Fixed(NOW)).stream()
                .filter(snapshot -> snapshot.contains("\"entityType\":\"user\""))
                .map(snapshot -> snapshot.replaceAll(
                                ".*\"customFeatures\":\\{\"f\":|},\"recentEventTimeCounts.*|\\.0\\b", "")
                        .replace('"', '\''))
                .findFirst()
                .orElseThrow();
    }
}
