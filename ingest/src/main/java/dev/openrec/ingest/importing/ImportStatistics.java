package dev.openrec.ingest.importing;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.fold.DistinctCounter;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.retention.Exclusions;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.SpillingDistinctCounter;
import dev.openrec.history.folder.RejectedRecord;
import dev.openrec.ingest.input.ImportFileReader.ValidRecord;
import java.io.File;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Counts what an import reads, in bounded memory. */
final class ImportStatistics {
    private static final int MAX_ACTIONS = 1000;
    private static final int EXAMPLES = 5;

    private final Map<String, Long> imported = new TreeMap<>();
    private final Map<String, Long> excluded = new TreeMap<>();
    private final Map<String, Long> rejected = new TreeMap<>();
    private final Map<String, Long> actions = new HashMap<>();
    private final Map<String, Long> warnings = new LinkedHashMap<>();
    private final List<String> firstRejected = new ArrayList<>();
    private final LongSummaryStatistics times = new LongSummaryStatistics();
    private long records;
    private long deletes;
    private long filtered;

    private final DistinctCounter rowIds;
    private long rowsWithId;

    ImportStatistics(File scratch) {
        rowIds = new SpillingDistinctCounter(scratch);
    }

    long records() {
        return records;
    }

    /** Counts one valid record, and returns its messages that are not excluded. If it has none at all, it was filtered out. */
    List<ValidRecord> accept(List<ValidRecord> messages, Exclusions exclusions) {
        records++;
        filtered += messages.isEmpty() ? 1 : 0;
        List<ValidRecord> kept = new ArrayList<>(messages.size());
        for (ValidRecord valid : messages) {
            RejectionException.Reason reason =
                    exclusions.reasonFor(valid.message().mutation());
            if (reason == null) {
                count(valid.message());
                kept.add(valid);
            } else {
                excluded.merge(reason.toString(), 1L, Long::sum);
            }
        }
        return kept;
    }

    private void count(Message message) {
        Mutation mutation = message.mutation();
        imported.merge(mutation.type().toString(), 1L, Long::sum);
        deletes += mutation.version().deleted() ? 1 : 0;
        message.businessTime().ifPresent(times);
        if (mutation instanceof Mutation.OfEvent of && !of.version().deleted()) {
            String action = requireNonNullElse(of.event().action(), ImportReport.NO_ACTION);
            boolean room = actions.size() < MAX_ACTIONS || actions.containsKey(action);
            actions.merge(room ? action : ImportReport.OTHER_ACTIONS, 1L, Long::sum);
        }
    }

    /** Counts an event row with an explicit id. Unlike in messages, a repeated id in rows is often a mistake. */
    void rowWithId(String identity) {
        rowsWithId++;
        rowIds.add(identity);
    }

    /** {@code unit} is what the number of the record counts. */
    void rejected(RejectedRecord record, String unit) {
        records++;

        boolean newReason = rejected.merge(record.reason(), 1L, Long::sum) == 1;
        if (newReason || firstRejected.size() < EXAMPLES) {
            firstRejected.add(record.file() + " " + unit + " " + record.line() + ": " + record.detail());
        }
    }

    /** Counts a warning about a row that is imported anyway. */
    void warn(String warning) {
        warn(warning, 1);
    }

    void warn(String warning, long rows) {
        warnings.merge(warning, rows, Long::sum);
    }

    /** Ends the counting. Fails if the input is empty or has too many rejected records. */
    void finish(RejectionLimit limit) {
        long shared = rowsWithId - rowIds.finish();
        if (shared > 0) {
            warnings.put(
                    "another row has the same id, so both are one event; if the column is not an event id,"
                            + " leave it out of the mapping, or with " + OptionNameInMessage.COLUMNS + " id=",
                    shared);
        }
        if (records == 0) {
            throw new OpenrecException("Nothing was imported: the input has no records.");
        }
        long bad = rejected.values().stream().mapToLong(Long::longValue).sum();
        // Filtered records do not count, or a mapping could fail on every record that it wants and still pass.
        long wanted = records - filtered;
        if (bad > 0 && (bad == wanted || !limit.allows(bad, wanted))) {
            String why = bad == wanted
                    ? "no record is valid"
                    : bad + " of " + wanted + " records are bad, which exceeds " + OptionNameInMessage.MAX_REJECTED
                            + " " + limit;
            throw new OpenrecException("Nothing was imported: " + why + ".", firstRejected);
        }
    }

    ImportReport report(
            Catalog catalog,
            @Nullable String id,
            List<PreviousImport> replaced,
            int files,
            int newFiles,
            @Nullable FileLocation rejectedFile) {
        Map<String, Long> mostFirst = new LinkedHashMap<>();
        actions.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .forEach(entry -> mostFirst.put(entry.getKey(), entry.getValue()));
        Set<String> used = catalog.actions();
        boolean timed = times.getCount() > 0;
        return new ImportReport(
                id,
                replaced,
                records,
                imported,
                deletes,
                filtered,
                excluded,
                rejected,
                firstRejected,
                mostFirst,
                mostFirst.keySet().stream()
                        .filter(action -> !used.contains(action))
                        .toList(),
                List.copyOf(used),
                timed ? Instant.ofEpochSecond(times.getMin()) : null,
                timed ? Instant.ofEpochSecond(times.getMax()) : null,
                warnings.entrySet().stream()
                        .map(entry ->
                                entry.getKey() + " (" + entry.getValue() + (entry.getValue() == 1 ? " row)" : " rows)"))
                        .toList(),
                files,
                newFiles,
                rejectedFile);
    }
}
