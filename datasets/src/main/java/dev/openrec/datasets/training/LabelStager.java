package dev.openrec.datasets.training;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.table.TableWriter;
import dev.openrec.ingest.delimited.RowImportOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Validates every label, and stages the labels in chunks that Spark's tasks can read. One invalid label fails the job,
 * since a training set must not silently lack rows.
 */
final class LabelStager {
    private static final int CHUNK_ROWS = 100_000;
    private static final int CHUNK_LABEL_BYTES = 16 << 20;
    private static final int ERRORS_SHOWN = 5;

    private final LabelReader reader;

    private final List<EntityKeyFields> keys;
    private final RowImportOptions options;
    private final Instant now;
    private final List<StagedLabelChunk> chunks = new ArrayList<>();
    private final LongSummaryStatistics times = new LongSummaryStatistics();
    private final Map<EntityKind, Long> labelsByKind = new TreeMap<>();
    private final List<String> firstErrors = new ArrayList<>();
    private long invalidRows;
    private long labelBytes;

    LabelStager(LabelReader reader, List<EntityKeyFields> keys, RowImportOptions options, Instant now) {
        this.reader = reader;

        this.keys = keys;
        this.options = options;
        this.now = now;
    }

    /** Reads all the labels. If the folder is null, they are only validated. */
    void read(@Nullable FileLocation folder, ProgressListener progress) throws IOException {
        progress.advance("Reading labels", 0, 0);
        LabelTimeAndEntities next = nextValid();
        while (next != null) {

            next = folder == null || invalidRows > 0
                    ? nextValid()
                    : stage(new StagedLabelChunk(chunks.size(), folder), next);
        }
        if (invalidRows > 0) {
            throw new OpenrecException(
                    LabelReader.NOTHING_WRITTEN + ": " + invalidRows + " of " + (invalidRows + times.getCount())
                            + " labels cannot be read. Fix or remove them.",
                    firstErrors);
        }
        if (times.getCount() == 0) {
            throw new OpenrecException(LabelReader.NOTHING_WRITTEN + ": the labels have no rows.");
        }
    }

    List<StagedLabelChunk> chunks() {
        return chunks;
    }

    LongSummaryStatistics timesMillis() {
        return times;
    }

    long labelsNaming(EntityKind kind) {
        return labelsByKind.getOrDefault(kind, 0L);
    }

    long labelBytes() {
        return labelBytes;
    }

    /** Writes one chunk, and returns the first label that did not fit in it, or null at the end. */
    private @Nullable LabelTimeAndEntities stage(StagedLabelChunk chunk, LabelTimeAndEntities first)
            throws IOException {
        LabelTimeAndEntities next = first;
        ByteWriter labels = new ByteWriter();
        try (OutputStream out = chunk.rows().create()) {
            TableWriter table = reader.newTable(out);
            for (int count = 0; next != null && count < CHUNK_ROWS && labels.size() < CHUNK_LABEL_BYTES; count++) {
                next.write(labels);
                reader.copyTo(table);
                next = nextValid();
            }
            table.finish();
        }
        chunk.labels().write(labels.toBytes());
        labelBytes += labels.size();
        chunks.add(chunk);
        return next;
    }

    private @Nullable LabelTimeAndEntities nextValid() throws IOException {
        while (true) {
            try {
                return reader.next() ? label() : null;
            } catch (RejectionException rejection) {
                if (invalidRows++ < ERRORS_SHOWN) {
                    firstErrors.add(reader.rowLocation() + ": " + rejection.detail());
                }
            }
        }
    }

    private LabelTimeAndEntities label() throws RejectionException {
        String time = cell(LabelTimeAndEntities.TIME);
        if (time == null) {
            throw new RejectionException(RejectionException.Reason.MISSING_FIELD, "it has no time");
        }
        LabelTimeAndEntities label =
                new LabelTimeAndEntities(options.times().read(time, now).toEpochMilli(), new ArrayList<>(3));
        Map<String, String> cells = new HashMap<>();
        for (EntityKeyFields key : keys) {
            for (String field : key.labelFields()) {
                String value = field.equals(LabelTimeAndEntities.TIME)
                        ? null
                        : options.ids().read(requireNonNullElse(cell(field), ""));
                if (value != null) {
                    cells.put(field, value);
                }
            }
            Stream.ofNullable(key.namedBy(cells, label.timeMillis() / 1000)).forEach(label.entities()::add);
        }
        times.accept(label.timeMillis());
        label.entities().forEach(entity -> labelsByKind.merge(entity.kind(), 1L, Long::sum));
        return label;
    }

    private @Nullable String cell(String field) throws RejectionException {
        return Strings.unlessBlank(reader.key(field));
    }
}
