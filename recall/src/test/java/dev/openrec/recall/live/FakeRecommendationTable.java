package dev.openrec.recall.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.recall.store.RecommendationRowStore;
import dev.openrec.stream.fake.FaultInjector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An in-memory HBase table of recommendations. Its rows never expire. */
public final class FakeRecommendationTable implements RecommendationRowStore {
    private final Map<String, Versioned> rows = new HashMap<>();
    private final FaultInjector faults;

    private record Versioned(long revision, byte[] json) {}

    public FakeRecommendationTable(FaultInjector faults) {
        this.faults = faults;
    }

    public List<String> documents() {
        return rows.values().stream()
                .filter(row -> row.json() != null)
                .map(row -> new String(row.json(), UTF_8))
                .toList();
    }

    @Override
    public void createIfMissing() {}

    @Override
    public void write(List<UserRow> changes, long revision) {
        for (UserRow row : changes) {
            faults.at("within HBase");
            rows.merge(
                    row.userId(),
                    new Versioned(revision, row.json()),
                    (stored, incoming) -> stored.revision() >= revision ? stored : incoming);
        }
    }

    @Override
    public void close() {}
}
