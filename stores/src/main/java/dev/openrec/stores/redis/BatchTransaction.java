package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OutageException;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.Write;
import dev.openrec.core.snapshot.Snapshot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisException;

/**
 * A stream's batch as one transaction, which Redis runs only if the keys that guard it are as they were just read. A
 * small Redis that can evict gets the batch in several, since one would push out most of its keys.
 */
record BatchTransaction(RedisAddress redis, Link link, Guards guards, Evictions evictions) {
    /** Short, since a pause costs little and is told to the user. */
    static final int REPLY_TIMEOUT_MILLIS = 15_000;

    /** The guard that a batch sets after its writes, and its new value. */
    record Last(String key, byte[] value) {}

    /**
     * Returns false if {@code mayRun} has said no to the guards' values. {@code onLast} is called once Redis has taken
     * {@code last}; a script may have more to do after that.
     */
    boolean run(List<Write> writes, long revision, Last last, Predicate<Map<String, byte[]>> mayRun, Runnable onLast) {
        Deque<Step> left = stepsFor(writes, revision);
        Step lastStep = Step.set(last.key(), last.value());
        left.add(lastStep);
        while (!left.isEmpty()) {
            List<Step> steps = takeSome(left);
            Optional<List<?>> replies;
            do {
                guards.watch();
                if (!mayRun.test(guards.read())) {
                    link.call(Jedis::unwatch);
                    return false;
                }
                replies = transact(steps);
            } while (replies.isEmpty());
            if (steps.get(steps.size() - 1).equals(lastStep)) {
                guards.noteWritten(last.key(), last.value());
                onLast.run();
            }
            followUp(steps, replies.get()).forEach(left::addFirst);
            if (evictions.arePossible()) {
                guards.checkEvictions();
            }
        }
        return true;
    }

    private List<Step> takeSome(Deque<Step> left) {
        List<Step> steps = new ArrayList<>();
        long most = evictions.mostTransactionBytes();
        for (long bytes = 0; bytes <= most && !left.isEmpty(); ) {
            Step step = left.remove();
            steps.add(step);
            bytes += most == Long.MAX_VALUE ? 0 : step.queuedBytes();
        }
        return steps;
    }

    /** Returns a reply for each step; empty if a watched key has changed, and nothing was done. */
    private Optional<List<?>> transact(List<Step> steps) {
        // Jedis's own transactions drop the reason why a command was not queued, such as a lack of memory.
        List<Object> queued = link.call(jedis -> {
            Pipeline pipeline = jedis.pipelined();
            pipeline.sendCommand(Protocol.Command.MULTI, new byte[0][]);
            Step.addAll(steps, pipeline);
            pipeline.sendCommand(Protocol.Command.EXEC, new byte[0][]);
            return pipeline.syncAndReturnAll();
        });
        for (Object reply : queued) {
            if (reply instanceof JedisException refusal) {
                throw Failures.of(redis, refusal);
            }
        }
        return queued.get(queued.size() - 1) instanceof List<?> replies ? Optional.of(replies) : Optional.empty();
    }

    /** Lists the sets that have the wrong type, fails on any other refusal, and returns the steps that have more to do. */
    private List<Step> followUp(List<Step> steps, List<?> replies) {
        List<Step> unfinished = new ArrayList<>();
        Map<String, String> refusalsBySet = new HashMap<>();
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            if (replies.get(i) instanceof JedisException refusal) {
                String refused = Failures.refusal(redis, step.keys(), refusal);
                refusalsBySet.put(
                        WrongTypeKeys.suspect(step.keys(), refusal).orElseThrow(() -> new OutageException(refused)),
                        refused);
            } else if (step.script() == Script.TRIM_NEW) {
                Outcome outcome = Outcome.valueOf(new String((byte[]) replies.get(i), UTF_8));
                if (outcome == Outcome.UNINDEXED) {
                    NewItemsIndex.complete(link, step.keys().get(0));
                }
                if (outcome != Outcome.WRITTEN) {
                    unfinished.add(step);
                }
            }
        }
        Set<String> wrongType = WrongTypeKeys.among(refusalsBySet.keySet(), link);
        new WrongTypeKeys(redis, link).add(wrongType);
        refusalsBySet.forEach((set, refused) -> {
            if (!wrongType.contains(set)) {
                throw new OutageException(refused);
            }
        });
        return unfinished;
    }

    private Deque<Step> stepsFor(List<Write> writes, long revision) {
        Deque<Step> steps = new ArrayDeque<>();
        MemberSteps members = new MemberSteps();
        List<Write.OfLists> lists = new ArrayList<>();
        for (Write write : writes) {
            if (write instanceof Write.OfMember member) {
                members.add(member);
            } else if (write instanceof Write.OfSnapshot snapshot) {
                steps.add(Step.set(Keys.snapshot(snapshot.entity()), Snapshot.withRevision(snapshot.json(), revision)));
            } else if (write instanceof Write.OfProfile profile) {
                ScriptCall.profile(profile, ScriptCall.ProfileFence.OF_A_STREAM)
                        .forEach(call -> steps.add(Step.calling(call)));
                if (profile.tied()) {
                    steps.add(Step.of(Protocol.Command.SET, ScriptCall.tieKey(profile.winner()), revision));
                }
            } else if (write instanceof Write.OfLists ofUser) {
                lists.add(ofUser);
            } else if (write instanceof Write.OfNewItem newItem) {
                steps.add(Step.calling(ScriptCall.addNewItem(newItem)));
            } else if (write instanceof Write.OfTrim trim && trim.rule().isLimited()) {
                steps.add(Step.calling(ScriptCall.trimNewItems(trim.scene(), trim.rule())));
            }
        }
        steps.addAll(members.steps());
        steps.addAll(ListSteps.of(lists, link));
        return steps;
    }
}
