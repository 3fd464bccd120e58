package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OutageException;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.Write;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.stores.files.StoredJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;

/** Each batch is one transaction, which Redis runs only if the last receipt and the origin are still there. */
public final class RedisServingStore implements ServingStore {
    private static final byte[] RECEIPT = Receipt.KEY.getBytes(UTF_8);
    private static final byte[] ORIGIN = Origin.KEY.getBytes(UTF_8);

    private final RedisAddress redis;
    private final Origin origin;
    private final boolean adopt;
    private final Jedis jedis;
    private final Map<Script, byte[]> scripts = new EnumMap<>(Script.class);
    private byte @Nullable [] lastReceipt;
    private byte @Nullable [] claimedOrigin;

    /** A command, and the keys to name if Redis refuses it. */
    private record Step(Protocol.Command command, List<byte[]> arguments, List<String> keys) {}

    public RedisServingStore(RedisAddress redis, Origin origin, boolean adopt) {
        this.redis = redis;
        this.origin = origin;
        this.adopt = adopt;
        this.jedis = attempt(redis::connect);
    }

    @Override
    public Optional<Receipt> receipt() {
        lastReceipt = attempt(() -> Optional.ofNullable(jedis.get(RECEIPT))).orElse(null);
        try {
            return lastReceipt == null
                    ? Optional.empty()
                    : Optional.of(StoredJson.read(lastReceipt, Receipt.class, Receipt.FORMAT));
        } catch (IOException unknown) {
            // Then nothing is known of what Redis holds, as when there is none.
            return Optional.empty();
        }
    }

    @Override
    public boolean hasStampedSnapshots() {
        ScanParams snapshots = new ScanParams().match(Keys.ANY_SNAPSHOT).count(1000);
        return attempt(() -> {
            byte[] cursor = ScanParams.SCAN_POINTER_START_BINARY;
            while (true) {
                ScanResult<byte[]> page = jedis.scan(cursor, snapshots);
                if (anyIsStamped(page.getResult())) {
                    return true;
                }
                if (page.isCompleteIteration()) {
                    return false;
                }
                cursor = page.getCursorAsBytes();
            }
        });
    }

    @Override
    public void claim() {
        if (adopt) {
            origin.adopt();
        } else {
            origin.claim();
        }
        claimedOrigin = attempt(() -> Optional.ofNullable(jedis.get(ORIGIN))).orElseThrow(this::changed);
    }

    @Override
    public void write(List<Write> writes, Receipt receipt) {
        byte[] receiptJson = StoredJson.write(receipt);
        List<Step> steps = new ArrayList<>();
        writes.forEach(write -> stepFor(write, receipt.revision()).ifPresent(steps::add));
        steps.add(new Step(Protocol.Command.SET, List.of(RECEIPT, receiptJson), List.of(Receipt.KEY)));
        for (List<Step> left = steps; !left.isEmpty(); ) {
            left = transact(left);
            lastReceipt = receiptJson;
        }
    }

    @Override
    public void checkIntact() {
        List<byte[]> stored = attempt(() -> jedis.mget(RECEIPT, ORIGIN));
        if (!Arrays.equals(stored.get(0), lastReceipt) || !Arrays.equals(stored.get(1), claimedOrigin)) {
            throw changed();
        }
    }

    @Override
    public void close() {
        try {
            jedis.close();
        } catch (JedisException broken) {
            // The failure that broke the connection has been reported.
        }
    }

    /** Returns the steps that have more to do. */
    private List<Step> transact(List<Step> steps) {
        attempt(() -> jedis.sendCommand(Protocol.Command.WATCH, RECEIPT, ORIGIN));
        checkIntact();
        // Jedis's own transactions drop the reason why a command was not queued, such as a lack of memory.
        List<Object> queued = attempt(() -> {
            Pipeline pipeline = jedis.pipelined();
            pipeline.sendCommand(Protocol.Command.MULTI, new byte[0][]);
            steps.forEach(step ->
                    pipeline.sendCommand(step.command(), step.arguments().toArray(byte[][]::new)));
            pipeline.sendCommand(Protocol.Command.EXEC, new byte[0][]);
            return pipeline.syncAndReturnAll();
        });
        for (Object reply : queued) {
            if (reply instanceof JedisException refusal) {
                throw redis.failure(refusal);
            }
        }
        if (!(queued.get(queued.size() - 1) instanceof List<?> replies)) {
            throw changed();
        }
        List<Step> unfinished = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            if (replies.get(i) instanceof JedisException refusal) {
                throw new OutageException(redis.refusal(steps.get(i).keys(), refusal));
            }
            if (replies.get(i) instanceof byte[] reply
                    && Outcome.UNFINISHED.name().equals(new String(reply, UTF_8))) {
                unfinished.add(steps.get(i));
            }
        }
        return unfinished;
    }

    private Optional<Step> stepFor(Write write, long revision) {
        if (write instanceof Write.OfSnapshot snapshot) {
            String key = Keys.snapshot(snapshot.entity());
            byte[] json = Snapshot.withRevision(snapshot.json(), revision);
            return Optional.of(new Step(Protocol.Command.SET, List.of(key.getBytes(UTF_8), json), List.of(key)));
        } else if (write instanceof Write.OfMember member) {
            List<String> key = List.of(member.key());
            return Optional.of(
                    member.score() == null
                            ? new Step(Protocol.Command.ZREM, ScriptCall.bytes(member.key(), member.member()), key)
                            : new Step(
                                    Protocol.Command.ZADD,
                                    ScriptCall.bytes(member.key(), member.score(), member.member()),
                                    key));
        } else if (write instanceof Write.OfProfile profile) {
            return Optional.of(stepFor(ScriptCall.profile(profile)));
        } else if (write instanceof Write.OfNewItem newItem) {
            return Optional.of(stepFor(ScriptCall.addNewItem(newItem.item(), newItem.scene())));
        }
        return Optional.of((Write.OfTrim) write)
                .filter(trim -> trim.rule().isLimited())
                .map(trim -> stepFor(ScriptCall.trimNewItems(trim.scene(), trim.rule())));
    }

    private Step stepFor(ScriptCall call) {
        List<byte[]> arguments = new ArrayList<>();
        arguments.add(scripts.computeIfAbsent(
                call.script(),
                script -> attempt(() -> jedis.scriptLoad(script.source().getBytes(UTF_8)))));
        arguments.addAll(ScriptCall.bytes(call.keys().size()));
        arguments.addAll(call.keyBytes());
        arguments.addAll(call.arguments());
        return new Step(Protocol.Command.EVALSHA, arguments, call.keys());
    }

    /** Reads a few at a time, since a snapshot can be large. */
    private boolean anyIsStamped(List<byte[]> keys) {
        for (int from = 0, to = 1; from < keys.size(); from = to, to *= 2) {
            byte[][] some = keys.subList(from, Math.min(to, keys.size())).toArray(byte[][]::new);
            if (jedis.mget(some).stream()
                    .anyMatch(json -> json != null && new String(json, UTF_8).contains("\"catalogSha256\""))) {
                return true;
            }
        }
        return false;
    }

    private OutageException changed() {
        return new OutageException(
                "Redis at " + redis + " no longer holds what was written: it was flushed, restored or taken over");
    }

    private <T> T attempt(Supplier<T> commands) {
        try {
            return commands.get();
        } catch (JedisException e) {
            throw redis.failure(e);
        }
    }
}
