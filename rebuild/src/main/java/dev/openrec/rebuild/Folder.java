package dev.openrec.rebuild;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.fold.ActivityFold;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.stores.files.SpillingDistinctCounter;
import dev.openrec.stores.generation.SnapshotFile;
import java.io.File;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.Map;
import org.apache.spark.SparkFiles;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Turns one task's rows, sorted by entity and then newest first, into one snapshot for each entity. */
final class Folder extends Cursor<Snapshot> {
    /** Counts the snapshots in one task's file. */
    static final class Result implements Serializable {
        final SnapshotFile file;
        final Map<EntityKind, Long> snapshots = new EnumMap<>(EntityKind.class);
        long userEvents;
        long newestEvent = -1;
        String busiestUser = "";
        long busiestUserEvents;

        Result(SnapshotFile file) {
            this.file = file;
        }

        private void count(Snapshot snapshot) {
            snapshots.merge(snapshot.entity().kind(), 1L, Long::sum);
            if (snapshot.entity().kind() == EntityKind.USER && snapshot.eventCount() > 0) {
                userEvents += snapshot.eventCount();
                newestEvent = Math.max(newestEvent, snapshot.lastEventTime());
                if (snapshot.eventCount() > busiestUserEvents) {
                    busiestUserEvents = snapshot.eventCount();
                    busiestUser = snapshot.entity().id();
                }
            }
        }
    }

    private final Cursor<Row> rows;
    private final Catalog catalog;
    private final AsOf asOf;
    private final Result result;
    private final File scratch = new File(SparkFiles.getRootDirectory());

    Folder(Iterator<Row> sorted, Catalog catalog, AsOf asOf, Result result) {
        this.rows = Cursor.mapping(sorted, row -> row);
        this.catalog = catalog;
        this.asOf = asOf;
        this.result = result;
    }

    @Override
    protected @Nullable Snapshot advance() {
        if (!rows.hasNext()) {
            return null;
        }
        ActivityFold fold = new ActivityFold(
                catalog, Folding.entityOf(rows.peek()), asOf, () -> new SpillingDistinctCounter(scratch));
        rows.run(Folding::entityOf).forEachRemaining(row -> {
            Event event = Folding.liveEventOf(row);
            if (event != null) {
                fold.add(event);
            }
        });
        Snapshot snapshot = fold.finish();
        result.count(snapshot);
        return snapshot;
    }
}
