package dev.openrec.rebuild.restore;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.sorted.SortedFile;
import dev.openrec.history.sorted.SortedTable;
import dev.openrec.history.sorted.SortedTableReader;
import dev.openrec.history.tables.EntityEventTable;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.history.tables.LedgerTable;
import dev.openrec.serving.redis.RedisRestoreProgress;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The keys that one task of a restore writes: those of one kind of entity, in one bucket of the generation. */
record RestorePart(Content content, EntityKind kind, GenerationBucket bucket) implements Serializable {
    enum Content {
        PROFILES,

        /** The snapshots of the recently active entities, and the event sets of such users. */
        ACTIVE,

        /** All other snapshots and event sets. */
        INACTIVE
    }

    /** Returns a part for each bucket, one kind after another. */
    static List<RestorePart> allOf(GenerationTables tables, Content content, EntityKind... kinds) {
        return Stream.of(kinds)
                .flatMap(kind -> tables.buckets().stream().map(bucket -> new RestorePart(content, kind, bucket)))
                .toList();
    }

    String name() {
        return content.name().toLowerCase(Locale.ROOT) + ":" + kind + ":" + bucket.number();
    }

    /** Valid only for {@link Content#PROFILES}. */
    EntityType profileType() {
        return kind.equals(EntityKind.USER) ? EntityType.USER : EntityType.ITEM;
    }

    RedisRestoreProgress.FinishedPart finished() {
        return new RedisRestoreProgress.FinishedPart(
                files().stream().map(SortedFile::path).toList(),
                content == Content.PROFILES
                        ? Long.MAX_VALUE
                        : bucket.statistics().firstUncountedEvent());
    }

    /**
     * Returns the ids whose keys may have changed since this part of an ancestor generation was written, or empty if all
     * may have. Every new mutation is in a file that the ancestor lacked. A merged file only names more ids than needed.
     */
    Optional<Set<String>> idsChangedSince(RedisRestoreProgress.FinishedPart earlier, FileLocation root, AsOfTime now) {
        List<SortedFile> added = files().stream()
                .filter(file -> !earlier.files().contains(file.path()))
                .toList();
        if ((!added.isEmpty() && added.equals(files())) || now.counts(earlier.firstUncountedEvent())) {
            return Optional.empty();
        }
        Set<String> ids = new HashSet<>();
        try (SortedTableReader changes = new SortedTableReader(root, new SortedTable(added))) {
            if (content == Content.PROFILES) {
                new LedgerTable(changes)
                        .profiles(profileType())
                        .forEachRemaining(
                                records -> ids.add(records.next().mutation().identity()));
            } else {
                new EntityEventTable(changes)
                        .of(kind)
                        .forEachRemaining(event -> ids.add(event.entity().id()));
            }
        }
        return Optional.of(ids);
    }

    private List<SortedFile> files() {
        return (content == Content.PROFILES ? bucket.ledger() : bucket.events()).files();
    }
}
