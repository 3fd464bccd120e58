package dev.openrec.stores.redis;

import dev.openrec.core.OutageException;
import dev.openrec.core.Progress;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.Keys;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/**
 * A batch job's one pass over Redis, which must be safe to repeat. Under Sentinel it is repeated whole after a
 * failover, since the new master may lack writes that the old one had acknowledged.
 */
public record RedisPass(RedisAddress redis, Origin origin, Access access, Progress progress) {
    private static final int MOST_PASSES = 5;

    /** Sentinel's own defaults: 30 s to call a master down, and 3 minutes for a failover. */
    private static final Duration PATIENCE = Duration.ofSeconds(210);

    private static final Duration LOOK_AGAIN = Duration.ofMillis(500);
    private static final long REPLICATION_MILLIS = 5_000;

    /** What the pass does to Redis. */
    public enum Access {
        READ,
        /** Writes, unless another data folder feeds Redis. */
        WRITE,
        ADOPT
    }

    /** Fails if the pass could not begin, and changes nothing. */
    public void check() {
        if (access == Access.WRITE) {
            origin.check();
        } else {
            origin.stranger()
                    .filter(feeder -> access == Access.READ)
                    .ifPresent(feeder -> progress.note(feeder + " Expect differences."));
        }
    }

    /** Call this after listing history. {@code pass} is handed the fence that suits this Redis's other writers. */
    public <T> T run(Fence fence, Function<Fence, T> pass) {
        for (int passes = 1; ; passes++) {
            try (Link link = Link.open(redis)) {
                return once(link, fence, pass);
            } catch (OutageException outage) {
                if (redis.sentinel() == null || passes == MOST_PASSES) {
                    throw outage;
                }
                progress.note(outage.getMessage() + ". Going over Redis again once it has a master.");
                awaitMaster();
            }
        }
    }

    private <T> T once(Link link, Fence fence, Function<Fence, T> pass) {
        if (access == Access.ADOPT) {
            origin.adopt();
        } else if (access == Access.WRITE) {
            origin.claim();
        }
        if (access != Access.READ) {
            origin.announceBatchJob();
        }
        T result = pass.apply(!fence.besideStream() && otherJobIsWriting(fence) ? fence.besideAnotherJob() : fence);
        if (access != Access.READ && redis.sentinel() != null) {
            awaitReplicas();
        }
        link.checkStillMaster();
        if (access != Access.READ) {
            origin.checkStillClaimed();
        }
        return result;
    }

    /** Whether data-processor has written any user's snapshot lately. */
    private boolean otherJobIsWriting(Fence fence) {
        try (RedisReader reader = new RedisReader(redis);
                ScriptPipeline scripts = new ScriptPipeline(redis, Double.POSITIVE_INFINITY)) {
            for (Iterator<List<String>> pages = reader.keyPages(Keys.ANY_USER_SNAPSHOT); pages.hasNext(); ) {
                List<String> keys = pages.next();
                if (!keys.isEmpty()
                        && scripts.run(new ScriptCall(Script.OTHER_JOB, keys, ScriptCall.argumentsOf(fence)))
                                == Outcome.LEFT_TO_OTHER_JOB) {
                    return true;
                }
            }
            return false;
        }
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
