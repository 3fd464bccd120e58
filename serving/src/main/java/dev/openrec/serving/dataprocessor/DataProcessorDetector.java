package dev.openrec.serving.dataprocessor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RevisionFence;
import dev.openrec.history.files.StoredJson;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.RedisScript;
import dev.openrec.serving.redis.ScriptCall;
import dev.openrec.serving.redis.ScriptPipeline;
import dev.openrec.serving.redis.WriteOutcome;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.util.Iterator;
import java.util.List;

/**
 * Tells whether data-processor may be writing to a Redis. It writes event sets apart from snapshots, so nothing says how
 * new a set is, and a quiet job looks like a stopped one. So once one of its snapshots has been seen, Redis remembers
 * that, until openrec's stream writes there or the user says that the job has stopped.
 */
public record DataProcessorDetector(RedisAddress redis, RevisionFence fence) {
    static final String KEY = "openrec:other-job";

    private static final int FORMAT = 1;
    private static final int KEYS_PER_CALL = 100;

    /** When the job was first seen or, if {@code stopped}, said to have stopped. */
    record StoredStatus(int format, long atMillis, boolean stopped) {}

    /** With {@code remember}, a first sighting is noted in Redis. */
    public boolean mayBeWriting(boolean remember) {
        long streamWrote;
        StoredStatus note;
        try (RedisReader reader = new RedisReader(redis)) {
            streamWrote = reader.streamRevision();
            note = StoredJson.readIfKnown(
                            reader.readStrings(List.of(KEY)).get(0).bytes(), StoredStatus.class, FORMAT)
                    .orElse(new StoredStatus(FORMAT, 0, true));
        }
        if (fence.besideStream() && streamWrote > 0) {
            return false;
        }
        if (!note.stopped() && note.atMillis() > streamWrote) {
            return true;
        }
        boolean seen = hasWrittenAfter(Math.max(streamWrote, note.atMillis()) / 1000);
        if (seen && remember) {
            write(false);
        }
        return seen;
    }

    /** Fails if Redis shows otherwise. */
    public void markStopped(boolean remember) {
        if (hasWrittenAfter(fence.foreignAfter())) {
            throw new OpenrecException(
                    "Another job has written to " + redis + " in the last " + RevisionFence.HISTORY_DELAY.toMinutes()
                            + " minutes. Stop it and wait, or leave out --other-job-stopped.");
        }
        if (remember) {
            write(true);
        }
    }

    /** Looks at every user's snapshot, until one is that job's. */
    private boolean hasWrittenAfter(long second) {
        List<byte[]> arguments = ScriptCall.bytes(Long.MAX_VALUE, second, fence.foreignUpTo());
        try (RedisReader reader = new RedisReader(redis);
                ScriptPipeline scripts = new ScriptPipeline(redis, Double.POSITIVE_INFINITY)) {
            for (Iterator<List<String>> pages = reader.scanKeys(RedisKeys.ANY_USER_SNAPSHOT); pages.hasNext(); ) {
                for (List<String> some : ScriptCall.inParts(pages.next(), KEYS_PER_CALL)) {
                    if (scripts.run(new ScriptCall(RedisScript.OTHER_JOB, some, arguments))
                            == WriteOutcome.LEFT_TO_OTHER_JOB) {
                        return true;
                    }
                }
            }
            return false;
        }
    }

    private void write(boolean stopped) {
        byte[] note = StoredJson.write(new StoredStatus(FORMAT, fence.clock() * 1000, stopped));
        redis.call(jedis -> jedis.set(KEY.getBytes(UTF_8), note));
    }
}
