package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.Write;
import java.util.ArrayList;
import java.util.List;

/** A script with its keys and arguments. */
record ScriptCall(Script script, List<String> keys, List<byte[]> arguments) {
    /** Holds the revision at which a stream last wrote a profile that {@link Write.OfProfile#tied} with another. */
    static String tieKey(Mutation profile) {
        return "openrec:tie:" + Keys.profile(profile.type(), profile.identity());
    }

    /** A tie that a stream settled after {@code revision} stays as it is. */
    static ScriptCall profile(Write.OfProfile write, long revision) {
        Mutation winner = write.winner();
        ScriptCall guard = judgeProfile(winner, revision);
        List<String> keys = new ArrayList<>(guard.keys());
        write.scenesLeft().forEach(scene -> keys.add(Keys.newItems(scene)));
        List<byte[]> arguments = guard.arguments();
        if (write.json() != null) {
            arguments.addAll(bytes(write.json()));
        }
        return new ScriptCall(Script.PROFILE, keys, arguments);
    }

    /** Comes to what {@link #profile} would, and changes nothing. */
    static ScriptCall judgeProfile(Mutation winner, long revision) {
        return new ScriptCall(
                Script.JUDGE_PROFILE,
                List.of(
                        Keys.profileVersion(winner.type(), winner.identity()),
                        Keys.profile(winner.type(), winner.identity()),
                        tieKey(winner)),
                bytes(Keys.versionText(winner.version()), winner.identity(), revision));
    }

    static ScriptCall addNewItem(Mutation.OfProfile item, String scene, long revision) {
        return newItem(item, scene, revision, "add");
    }

    static ScriptCall rescoreNewItem(Mutation.OfProfile item, String scene, long revision) {
        return newItem(item, scene, revision, "rescore");
    }

    /** Only for a limited rule. It is to be repeated while it comes to {@link Outcome#UNFINISHED}. */
    static ScriptCall trimNewItems(String scene, NewItems rule) {
        String[] aroundId = Keys.profileVersion(EntityType.ITEM, "\0").split("\0", 2);
        return new ScriptCall(
                Script.TRIM_NEW, List.of(Keys.newItems(scene)), bytes(rule.maxItems(), aroundId[0], aroundId[1]));
    }

    static ScriptCall lists(Write.OfLists write) {
        List<String> keys = new ArrayList<>(List.of(Keys.recommendationKeys(write.userId())));
        List<byte[]> arguments = bytes(write.seconds());
        write.jsonByScene().forEach((scene, json) -> {
            keys.add(Keys.recommendations(write.userId(), scene));
            arguments.add(json);
        });
        return new ScriptCall(Script.LISTS, keys, arguments);
    }

    static List<byte[]> bytes(Object... values) {
        List<byte[]> bytes = new ArrayList<>();
        for (Object value : values) {
            bytes.add(value.toString().getBytes(UTF_8));
        }
        return bytes;
    }

    /** The first arguments of every script that a snapshot guards. */
    static List<byte[]> argumentsOf(Fence fence) {
        return bytes(
                fence.revision(), fence.foreignAfter(), fence.foreignUpTo(), fence.besideOtherJob() ? "beside" : "");
    }

    private static ScriptCall newItem(Mutation.OfProfile item, String scene, long revision, String action) {
        return new ScriptCall(
                Script.NEW_ITEM,
                List.of(Keys.profileVersion(EntityType.ITEM, item.identity()), Keys.newItems(scene), tieKey(item)),
                bytes(Keys.versionText(item.version()), item.identity(), item.pubTime(), action, revision));
    }
}
