package dev.openrec.integration.support;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.testkit.RedisServer;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** Gives each test a data folder and an empty Redis, whose {@code new:} sets hold three items. */
public abstract class RedisTestBase {
    public static final long NOW = Sandbox.NOW;
    public static final String DAY = "dt=2026-09-01/";

    public Sandbox sandbox;
    public RedisServer server;
    public Jedis redis;

    @BeforeEach
    void emptyRedis(@TempDir Path folder) throws Exception {
        sandbox = new Sandbox(folder);
        server = RedisServer.empty();
        redis = server.client();
        sandbox.environment.putAll(Map.of("OPENREC_REDIS", server.url(), "OPENREC_REDIS_NEW_MAX_ITEMS", "3"));
    }

    public void addEvents(String file, String... events) throws IOException {
        sandbox.addHistory("event/" + DAY + file, List.of(events));
    }

    public void editSnapshot(String entity, Consumer<ObjectNode> edit) {
        editSnapshot(redis, entity, edit);
    }

    public static void editSnapshot(Jedis redis, String entity, Consumer<ObjectNode> edit) {
        ObjectNode snapshot = (ObjectNode) TestJson.parse(redis.get("feature:" + entity));
        edit.accept(snapshot);
        redis.set("feature:" + entity, snapshot.toString());
    }

    /** Returns the number of changes that Redis has applied since it started. */
    public long changes() {
        return Long.parseLong(
                redis.info("persistence").replaceFirst("(?s).*rdb_changes_since_last_save:(\\d+).*", "$1"));
    }

    public static String item(String id, long occurredAt, String scene, long pubTime) {
        return TestMessages.insert(
                "item", occurredAt, "{'id':'%s','scene':'%s','pubTime':'%s'}".formatted(id, scene, pubTime));
    }
}
