package dev.openrec.rebuild;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.fold.ActivityFold;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.stores.files.SpillingDistinctCounter;
import java.io.File;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.Map;
import org.apache.spark.SparkFiles;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.jspecify.annotations.Nullable;

/** Turns one task's rows, sorted by entity and then newest first, into one snapshot row for each entity. */
final class Folder extends Cursor<Row> {
    /** Counts the snapshots of one task. */
    static final class Result implements Serializable {
        final Map<EntityKind, Long> snapshots = new EnumMap<>(EntityKind.class);
        long bytes;
        long userEvents;
        long newestEvent = -1;
        String busiestUser = "";
        long busiestUserEvents;
    }

    private final Cursor<Row> rows;
    private final Catalog catalog;
    private final AsOf asOf;
    private final TaskResults<Result> results;
    private final Result result = new Result();
    private final File scratch = new File(SparkFiles.getRootDirectory());

    Folder(Iterator<Row> sorted, Catalog catalog, AsOf asOf, TaskResults<Result> results) {
        this.rows = Cursor.mapping(sorted, row -> row);
        this.catalog = catalog;
        this.asOf = asOf;
        this.results = results;
    }

    @Override
    protected @Nullable Row advance() {
        if (!rows.hasNext()) {
            results.report(result);
            return null;
        }
        Entity entity = Folding.entityOf(rows.peek());
        ActivityFold fold = new ActivityFold(catalog, entity, asOf, () -> new SpillingDistinctCounter(scratch));
        rows.run(Folding::entityOf).forEachRemaining(row -> {
            if (!row.isNullAt(2)) {
                fold.add(EventColumns.fromRow(row.getStruct(2)));
            }
        });
        Snapshot snapshot = fold.finish();
        count(snapshot);
        return RowFactory.create(entity.kind().toString(), entity.id(), snapshot.json());
    }

    private void count(Snapshot snapshot) {
        result.snapshots.merge(snapshot.entity().kind(), 1L, Long::sum);
        result.bytes += snapshot.json().length;
        if (snapshot.entity().kind() == EntityKind.USER && snapshot.eventCount() > 0) {
            result.userEvents += snapshot.eventCount();
            result.newestEvent = Math.max(result.newestEvent, snapshot.lastEventTime());
            if (snapshot.eventCount() > result.busiestUserEvents) {
                result.busiestUserEvents = snapshot.eventCount();
                result.busiestUser = snapshot.entity().id();
            }
        }
    }
}
