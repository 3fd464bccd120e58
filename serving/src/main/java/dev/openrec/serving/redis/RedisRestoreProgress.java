package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.client.connection.RedisConnection;
import dev.openrec.core.message.DecimalText;
import dev.openrec.history.files.VersionedJsonDocuments;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import redis.clients.jedis.Protocol;

/**
 * Records which parts of a restore Redis has received, so that the next run can skip them. The record is a hash in Redis
 * itself, and a part is entered after its writes. A Redis that was flushed, or rolled back to a dump or a replica,
 * therefore never claims a part that it lacks. Eviction could drop a part's keys and leave the record, so a Redis that
 * may evict keys gets no record.
 */
public final class RedisRestoreProgress {
    static final String KEY = "openrec:restore";

    /** After this long without progress, the snapshots that were written count as too old to keep. */
    private static final Duration MAX_PAUSE = Duration.ofHours(1);

    private static final int FORMAT = 1;
    private static final String RUN = "run";
    private static final String LAST_PROGRESS = "lastProgress";

    private final RedisConnection connection;

    /**
     * One restore, together with the runs that resume it.
     *
     * @param generation the generation that the latest of these runs restored
     * @param settings everything besides history that shapes the values
     * @param activeSince an entity with an event at or after this epoch second is recently active
     * @param startedAt the epoch second at which the latest of these runs started
     * @param evictedKeys INFO's count of evicted keys; -1 if Redis may evict, or does not say
     */
    public record RestoreRun(
            int format,
            String id,
            String generation,
            String settings,
            long activeSince,
            long startedAt,
            long evictedKeys)
            implements Serializable {}

    /**
     * A part of which Redis has every key.
     *
     * @param files the files of the table that the part was written from
     * @param firstUncountedEvent the part's snapshots change once an event of this epoch second counts
     */
    public record FinishedPart(List<String> files, long firstUncountedEvent) {}

    record StoredPart(int format, String run, FinishedPart part) {}

    public RedisRestoreProgress(RedisConnection connection) {
        this.connection = connection;
    }

    /** Starts a new record, in place of any other. */
    public RestoreRun start(String generation, String settings, long activeSince, long now) {
        clear();
        return save(new RestoreRun(
                FORMAT, UUID.randomUUID().toString(), generation, settings, activeSince, now, evictedKeys()));
    }

    /**
     * Takes over the record of a recent run that restored {@code baseGeneration} with the same settings. Returns empty
     * if there is none.
     */
    public Optional<RestoreRun> resume(String baseGeneration, String generation, String settings, long now) {
        if (!connection.call(jedis -> jedis.type(KEY)).equals("hash")) {
            return Optional.empty();
        }
        Optional<Long> lastProgress = read(LAST_PROGRESS).map(text -> DecimalText.whole(new String(text, UTF_8)));
        return read(RUN, RestoreRun.class)
                .filter(run -> baseGeneration.equals(run.generation) && settings.equals(run.settings))
                .filter(run -> run.evictedKeys >= 0 && run.evictedKeys == evictedKeys())
                .filter(run -> run.startedAt <= now)
                .filter(run -> lastProgress.isPresent() && now - lastProgress.get() <= MAX_PAUSE.toSeconds())
                .map(run -> save(
                        new RestoreRun(FORMAT, run.id, generation, settings, run.activeSince, now, run.evictedKeys)));
    }

    public Optional<FinishedPart> find(RestoreRun run, String name) {
        return read(name, StoredPart.class)
                .filter(stored -> run.id.equals(stored.run))
                .map(StoredPart::part);
    }

    /**
     * Records a part whose writes were all made on this connection. A connection that had to reconnect records nothing,
     * since Redis may have restarted from an old dump in between.
     *
     * @param writtenAt the epoch second; empty if only the changes since an earlier run were written
     */
    public void finish(RestoreRun run, String name, FinishedPart part, OptionalLong writtenAt) {
        if (run.evictedKeys >= 0 && !connection.hasReconnected()) {
            write(name, VersionedJsonDocuments.write(new StoredPart(FORMAT, run.id, part)));
            writtenAt.ifPresent(second -> write(LAST_PROGRESS, Protocol.toByteArray(second)));
        }
    }

    public void clear() {
        connection.call(jedis -> jedis.unlink(KEY));
    }

    private RestoreRun save(RestoreRun run) {
        if (run.evictedKeys >= 0) {
            write(RUN, VersionedJsonDocuments.write(run));
        }
        return run;
    }

    private long evictedKeys() {
        return RedisMemoryInfo.read(connection)
                .filter(info -> !info.mayEvict())
                .map(RedisMemoryInfo::evictedKeys)
                .orElse(-1L);
    }

    private <T> Optional<T> read(String field, Class<T> type) {
        return read(field).flatMap(json -> VersionedJsonDocuments.readIfKnown(json, type, FORMAT));
    }

    private Optional<byte[]> read(String field) {
        return connection.call(jedis -> Optional.ofNullable(jedis.hget(KEY.getBytes(UTF_8), field.getBytes(UTF_8))));
    }

    private void write(String field, byte[] value) {
        connection.call(jedis -> jedis.hset(KEY.getBytes(UTF_8), field.getBytes(UTF_8), value));
    }
}
