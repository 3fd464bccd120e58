package dev.openrec.history.removal;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.retention.ErasedIdSearch;
import dev.openrec.core.retention.ErasedUsers;
import dev.openrec.core.retention.Exclusions;
import dev.openrec.history.log.HistoryFile;
import java.io.Serializable;
import java.util.Collection;
import java.util.Set;

/** Chooses the mutations and the junk that one erasure or expiry removes. */
public sealed interface RemovalFilter extends Serializable {
    /** Returns the exclusions as they will be after the removal. */
    Exclusions exclusions();

    boolean removes(Mutation mutation);

    /** Whether an event with this time may be removed. It saves decoding the others. */
    boolean mayRemoveEventAt(long epochSecond);

    boolean removesJunk(byte[] line, HistoryFile file);

    /**
     * Removes the mutations of erased users.
     *
     * @param users the users of this erasure, all of whose mutations go, whatever their times
     */
    record Erasure(Exclusions exclusions, Set<String> users) implements RemovalFilter {
        @Override
        public boolean removes(Mutation mutation) {
            String user = ErasedUsers.userOf(mutation);
            return (user != null && users.contains(user)) || exclusions.erased().covers(mutation);
        }

        @Override
        public boolean mayRemoveEventAt(long epochSecond) {
            return true;
        }

        @Override
        public boolean removesJunk(byte[] line, HistoryFile file) {
            return new ErasedIdSearch(exclusions.erased()).inRecord(line, file.entityType()) != ErasedUsers.NOT_ERASED;
        }

        /** Returns a filter that also removes the mutations with these {@linkplain ErasedUsers#hashOf hashes}. */
        public Erasure withMutations(Collection<Long> hashes) {
            return new Erasure(
                    new Exclusions(
                            exclusions.version(),
                            exclusions.cutOff(),
                            exclusions.erased().withMutations(hashes)),
                    users);
        }
    }

    /**
     * Removes the events before the cut-off.
     *
     * @param replacedProfiles the digests of the versions of users and items that were replaced before the cut-off
     */
    record Expiry(Exclusions exclusions, Set<Long> replacedProfiles) implements RemovalFilter {
        @Override
        public boolean removes(Mutation mutation) {
            return exclusions.excludes(mutation)
                    || (mutation.type() != EntityType.EVENT
                            && replacedProfiles.contains(mutation.version().digest()));
        }

        @Override
        public boolean mayRemoveEventAt(long epochSecond) {
            return epochSecond < exclusions.cutOff();
        }

        @Override
        public boolean removesJunk(byte[] line, HistoryFile file) {
            return isInExpiredPartition(file);
        }

        public boolean isInExpiredPartition(HistoryFile file) {
            return file.entityType() == EntityType.EVENT
                    && file.day()
                            .filter(EpochTime.dayOf(exclusions.cutOff())::isAfter)
                            .isPresent();
        }
    }
}
