package dev.openrec.stream.fake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.serving.hbase.HBaseClientEntityTables;
import dev.openrec.serving.hbase.HBaseEntityTables;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** HBase, in memory. Like HBase's tombstones, a removal hides every put up to and including its own revision. */
public final class FakeHBaseRows implements HBaseEntityTables {
    private final Map<EntityType, Map<String, Versioned>> tables = new EnumMap<>(EntityType.class);
    private final FaultInjector faults;

    private record Versioned(long revision, byte[] json) {}

    public FakeHBaseRows(FaultInjector faults) {
        this.faults = faults;
    }

    public Map<String, String> rows(EntityType type) {
        Map<String, String> rows = new TreeMap<>();
        tables.get(type)
                .forEach((key, cell) ->
                        rows.compute(key, (same, none) -> cell.json() == null ? null : new String(cell.json(), UTF_8)));
        return rows;
    }

    @Override
    public boolean createMissingTables() {
        boolean missing = tables.isEmpty();
        EntityType.ALL.forEach(type -> tables.putIfAbsent(type, new HashMap<>()));
        return missing;
    }

    @Override
    public int write(List<HBaseEntityRow> rows, long revision) {
        int leftOut = 0;
        for (HBaseEntityRow row : rows) {
            faults.at("within HBase");
            if (row.key().length() > HBaseClientEntityTables.MAX_KEY_BYTES) {
                leftOut++;
            } else {
                tables.get(row.type())
                        .merge(
                                row.key(),
                                new Versioned(revision, row.json()),
                                (stored, incoming) -> stored.revision() > revision
                                                || (stored.revision() == revision && stored.json() == null)
                                        ? stored
                                        : incoming);
            }
        }
        faults.at("after HBase");
        return leftOut;
    }

    @Override
    public void close() {}
}
