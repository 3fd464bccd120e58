package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A script with its keys and arguments. */
public record ScriptCall(RedisScript script, List<String> keys, List<byte[]> arguments) {
    private static final int SCENES_PER_CALL = 200;

    /**
     * What decides whether a stored user or item stays, besides its version.
     *
     * @param revision a tie that a stream settled after it stays as it is
     * @param evictedKeys as {@link RedisEvictionMonitor#expectedEvictedKeys} gives it
     * @param streamIsAhead whether a stream has written input that history may lack
     */
    record ProfileFence(long revision, String evictedKeys, boolean streamIsAhead) {
        static final ProfileFence OF_A_STREAM = new ProfileFence(Long.MAX_VALUE, "", false);
    }

    /** Holds the revision at which a stream last wrote a profile that {@link RedisWrite.OfProfile#tied} with another. */
    static String tieKey(Mutation profile) {
        return "openrec:tie:" + RedisKeys.profile(profile.type(), profile.identity());
    }

    /** Each call writes the profile, and takes it out of some of the scenes that it has left. There is at least one. */
    static List<ScriptCall> profile(RedisWrite.OfProfile write, ProfileFence fence) {
        ScriptCall guard = judgeProfile(write, fence);
        if (write.scenesLeft().isEmpty()) {
            return List.of(new ScriptCall(RedisScript.PROFILE, guard.keys(), guard.arguments()));
        }
        return inParts(List.copyOf(write.scenesLeft()), SCENES_PER_CALL).stream()
                .map(scenes -> {
                    List<String> keys = new ArrayList<>(guard.keys());
                    scenes.stream()
                            .map(RedisKeys::newItems)
                            .forEach(set -> keys.addAll(List.of(set, NewItemsIndex.keyOf(set))));
                    return new ScriptCall(RedisScript.PROFILE, keys, guard.arguments());
                })
                .toList();
    }

    /** Comes to what {@link #profile} would, and changes nothing. */
    static ScriptCall judgeProfile(RedisWrite.OfProfile write, ProfileFence fence) {
        Mutation winner = write.winner();
        List<byte[]> arguments = bytes(
                RedisKeys.versionText(winner.version()),
                winner.identity(),
                fence.revision(),
                write.withdrawn().isEmpty()
                        ? ""
                        : write.withdrawn().stream().map(String::valueOf).collect(Collectors.joining(",", ",", ",")),
                fence.evictedKeys(),
                fence.streamIsAhead() ? "ahead" : "");
        if (write.json() != null) {
            arguments.addAll(bytes(write.json()));
        }
        return new ScriptCall(
                RedisScript.PROFILE_DRY_RUN,
                List.of(
                        RedisKeys.profileVersion(winner.type(), winner.identity()),
                        RedisKeys.profile(winner.type(), winner.identity()),
                        tieKey(winner)),
                arguments);
    }

    /** As a stream does it. */
    static ScriptCall addNewItem(RedisWrite.OfNewItem write) {
        return newItem(write.item(), write.scene(), "", "add");
    }

    static ScriptCall addNewItem(Mutation.OfProfile item, String scene, long revision) {
        return newItem(item, scene, Long.toString(revision), "add");
    }

    static ScriptCall rescoreNewItem(Mutation.OfProfile item, String scene, long revision) {
        return newItem(item, scene, Long.toString(revision), "rescore");
    }

    /** Only for a limited rule. It may come to {@link WriteOutcome#UNFINISHED} or {@link WriteOutcome#UNINDEXED}. */
    static ScriptCall trimNewItems(String scene, NewItemsRule rule) {
        String set = RedisKeys.newItems(scene);
        return new ScriptCall(RedisScript.TRIM_NEW, List.of(set, NewItemsIndex.keyOf(set)), bytes(rule.maxItems()));
    }

    /** Bytes stay as they are, and anything else becomes its text. */
    public static List<byte[]> bytes(Object... values) {
        List<byte[]> bytes = new ArrayList<>();
        for (Object value : values) {
            bytes.add(value instanceof byte[] raw ? raw : value.toString().getBytes(UTF_8));
        }
        return bytes;
    }

    /** Cuts the work of a script into parts of at most this size, one for each call. */
    public static <T> List<List<T>> inParts(List<T> all, int size) {
        List<List<T>> parts = new ArrayList<>();
        for (int from = 0; from < all.size(); from += size) {
            parts.add(all.subList(from, Math.min(all.size(), from + size)));
        }
        return parts;
    }

    private static ScriptCall newItem(Mutation.OfProfile item, String scene, String revision, String action) {
        String set = RedisKeys.newItems(scene);
        return new ScriptCall(
                RedisScript.NEW_ITEM,
                List.of(
                        RedisKeys.profileVersion(EntityType.ITEM, item.identity()),
                        set,
                        tieKey(item),
                        NewItemsIndex.keyOf(set)),
                bytes(RedisKeys.versionText(item.version()), item.identity(), item.pubTime(), action, revision));
    }
}
