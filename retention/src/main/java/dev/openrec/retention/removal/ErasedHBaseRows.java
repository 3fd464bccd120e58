package dev.openrec.retention.removal;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.retention.ErasedIdSearch;
import dev.openrec.core.retention.ErasedUsers;
import dev.openrec.recall.store.HBaseRecommendationTable;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.hbase.HBaseRowScanner;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The rows that erased users have left in HBase: their profiles, their events and their recommendations. */
record ErasedHBaseRows(HBaseAddress address, ErasedUsers erased, RemainingData remaining) {
    long count() {
        try (HBaseRowScanner scanner = new HBaseRowScanner(address)) {
            return testsByTable().entrySet().stream()
                    .mapToLong(table -> scanner.count(table.getKey(), table.getValue()))
                    .sum();
        }
    }

    long delete() {
        try (HBaseRowScanner scanner = new HBaseRowScanner(address)) {
            return testsByTable().entrySet().stream()
                    .mapToLong(table -> scanner.delete(table.getKey(), table.getValue(), 0))
                    .sum();
        }
    }

    List<String> tablesAwaitingMajorCompaction() {
        try (HBaseRowScanner scanner = new HBaseRowScanner(address)) {
            return testsByTable().entrySet().stream()
                    .filter(table ->
                            scanner.awaitsMajorCompaction(table.getKey(), table.getValue(), erased.latestMillis()))
                    .map(Map.Entry::getKey)
                    .toList();
        }
    }

    private Map<String, Predicate<HBaseRowScanner.StoredRow>> testsByTable() {
        Map<String, Predicate<HBaseRowScanner.StoredRow>> tests = new LinkedHashMap<>();
        tests.put(address.table(EntityType.USER), row -> isErased(row, EntityType.USER));
        tests.put(address.table(EntityType.EVENT), row -> isErased(row, EntityType.EVENT));
        tests.put(HBaseRecommendationTable.nameIn(address), row -> {
            String user = HBaseRecommendationTable.userIdIn(row.key());
            return isOld(row, erased.erasedAtMillis(user)) && !remaining.namesUser(user);
        });
        return tests;
    }

    private boolean isErased(HBaseRowScanner.StoredRow row, EntityType type) {
        Mutation mutation;
        try {
            mutation = Message.parse(row.value(), type).mutation();
        } catch (RejectionException invalid) {
            return isOld(row, new ErasedIdSearch(erased).inRecord(row.value(), type));
        }
        // A row has no envelope, so only an event's own time tells when it happened.
        return (type == EntityType.EVENT && erased.covers(mutation))
                || (isOld(row, erased.erasedAtMillis(requireNonNullElse(ErasedUsers.userOf(mutation), "")))
                        && !remaining.hasLiveVersionOf(mutation));
    }

    private boolean isOld(HBaseRowScanner.StoredRow row, long erasedAtMillis) {
        return erasedAtMillis != ErasedUsers.NOT_ERASED
                && row.timestamp() <= Math.max(erasedAtMillis, remaining.lastTimestampInHistory());
    }
}
