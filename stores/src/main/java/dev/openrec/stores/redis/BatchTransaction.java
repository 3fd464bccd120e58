package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OutageException;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.Write;
import dev.openrec.core.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisException;

/** A stream's batch as one transaction, which Redis runs only if the keys that guard it are as they were just read. */
record BatchTransaction(RedisAddress redis, Link link, byte[][] guards) {
    /** Short, since a pause costs little and is told to the user. */
    static final int REPLY_TIMEOUT_MILLIS = 15_000;

    /**
     * Returns false if {@code mayRun} has said no to the guards' values. {@code onRun} is called each time that Redis
     * has run the transaction, since a script may have more to do in another.
     */
    boolean run(List<Write> writes, long revision, Step last, Predicate<List<byte[]>> mayRun, Runnable onRun) {
        List<Step> steps = new ArrayList<>();
        Set<Script> sent = EnumSet.noneOf(Script.class);
        MemberSteps members = new MemberSteps();
        for (Write write : writes) {
            if (write instanceof Write.OfMember member) {
                members.add(member);
            } else {
                steps.addAll(stepsFor(write, revision, sent));
            }
        }
        steps.addAll(members.steps());
        steps.add(last);
        for (List<Step> left = steps; !left.isEmpty(); ) {
            link.call(jedis -> jedis.sendCommand(Protocol.Command.WATCH, guards));
            if (!mayRun.test(readGuards())) {
                link.call(Jedis::unwatch);
                return false;
            }
            Optional<List<Step>> unfinished = transact(left);
            if (unfinished.isPresent()) {
                left = unfinished.get();
                onRun.run();
            }
        }
        return true;
    }

    /** Null for a key that is absent. */
    List<byte[]> readGuards() {
        return link.call(jedis -> jedis.mget(guards));
    }

    OutageException changed() {
        return new OutageException(
                "Redis at " + redis + " no longer holds what was written: it was flushed, restored or taken over");
    }

    /** Returns the steps that have more to do; empty if a watched key has changed, and nothing was done. */
    private Optional<List<Step>> transact(List<Step> steps) {
        // Jedis's own transactions drop the reason why a command was not queued, such as a lack of memory.
        List<Object> queued = link.call(jedis -> {
            Pipeline pipeline = jedis.pipelined();
            pipeline.sendCommand(Protocol.Command.MULTI, new byte[0][]);
            steps.forEach(step -> step.addTo(pipeline));
            pipeline.sendCommand(Protocol.Command.EXEC, new byte[0][]);
            return pipeline.syncAndReturnAll();
        });
        for (Object reply : queued) {
            if (reply instanceof JedisException refusal) {
                throw Failures.of(redis, refusal);
            }
        }
        if (!(queued.get(queued.size() - 1) instanceof List<?> replies)) {
            return Optional.empty();
        }
        List<Step> unfinished = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            if (replies.get(i) instanceof JedisException refusal) {
                throw new OutageException(Failures.refusal(redis, steps.get(i).keys(), refusal));
            }
            if (replies.get(i) instanceof byte[] reply
                    && Outcome.UNFINISHED.name().equals(new String(reply, UTF_8))) {
                unfinished.add(steps.get(i));
            }
        }
        return Optional.of(unfinished);
    }

    private static List<Step> stepsFor(Write write, long revision, Set<Script> sent) {
        if (write instanceof Write.OfSnapshot snapshot) {
            return List.of(
                    Step.set(Keys.snapshot(snapshot.entity()), Snapshot.withRevision(snapshot.json(), revision)));
        } else if (write instanceof Write.OfProfile profile) {
            Step set = Step.calling(ScriptCall.profile(profile, Long.MAX_VALUE), sent);
            return profile.tied()
                    ? List.of(
                            set,
                            Step.set(
                                    ScriptCall.tieKey(profile.winner()),
                                    Long.toString(revision).getBytes(UTF_8)))
                    : List.of(set);
        } else if (write instanceof Write.OfLists lists) {
            return List.of(Step.calling(ScriptCall.lists(lists), sent));
        } else if (write instanceof Write.OfNewItem newItem) {
            return List.of(Step.calling(ScriptCall.addNewItem(newItem.item(), newItem.scene(), Long.MAX_VALUE), sent));
        }
        Write.OfTrim trim = (Write.OfTrim) write;
        return trim.rule().isLimited()
                // With its source, since it may have to be sent again on its own.
                ? List.of(
                        Step.calling(ScriptCall.trimNewItems(trim.scene(), trim.rule()), EnumSet.noneOf(Script.class)))
                : List.of();
    }
}
