package dev.openrec.serving.batch;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.serving.RevisionFence;
import dev.openrec.serving.dataprocessor.DataProcessorDetector;
import dev.openrec.serving.redis.Pauses;
import dev.openrec.serving.redis.RedisEvictionMonitor;
import dev.openrec.serving.redis.RedisOwnership;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.serving.redis.connection.RedisConnection;
import dev.openrec.serving.redis.connection.RedisSentinelClient;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A batch job's one pass over Redis, which must be safe to repeat. It is repeated whole after a restart or a
 * failover, since Redis may then lack writes that it had acknowledged.
 */
public record RedisBatchPass(
        RedisAddress redis,
        RedisOwnership origin,
        RedisTakeoverOptions takeover,
        boolean writes,
        ProgressListener progress) {
    private static final int MAX_ATTEMPTS = 5;

    /** Sentinel's own defaults: 30 s to call a master down, and 3 minutes for a failover. */
    private static final Duration FAILOVER_TIMEOUT = Duration.ofSeconds(210);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(500);
    private static final long REPLICATION_TIMEOUT_MILLIS = 5_000;

    /** Fails if the pass could not begin, and changes nothing. */
    public void check() {
        if (writes && !takeover.adopt()) {
            origin.checkNoOtherOwner();
        } else {
            origin.describeOtherOwner()
                    .filter(feeder -> !writes && !takeover.adopt())
                    .ifPresent(feeder -> progress.note(feeder + " Expect differences."));
        }
        try (RedisConnection connection = RedisConnection.open(redis)) {
            RedisEvictionMonitor evictions = new RedisEvictionMonitor(redis, connection);
            if (writes) {
                evictions.failIfEvicting();
            } else if (evictions.status() == RedisEvictionMonitor.Status.EVICTING) {
                progress.note(evictions.problem());
            }
        }
    }

    /** Call this after listing history. {@code pass} is handed the fence that suits this Redis's other writers. */
    public <T> T run(RevisionFence fence, Function<RevisionFence, T> pass) {
        return runWithoutFence(() -> {
            if (writes) {
                origin.announceBatchJob();
            }
            DataProcessorDetector detector = new DataProcessorDetector(redis, fence);
            if (takeover.dataProcessorStopped()) {
                detector.markStopped(writes);
            }
            return pass.apply(
                    !takeover.dataProcessorStopped() && detector.mayBeWriting(writes)
                            ? fence.withDataProcessorRunning()
                            : fence);
        });
    }

    /** For keys that no stream writes. */
    public <T> T runWithoutFence(Supplier<T> pass) {
        for (int passes = 1; ; passes++) {
            RedisRestartDetector restartDetector = null;
            try (RedisConnection connection = RedisConnection.open(redis)) {
                restartDetector = new RedisRestartDetector(redis);
                return runOnce(connection, restartDetector, pass);
            } catch (OpenrecException failure) {
                boolean wentAway = restartDetector == null
                        ? failure instanceof OutageException
                        : restartDetector.mayHaveRestarted();
                boolean mayFailOver = redis.sentinel() != null && failure instanceof OutageException;
                if (!(wentAway || mayFailOver) || passes == MAX_ATTEMPTS) {
                    throw failure;
                }
                progress.note(String.valueOf(failure.getMessage()).replaceFirst("\\.$", "")
                        + ". Going over Redis again once it "
                        + (redis.sentinel() == null ? "is back." : "has a master."));
            } finally {
                if (restartDetector != null) {
                    restartDetector.close();
                }
            }
            awaitMaster();
        }
    }

    private <T> T runOnce(RedisConnection connection, RedisRestartDetector restartDetector, Supplier<T> pass) {
        RedisEvictionMonitor evictions = new RedisEvictionMonitor(redis, connection);
        if (writes) {
            evictions.failIfEvicting();
            if (takeover.adopt()) {
                origin.adopt();
            } else {
                origin.claim();
            }
        }
        if (writes && evictions.status() == RedisEvictionMonitor.Status.ENDED) {
            // Redis may be nearly full again after this pass, which must not be taken for eviction.
            evictions.save();
        }
        T result = pass.get();
        if (writes && redis.sentinel() != null) {
            awaitReplicas();
        }
        connection.checkStillMaster();
        if (restartDetector.mayHaveRestarted()) {
            throw new OutageException(
                    "The connection to Redis at " + redis + " was lost, so it may have restarted from an old dump");
        }
        if (writes && connection.callReconnectingIfIdle(jedis -> evictions.refresh())) {
            evictions.save();
            throw evictions.evictionFailure();
        }
        if (writes) {
            origin.checkStillClaimed();
        }
        return result;
    }

    /**
     * Replication keeps order, so a replica that has this write has all before it. One that does not answer is down, or
     * has just been promoted; by the time the wait is over, the Sentinels say which.
     */
    private void awaitReplicas() {
        int replicas = new RedisSentinelClient(redis).replicaCount();
        redis.call(jedis -> {
            jedis.set(RedisOwnership.BATCH_JOB_KEY, UUID.randomUUID().toString());
            return jedis.waitReplicas(replicas, REPLICATION_TIMEOUT_MILLIS);
        });
    }

    private void awaitMaster() {
        long deadline = System.nanoTime() + FAILOVER_TIMEOUT.toNanos();
        while (true) {
            Pauses.sleep(POLL_INTERVAL);
            try {
                origin.describeOtherOwner();
                return;
            } catch (OutageException stillAway) {
                if (System.nanoTime() - deadline > 0) {
                    throw stillAway;
                }
            }
        }
    }
}
