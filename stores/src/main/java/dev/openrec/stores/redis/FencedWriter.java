package dev.openrec.stores.redis;

import static dev.openrec.stores.redis.ScriptCall.bytes;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.KeyKind;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.SetMember;
import dev.openrec.core.serving.Write;
import dev.openrec.core.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A batch job's writes. Each is one script that first checks whether Redis holds something made from more input, so
 * they are safe beside a live stream, and safe to repeat. Items must be written before {@code new:} sets. Each
 * {@code then} is told the outcome by the end of {@link #flush}.
 */
public final class FencedWriter implements AutoCloseable {
    private static final int MEMBERS_PER_CALL = 500;

    private final ScriptPipeline pipeline;
    private final Fence fence;
    private final boolean rehearsal;

    private FencedWriter(ScriptPipeline pipeline, Fence fence, boolean rehearsal) {
        this.pipeline = pipeline;
        this.fence = fence;
        this.rehearsal = rehearsal;
    }

    /** {@code writesPerSecond} is infinite for no limit. */
    public static FencedWriter writing(RedisAddress redis, Fence fence, double writesPerSecond) {
        return new FencedWriter(new ScriptPipeline(redis, writesPerSecond), fence, false);
    }

    /** Changes nothing, and tells what each write would come to. */
    public static FencedWriter rehearsing(RedisAddress redis, Fence fence) {
        return new FencedWriter(new ScriptPipeline(redis, Double.POSITIVE_INFINITY), fence, true);
    }

    /** Sets or deletes a user or item, and takes an item out of the {@code new:} sets of scenes that it has left. */
    public void profile(Message winner, Collection<String> scenesLeft, Consumer<Outcome> then) {
        pipeline.send(
                rehearsal
                        ? ScriptCall.judgeProfile(winner.mutation(), fence.revision())
                        : ScriptCall.profile(Write.OfProfile.of(winner, scenesLeft), fence.revision()),
                then);
    }

    /** Comes to {@link Outcome#WRITTEN} only once Redis has this version of the item. Not for a rehearsal. */
    public void addNewItem(Mutation.OfProfile item, String scene, Consumer<Outcome> then) {
        change(ScriptCall.addNewItem(item, scene, fence.revision()), then);
    }

    /**
     * For a live item that is not among its scene's newest. It is not removed here, since a stream may have made room
     * for it; {@link #trimNewItems} decides that from what the set holds.
     */
    public void rescoreNewItem(Mutation.OfProfile item, String scene) {
        change(ScriptCall.rescoreNewItem(item, scene, fence.revision()), uncounted -> {});
    }

    public void trimNewItems(String scene, NewItems rule) {
        Outcome outcome = rule.isLimited() && !rehearsal ? Outcome.UNFINISHED : Outcome.WRITTEN;
        while (outcome == Outcome.UNFINISHED) {
            outcome = pipeline.run(ScriptCall.trimNewItems(scene, rule));
        }
    }

    /** Takes members, at least one, of one set. Many take several calls, each behind the fence. */
    public void eventSet(Iterator<SetMember> members, Consumer<Outcome> then) {
        SetMember first = members.next();
        List<String> keys = List.of(Keys.snapshot(new Entity(EntityKind.USER, first.userId())), first.key());
        ScriptCall call = new ScriptCall(Script.EVENT_SET, keys, setArguments("first", first, members));
        if (!members.hasNext() || rehearsal) {
            members.forEachRemaining(unwritten -> {});
            pipeline.send(call, then);
            return;
        }
        Outcome outcome = pipeline.run(call);
        while (outcome == Outcome.WRITTEN && members.hasNext()) {
            outcome =
                    pipeline.run(new ScriptCall(Script.EVENT_SET, keys, setArguments("more", members.next(), members)));
        }
        members.forEachRemaining(unwritten -> {});
        then.accept(outcome);
    }

    /** A rehearsal does not ask for the JSON. */
    public void snapshot(Entity entity, Supplier<byte[]> json, Consumer<Outcome> then) {
        List<byte[]> arguments = ScriptCall.argumentsOf(fence);
        if (!rehearsal) {
            arguments.add(Snapshot.withRevision(json.get(), fence.revision()));
        }
        pipeline.send(new ScriptCall(Script.SNAPSHOT, List.of(Keys.snapshot(entity)), arguments), then);
    }

    /** Deletes whatever is in a sorted set's place. */
    public void clearForSet(String key) {
        if (!rehearsal) {
            pipeline.run(new ScriptCall(Script.CLEAR_FOR_SET, List.of(key), List.of()));
        }
    }

    /** Deletes a snapshot, user, item or event set that history does not name, unless a live job may have written it. */
    public void prune(KeyKind kind, String key, Consumer<Outcome> then) {
        List<String> keys = new ArrayList<>(List.of(key));
        keys.addAll(Keys.guardsOf(kind, key));
        List<byte[]> arguments = ScriptCall.argumentsOf(fence);
        arguments.addAll(bytes(kind.label(), rehearsal ? "rehearse" : "delete"));
        pipeline.send(new ScriptCall(Script.PRUNE, keys, arguments), then);
    }

    /** Takes an item that history does not name out of a {@code new:} set, unless a job has written the item. */
    public void pruneNewItem(String key, String id, Consumer<Outcome> then) {
        pipeline.send(
                new ScriptCall(
                        Script.PRUNE_NEW,
                        List.of(key, Keys.profileVersion(EntityType.ITEM, id)),
                        bytes(id, rehearsal ? "rehearse" : "delete")),
                then);
    }

    /** Returns once Redis has answered every write. */
    public void flush() {
        pipeline.flush();
    }

    @Override
    public void close() {
        pipeline.close();
    }

    private void change(ScriptCall call, Consumer<Outcome> then) {
        if (rehearsal) {
            throw new IllegalStateException("This write cannot be rehearsed");
        }
        pipeline.send(call, then);
    }

    private List<byte[]> setArguments(String part, SetMember first, Iterator<SetMember> rest) {
        List<byte[]> arguments = ScriptCall.argumentsOf(fence);
        arguments.addAll(bytes(part));
        if (!rehearsal) {
            arguments.addAll(scoreAndName(first));
            for (int i = 1; i < MEMBERS_PER_CALL && rest.hasNext(); i++) {
                arguments.addAll(scoreAndName(rest.next()));
            }
        }
        return arguments;
    }

    private static List<byte[]> scoreAndName(SetMember member) {
        return bytes(Objects.toString(member.score(), ""), member.member());
    }
}
