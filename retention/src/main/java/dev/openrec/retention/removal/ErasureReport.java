package dev.openrec.retention.removal;

import dev.openrec.backfill.audit.RefreshAfterRemoval;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an erasure has removed or, in a dry run, what it would remove.
 *
 * @param unknownUsers the given users whom no line of history names. They are put on the list all the same.
 * @param events the live events; {@code profiles} are the live profiles
 * @param lines the lines of history, which include repeats, older versions, deletes and junk
 * @param redisKeys the keys that have an erased user's id in their names
 * @param redis null in a dry run, and if no Redis is named
 * @param dailyPartitions the partitions that were written again or deleted; in a dry run, all that there are
 * @param recall whether the recall build has been made again, or would be
 * @param pending says what still holds data of erased users, and what will remove it
 */
public record ErasureReport(
        long users,
        List<String> unknownUsers,
        long events,
        long profiles,
        long lines,
        long files,
        long rejectedRecords,
        long redisKeys,
        RefreshAfterRemoval.@Nullable Result redis,
        long hbaseRows,
        long dailyPartitions,
        boolean recall,
        List<String> pending) {
    ErasureReport withDerivedData(long partitions, boolean recallBuild) {
        return new ErasureReport(
                users,
                unknownUsers,
                events,
                profiles,
                lines,
                files,
                rejectedRecords,
                redisKeys,
                redis,
                hbaseRows,
                partitions,
                recallBuild,
                pending);
    }
}
