package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OutageException;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.serving.redis.connection.RedisAddress;
import dev.openrec.serving.redis.connection.RedisConnection;
import dev.openrec.serving.redis.connection.RedisErrors;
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
record BatchTransaction(
        RedisAddress redis, RedisConnection link, StreamTransactionGuard guards, RedisEvictionMonitor evictions) {
    /** Short, since a pause costs little and is told to the user. */
    static final int REPLY_TIMEOUT_MILLIS = 15_000;

    /** The guard that a batch sets after its writes, and its new value. */
    record Last(String key, byte[] value) {}

    /**
     * Returns false if {@code mayRun} has said no to the guards' values. {@code onLast} is called once Redis has taken
     * {@code last}; a script may have more to do after that.
     */
    boolean run(
            List<RedisWrite> writes, long revision, Last last, Predicate<Map<String, byte[]>> mayRun, Runnable onLast) {
        Deque<RedisCommand> left = stepsFor(writes, revision);
        RedisCommand lastStep = RedisCommand.set(last.key(), last.value());
        left.add(lastStep);
        while (!left.isEmpty()) {
            List<RedisCommand> steps = takeSome(left);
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
            if (evictions.canEvict()) {
                guards.checkEvictions();
            }
        }
        return true;
    }

    private List<RedisCommand> takeSome(Deque<RedisCommand> left) {
        List<RedisCommand> steps = new ArrayList<>();
        long most = evictions.maxTransactionBytes();
        for (long bytes = 0; bytes <= most && !left.isEmpty(); ) {
            RedisCommand command = left.remove();
            steps.add(command);
            bytes += most == Long.MAX_VALUE ? 0 : command.queuedBytes();
        }
        return steps;
    }

    /** Returns a reply for each step; empty if a watched key has changed, and nothing was done. */
    private Optional<List<?>> transact(List<RedisCommand> steps) {
        // Jedis's own transactions drop the reason why a command was not queued, such as a lack of memory.
        List<Object> queued = link.call(jedis -> {
            Pipeline pipeline = jedis.pipelined();
            pipeline.sendCommand(Protocol.Command.MULTI, new byte[0][]);
            RedisCommand.addAll(steps, pipeline);
            pipeline.sendCommand(Protocol.Command.EXEC, new byte[0][]);
            return pipeline.syncAndReturnAll();
        });
        for (Object reply : queued) {
            if (reply instanceof JedisException refusal) {
                throw RedisErrors.translate(redis, refusal);
            }
        }
        return queued.get(queued.size() - 1) instanceof List<?> replies ? Optional.of(replies) : Optional.empty();
    }

    /** Lists the sets that have the wrong type, fails on any other refusal, and returns the steps that have more to do. */
    private List<RedisCommand> followUp(List<RedisCommand> steps, List<?> replies) {
        List<RedisCommand> unfinished = new ArrayList<>();
        Map<String, String> refusalsBySet = new HashMap<>();
        for (int i = 0; i < steps.size(); i++) {
            RedisCommand command = steps.get(i);
            if (replies.get(i) instanceof JedisException refusal) {
                String refused = RedisErrors.describeRefusedWrite(redis, command.keys(), refusal);
                refusalsBySet.put(
                        WrongTypeKeyRegistry.suspectedKey(command.keys(), refusal)
                                .orElseThrow(() -> new OutageException(refused)),
                        refused);
            } else if (command.script() == RedisScript.TRIM_NEW) {
                WriteOutcome outcome = WriteOutcome.valueOf(new String((byte[]) replies.get(i), UTF_8));
                if (outcome == WriteOutcome.UNINDEXED) {
                    NewItemsIndex.rebuild(link, command.keys().get(0));
                }
                if (outcome != WriteOutcome.WRITTEN) {
                    unfinished.add(command);
                }
            }
        }
        Set<String> wrongType = WrongTypeKeyRegistry.findWrongType(refusalsBySet.keySet(), link);
        new WrongTypeKeyRegistry(redis, link).add(wrongType);
        refusalsBySet.forEach((set, refused) -> {
            if (!wrongType.contains(set)) {
                throw new OutageException(refused);
            }
        });
        return unfinished;
    }

    private Deque<RedisCommand> stepsFor(List<RedisWrite> writes, long revision) {
        Deque<RedisCommand> steps = new ArrayDeque<>();
        MemberSteps members = new MemberSteps();
        List<RedisWrite.OfLists> lists = new ArrayList<>();
        for (RedisWrite write : writes) {
            if (write instanceof RedisWrite.OfMember member) {
                members.add(member);
            } else if (write instanceof RedisWrite.OfSnapshot snapshot) {
                steps.add(RedisCommand.set(
                        RedisKeys.snapshot(snapshot.entity()), Snapshot.withRevision(snapshot.json(), revision)));
            } else if (write instanceof RedisWrite.OfProfile profile) {
                ScriptCall.profile(profile, ScriptCall.ProfileFence.OF_A_STREAM)
                        .forEach(call -> steps.add(RedisCommand.calling(call)));
                if (profile.tied()) {
                    steps.add(RedisCommand.of(Protocol.Command.SET, ScriptCall.tieKey(profile.winner()), revision));
                }
            } else if (write instanceof RedisWrite.OfLists ofUser) {
                lists.add(ofUser);
            } else if (write instanceof RedisWrite.OfNewItem newItem) {
                steps.add(RedisCommand.calling(ScriptCall.addNewItem(newItem)));
            } else if (write instanceof RedisWrite.OfTrim trim && trim.rule().isLimited()) {
                steps.add(RedisCommand.calling(ScriptCall.trimNewItems(trim.scene(), trim.rule())));
            }
        }
        steps.addAll(members.steps());
        steps.addAll(KeyGroupCommands.of(lists, link));
        return steps;
    }
}
