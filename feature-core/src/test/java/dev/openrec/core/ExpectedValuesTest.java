package dev.openrec.core;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.feature.AsOf;
import dev.openrec.testkit.ParityFixture;
import dev.openrec.testkit.Recount;
import dev.openrec.testkit.SharedData;
import dev.openrec.testkit.Snapshots;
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
        AsOf asOf = new AsOf.Fixed(fixture.asOfTime());

        fixture.assertMatchedBy(Snapshots.byEntity(Engines.folded(fixture.messages(), asOf)));
        fixture.assertMatchedBy(Snapshots.byEntity(Engines.streamed(fixture.messages(), asOf)));
        fixture.assertMatchedBy(new Recount(fixture.messages()).asOf(fixture.asOfTime()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ordinary", "awkward"})
    void bothEnginesAndTheRecountMatchTheCases(String name) throws IOException {
        List<String> events = SharedData.lines("cases/" + name + ".events.jsonl");
        Map<String, JsonNode> expected = Snapshots.byEntity(SharedData.lines("cases/" + name + ".expected.jsonl"));
        AsOf asOf = new AsOf.Fixed(CASES_AS_OF);

        Snapshots.assertCovers(Snapshots.byEntity(Engines.folded(events, asOf)), expected, "fold");
        Snapshots.assertCovers(Snapshots.byEntity(Engines.streamed(events, asOf)), expected, "state");
        Snapshots.assertCovers(new Recount(events).asOf(CASES_AS_OF), expected, "recount");
    }
}
