package dev.openrec.stores.redis;

import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.Write;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;

/** The commands that replace users' recommendations. Only the stream writes those, so their keys can be read first. */
final class ListSteps {
    private ListSteps() {}

    static List<Step> of(List<Write.OfLists> writes, Link link) {
        Map<String, Write.OfLists> latest = new LinkedHashMap<>();
        writes.forEach(write -> latest.put(Keys.recommendationKeys(write.userId()), write));
        Iterator<Object> oldKeys = link.call(jedis -> {
                    Pipeline pipeline = jedis.pipelined();
                    latest.keySet().forEach(index -> pipeline.lrange(index, 0, -1));
                    return pipeline.syncAndReturnAll();
                })
                .iterator();
        List<Step> steps = new ArrayList<>();
        latest.forEach((index, write) -> {
            // An index of the wrong type gives an error as its reply, and is replaced.
            steps.add(Step.of(
                    Protocol.Command.UNLINK,
                    index,
                    oldKeys.next() instanceof List<?> keys ? keys.toArray() : new Object[0]));
            List<String> keys = new ArrayList<>();
            write.jsonByScene().forEach((scene, json) -> {
                String key = Keys.recommendations(write.userId(), scene);
                keys.add(key);
                steps.add(Step.of(Protocol.Command.SET, key, json, "EX", write.seconds()));
            });
            if (!keys.isEmpty()) {
                steps.add(Step.of(Protocol.Command.RPUSH, index, keys.toArray()));
                steps.add(Step.of(Protocol.Command.EXPIRE, index, write.seconds()));
            }
        });
        return steps;
    }
}
