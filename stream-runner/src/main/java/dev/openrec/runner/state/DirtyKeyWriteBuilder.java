package dev.openrec.runner.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.DirtyKeyCodec;
import dev.openrec.core.store.DirtyKeyWrites;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.core.store.StateStore;
import dev.openrec.stream.state.ParallelTasks;
import dev.openrec.stream.state.StateContentSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Builds the Redis writes and HBase rows for dirty keys. The state's pending deltas must have been applied. */
public final class DirtyKeyWriteBuilder {
    /** These two limits bound the writes that are in memory at once. */
    private static final int MAX_BUCKETS = 300_000;

    private static final int MAX_MEMBERS = 2000;

    private static final int SERVED_KEYS_PER_PAGE = 2000;

    /** User-item records are small and quick to write, so their pages are larger. */
    private static final int USER_ITEMS_PER_PAGE = 4000;

    private final BufferedStateStore store;
    private final EventLedger events;
    private final ProfileLedger profiles;
    private final Catalog catalog;
    private final TilingPolicy.Budget tiling;
    private final Retention retention;
    private final RenewalTimers renewals;
    private final BufferedStateStore.Scan servedKeys;
    private int servedKeysPerPage = SERVED_KEYS_PER_PAGE;

    DirtyKeyWriteBuilder(
            BufferedStateStore store,
            EventLedger events,
            ProfileLedger profiles,
            Catalog catalog,
            StateContentSettings settings) {
        this.store = store;
        this.events = events;
        this.profiles = profiles;
        this.catalog = catalog;
        this.tiling = settings.tiling();
        this.retention = settings.retention();
        this.renewals = new RenewalTimers(store);
        this.servedKeys = store.scan(StateKeyPrefix.ITEMS.start(), StateKeyPrefix.USER_ITEMS.end());
    }

    /** Building a snapshot that needs a renewal sets its timer. */
    public RenewalTimers renewals() {
        return renewals;
    }

    /** The next page of a single pass over every key that Redis serves. The page is empty at the end. */
    public List<DirtyKey> nextServedKeys() {
        List<DirtyKey> page = servedKeys.nextEntries(servedKeysPerPage).stream()
                .map(entry -> DirtyKeyCodec.ofServedRecord(entry.key(), requireNonNull(entry.value())))
                .toList();
        if (!page.isEmpty() && page.get(0) instanceof DirtyKey.OfUserItem) {
            servedKeysPerPage = USER_ITEMS_PER_PAGE;
        }
        return page;
    }

    /** Builds the writes of profiles, scenes and rows first, and then those of the other keys in their order. */
    public void build(List<DirtyKey> keys, Consumer<RedisWrite> toRedis, Consumer<HBaseEntityRow> toHBase) {
        List<DirtyKey> ofEvents = buildProfilesAndRows(keys, profiles::refill, toRedis, toHBase);
        buildInParallel(ofEvents, new StateWriteBatch(store::get), toRedis);
    }

    /**
     * Like {@link #build}, for keys that live records have changed. Their scenes only need topping up, and their
     * entities' records are cached, since such entities are likely to change again soon.
     */
    public void buildLive(List<DirtyKey> keys, Consumer<RedisWrite> toRedis, Consumer<HBaseEntityRow> toHBase) {
        List<DirtyKey> ofEvents = buildProfilesAndRows(keys, profiles::topUp, toRedis, toHBase);
        buildInParallel(ofEvents, new StateWriteBatch(store::getAndCache), toRedis);
    }

    /** Replaces the set members among the keys with all members of the same users, one user after another. */
    public List<DirtyKey> withWholeEventSets(List<DirtyKey> keys) {
        List<DirtyKey> expanded = new ArrayList<>();
        Map<String, SortedSet<byte[]>> recordsByUser = new LinkedHashMap<>();
        for (DirtyKey key : keys) {
            if (key instanceof DirtyKey.OfMember member) {
                recordsByUser.computeIfAbsent(
                        RedisKeys.EventSetKey.of(member.setKey()).userId(), this::committedUserItems);
            } else if (key instanceof DirtyKey.OfUserItem userItem) {
                recordsByUser.computeIfAbsent(userIdIn(userItem.key()), this::committedUserItems);
            } else {
                expanded.add(key);
            }
        }
        store.changedKeys(StateKeyPrefix.USER_ITEMS).forEach(key -> {
            Set<byte[]> records = recordsByUser.get(userIdIn(key));
            if (records != null) {
                records.add(key);
            }
        });
        recordsByUser.values().stream()
                .flatMap(Set::stream)
                .forEach(key -> expanded.add(new DirtyKey.OfUserItem(key, requireNonNull(store.get(key)))));
        return expanded;
    }

    /** Returns the remaining keys, which are snapshots and set members. */
    private List<DirtyKey> buildProfilesAndRows(
            List<DirtyKey> keys,
            BiConsumer<String, Consumer<RedisWrite>> fillScene,
            Consumer<RedisWrite> toRedis,
            Consumer<HBaseEntityRow> toHBase) {
        if (events.hasPendingDeltas()) {
            throw new IllegalStateException("The state has pending deltas");
        }
        List<DirtyKey> remaining = new ArrayList<>();
        for (DirtyKey key : keys) {
            if (key instanceof DirtyKey.OfProfile profile) {
                profiles.buildWrites(profile, toRedis);
            } else if (key instanceof DirtyKey.OfScene scene) {
                fillScene.accept(scene.scene(), toRedis);
            } else if (key instanceof DirtyKey.OfRow row) {
                new StoredPendingHBaseRows(store).take(row).ifPresent(toHBase);
            } else {
                remaining.add(key);
            }
        }
        return remaining;
    }

    /** Building only reads the state, so all threads can share {@code forSnapshots} and {@code forMembers}. */
    private void buildInParallel(List<DirtyKey> keys, StateStore forSnapshots, Consumer<RedisWrite> toRedis) {
        StateStore forMembers = new StateWriteBatch(store::get);
        AsOfTime now = events.now();
        int maxSnapshots = tiling.maxBuckets() == 0
                ? 1
                : Math.max(1, MAX_BUCKETS / Math.max(tiling.maxBuckets(), TilingPolicy.DEFAULT_MAX_BUCKETS));
        for (int next = 0; next < keys.size(); ) {
            int size = keys.get(next) instanceof DirtyKey.OfEntity ? maxSnapshots : MAX_MEMBERS;
            List<DirtyKey> chunk = keys.subList(next, Math.min(keys.size(), next + size));
            List<DirtyKeyWrites> results = ParallelTasks.map(
                    chunk,
                    key -> DirtyKeyWrites.of(
                            key,
                            key instanceof DirtyKey.OfEntity ? forSnapshots : forMembers,
                            catalog,
                            now,
                            tiling,
                            retention));
            for (DirtyKeyWrites built : results) {
                built.writes().forEach(toRedis);
                if (built.renewalTime() != DirtyKeyWrites.NEVER) {
                    renewals.set(((DirtyKey.OfEntity) keys.get(next)).entity(), built.renewalTime());
                }
                next++;
            }
        }
    }

    private SortedSet<byte[]> committedUserItems(String userId) {
        SortedSet<byte[]> keys = new TreeSet<>(Arrays::compareUnsigned);
        store.scan(
                        StateKeyPrefix.USER_ITEMS.key().text(userId).toBytes(),
                        StateKeyPrefix.USER_ITEMS.key().text(userId).fixed(-1).toBytes())
                .forEach(entry -> keys.add(entry.key()));
        return keys;
    }

    private static String userIdIn(byte[] userItemKey) {
        return StateKeyPrefix.readerAfterPrefix(userItemKey).text();
    }
}
