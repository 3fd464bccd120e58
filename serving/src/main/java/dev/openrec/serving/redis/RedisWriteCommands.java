package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.client.connection.RedisConnection;
import dev.openrec.core.compact.CompactSnapshot;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;

/**
 * Translates each {@link RedisWrite} into commands.
 *
 * @param revision the revision that snapshots are stamped with
 * @param fence null for a stream
 */
record RedisWriteCommands(long revision, @Nullable FenceScriptArguments fence) {
    private static final int SCENES_PER_CALL = 200;

    /** A sorted set of the hashes of the snapshot keys that a stream has deleted after a retraction, scored by revision. */
    private static final String RETRACTED_SNAPSHOTS = "openrec:retracted-snapshots";

    /** Returns the commands of a stream's batch. A write of a key group first reads the group's old keys from Redis. */
    List<RedisCommand> ofBatch(List<RedisWrite> writes, RedisConnection connection) {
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
                    commands.add(ofTrim(trim.scene(), trim.rule()));
                }
            } else {
                commands.addAll(of(write));
            }
        }
        commands.addAll(additionsBySet.values());
        commands.addAll(removalsBySet.values());
        if (!keyGroups.isEmpty()) {
            commands.addAll(KeyGroupCommands.of(keyGroups, connection));
        }
        return commands;
    }

    /** Returns one or more commands. The first one gives the write's outcome. */
    List<RedisCommand> of(RedisWrite write) {
        if (write instanceof RedisWrite.OfSnapshot snapshot) {
            return ofSnapshot(
                    snapshot.entity(),
                    isDryRun() ? snapshot.json() : Snapshot.withRevision(snapshot.json(), revision),
                    CompactSnapshot.withRevision(snapshot.compact(), revision));
        } else if (write instanceof RedisWrite.OfExpiredSnapshot expired) {
            return List.of(ofExpiredSnapshot(expired));
        } else if (write instanceof RedisWrite.OfProfile profile) {
            return ofProfile(profile);
        } else if (write instanceof RedisWrite.OfNewItem item) {
            return List.of(ofNewItem(item, "add"));
        }
        throw new IllegalArgumentException("Only a stream can make this write: " + write);
    }

    /** Returns the keys and values that a write of a live profile sets. */
    static List<byte[]> stringsOf(Mutation winner, String json) {
        return RedisCommand.bytes(
                RedisKeys.profileVersion(winner.type(), winner.identity()),
                RedisKeys.versionText(winner.version()),
                RedisKeys.profile(winner.type(), winner.identity()),
                json);
    }

    static RedisCommand ofTrim(String scene, NewItemsRule rule) {
        String set = RedisKeys.newItems(scene);
        return RedisCommand.script(
                RedisScript.TRIM_NEW, List.of(set, NewItemsTrimIndex.keyOf(set)), RedisCommand.bytes(rule.maxItems()));
    }

    /** Both values must have their revision. A batch job gets one command, and a stream's transaction two. */
    List<RedisCommand> ofSnapshot(EntityRef entity, byte[] json, byte[] compact) {
        String key = RedisKeys.snapshot(entity);
        String compactKey = RedisKeys.compactSnapshot(entity);
        if (fence == null) {
            return List.of(
                    RedisCommand.of(Protocol.Command.SET, key, json),
                    RedisCommand.of(Protocol.Command.SET, compactKey, compact));
        }
        return List.of(RedisCommand.script(
                RedisScript.SNAPSHOT,
                List.of(key, compactKey, RETRACTED_SNAPSHOTS),
                fence.dryRun() ? fence.scriptArguments() : fence.scriptArguments(json, compact)));
    }

    private RedisCommand ofExpiredSnapshot(RedisWrite.OfExpiredSnapshot write) {
        return RedisCommand.script(
                RedisScript.EXPIRE_SNAPSHOT,
                List.of(
                        RedisKeys.snapshot(write.entity()),
                        RedisKeys.compactSnapshot(write.entity()),
                        RETRACTED_SNAPSHOTS),
                fence == null
                        ? RedisCommand.bytes(revision, "", "", "", "", write.lastEventTime(), "stream")
                        : fence.scriptArguments(write.lastEventTime(), fence.mode()));
    }

    /** An item that has left very many scenes takes several calls. */
    List<RedisCommand> ofProfile(RedisWrite.OfProfile write) {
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

    RedisCommand ofNewItem(RedisWrite.OfNewItem write, String action) {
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

    boolean isDryRun() {
        return fence != null && fence.dryRun();
    }
}
