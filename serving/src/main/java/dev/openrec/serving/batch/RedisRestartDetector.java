package dev.openrec.serving.batch;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.client.connection.RedisConnection;
import dev.openrec.core.OpenrecException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import redis.clients.jedis.Jedis;

/**
 * Detects a restart of Redis by keeping a connection busy with pings, so that it breaks only if Redis restarts or
 * cannot be reached. A marker key could not reveal a restart, since Redis may load a dump that was saved after the key
 * was set.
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

    private boolean broken;

    RedisRestartDetector(RedisAddress redis) {
        this.connection = RedisConnection.open(redis);
        var unused =
                timer.scheduleWithFixedDelay(this::mayHaveRestarted, PING_MILLIS, PING_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Whether the connection has been lost at any time up to now. */
    synchronized boolean mayHaveRestarted() {
        try {
            if (!broken) {
                connection.call(Jedis::ping);
            }
        } catch (OpenrecException failure) {
            // Redis refuses a ping while a long script runs, but the connection stays intact. A broken connection
            // must be remembered, since Jedis would silently reconnect.
            broken = connection.isBroken();
        }
        return broken;
    }

    @Override
    public synchronized void close() {

        timer.shutdown();
        broken = true;
        connection.close();
    }
}
