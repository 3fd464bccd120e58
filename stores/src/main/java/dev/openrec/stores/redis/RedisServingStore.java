package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.Write;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.stores.files.StoredJson;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisException;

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
    private final Link link;
    private byte @Nullable [] lastReceipt;
    private byte @Nullable [] claimedOrigin;
    private byte @Nullable [] lastBatchJob;

    public RedisServingStore(RedisAddress redis, Origin origin, boolean adopt) {
        this.redis = redis;
        this.origin = origin;
        this.adopt = adopt;
        this.link = Link.open(redis, REPLY_TIMEOUT_MILLIS);
        try {
            lastBatchJob =
                    link.call(jedis -> Optional.ofNullable(jedis.get(BATCH))).orElse(null);
        } catch (OpenrecException e) {
            close();
            throw e;
        }
    }

    @Override
    public Optional<Receipt> receipt() {
        lastReceipt =
                link.call(jedis -> Optional.ofNullable(jedis.get(RECEIPT))).orElse(null);
        return Optional.ofNullable(lastReceipt).flatMap(Receipt::parse);
    }

    @Override
    public boolean isClaimed() {
        return link.call(jedis -> jedis.exists(ORIGIN));
    }

    @Override
    public boolean hasSnapshotThat(Predicate<String> test) {
        try (RedisReader reader = new RedisReader(redis)) {
            for (Iterator<List<String>> pages = reader.keyPages(Keys.ANY_SNAPSHOT); pages.hasNext(); ) {
                if (anyPasses(reader, pages.next(), test)) {
                    return true;
                }
            }
            return false;
        }
    }

    @Override
    public void claim() {
        if (adopt) {
            origin.adopt();
        } else {
            origin.claim();
        }
        claimedOrigin =
                link.call(jedis -> Optional.ofNullable(jedis.get(ORIGIN))).orElseThrow(this::changed);
    }

    @Override
    public boolean write(List<Write> writes, Receipt receipt) {
        byte[] receiptJson = StoredJson.write(receipt);
        List<Step> steps = new ArrayList<>();
        Set<Script> sent = EnumSet.noneOf(Script.class);
        MemberSteps members = new MemberSteps();
        for (Write write : writes) {
            if (write instanceof Write.OfMember member) {
                members.add(member);
            } else {
                steps.addAll(stepsFor(write, receipt.revision(), sent));
            }
        }
        steps.addAll(members.steps());
        steps.add(Step.set(Receipt.KEY, receiptJson));
        for (List<Step> left = steps; !left.isEmpty(); ) {
            link.call(jedis -> jedis.sendCommand(Protocol.Command.WATCH, RECEIPT, ORIGIN, BATCH));
            byte[] batchJob = batchJobIfIntact();
            if (!Arrays.equals(batchJob, lastBatchJob)) {
                lastBatchJob = batchJob;
                link.call(Jedis::unwatch);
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
        link.checkStillMaster();
        batchJobIfIntact();
    }

    @Override
    public void close() {
        link.close();
    }

    private byte @Nullable [] batchJobIfIntact() {
        List<byte[]> stored = link.call(jedis -> jedis.mget(RECEIPT, ORIGIN, BATCH));
        if (!Arrays.equals(stored.get(0), lastReceipt) || !Arrays.equals(stored.get(1), claimedOrigin)) {
            throw changed();
        }
        return stored.get(2);
    }

    /** Returns the steps that have more to do; empty if a watched key has changed, and nothing was done. */
    private Optional<List<Step>> transact(List<Step> steps) {
        // Jedis's own transactions drop the reason why a command was not queued, such as a lack of memory.
        List<Object> queued = link.call(jedis -> {
            Pipeline pipeline = jedis.pipelined();
            pipeline.sendCommand(Protocol.Command.MULTI, new byte[0][]);
            steps.forEach(step -> step.addTo(pipeline));
            pipeline.sendCommand(Protocol.Command.EXEC, new byte[0][]);
            return pipeline.syncAndReturnAll();
        });
        for (Object reply : queued) {
            if (reply instanceof JedisException refusal) {
                throw Failures.of(redis, refusal);
            }
        }
        if (!(queued.get(queued.size() - 1) instanceof List<?> replies)) {
            return Optional.empty();
        }
        List<Step> unfinished = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            if (replies.get(i) instanceof JedisException refusal) {
                throw new OutageException(Failures.refusal(redis, steps.get(i).keys(), refusal));
            }
            if (replies.get(i) instanceof byte[] reply
                    && Outcome.UNFINISHED.name().equals(new String(reply, UTF_8))) {
                unfinished.add(steps.get(i));
            }
        }
        return Optional.of(unfinished);
    }

    private List<Step> stepsFor(Write write, long revision, Set<Script> sent) {
        if (write instanceof Write.OfSnapshot snapshot) {
            return List.of(
                    Step.set(Keys.snapshot(snapshot.entity()), Snapshot.withRevision(snapshot.json(), revision)));
        } else if (write instanceof Write.OfProfile profile) {
            Step set = Step.calling(ScriptCall.profile(profile, Long.MAX_VALUE), sent);
            return profile.tied()
                    ? List.of(
                            set,
                            Step.set(
                                    ScriptCall.tieKey(profile.winner()),
                                    Long.toString(revision).getBytes(UTF_8)))
                    : List.of(set);
        } else if (write instanceof Write.OfNewItem newItem) {
            return List.of(Step.calling(ScriptCall.addNewItem(newItem.item(), newItem.scene(), Long.MAX_VALUE), sent));
        }
        Write.OfTrim trim = (Write.OfTrim) write;
        return trim.rule().isLimited()
                // With its source, since it may have to be sent again on its own.
                ? List.of(
                        Step.calling(ScriptCall.trimNewItems(trim.scene(), trim.rule()), EnumSet.noneOf(Script.class)))
                : List.of();
    }

    /** Reads a few at a time, since a snapshot can be large. */
    private static boolean anyPasses(RedisReader reader, List<String> keys, Predicate<String> test) {
        for (int from = 0, to = 1; from < keys.size(); from = to, to *= 2) {
            if (reader.values(keys.subList(from, Math.min(to, keys.size()))).stream()
                    .anyMatch(json -> json.exists() && test.test(json.text()))) {
                return true;
            }
        }
        return false;
    }

    private OutageException changed() {
        return new OutageException(
                "Redis at " + redis + " no longer holds what was written: it was flushed, restored or taken over");
    }
}
