package dev.openrec.stream.fake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.OutageException;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.retention.ErasedUsers;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.serving.redis.RedisCommitMarker;
import dev.openrec.serving.redis.StreamRedisStore;
import dev.openrec.testkit.RedisContents;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Redis, in memory. */
public final class FakeRedis {
    private final FaultInjector faults;
    private Dump now = Dump.empty();
    private int batchJobs;

    /** All that Redis holds. */
    public record Dump(
            RedisContents served,
            Map<String, RedisWrite.OfKeyGroup> keyGroups,
            RedisCommitMarker marker,
            int batchJob) {
        static Dump empty() {
            return new Dump(new RedisContents(new TreeMap<>(), new TreeMap<>()), new TreeMap<>(), null, 0);
        }

        Dump copy() {
            Map<String, Map<String, Double>> sets = new TreeMap<>();
            served.sets().forEach((key, set) -> sets.put(key, new TreeMap<>(set)));
            return new Dump(
                    new RedisContents(new TreeMap<>(served.strings()), sets),
                    new TreeMap<>(keyGroups),
                    marker,
                    batchJob);
        }
    }

    public FakeRedis(FaultInjector faults) {
        this.faults = faults;
    }

    public RedisContents served() {
        return now.served();
    }

    /** By index key, as last written. Nothing expires by itself. */
    public Map<String, RedisWrite.OfKeyGroup> keyGroups() {
        return now.keyGroups();
    }

    public Dump dump() {
        return now.copy();
    }

    public void restore(Dump dump) {
        now = dump.copy();
    }

    public void flush() {
        now = Dump.empty();
    }

    public void announceBatchJob() {
        now = new Dump(served(), keyGroups(), now.marker(), ++batchJobs);
    }

    public StreamRedisStore connect() {
        return new Connection();
    }

    private void apply(RedisWrite write, long revision) {
        Map<String, String> strings = served().strings();
        if (write instanceof RedisWrite.OfSnapshot of) {
            strings.put(RedisKeys.snapshot(of.entity()), new String(Snapshot.withRevision(of.json(), revision), UTF_8));
        } else if (write instanceof RedisWrite.OfMember of) {
            score(of.key(), of.member(), of.score() == null ? null : Double.valueOf(of.score()));
        } else if (write instanceof RedisWrite.OfKeyGroup of) {
            keyGroups().put(of.indexKey(), of);
        } else if (write instanceof RedisWrite.OfProfile of) {
            setProfile(of);
        } else if (write instanceof RedisWrite.OfNewItem of) {
            if (RedisKeys.versionText(of.item().version())
                    .equals(strings.get(
                            RedisKeys.profileVersion(EntityType.ITEM, of.item().identity())))) {
                score(
                        RedisKeys.newItems(of.scene()),
                        of.item().identity(),
                        of.item().pubTime());
            }
        } else if (write instanceof RedisWrite.OfTrim of && of.rule().isLimited()) {
            String key = RedisKeys.newItems(of.scene());
            served().sets().getOrDefault(key, Map.of()).entrySet().stream()
                    .sorted(Map.Entry.<String, Double>comparingByValue()
                            .thenComparing(Map.Entry::getKey)
                            .reversed())
                    .skip(of.rule().maxItems())
                    .map(Map.Entry::getKey)
                    .toList()
                    .forEach(member -> score(key, member, null));
        }
    }

    private void setProfile(RedisWrite.OfProfile write) {
        Mutation winner = write.winner();
        String versionKey = RedisKeys.profileVersion(winner.type(), winner.identity());
        String stored = served().strings().getOrDefault(versionKey, "-1:0");
        long storedAt = Long.parseLong(stored.substring(0, stored.indexOf(':')));
        int order = write.withdrawn().contains(storedAt)
                ? -1
                : Long.compare(storedAt, winner.version().occurredAt());
        if (order > 0
                || (order == 0 && stored.endsWith(":1") && !winner.version().deleted())) {
            return;
        }
        served().strings().put(versionKey, RedisKeys.versionText(winner.version()));
        served().strings().compute(RedisKeys.profile(winner.type(), winner.identity()), (key, before) -> write.json());
        write.scenesLeft().forEach(scene -> score(RedisKeys.newItems(scene), winner.identity(), null));
    }

    private void score(String key, String member, Double score) {
        Map<String, Double> set = served().sets().computeIfAbsent(key, absent -> new TreeMap<>());
        set.compute(member, (same, before) -> score);
        if (set.isEmpty()) {
            served().sets().remove(key);
        }
    }

    private final class Connection implements StreamRedisStore {
        private RedisCommitMarker last;
        private int lastBatchJob = now.batchJob();

        @Override
        public Optional<RedisCommitMarker> readCommitMarker() {
            last = now.marker();
            return Optional.ofNullable(last);
        }

        @Override
        public boolean anySnapshotMatches(Predicate<String> test) {
            return served().strings().entrySet().stream()
                    .anyMatch(key -> key.getKey().startsWith("feature:") && test.test(key.getValue()));
        }

        @Override
        public boolean isClaimed() {
            return now.marker() != null;
        }

        @Override
        public void deleteKeysOf(ErasedUsers erased) {
            assertThat(erased.count()).isZero();
        }

        @Override
        public void trimSomeEventSets(Retention retention, Instant now, long callsPerPass) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void checkClaimable() {}

        @Override
        public void publishDefinitions(Catalog catalog) {}

        @Override
        public void claim(List<HistoryFile> history, HistoryLossPolicy policy) {}

        @Override
        public boolean write(List<RedisWrite> writes, RedisCommitMarker marker) {
            faults.at("before Redis");
            checkIntact();
            if (lastBatchJob != now.batchJob()) {
                lastBatchJob = now.batchJob();
                return false;
            }
            writes.forEach(write -> apply(write, marker.revision()));
            now = new Dump(served(), keyGroups(), marker, lastBatchJob);
            last = marker;
            faults.at("after Redis");
            return true;
        }

        @Override
        public void checkIntact() {
            if (!Objects.equals(last, now.marker())) {
                throw new OutageException("flushed, restored or taken over");
            }
        }

        @Override
        public void checkHistoryNotRolledBack() {}

        @Override
        public void recordHistory(List<HistoryFile> files) {}

        @Override
        public void close() {}
    }
}
