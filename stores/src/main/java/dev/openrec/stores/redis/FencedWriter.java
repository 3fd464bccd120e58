package dev.openrec.stores.redis;

import static dev.openrec.stores.redis.ScriptCall.bytes;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.SetMember;
import dev.openrec.core.serving.Write;
import dev.openrec.core.snapshot.Snapshot;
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
        pipeline.send(ScriptCall.profile(Write.OfProfile.of(winner, scenesLeft), fence.revision()), outcomes);
    }

    public void addNewItem(Mutation.OfProfile item, String scene) {
        pipeline.send(ScriptCall.addNewItem(item, scene, fence.revision()), outcomes);
    }

    /**
     * For a live item that is not among its scene's newest. It is not removed here, since a stream may have made room
     * for it; {@link #trimNewItems} decides that from what the set holds.
     */
    public void rescoreNewItem(Mutation.OfProfile item, String scene) {
        pipeline.send(ScriptCall.rescoreNewItem(item, scene, fence.revision()), uncounted -> {});
    }

    public void trimNewItems(String scene, NewItems rule) {
        Outcome outcome = rule.isLimited() ? Outcome.UNFINISHED : Outcome.WRITTEN;
        while (outcome == Outcome.UNFINISHED) {
            outcome = pipeline.run(ScriptCall.trimNewItems(scene, rule));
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
        Outcome outcome = pipeline.run(new ScriptCall(Script.EVENT_SET, keys, arguments));
        while (outcome == Outcome.WRITTEN && members.hasNext()) {
            outcome =
                    pipeline.run(new ScriptCall(Script.EVENT_SET, keys, setArguments("more", members.next(), members)));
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
        pipeline.send(new ScriptCall(script, keys, arguments), outcomes);
    }

    private List<byte[]> fenceArguments() {
        return bytes(fence.revision(), fence.foreignAfter(), fence.foreignUpTo());
    }

    private static List<byte[]> scoreAndName(SetMember member) {
        return bytes(Objects.toString(member.score(), ""), member.member());
    }
}
