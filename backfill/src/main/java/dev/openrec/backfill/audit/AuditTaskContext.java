package dev.openrec.backfill.audit;

import dev.openrec.backfill.audit.AuditFindings.Counter;
import dev.openrec.backfill.audit.AuditTaskConfig.Action;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.RedisWriter;
import dev.openrec.serving.redis.WriteOutcome;
import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One Spark task's Redis connections and findings. A check first reads a key, and only then asks the fence whether the
 * key may be overwritten. A key counts as faulty only if the fence agrees, so a concurrent write by a live job is
 * reported as newer, never as a mismatch.
 */
final class AuditTaskContext implements Closeable {
    final AuditTaskConfig config;
    final AuditFindings findings = new AuditFindings();
    final RedisReader reader;
    final ExtraKeyExporter exporter;

    private @Nullable RedisWriter writer;
    private @Nullable RedisWriter dryRunWriter;

    AuditTaskContext(AuditTaskConfig config) {
        this.config = config;
        this.reader = new RedisReader(config.redis());
        this.exporter = new ExtraKeyExporter(config.extraFolder(), reader, findings);
    }

    /** Returns a real writer if the task performs the action, and otherwise one that only checks the fence. */
    RedisWriter writerFor(Action action) {
        if (!config.does(action)) {
            return dryRunWriter();
        }
        if (writer == null) {
            writer = RedisWriter.fenced(config.redis(), config.fence(), config.writesPerSecond());
        }
        return writer;
    }

    RedisWriter dryRunWriter() {
        if (dryRunWriter == null) {
            dryRunWriter = RedisWriter.dryRun(config.redis(), config.fence());
        }
        return dryRunWriter;
    }

    /**
     * Records a key that differs from history, given the outcome of its repair. Returns false if the key is only newer.
     */
    boolean recordMismatch(AuditFindings.Example mismatch, WriteOutcome outcome) {
        if (outcome == WriteOutcome.SUPERSEDED) {
            recordNewer(mismatch.kind(), mismatch.key());
            return false;
        }
        findings.add(mismatch);
        if (outcome == WriteOutcome.WRITTEN) {
            findings.repairable.merge(mismatch.kind(), 1L, Long::sum);
            if (config.does(Action.LIST_KEYS_TO_RECHECK) && config.does(Action.REPAIR)) {
                findings.listToRecheck(mismatch.kind(), mismatch.key(), AuditFindings.RecheckReason.REPAIRED);
            }
        }
        return true;
    }

    /**
     * Prepares the repair of a sorted set, and returns the listener for its outcome. A key of another Redis type is
     * faulty however new it is, and a repair deletes it at once.
     */
    Consumer<WriteOutcome> beginSetRepair(AuditFindings.Example mismatch, RedisReader.SortedSetValue stored) {
        if (!stored.wrongType()) {
            return outcome -> recordMismatch(mismatch, outcome);
        }
        writerFor(Action.REPAIR).deleteIfNotSortedSet(mismatch.key());
        findings.add(Counter.WRONG_TYPE, 1);
        // If the fence refuses the members, the key is still repaired: the stream finds it gone and publishes it again.
        return outcome -> recordMismatch(mismatch, outcome == WriteOutcome.SUPERSEDED ? WriteOutcome.WRITTEN : outcome);
    }

    void recordNewer(RedisKeyKind kind, String key) {
        findings.count(kind, KeyVerdict.NEWER);
        if (config.does(Action.LIST_KEYS_TO_RECHECK)) {
            findings.listToRecheck(kind, key, AuditFindings.RecheckReason.NEWER);
        }
    }

    void flush() {
        Stream.of(writer, dryRunWriter).filter(Objects::nonNull).forEach(RedisWriter::flush);
    }

    @Override
    public void close() throws IOException {
        Stream.of(writer, dryRunWriter).filter(Objects::nonNull).forEach(RedisWriter::close);
        reader.close();
        exporter.close();
    }
}
