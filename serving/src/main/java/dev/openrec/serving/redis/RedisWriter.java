package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.serving.redis.connection.RedisConnection;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;

/**
 * The one write path to Redis, for both stream engines and the batch jobs. It translates each {@link RedisWrite} into
 * commands and queues them. Every write is safe to repeat. The caller chooses how newer values are protected:
 *
 * <ul>
 *   <li>A stream sends each batch as one transaction behind a {@link StreamRedisTransactionGuard}, so plain SET, ZADD
 *     and ZREM are safe.
 *   <li>A batch job runs a script for each key, which first checks the {@link FenceScriptArguments}. The job must write
 *     items before {@code new:} sets. Each {@code onOutcome} has been called by the time that {@link #flush} returns.
 * </ul>
 */
public final class RedisWriter implements AutoCloseable {

    private static final int SCENES_PER_CALL = 200;

    private final RedisCommandQueue queue;
    private final long revision;

    /** Null for a stream. */
    private final @Nullable FenceScriptArguments fence;

    /** Null unless the writer is {@linkplain #restoring restoring}. */
    private @Nullable RedisWriteCombiner combiner;

    /** Snapshots are stamped with {@code revision}. */
    RedisWriter(RedisCommandQueue queue, long revision, @Nullable FenceScriptArguments fence) {
        this.queue = queue;
        this.revision = revision;
        this.fence = fence;
    }

    /** Opens a batch job's writer. {@code writesPerSecond} is infinite for no limit. */
    public static RedisWriter fenced(RedisAddress redis, RedisRevisionFence fence, double writesPerSecond) {
        return open(redis, writesPerSecond, connection -> FenceScriptArguments.forWriting(connection, fence));
    }

    /** Opens a batch job's writer that is fastest if most keys are missing. It may reorder the writes between two flushes. */
    public static RedisWriter restoring(RedisAddress redis, RedisRevisionFence fence) {
        RedisWriter writer = fenced(redis, fence, Double.POSITIVE_INFINITY);
        writer.combiner = new RedisWriteCombiner(writer.queue, writer.fence());
        return writer;
    }

    /** Opens a batch job's writer that changes nothing, and reports the outcome that each write would have. */
    public static RedisWriter dryRun(RedisAddress redis, RedisRevisionFence fence) {
        return open(redis, Double.POSITIVE_INFINITY, connection -> FenceScriptArguments.forDryRun(connection, fence));
    }

    private static RedisWriter open(
            RedisAddress redis, double writesPerSecond, Function<RedisConnection, FenceScriptArguments> readFence) {
        RedisConnection connection = RedisConnection.open(redis);
        FenceScriptArguments fence = connection.closeOnFailure(() -> readFence.apply(connection));
        return new RedisWriter(
                new RedisCommandQueue(connection, new RateLimitedCommandSender(connection, writesPerSecond)),
                fence.fence().revision(),
                fence);
    }

    /** Writes a stream's batch and then sets its marker. Returns false if the guard has refused. */
    boolean writeBatch(List<RedisWrite> writes, RedisCommand setMarker) {
        List<RedisCommand> commands = new ArrayList<>();

        Map<String, RedisCommand> additionsBySet = new LinkedHashMap<>();
        Map<String, RedisCommand> removalsBySet = new LinkedHashMap<>();
        List<RedisWrite.OfKeyGroup> keyGroups = new ArrayList<>();
        for (RedisWrite write : writes) {
            if (write instanceof RedisWrite.OfMember member) {
                addMember(member, member.score() == null ? removalsBySet : additionsBySet);
            } else if (write instanceof RedisWrite.OfKeyGroup keyGroup) {
                keyGroups.add(keyGroup);
            } else if (write instanceof RedisWrite.OfTrim trim) {
                if (trim.rule().isLimited()) {
                    commands.add(trimCommand(trim.scene(), trim.rule()));
                }
            } else {
                commands.addAll(commandsFor(write));
            }
        }
        commands.addAll(additionsBySet.values());
        commands.addAll(removalsBySet.values());
        if (!keyGroups.isEmpty()) {
            commands.addAll(KeyGroupCommands.of(keyGroups, queue.connection()));
        }
        commands.add(setMarker);
        return queue.sendAll(commands);
    }

    /** Queues a batch job's write of a profile, a snapshot or a new item. A dry run ignores a snapshot's JSON. */
    public void write(RedisWrite write, Consumer<WriteOutcome> onOutcome) {
        if (combiner != null
                && combiner.expectsMissingKeys()
                && write instanceof RedisWrite.OfProfile profile
                && profile.json() != null
                && profile.scenesLeft().isEmpty()) {
            combiner.addStrings(
                    stringsOf(profile.winner(), profile.json()),
                    () -> profileCommands(profile).get(0),
                    onOutcome);
            return;
        }
        List<RedisCommand> commands = commandsFor(write);
        queue.add(commands.get(0).reportingTo(onOutcome));
        commands.subList(1, commands.size()).forEach(queue::add);
    }

    /** Works as {@link #write}, and is faster for a writer that is {@linkplain #restoring restoring}. */
    public void writeSnapshot(Snapshot snapshot, Consumer<WriteOutcome> onOutcome) {
        String key = RedisKeys.snapshot(snapshot.entity());
        byte[] json = snapshot.storedJson(revision);
        if (combiner != null && combiner.expectsMissingKeys()) {
            combiner.addStrings(List.of(key.getBytes(UTF_8), json), () -> snapshotCommand(key, json), onOutcome);
        } else {
            queue.add(snapshotCommand(key, json).reportingTo(onOutcome));
        }
    }

    /** Writes one or more members of one event set. A large set takes several calls, and each checks the fence. */
    public void writeEventSet(Iterator<EventSetMember> members, Consumer<WriteOutcome> onOutcome) {
        List<EventSetMember> first = EventSetCall.take(members);
        if (members.hasNext() && !isDryRun()) {
            WriteOutcome outcome = queue.run(eventSetCommand(EventSetCall.Part.FIRST, first));
            while (outcome == WriteOutcome.WRITTEN && members.hasNext()) {
                outcome = queue.run(eventSetCommand(EventSetCall.Part.MORE, EventSetCall.take(members)));
            }
            onOutcome.accept(outcome);
        } else if (combiner != null) {
            combiner.addEventSet(first, onOutcome);
        } else {
            queue.add(eventSetCommand(EventSetCall.Part.FIRST, first).reportingTo(onOutcome));
        }
        members.forEachRemaining(unwritten -> {});
    }

    /**
     * Adds an item to its scene's {@code new:} set if it belongs there. An item beyond the limit only has its score
     * corrected, if the set has it: a stream may have made room for the item, so its removal is left to {@link
     * #trimNewItems}. Only an addition reports an outcome.
     */
    public void placeNewItem(
            RedisWrite.OfNewItem item, NewItemsRule.Placement placement, Consumer<WriteOutcome> onOutcome) {
        if (placement == NewItemsRule.Placement.IN_SET) {
            write(item, onOutcome);
        } else if (placement == NewItemsRule.Placement.BEYOND_LIMIT) {
            queue.add(newItemCommand(item, "rescore"));
        }
    }

    /** Cuts a scene's {@code new:} set down to the limit, after all queued writes. */
    public void trimNewItems(String scene, NewItemsRule rule) {
        if (isDryRun() || !rule.isLimited()) {
            return;
        }
        queue.flush();
        String set = RedisKeys.newItems(scene);
        if (queue.connection()
                .callReconnectingIfIdle(
                        jedis -> jedis.type(set).equals("zset") && jedis.zcard(set) > rule.maxItems())) {
            // data-processor may have changed the set without updating the index.
            NewItemsTrimIndex.rebuild(queue.connection(), set);
            queue.run(trimCommand(scene, rule));
        }
    }

    public void deleteIfNotSortedSet(String key) {
        if (!isDryRun()) {
            queue.run(RedisCommand.script(RedisScript.DELETE_WRONG_TYPE, List.of(key), List.of()));
        }
    }

    /**
     * Deletes a snapshot, user, item or event set that history does not name, unless a live job may have written it.
     */
    public void prune(RedisKeyKind kind, String key, Consumer<WriteOutcome> onOutcome) {
        List<String> keys = new ArrayList<>(List.of(key));
        keys.addAll(RedisKeys.guardsOf(kind, key));
        List<byte[]> arguments = fence().scriptArguments(kind.label(), fence().mode());
        queue.add(RedisCommand.script(RedisScript.PRUNE, keys, arguments).reportingTo(onOutcome));
    }

    /**
     * Removes an item that history does not name from a {@code new:} set, unless a job has written the item's profile.
     */
    public void pruneNewItem(String set, String id, Consumer<WriteOutcome> onOutcome) {
        List<String> keys = List.of(set, RedisKeys.profileVersion(EntityType.ITEM, id), NewItemsTrimIndex.keyOf(set));
        List<byte[]> arguments = RedisCommand.bytes(id, fence().mode(), fence().evictedKeys());
        queue.add(RedisCommand.script(RedisScript.PRUNE_NEW, keys, arguments).reportingTo(onOutcome));
    }

    /** Returns once Redis has answered every write. */
    public void flush() {
        if (combiner != null) {
            combiner.queueAll();
        }
        queue.flush();
    }

    /** Returns the record of a restore's progress, on this writer's connection. */
    public RedisRestoreProgress restoreProgress() {
        return new RedisRestoreProgress(queue.connection());
    }

    /** Returns the keys whose writes had the outcome {@link WriteOutcome#WRONG_TYPE}, up to the last {@link #flush}. */
    public Set<String> wrongTypeKeys() {
        return queue.wrongTypeKeys();
    }

    @Override
    public void close() {
        queue.close();
    }

    /** Returns one or more commands. The first one gives the write's outcome. */
    private List<RedisCommand> commandsFor(RedisWrite write) {
        if (write instanceof RedisWrite.OfSnapshot snapshot) {
            return List.of(snapshotCommand(
                    RedisKeys.snapshot(snapshot.entity()),
                    isDryRun() ? snapshot.json() : Snapshot.withRevision(snapshot.json(), revision)));
        } else if (write instanceof RedisWrite.OfProfile profile) {
            return profileCommands(profile);
        } else if (write instanceof RedisWrite.OfNewItem item) {
            return List.of(newItemCommand(item, "add"));
        }
        throw new IllegalArgumentException("Only a stream can make this write: " + write);
    }

    /** Returns the keys and values that a write of a live profile sets. */
    private static List<byte[]> stringsOf(Mutation winner, String json) {
        return RedisCommand.bytes(
                RedisKeys.profileVersion(winner.type(), winner.identity()),
                RedisKeys.versionText(winner.version()),
                RedisKeys.profile(winner.type(), winner.identity()),
                json);
    }

    private static RedisCommand trimCommand(String scene, NewItemsRule rule) {
        String set = RedisKeys.newItems(scene);
        return RedisCommand.script(
                RedisScript.TRIM_NEW, List.of(set, NewItemsTrimIndex.keyOf(set)), RedisCommand.bytes(rule.maxItems()));
    }

    private RedisCommand snapshotCommand(String key, byte[] json) {
        if (isDryRun()) {
            return RedisCommand.script(RedisScript.SNAPSHOT, List.of(key), fence().scriptArguments());
        }
        return fence == null
                ? RedisCommand.of(Protocol.Command.SET, key, json)
                : RedisCommand.script(RedisScript.SNAPSHOT, List.of(key), fence.scriptArguments((Object) json));
    }

    /** An item that has left very many scenes takes several calls. */
    private List<RedisCommand> profileCommands(RedisWrite.OfProfile write) {
        Mutation winner = write.winner();
        List<byte[]> arguments = RedisCommand.bytes(
                RedisKeys.versionText(winner.version()),
                winner.identity(),
                fence == null ? Long.MAX_VALUE : revision,
                write.withdrawn().isEmpty()
                        ? ""
                        : write.withdrawn().stream().map(String::valueOf).collect(Collectors.joining(",", ",", ",")),
                fence == null ? "" : fence.evictedKeys(),
                fence != null && fence.streamIsAhead() ? "ahead" : "",
                fence == null ? "write" : fence.mode());
        if (write.json() != null) {
            arguments.add(write.json().getBytes(UTF_8));
        }
        List<List<String>> sceneParts = write.scenesLeft().isEmpty() || isDryRun()
                ? List.of(List.of())
                : RedisCommand.partition(List.copyOf(write.scenesLeft()), SCENES_PER_CALL);
        List<RedisCommand> commands = new ArrayList<>();
        for (List<String> scenes : sceneParts) {
            List<String> keys = new ArrayList<>(List.of(
                    RedisKeys.profileVersion(winner.type(), winner.identity()),
                    RedisKeys.profile(winner.type(), winner.identity()),
                    tieKey(winner)));
            for (String scene : scenes) {
                keys.add(RedisKeys.newItems(scene));
                keys.add(NewItemsTrimIndex.keyOf(RedisKeys.newItems(scene)));
            }
            commands.add(RedisCommand.script(RedisScript.PROFILE, keys, arguments));
        }
        if (fence == null && write.tied()) {
            commands.add(RedisCommand.of(Protocol.Command.SET, tieKey(winner), revision));
        }
        return commands;
    }

    private RedisCommand newItemCommand(RedisWrite.OfNewItem write, String action) {
        if (isDryRun()) {
            throw new IllegalStateException("A write to a new: set has no dry run");
        }
        Mutation.OfProfile item = write.item();
        String set = RedisKeys.newItems(write.scene());
        return RedisCommand.script(
                RedisScript.NEW_ITEM,
                List.of(
                        RedisKeys.profileVersion(EntityType.ITEM, item.identity()),
                        set,
                        tieKey(item),
                        NewItemsTrimIndex.keyOf(set)),
                RedisCommand.bytes(
                        RedisKeys.versionText(item.version()),
                        item.identity(),
                        item.pubTime(),
                        action,
                        fence == null ? "" : revision));
    }

    private RedisCommand eventSetCommand(EventSetCall.Part part, List<EventSetMember> members) {
        return new EventSetCall().add(members).toCommand(fence(), part);
    }

    /** Adds the member to its set's one ZADD or ZREM. A batch must not give one member two different scores. */
    private static void addMember(RedisWrite.OfMember write, Map<String, RedisCommand> commandsBySet) {
        Long score = write.score();
        RedisCommand command = commandsBySet.computeIfAbsent(
                write.key(),
                key -> RedisCommand.of(score == null ? Protocol.Command.ZREM : Protocol.Command.ZADD, key));
        if (score != null) {
            command.arguments().add(Protocol.toByteArray(score));
        }
        command.arguments().add(write.member().getBytes(UTF_8));
    }

    /**
     * Returns the key that holds the revision at which a stream last broke a tie between this profile's mutations.
     */
    private static String tieKey(Mutation profile) {
        return "openrec:tie:" + RedisKeys.profile(profile.type(), profile.identity());
    }

    private boolean isDryRun() {
        return fence != null && fence.dryRun();
    }

    private FenceScriptArguments fence() {
        return requireNonNull(fence);
    }
}
