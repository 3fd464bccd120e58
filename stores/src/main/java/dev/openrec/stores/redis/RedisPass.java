package dev.openrec.stores.redis;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.Progress;
import dev.openrec.core.serving.Fence;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A batch job's one pass over Redis, which must be safe to repeat. It is repeated whole after a restart or a
 * failover, since Redis may then lack writes that it had acknowledged.
 */
public record RedisPass(RedisAddress redis, Origin origin, Takeover takeover, boolean writes, Progress progress) {
    private static final int MOST_PASSES = 5;

    /** Sentinel's own defaults: 30 s to call a master down, and 3 minutes for a failover. */
    private static final Duration PATIENCE = Duration.ofSeconds(210);

    private static final Duration LOOK_AGAIN = Duration.ofMillis(500);
    private static final long REPLICATION_MILLIS = 5_000;

    /** Fails if the pass could not begin, and changes nothing. */
    public void check() {
        if (writes && !takeover.adopt()) {
            origin.check();
        } else {
            origin.stranger()
                    .filter(feeder -> !writes && !takeover.adopt())
                    .ifPresent(feeder -> progress.note(feeder + " Expect differences."));
        }
        try (Link link = Link.open(redis)) {
            Evictions evictions = new Evictions(redis, link);
            if (writes) {
                evictions.refuseIfEvicting();
            } else if (evictions.status() == Evictions.Status.EVICTING) {
                progress.note(evictions.problem());
            }
        }
    }

    /** Call this after listing history. {@code pass} is handed the fence that suits this Redis's other writers. */
    public <T> T run(Fence fence, Function<Fence, T> pass) {
        return runUnfenced(() -> {
            if (writes) {
                origin.announceBatchJob();
            }
            OtherJob otherJob = new OtherJob(redis, fence);
            if (takeover.otherJobStopped()) {
                otherJob.takeAsStopped(writes);
            }
            return pass.apply(
                    !takeover.otherJobStopped() && otherJob.mayBeWriting(writes) ? fence.besideAnotherJob() : fence);
        });
    }

    /** For keys that no stream writes. */
    public <T> T runUnfenced(Supplier<T> pass) {
        for (int passes = 1; ; passes++) {
            Heartbeat heartbeat = null;
            try (Link link = Link.open(redis)) {
                heartbeat = new Heartbeat(redis);
                return once(link, heartbeat, pass);
            } catch (OpenrecException failure) {
                boolean wentAway = heartbeat == null ? failure instanceof OutageException : heartbeat.isBroken();
                boolean mayFailOver = redis.sentinel() != null && failure instanceof OutageException;
                if (!(wentAway || mayFailOver) || passes == MOST_PASSES) {
                    throw failure;
                }
                progress.note(String.valueOf(failure.getMessage()).replaceFirst("\\.$", "")
                        + ". Going over Redis again once it "
                        + (redis.sentinel() == null ? "is back." : "has a master."));
            } finally {
                if (heartbeat != null) {
                    heartbeat.close();
                }
            }
            awaitMaster();
        }
    }

    private <T> T once(Link link, Heartbeat heartbeat, Supplier<T> pass) {
        Evictions evictions = new Evictions(redis, link);
        if (writes) {
            evictions.refuseIfEvicting();
            if (takeover.adopt()) {
                origin.adopt();
            } else {
                origin.claim();
            }
        }
        if (writes && evictions.status() == Evictions.Status.ENDED) {
            // Redis may be nearly full again after this pass, which must not be taken for eviction.
            evictions.save();
        }
        T result = pass.get();
        if (writes && redis.sentinel() != null) {
            awaitReplicas();
        }
        link.checkStillMaster();
        if (heartbeat.isBroken()) {
            throw new OutageException(
                    "The connection to Redis at " + redis + " was lost, so it may have restarted from an old dump");
        }
        if (writes && link.callAfterAnyPause(jedis -> evictions.refresh())) {
            evictions.save();
            throw evictions.refusal();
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
        int replicas = new Sentinels(redis).replicas();
        redis.call(jedis -> {
            jedis.set(Origin.BATCH_KEY, UUID.randomUUID().toString());
            return jedis.waitReplicas(replicas, REPLICATION_MILLIS);
        });
    }

    private void awaitMaster() {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            Pauses.sleep(LOOK_AGAIN);
            try {
                origin.stranger();
                return;
            } catch (OutageException stillAway) {
                if (System.nanoTime() - deadline > 0) {
                    throw stillAway;
                }
            }
        }
    }
}
