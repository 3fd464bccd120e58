package dev.openrec.backfill.audit;

import dev.openrec.core.Digests;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.generation.IncrementalBaseGeneration;
import dev.openrec.history.generation.RebuildGenerationCounts;
import dev.openrec.history.sorted.DamagedFileException;
import dev.openrec.history.tables.BucketHash;
import dev.openrec.history.tables.EntityEventTable.EntityEvent;
import dev.openrec.history.tables.EntityEventTable.Liveness;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.history.tables.HistoryLinePosition;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.history.tables.LedgerTable;
import dev.openrec.history.tables.OwnerSelection;
import dev.openrec.rebuild.BatchJobContext;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/**
 * Checks that a generation's files have their checksums, that its events by entity are those of its ledger, and that its
 * manifest's counts are right. Nothing tells which of two parts that disagree is wrong, so any fault counts as damage,
 * and the job then reads all of history instead.
 */
final class GenerationLedgerCheck {
    private GenerationLedgerCheck() {}

    /** The sums of one bucket. {@code eventHashes} cancels out over all buckets if the two tables agree. */
    private static final class Recount implements Serializable {
        private final Map<String, Long> counts = new TreeMap<>();
        private long eventHashes;

        void add(String name, long count) {
            counts.merge(name, count, Long::sum);
        }
    }

    /** Throws a {@link DamagedFileException} for a fault. */
    static void run(IncrementalBaseGeneration base, BatchJobContext run) {
        GenerationTables tables = base.tables();
        FileLocation root = base.generation().data().root();
        int buckets = tables.buckets().size();
        long countedUpTo = tables.countedUpTo();
        tables.sources().table().files().forEach(file -> file.verify(root));
        Recount total = new Recount();
        for (Recount part : run.servingData(tables).eachBucket("Checking the generation", (bucket, scratch) -> {
            bucket.bucket().files().forEach(file -> file.verify(root));
            Recount recount = new Recount();
            addLedger(bucket.ledger(), buckets, recount);
            subtractEvents(bucket, countedUpTo, recount);
            return recount;
        })) {
            part.counts.forEach(total::add);
            total.eventHashes += part.eventHashes;
        }
        FileLocation folder = base.generation().folder();
        if (total.eventHashes != 0) {
            throw new DamagedFileException(folder, "its events by entity are not those of its ledger");
        }
        for (RebuildGenerationCounts counts : List.of(base.manifest().counts(), RebuildGenerationCounts.of(tables))) {
            byName(counts).forEach((name, recorded) -> {
                long found = total.counts.getOrDefault(name, 0L);
                if (found != recorded) {
                    throw new DamagedFileException(
                            folder, "its manifest counts " + recorded + " " + name + ", but its tables hold " + found);
                }
            });
        }
    }

    private static Map<String, Long> byName(RebuildGenerationCounts counts) {
        Map<String, Long> named = new TreeMap<>(Map.of(
                "repeated lines",
                counts.repeats(),
                "superseded lines",
                counts.superseded(),
                "tombstones",
                counts.deleted(),
                "ties",
                counts.tied(),
                EntityType.EVENT + "s",
                counts.events(),
                EntityType.USER + "s",
                counts.users(),
                EntityType.ITEM + "s",
                counts.items(),
                "future events",
                counts.eventsAhead()));
        counts.snapshots().forEach((kind, snapshots) -> named.put(kind + " snapshots", snapshots));
        return named;
    }

    private static void addLedger(LedgerTable ledger, int buckets, Recount recount) {
        for (EntityType type : EntityType.values()) {
            Iterator<LedgerRecord> winners = type == EntityType.EVENT
                    ? ledger.eventWinners()
                    : PeekingIterator.mapping(ledger.profiles(type), PeekingIterator::next);
            String live = type + "s";
            winners.forEachRemaining(winner -> {
                boolean deleted = winner.version().deleted();
                recount.add(deleted ? "tombstones" : live, 1);
                if (winner.tied() && !deleted) {
                    recount.add("ties", 1);
                }
                addRecord(winner, deleted ? Liveness.LOSER_OR_TOMBSTONE : Liveness.LIVE, buckets, recount);
            });
            ledger.losers(type).forEachRemaining(loser -> {
                recount.add("superseded lines", 1);
                addRecord(loser, Liveness.LOSER_OR_TOMBSTONE, buckets, recount);
            });
        }
    }

    private static void addRecord(LedgerRecord record, Liveness liveness, int buckets, Recount recount) {
        if (record.copies() != 1) {
            recount.add("repeated lines", record.copies() - 1);
        }
        if (record.mutation() instanceof Mutation.OfEvent mutation) {
            long content = hashOf(mutation.event(), liveness, record.position());
            for (EntityRef entity : EntityRef.namedBy(mutation.event())) {
                recount.eventHashes += hashOf(content, entity, BucketHash.bucketOf(BucketHash.of(entity), buckets));
            }
        }
    }

    private static void subtractEvents(GenerationBucketReader bucket, long countedUpTo, Recount recount) {
        bucket.events().byEntity(OwnerSelection.all()).forEachRemaining(events -> {
            EntityRef entity = events.peek().entity();
            recount.add(entity.kind() + " snapshots", 1);
            while (events.hasNext()) {
                EntityEvent entry = events.next();
                long content = hashOf(entry.event(), entry.liveness(), entry.position());
                recount.eventHashes -= hashOf(content, entity, bucket.bucket().number());
                if (entity.kind().equals(EntityKind.USER)
                        && entry.isLive()
                        && entry.event().time() > countedUpTo) {
                    recount.add("future events", 1);
                }
            }
        });
    }

    private static long hashOf(Event event, Liveness liveness, HistoryLinePosition position) {
        CRC32C checksum = new CRC32C();
        checksum.update(position.write(MutationCodec.write(new ByteWriter(128), event))
                .flag(liveness == Liveness.LIVE)
                .toBytes());
        return Digests.mix(checksum.getValue());
    }

    /** The event's content already holds the entity's id. */
    private static long hashOf(long content, EntityRef entity, int bucket) {
        return Digests.mix(Digests.mix(content + entity.kind().name().hashCode()) + bucket);
    }
}
