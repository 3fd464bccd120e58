package dev.openrec.serving.batch;

import dev.openrec.core.OpenrecException;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.serving.redis.connection.RedisConnection;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import redis.clients.jedis.Jedis;

/**
 * A connection that is never idle, so it breaks only if Redis restarts or cannot be reached. No key could show a restart,
 * since the dump that Redis loads may have been saved after that key was set.
 */
final class RedisRestartDetector implements AutoCloseable {
    /** Redis's shortest timeout for idle clients is one second. */
    private static final long PING_MILLIS = 300;

    private final RedisConnection connection;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "redis heartbeat");
        thread.setDaemon(true);
        return thread;
    });
    private final Future<?> pings;
    private boolean broken;

    RedisRestartDetector(RedisAddress redis) {
        this.connection = RedisConnection.open(redis);
        this.pings =
                timer.scheduleWithFixedDelay(this::mayHaveRestarted, PING_MILLIS, PING_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Whether the connection has been lost at any time up to now. */
    synchronized boolean mayHaveRestarted() {
        try {
            if (!broken) {
                connection.call(Jedis::ping);
            }
        } catch (OpenrecException failure) {
            // Jedis would connect again by itself. A refusal, as while a script runs, leaves the connection as it is.
            broken = connection.isBroken();
        }
        return broken;
    }

    @Override
    public synchronized void close() {
        pings.cancel(false);
        timer.shutdown();
        broken = true;
        connection.close();
    }
}
