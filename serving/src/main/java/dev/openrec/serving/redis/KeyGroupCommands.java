package dev.openrec.serving.redis;

import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.serving.redis.connection.RedisConnection;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;

/** The commands that replace users' recommendations. Only the stream writes those, so their keys can be read first. */
final class KeyGroupCommands {
    private KeyGroupCommands() {}

    static List<RedisCommand> of(List<RedisWrite.OfLists> writes, RedisConnection connection) {
        Map<String, RedisWrite.OfLists> latest = new LinkedHashMap<>();
        writes.forEach(write -> latest.put(RedisKeys.recommendationKeys(write.userId()), write));
        Iterator<Object> oldKeys = connection
                .call(jedis -> {
                    Pipeline pipeline = jedis.pipelined();
                    latest.keySet().forEach(index -> pipeline.lrange(index, 0, -1));
                    return pipeline.syncAndReturnAll();
                })
                .iterator();
        List<RedisCommand> steps = new ArrayList<>();
        latest.forEach((index, write) -> {
            // An index of the wrong type gives an error as its reply, and is replaced.
            steps.add(RedisCommand.of(
                    Protocol.Command.UNLINK,
                    index,
                    oldKeys.next() instanceof List<?> keys ? keys.toArray() : new Object[0]));
            List<String> keys = new ArrayList<>();
            write.jsonByScene().forEach((scene, json) -> {
                String key = RedisKeys.recommendations(write.userId(), scene);
                keys.add(key);
                steps.add(RedisCommand.of(Protocol.Command.SET, key, json, "EX", write.seconds()));
            });
            if (!keys.isEmpty()) {
                steps.add(RedisCommand.of(Protocol.Command.RPUSH, index, keys.toArray()));
                steps.add(RedisCommand.of(Protocol.Command.EXPIRE, index, write.seconds()));
            }
        });
        return steps;
    }
}
