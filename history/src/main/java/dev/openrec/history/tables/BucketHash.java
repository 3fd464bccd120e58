package dev.openrec.history.tables;

import dev.openrec.core.Digests;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.serving.RedisKeys;

/**
 * Assigns identities and entities to a generation's buckets. Each bucket holds one range of the 32-bit hashes, so a
 * range of hashes touches only adjacent buckets. The hash is part of the stored format.
 */
public final class BucketHash {
    public static final long RANGE = 1L << Integer.SIZE;

    private BucketHash() {}

    /** Returns a number from 0 up to, but not including, {@link #RANGE}. */
    public static long of(String id) {
        return Digests.mix(id.hashCode()) >>> Integer.SIZE;
    }

    public static long of(EntityRef entity) {
        return of(ownerOf(entity));
    }

    public static int bucketOf(long hash, int buckets) {
        return (int) ((hash * buckets) >>> Integer.SIZE);
    }

    /** Users whose ids can give the same event set key have one owner, and so share a bucket. */
    static String ownerOf(EntityRef entity) {
        return entity.kind().equals(EntityKind.USER) ? RedisKeys.EventSetKey.ownerFor(entity.id()) : entity.id();
    }
}
