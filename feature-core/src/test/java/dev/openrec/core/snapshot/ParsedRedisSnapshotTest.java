package dev.openrec.core.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.testkit.TestJson;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParsedRedisSnapshotTest {
    private static final String RIGHT =
            "{'asOfTime':9,'features':{'n':1.79E9,'mean':0.3},'recentEventTimeCounts':{'2':1,'1':2},"
                    + "'recentEventStats':{'2':{'count':1.0},'1':{'count':2.0,'value_sum':0.3}}}";

    @Test
    void anotherWritersOrderSpellingAndRoundingAreNoDifference() {
        assertThat(
                        differences(
                                "{ 'recentEventStats': {'1': {'value_sum': 0.30000000000000004, 'count': 2}, '2': {'count': 1}},"
                                        + " 'recentEventTimeCounts': {'1': 2 , '2': 1 }, 'features': {'mean': 0.30000000000000004, 'n': 1790000000}, 'asOfTime': 9 }"))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "1.79E9|1790000001|n is 1790000001, not 1790000000",
                "'mean':0.3|'mean':'0.3'|mean is \"0.3\", not 0.3",
                "'mean':0.3|'mean':0.3,'old':1|old is 1, not nothing",
                "'mean':0.3}|'mean':0.30000000000000004},'revision':1|mean is 0.30000000000000004, not 0.3",
                "'2':1,|``|recentEventTimeCounts is nothing at 2, not 1",
                "'1':2}|'1':2,'0':7}|recentEventTimeCounts is 7 at 0, not nothing",
                "'count':2.0|'count':3.0|recentEventStats is 3 at 1 count, not 2",
                "'recentEventStats'|'other'|recentEventStats is nothing, not its buckets"
            })
    void aDifferenceIsNamed(String right, String wrong, String named) {
        assertThat(differences(RIGHT.replace(right, wrong)))
                .map(SnapshotDifference::toString)
                .containsExactly(named);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[]", "{}", "{'asOfTime':'x'}", "{'asOfTime':1", "{'asOfTime':1}{"})
    void whatIsNoSnapshotDoesNotParse(String stored) {
        assertThat(ParsedRedisSnapshot.parse(bytes(stored))).isEmpty();
    }

    private static List<SnapshotDifference> differences(String stored) {
        return ParsedRedisSnapshot.parse(bytes(stored))
                .orElseThrow()
                .differencesFrom(new Snapshot(new EntityRef(EntityKind.USER, "u"), 0, 0, 0, bytes(RIGHT), null, null));
    }

    private static byte[] bytes(String singleQuoted) {
        return TestJson.quoted(singleQuoted).getBytes(UTF_8);
    }
}
