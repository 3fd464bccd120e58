package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A script with its keys and arguments. */
record ScriptCall(Script script, List<String> keys, List<byte[]> arguments) {
    private static final int SCENES_PER_CALL = 200;

    /**
     * What decides whether a stored user or item stays, besides its version.
     *
     * @param revision a tie that a stream settled after it stays as it is
     * @param evictedKeys as {@link Evictions#countToCheck} gives it
     * @param streamIsAhead whether a stream has written input that history may lack
     */
    record ProfileFence(long revision, String evictedKeys, boolean streamIsAhead) {
        static final ProfileFence OF_A_STREAM = new ProfileFence(Long.MAX_VALUE, "", false);
    }

    /** Holds the revision at which a stream last wrote a profile that {@link Write.OfProfile#tied} with another. */
    static String tieKey(Mutation profile) {
        return "openrec:tie:" + Keys.profile(profile.type(), profile.identity());
    }

    /** Each call writes the profile, and takes it out of some of the scenes that it has left. There is at least one. */
    static List<ScriptCall> profile(Write.OfProfile write, ProfileFence fence) {
        ScriptCall guard = judgeProfile(write, fence);
        if (write.scenesLeft().isEmpty()) {
            return List.of(new ScriptCall(Script.PROFILE, guard.keys(), guard.arguments()));
        }
        return inParts(List.copyOf(write.scenesLeft()), SCENES_PER_CALL).stream()
                .map(scenes -> {
                    List<String> keys = new ArrayList<>(guard.keys());
                    scenes.stream()
                            .map(Keys::newItems)
                            .forEach(set -> keys.addAll(List.of(set, NewItemsIndex.keyOf(set))));
                    return new ScriptCall(Script.PROFILE, keys, guard.arguments());
                })
                .toList();
    }

    /** Comes to what {@link #profile} would, and changes nothing. */
    static ScriptCall judgeProfile(Write.OfProfile write, ProfileFence fence) {
        Mutation winner = write.winner();
        List<byte[]> arguments = bytes(
                Keys.versionText(winner.version()),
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
                Script.JUDGE_PROFILE,
                List.of(
                        Keys.profileVersion(winner.type(), winner.identity()),
                        Keys.profile(winner.type(), winner.identity()),
                        tieKey(winner)),
                arguments);
    }

    /** As a stream does it. */
    static ScriptCall addNewItem(Write.OfNewItem write) {
        return newItem(write.item(), write.scene(), "", "add");
    }

    static ScriptCall addNewItem(Mutation.OfProfile item, String scene, long revision) {
        return newItem(item, scene, Long.toString(revision), "add");
    }

    static ScriptCall rescoreNewItem(Mutation.OfProfile item, String scene, long revision) {
        return newItem(item, scene, Long.toString(revision), "rescore");
    }

    /** Only for a limited rule. It may come to {@link Outcome#UNFINISHED} or {@link Outcome#UNINDEXED}. */
    static ScriptCall trimNewItems(String scene, NewItems rule) {
        String set = Keys.newItems(scene);
        return new ScriptCall(Script.TRIM_NEW, List.of(set, NewItemsIndex.keyOf(set)), bytes(rule.maxItems()));
    }

    /** Bytes stay as they are, and anything else becomes its text. */
    static List<byte[]> bytes(Object... values) {
        List<byte[]> bytes = new ArrayList<>();
        for (Object value : values) {
            bytes.add(value instanceof byte[] raw ? raw : value.toString().getBytes(UTF_8));
        }
        return bytes;
    }

    /** Cuts the work of a script into parts of at most this size, one for each call. */
    static <T> List<List<T>> inParts(List<T> all, int size) {
        List<List<T>> parts = new ArrayList<>();
        for (int from = 0; from < all.size(); from += size) {
            parts.add(all.subList(from, Math.min(all.size(), from + size)));
        }
        return parts;
    }

    private static ScriptCall newItem(Mutation.OfProfile item, String scene, String revision, String action) {
        String set = Keys.newItems(scene);
        return new ScriptCall(
                Script.NEW_ITEM,
                List.of(
                        Keys.profileVersion(EntityType.ITEM, item.identity()),
                        set,
                        tieKey(item),
                        NewItemsIndex.keyOf(set)),
                bytes(Keys.versionText(item.version()), item.identity(), item.pubTime(), action, revision));
    }
}
