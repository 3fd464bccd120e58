package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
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
import java.util.function.Predicate;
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

    private static final byte[] BATCH = Origin.BATCH_KEY.getBytes(UTF_8);
    /** Short, since a pause costs little and is told to the user. */
    private static final int REPLY_TIMEOUT_MILLIS = 15_000;

    private final RedisAddress redis;
    private final Origin origin;
    private final boolean adopt;
    private final Jedis jedis;
    private final Map<Script, byte[]> scripts = new EnumMap<>(Script.class);
    private byte @Nullable [] lastReceipt;
    private byte @Nullable [] claimedOrigin;
    private byte @Nullable [] lastBatchJob;

    /** A command, and the keys to name if Redis refuses it. */
    private record Step(Protocol.Command command, List<byte[]> arguments, List<String> keys) {
        static Step set(String key, byte[] value) {
            return new Step(Protocol.Command.SET, List.of(key.getBytes(UTF_8), value), List.of(key));
        }
    }

    public RedisServingStore(RedisAddress redis, Origin origin, boolean adopt) {
        this.redis = redis;
        this.origin = origin;
        this.adopt = adopt;
        this.jedis = attempt(() -> redis.connect(REPLY_TIMEOUT_MILLIS));
        try {
            lastBatchJob = attempt(() -> Optional.ofNullable(jedis.get(BATCH))).orElse(null);
        } catch (OpenrecException e) {
            close();
            throw e;
        }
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
    public boolean isClaimed() {
        return attempt(() -> jedis.exists(ORIGIN));
    }

    @Override
    public boolean hasSnapshotThat(Predicate<String> test) {
        ScanParams snapshots = new ScanParams().match(Keys.ANY_SNAPSHOT).count(1000);
        return attempt(() -> {
            byte[] cursor = ScanParams.SCAN_POINTER_START_BINARY;
            while (true) {
                ScanResult<byte[]> page = jedis.scan(cursor, snapshots);
                if (anyPasses(page.getResult(), test)) {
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
    public boolean write(List<Write> writes, Receipt receipt) {
        byte[] receiptJson = StoredJson.write(receipt);
        List<Step> steps = new ArrayList<>();
        writes.forEach(write -> steps.addAll(stepsFor(write, receipt.revision())));
        steps.add(Step.set(Receipt.KEY, receiptJson));
        for (List<Step> left = steps; !left.isEmpty(); ) {
            attempt(() -> jedis.sendCommand(Protocol.Command.WATCH, RECEIPT, ORIGIN, BATCH));
            byte[] batchJob = batchJobIfIntact();
            if (!Arrays.equals(batchJob, lastBatchJob)) {
                lastBatchJob = batchJob;
                attempt(jedis::unwatch);
                return false;
            }
            Optional<List<Step>> unfinished = transact(left);
            if (unfinished.isPresent()) {
                left = unfinished.get();
                lastReceipt = receiptJson;
            }
        }
        return true;
    }

    @Override
    public void checkIntact() {
        batchJobIfIntact();
    }

    @Override
    public void close() {
        try {
            jedis.close();
        } catch (JedisException broken) {
            // The failure that broke the connection has been reported.
        }
    }

    private byte @Nullable [] batchJobIfIntact() {
        List<byte[]> stored = attempt(() -> jedis.mget(RECEIPT, ORIGIN, BATCH));
        if (!Arrays.equals(stored.get(0), lastReceipt) || !Arrays.equals(stored.get(1), claimedOrigin)) {
            throw changed();
        }
        return stored.get(2);
    }

    /** Returns the steps that have more to do; empty if a watched key has changed, and nothing was done. */
    private Optional<List<Step>> transact(List<Step> steps) {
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
            return Optional.empty();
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
        return Optional.of(unfinished);
    }

    private List<Step> stepsFor(Write write, long revision) {
        if (write instanceof Write.OfSnapshot snapshot) {
            return List.of(
                    Step.set(Keys.snapshot(snapshot.entity()), Snapshot.withRevision(snapshot.json(), revision)));
        } else if (write instanceof Write.OfMember member) {
            List<String> key = List.of(member.key());
            return List.of(
                    member.score() == null
                            ? new Step(Protocol.Command.ZREM, ScriptCall.bytes(member.key(), member.member()), key)
                            : new Step(
                                    Protocol.Command.ZADD,
                                    ScriptCall.bytes(member.key(), member.score(), member.member()),
                                    key));
        } else if (write instanceof Write.OfProfile profile) {
            Step set = stepFor(ScriptCall.profile(profile, Long.MAX_VALUE));
            return profile.tied()
                    ? List.of(
                            set,
                            Step.set(
                                    ScriptCall.tieKey(profile.winner()),
                                    Long.toString(revision).getBytes(UTF_8)))
                    : List.of(set);
        } else if (write instanceof Write.OfNewItem newItem) {
            return List.of(stepFor(ScriptCall.addNewItem(newItem.item(), newItem.scene(), Long.MAX_VALUE)));
        }
        Write.OfTrim trim = (Write.OfTrim) write;
        return trim.rule().isLimited()
                ? List.of(stepFor(ScriptCall.trimNewItems(trim.scene(), trim.rule())))
                : List.of();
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
    private boolean anyPasses(List<byte[]> keys, Predicate<String> test) {
        for (int from = 0, to = 1; from < keys.size(); from = to, to *= 2) {
            byte[][] some = keys.subList(from, Math.min(to, keys.size())).toArray(byte[][]::new);
            if (jedis.mget(some).stream().anyMatch(json -> json != null && test.test(new String(json, UTF_8)))) {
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
