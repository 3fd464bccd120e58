package dev.openrec.datasets.training;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.backfill.delimited.RowOptions;
import dev.openrec.backfill.delimited.TimeCells;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.Rejection;
import dev.openrec.core.message.Text;
import dev.openrec.stores.export.Table;
import dev.openrec.stores.files.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks every label, and stages them in chunks. One that cannot be read fails them all, since none may be left out. */
final class LabelIntake {
    private static final int CHUNK_ROWS = 100_000;
    private static final int CHUNK_LABEL_BYTES = 16 << 20;
    private static final int FAULTS_SHOWN = 5;

    private final LabelRows rows;
    private final Map<String, Integer> positions;
    private final Set<EntityKind> kinds;
    private final RowOptions options;
    private final Instant now;
    private final List<Chunk> chunks = new ArrayList<>();
    private final LongSummaryStatistics times = new LongSummaryStatistics();
    private final Map<EntityKind, Long> named = new EnumMap<>(EntityKind.class);
    private final List<String> firstFaults = new ArrayList<>();
    private long faults;
    private long labelBytes;

    LabelIntake(LabelRows rows, Set<EntityKind> kinds, RowOptions options, Instant now) {
        this.rows = rows;
        this.positions = rows.positions();
        this.kinds = kinds;
        this.options = options;
        this.now = now;
    }

    /** Without a folder, it only checks. */
    void read(@Nullable Location folder, Progress progress) throws IOException {
        progress.advance("Reading labels", 0, 0);
        Label next = nextValid();
        while (next != null) {

            next = folder == null || faults > 0 ? nextValid() : stage(new Chunk(chunks.size(), folder), next);
        }
        if (faults > 0) {
            throw new OpenrecException(
                    LabelRows.NOTHING_WRITTEN + ": " + faults + " of " + (faults + times.getCount())
                            + " labels cannot be read. Mend or remove them.",
                    firstFaults);
        }
        if (times.getCount() == 0) {
            throw new OpenrecException(LabelRows.NOTHING_WRITTEN + ": the labels have no rows.");
        }
    }

    List<Chunk> chunks() {
        return chunks;
    }

    LongSummaryStatistics timesMillis() {
        return times;
    }

    long named(EntityKind kind) {
        return named.getOrDefault(kind, 0L);
    }

    long labelBytes() {
        return labelBytes;
    }

    /** Returns the first label that did not fit, if any. */
    private @Nullable Label stage(Chunk chunk, Label first) throws IOException {
        Label next = first;
        ByteWriter labels = new ByteWriter();
        try (OutputStream out = chunk.rows().create()) {
            Table table = rows.newTable(out);
            for (int count = 0; next != null && count < CHUNK_ROWS && labels.size() < CHUNK_LABEL_BYTES; count++) {
                next.write(labels);
                rows.copyTo(table);
                next = nextValid();
            }
            table.finish();
        }
        try (OutputStream out = chunk.labels().create()) {
            out.write(labels.toBytes());
        }
        labelBytes += labels.size();
        chunks.add(chunk);
        return next;
    }

    private @Nullable Label nextValid() throws IOException {
        while (true) {
            try {
                return rows.next() ? label() : null;
            } catch (Rejection why) {
                if (faults++ < FAULTS_SHOWN) {
                    firstFaults.add(rows.place() + ": " + why.detail());
                }
            }
        }
    }

    private Label label() throws Rejection {
        String time = cell(Label.TIME);
        if (time == null) {
            throw new Rejection(Rejection.Reason.MISSING_FIELD, "it has no time");
        }
        Label label = new Label(
                TimeCells.readWithFraction(time, options.dateOrder(), now).toEpochMilli(), new ArrayList<>(3));
        for (EntityKind kind : kinds) {
            String id = options.ids().read(requireNonNullElse(cell(kind.toString()), ""));
            if (id != null) {
                label.entities().add(new Entity(kind, id));
            }
        }
        times.accept(label.timeMillis());
        label.entities().forEach(entity -> named.merge(entity.kind(), 1L, Long::sum));
        return label;
    }

    private @Nullable String cell(String field) throws Rejection {
        return Text.unlessBlank(rows.key(requireNonNull(positions.get(field))));
    }
}
