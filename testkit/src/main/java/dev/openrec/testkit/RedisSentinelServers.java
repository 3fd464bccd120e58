package dev.openrec.testkit;

import java.io.IOException;
import java.util.stream.Stream;

/** A master, its replica and a Sentinel, on loopback. openrec's user and the Sentinel each have a password. */
public final class RedisSentinelServers implements AutoCloseable {
    public static final String PASSWORD = "hunter2-redis";
    public static final String SENTINEL_PASSWORD = "hunter2-sentinel";

    private static final String APP = "user app on >" + PASSWORD + " ~* &* +@all -@dangerous";
    private static final String NO_SYNC_DELAY = "repl-diskless-sync-delay 0";

    public final RedisServer first;
    public final RedisServer second;

    private final RedisServer sentinel;

    public RedisSentinelServers() throws Exception {
        first = new RedisServer(APP, NO_SYNC_DELAY);
        second = new RedisServer(APP, NO_SYNC_DELAY, "replicaof 127.0.0.1 " + first.port());
        Await.until(() -> second.client().info("replication").contains("master_link_status:up"));
        sentinel = new RedisServer(
                "user app on >" + SENTINEL_PASSWORD + " +sentinel|get-master-addr-by-name +sentinel|replicas",
                "sentinel monitor main 127.0.0.1 " + first.port() + " 1",
                "sentinel down-after-milliseconds main 3000",
                "sentinel failover-timeout main 10000");
        Await.until(() -> sentinel.client().sentinelReplicas("main").stream()
                .anyMatch(replica -> "ok".equals(replica.get("master-link-status"))));
    }

    /** Returns a URL that lists an unreachable Sentinel before the real one. */
    public String url() throws IOException {
        return "redis+sentinel://127.0.0.1:" + FreePorts.free() + ",127.0.0.1:" + sentinel.port() + "/main";
    }

    public int sentinelPort() {
        return sentinel.port();
    }

    /**
     * Forces a failover. The old master accepts writes for a few more seconds, and the new master never receives them.
     */
    public void failOver() throws Exception {
        sentinel.client().sentinelFailover("main");
        awaitPromotion();
    }

    public void killMaster() throws Exception {
        first.kill();
        awaitPromotion();
    }

    private void awaitPromotion() throws Exception {
        Await.until(() -> sentinel.client().sentinelGetMasterAddrByName("main").contains("" + second.port()));
        second.reconnect();
    }

    @Override
    public void close() {
        Stream.of(sentinel, second, first).forEach(RedisServer::close);
    }
}
