package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.Write;
import java.util.ArrayList;
import java.util.List;

/** A script with its keys and arguments. */
record ScriptCall(Script script, List<String> keys, List<byte[]> arguments) {
    static ScriptCall profile(Write.OfProfile write) {
        Mutation winner = write.winner();
        List<String> keys = new ArrayList<>(List.of(
                Keys.profileVersion(winner.type(), winner.identity()), Keys.profile(winner.type(), winner.identity())));
        write.scenesLeft().forEach(scene -> keys.add(Keys.newItems(scene)));
        List<byte[]> arguments = bytes(Keys.versionText(winner.version()), winner.identity());
        if (write.json() != null) {
            arguments.addAll(bytes(write.json()));
        }
        return new ScriptCall(Script.PROFILE, keys, arguments);
    }

    static ScriptCall addNewItem(Mutation.OfProfile item, String scene) {
        return newItem(item, scene, "add");
    }

    static ScriptCall rescoreNewItem(Mutation.OfProfile item, String scene) {
        return newItem(item, scene, "rescore");
    }

    /** Only for a limited rule. It is to be repeated while it comes to {@link Outcome#UNFINISHED}. */
    static ScriptCall trimNewItems(String scene, NewItems rule) {
        String[] aroundId = Keys.profileVersion(EntityType.ITEM, "\0").split("\0", 2);
        return new ScriptCall(
                Script.TRIM_NEW, List.of(Keys.newItems(scene)), bytes(rule.maxItems(), aroundId[0], aroundId[1]));
    }

    static List<byte[]> bytes(Object... values) {
        List<byte[]> bytes = new ArrayList<>();
        for (Object value : values) {
            bytes.add(value.toString().getBytes(UTF_8));
        }
        return bytes;
    }

    List<byte[]> keyBytes() {
        return bytes(keys.toArray());
    }

    private static ScriptCall newItem(Mutation.OfProfile item, String scene, String action) {
        return new ScriptCall(
                Script.NEW_ITEM,
                List.of(Keys.profileVersion(EntityType.ITEM, item.identity()), Keys.newItems(scene)),
                bytes(Keys.versionText(item.version()), item.identity(), item.pubTime(), action));
    }
}
