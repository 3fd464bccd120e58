package dev.openrec.serving.redis;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.serving.redis.connection.RedisConnection;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;
import redis.clients.jedis.resps.Tuple;

/**
 * A sorted set beside each {@code new:} set, with those of its members that are openrec's. Only they count towards the
 * limit, so the index lets a trim find the oldest without looking at the rest. Every script that changes a {@code new:}
 * set changes its index too.
 */
final class NewItemsIndex {
    /** No item has this id. It comes last in an index that is known to have all of openrec's members. */
    private static final String COMPLETE = "";

    private static final int IDS_PER_CALL = 200;

    private NewItemsIndex() {}

    static String keyOf(String set) {
        return "openrec:" + set;
    }

    /** Takes in what other writers have done to the set. A member is openrec's if its item has a version key. */
    static void rebuild(RedisConnection connection, String set) {
        for (String scanned : List.of(set, keyOf(set))) {
            String cursor = ScanParams.SCAN_POINTER_START;
            do {
                String from = cursor;
                ScanResult<Tuple> page =
                        connection.call(jedis -> jedis.zscan(scanned, from, new ScanParams().count(IDS_PER_CALL)));
                List<String> ids = page.getResult().stream()
                        .map(Tuple::getElement)
                        .filter(id -> !id.equals(COMPLETE))
                        .toList();
                ScriptCall.inParts(ids, IDS_PER_CALL).forEach(some -> index(connection, set, some));
                cursor = page.getCursor();
            } while (!cursor.equals(ScanParams.SCAN_POINTER_START));
        }
        connection.call(jedis -> jedis.zadd(keyOf(set), Double.POSITIVE_INFINITY, COMPLETE));
    }

    private static void index(RedisConnection connection, String set, List<String> ids) {
        List<String> keys = new ArrayList<>(List.of(set, keyOf(set)));
        ids.forEach(id -> keys.add(RedisKeys.profileVersion(EntityType.ITEM, id)));
        connection.call(jedis -> jedis.eval(RedisScript.INDEX_NEW.source(), keys, ids));
    }
}
