package dev.openrec.serving.redis;

import static dev.openrec.serving.redis.ScriptCall.bytes;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.serving.RevisionFence;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.serving.redis.connection.RedisConnection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A batch job's writes. Each is one script that first checks whether Redis holds something made from more input, so
 * they are safe beside a live stream, and safe to repeat. Items must be written before {@code new:} sets. Each
 * {@code then} is told the outcome by the end of {@link #flush}.
 */
public final class RedisWriter implements AutoCloseable {
    private static final int MEMBERS_PER_CALL = 500;

    private final ScriptPipeline pipeline;
    private final RevisionFence fence;
    private final boolean rehearsal;
    private final boolean streamIsAhead;
    private final String evictedKeys;

    private RedisWriter(RedisAddress redis, double writesPerSecond, RevisionFence fence, boolean rehearsal) {
        this.pipeline = new ScriptPipeline(redis, writesPerSecond);
        this.fence = fence;
        this.rehearsal = rehearsal;
        try {
            Optional<CommitMarker> receipt = CommitMarker.readFrom(pipeline.link());
            // Flink's tasks write between the receipts.
            this.streamIsAhead = receipt.filter(last ->
                            last.revision() > fence.revision() || (last.epochFence() != null && fence.besideStream()))
                    .isPresent();
            RedisEvictionMonitor evictions = new RedisEvictionMonitor(redis, pipeline.link());
            if (!rehearsal) {
                evictions.failIfEvicting();
                if (streamIsAhead || (receipt.isEmpty() && fence.besideStream())) {
                    evictions.failUntilRepublished();
                }
            }
            this.evictedKeys =
                    !rehearsal && (receipt.isPresent() || fence.besideStream()) ? evictions.expectedEvictedKeys() : "";
        } catch (OpenrecException e) {
            pipeline.close();
            throw e;
        }
    }

    /** {@code writesPerSecond} is infinite for no limit. */
    public static RedisWriter fenced(RedisAddress redis, RevisionFence fence, double writesPerSecond) {
        return new RedisWriter(redis, writesPerSecond, fence, false);
    }

    /** Changes nothing, and tells what each write would come to. */
    public static RedisWriter dryRun(RedisAddress redis, RevisionFence fence) {
        return new RedisWriter(redis, Double.POSITIVE_INFINITY, fence, true);
    }

    /** Sets or deletes a user or item, and takes an item out of the {@code new:} sets of scenes that it has left. */
    public void profile(Message winner, Collection<String> scenesLeft, Consumer<WriteOutcome> then) {
        profile(winner, scenesLeft, Set.of(), then);
    }

    /** {@code withdrawn} is as in {@link RedisWrite.OfProfile}. */
    public void profile(
            Message winner, Collection<String> scenesLeft, Collection<Long> withdrawn, Consumer<WriteOutcome> then) {
        RedisWrite.OfProfile write = RedisWrite.OfProfile.of(winner, scenesLeft).withdrawing(withdrawn);
        ScriptCall.ProfileFence guard = new ScriptCall.ProfileFence(fence.revision(), evictedKeys, streamIsAhead);
        List<ScriptCall> calls =
                rehearsal ? List.of(ScriptCall.judgeProfile(write, guard)) : ScriptCall.profile(write, guard);
        pipeline.send(calls.get(0), then);
        calls.stream().skip(1).forEach(call -> pipeline.send(call, uncounted -> {}));
    }

    /** Comes to {@link WriteOutcome#WRITTEN} only once Redis has this version of the item. Not for a rehearsal. */
    public void addNewItem(Mutation.OfProfile item, String scene, Consumer<WriteOutcome> then) {
        change(ScriptCall.addNewItem(item, scene, fence.revision()), then);
    }

    /**
     * For a live item that is not among its scene's newest. It is not removed here, since a stream may have made room
     * for it; {@link #trimNewItems} decides that from what the set holds.
     */
    public void rescoreNewItem(Mutation.OfProfile item, String scene) {
        change(ScriptCall.rescoreNewItem(item, scene, fence.revision()), uncounted -> {});
    }

    public void trimNewItems(String scene, NewItemsRule rule) {
        if (rehearsal || !rule.isLimited()) {
            return;
        }
        pipeline.flush();
        String set = RedisKeys.newItems(scene);
        RedisConnection connection = pipeline.link();
        if (connection.callReconnectingIfIdle(
                jedis -> jedis.type(set).equals("zset") && jedis.zcard(set) > rule.maxItems())) {
            // Another job may have changed the set without its index.
            NewItemsIndex.rebuild(connection, set);
            while (pipeline.run(ScriptCall.trimNewItems(scene, rule)) == WriteOutcome.UNFINISHED) {}
        }
    }

    /** Takes members, at least one, of one set. Many take several calls, each behind the fence. */
    public void writeEventSet(Iterator<EventSetMember> members, Consumer<WriteOutcome> then) {
        EventSetMember first = members.next();
        List<String> keys = List.of(RedisKeys.snapshot(new Entity(EntityKind.USER, first.userId())), first.key());
        ScriptCall call = new ScriptCall(RedisScript.EVENT_SET, keys, setArguments("first", first, members));
        if (!members.hasNext() || rehearsal) {
            members.forEachRemaining(unwritten -> {});
            pipeline.send(call, then);
            return;
        }
        WriteOutcome outcome = pipeline.run(call);
        while (outcome == WriteOutcome.WRITTEN && members.hasNext()) {
            outcome = pipeline.run(
                    new ScriptCall(RedisScript.EVENT_SET, keys, setArguments("more", members.next(), members)));
        }
        members.forEachRemaining(unwritten -> {});
        then.accept(outcome);
    }

    /** A rehearsal does not ask for the JSON. */
    public void snapshot(Entity entity, Supplier<byte[]> json, Consumer<WriteOutcome> then) {
        List<byte[]> arguments = fenceArguments();
        if (!rehearsal) {
            arguments.add(Snapshot.withRevision(json.get(), fence.revision()));
        }
        pipeline.send(new ScriptCall(RedisScript.SNAPSHOT, List.of(RedisKeys.snapshot(entity)), arguments), then);
    }

    /** Deletes whatever is in a sorted set's place. */
    public void deleteIfNotSortedSet(String key) {
        if (!rehearsal) {
            pipeline.run(new ScriptCall(RedisScript.CLEAR_FOR_SET, List.of(key), List.of()));
        }
    }

    /** Deletes a snapshot, user, item or event set that history does not name, unless a live job may have written it. */
    public void prune(RedisKeyKind kind, String key, Consumer<WriteOutcome> then) {
        List<String> keys = new ArrayList<>(List.of(key));
        keys.addAll(RedisKeys.guardsOf(kind, key));
        List<byte[]> arguments = fenceArguments();
        arguments.addAll(bytes(kind.label(), rehearsal ? "rehearse" : "delete"));
        pipeline.send(new ScriptCall(RedisScript.PRUNE, keys, arguments), then);
    }

    /** Takes an item that history does not name out of a {@code new:} set, unless a job has written the item. */
    public void pruneNewItem(String key, String id, Consumer<WriteOutcome> then) {
        pipeline.send(
                new ScriptCall(
                        RedisScript.PRUNE_NEW,
                        List.of(key, RedisKeys.profileVersion(EntityType.ITEM, id), NewItemsIndex.keyOf(key)),
                        bytes(id, rehearsal ? "rehearse" : "delete", evictedKeys)),
                then);
    }

    /** Returns once Redis has answered every write. */
    public void flush() {
        pipeline.flush();
    }

    /** The sets that writes have come to {@link WriteOutcome#WRONG_TYPE} for, as of the last {@link #flush}. */
    public Set<String> wrongTypeKeys() {
        return Set.copyOf(pipeline.wrongTypeKeys());
    }

    @Override
    public void close() {
        pipeline.close();
    }

    private void change(ScriptCall call, Consumer<WriteOutcome> then) {
        if (rehearsal) {
            throw new IllegalStateException("This write cannot be rehearsed");
        }
        pipeline.send(call, then);
    }

    /** The first arguments of every script that a snapshot guards. */
    private List<byte[]> fenceArguments() {
        return bytes(
                fence.revision(),
                fence.foreignAfter(),
                fence.foreignUpTo(),
                fence.besideDataProcessor() ? "beside" : "",
                evictedKeys);
    }

    private List<byte[]> setArguments(String part, EventSetMember first, Iterator<EventSetMember> rest) {
        List<byte[]> arguments = fenceArguments();
        arguments.addAll(bytes(part));
        if (!rehearsal) {
            arguments.addAll(scoreAndName(first));
            for (int i = 1; i < MEMBERS_PER_CALL && rest.hasNext(); i++) {
                arguments.addAll(scoreAndName(rest.next()));
            }
        }
        return arguments;
    }

    private static List<byte[]> scoreAndName(EventSetMember member) {
        return bytes(Objects.toString(member.score(), ""), member.member());
    }
}
