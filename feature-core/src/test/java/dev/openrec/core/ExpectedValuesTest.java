package dev.openrec.core;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.ParityFixture;
import dev.openrec.testkit.SharedTestData;
import dev.openrec.testkit.SnapshotAssertions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpectedValuesTest {
    private static final long CASES_AS_OF = 1_790_000_000;

    @Test
    void bothEnginesAndTheRecountMatchOpenRecsFixture() throws IOException {
        ParityFixture fixture = ParityFixture.load();
        AsOfTime asOf = new AsOfTime.Fixed(fixture.asOfTime());

        fixture.assertMatchedBy(SnapshotAssertions.byEntity(SimpleEngines.folded(fixture.messages(), asOf)));
        fixture.assertMatchedBy(SnapshotAssertions.byEntity(SimpleEngines.streamed(fixture.messages(), asOf)));
        fixture.assertMatchedBy(new FeatureRecount(fixture.messages()).asOf(fixture.asOfTime()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ordinary", "awkward"})
    void bothEnginesAndTheRecountMatchTheCases(String name) throws IOException {
        List<String> events = SharedTestData.lines("cases/" + name + ".events.jsonl");
        Map<String, JsonNode> expected =
                SnapshotAssertions.byEntity(SharedTestData.lines("cases/" + name + ".expected.jsonl"));
        AsOfTime asOf = new AsOfTime.Fixed(CASES_AS_OF);

        SnapshotAssertions.assertCovers(
                SnapshotAssertions.byEntity(SimpleEngines.folded(events, asOf)), expected, "fold");
        SnapshotAssertions.assertCovers(
                SnapshotAssertions.byEntity(SimpleEngines.streamed(events, asOf)), expected, "state");
        SnapshotAssertions.assertCovers(new FeatureRecount(events).asOf(CASES_AS_OF), expected, "recount");
    }
}
