package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.SetMember;
import dev.openrec.core.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * A batch job's writes. Each is one script that first checks whether Redis holds something made from more input, so
 * they are safe beside a live stream, and safe to repeat. Items must be written before {@code new:} sets, and a user's
 * event sets before the user's snapshot.
 */
public final class FencedWriter implements AutoCloseable {
    private static final int MEMBERS_PER_CALL = 500;

    private final ScriptPipeline pipeline;
    private final Fence fence;
    private final Consumer<Outcome> outcomes;

    /** {@code outcomes} is told of each profile, new item, event set and snapshot, by the end of {@link #flush}. */
    public FencedWriter(RedisAddress redis, Fence fence, Consumer<Outcome> outcomes) {
        this.pipeline = new ScriptPipeline(redis);
        this.fence = fence;
        this.outcomes = outcomes;
    }

    /** Sets or deletes a user or item, and takes an item out of the {@code new:} sets of scenes that it has left. */
    public void profile(Message winner, Collection<String> scenesLeft) {
        Mutation mutation = winner.mutation();
        List<String> keys = new ArrayList<>(List.of(
                Keys.profileVersion(mutation.type(), mutation.identity()),
                Keys.profile(mutation.type(), mutation.identity())));
        scenesLeft.forEach(scene -> keys.add(Keys.newItems(scene)));
        List<byte[]> arguments = bytes(Keys.versionText(mutation.version()), mutation.identity());
        if (!mutation.version().deleted()) {
            arguments.addAll(bytes(winner.entityJson()));
        }
        send(Script.PROFILE, keys, arguments);
    }

    public void addNewItem(Mutation.OfProfile item, String scene) {
        pipeline.send(newItem(item, scene, "add", outcomes));
    }

    /**
     * For a live item that is not among its scene's newest. It is not removed here, since a stream may have made room
     * for it; {@link #trimNewItems} decides that from what the set holds.
     */
    public void rescoreNewItem(Mutation.OfProfile item, String scene) {
        pipeline.send(newItem(item, scene, "rescore", uncounted -> {}));
    }

    public void trimNewItems(String scene, NewItems rule) {
        String[] aroundId = Keys.profileVersion(EntityType.ITEM, "\0").split("\0", 2);
        List<byte[]> arguments = bytes(rule.maxItems(), aroundId[0], aroundId[1]);
        Outcome outcome = rule.isLimited() ? Outcome.UNFINISHED : Outcome.WRITTEN;
        while (outcome == Outcome.UNFINISHED) {
            outcome = pipeline.run(Script.TRIM_NEW, List.of(Keys.newItems(scene)), arguments);
        }
    }

    /** Takes all the members, at least one, of one set. A large set takes several calls, each behind the fence. */
    public void eventSet(Iterator<SetMember> members) {
        SetMember first = members.next();
        List<String> keys = List.of(Keys.snapshot(new Entity(EntityKind.USER, first.userId())), first.key());
        List<byte[]> arguments = setArguments("first", first, members);
        if (!members.hasNext()) {
            send(Script.EVENT_SET, keys, arguments);
            return;
        }
        Outcome outcome = pipeline.run(Script.EVENT_SET, keys, arguments);
        while (outcome == Outcome.WRITTEN && members.hasNext()) {
            outcome = pipeline.run(Script.EVENT_SET, keys, setArguments("more", members.next(), members));
        }
        members.forEachRemaining(unwritten -> {});
        outcomes.accept(outcome);
    }

    public void snapshot(Entity entity, byte[] json) {
        List<byte[]> arguments = fenceArguments();
        arguments.add(Snapshot.withRevision(json, fence.revision()));
        send(Script.SNAPSHOT, List.of(Keys.snapshot(entity)), arguments);
    }

    /** Returns once Redis has answered every write. */
    public void flush() {
        pipeline.flush();
    }

    @Override
    public void close() {
        pipeline.close();
    }

    private static ScriptPipeline.Call newItem(
            Mutation.OfProfile item, String scene, String action, Consumer<Outcome> then) {
        return new ScriptPipeline.Call(
                Script.NEW_ITEM,
                List.of(Keys.profileVersion(EntityType.ITEM, item.identity()), Keys.newItems(scene)),
                bytes(Keys.versionText(item.version()), item.identity(), item.pubTime(), action),
                then);
    }

    private List<byte[]> setArguments(String part, SetMember first, Iterator<SetMember> rest) {
        List<byte[]> arguments = fenceArguments();
        arguments.addAll(bytes(part));
        arguments.addAll(scoreAndName(first));
        for (int i = 1; i < MEMBERS_PER_CALL && rest.hasNext(); i++) {
            arguments.addAll(scoreAndName(rest.next()));
        }
        return arguments;
    }

    private void send(Script script, List<String> keys, List<byte[]> arguments) {
        pipeline.send(new ScriptPipeline.Call(script, keys, arguments, outcomes));
    }

    private List<byte[]> fenceArguments() {
        return bytes(fence.revision(), fence.foreignAfter(), fence.foreignUpTo());
    }

    private static List<byte[]> scoreAndName(SetMember member) {
        return bytes(Objects.toString(member.score(), ""), member.member());
    }

    private static List<byte[]> bytes(Object... values) {
        List<byte[]> bytes = new ArrayList<>();
        for (Object value : values) {
            bytes.add(value.toString().getBytes(UTF_8));
        }
        return bytes;
    }
}
