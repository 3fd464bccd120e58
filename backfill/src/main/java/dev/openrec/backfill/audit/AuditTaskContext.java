package dev.openrec.backfill.audit;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.history.files.FileLocation;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.RedisWriter;
import dev.openrec.serving.redis.WriteOutcome;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One task's connections and findings. A key is always read first and judged afterwards: it is at fault only if the
 * fence would let it be written, so whatever a live job does in between shows as newer, never as a mismatch.
 */
final class AuditTaskContext implements Closeable {
    final AuditTaskConfig config;
    final AuditFindings findings = new AuditFindings();
    final RedisReader reader;

    private @Nullable RedisWriter writer;
    private @Nullable RedisWriter dryRunWriter;
    private @Nullable OutputStream extraMessages;

    AuditTaskContext(AuditTaskConfig config) {
        this.config = config;
        this.reader = new RedisReader(config.redis());
    }

    AsOf now() {
        return new AsOf.Now(config.fence().clock());
    }

    /** Changes nothing. */
    RedisWriter dryRunWriter() {
        if (dryRunWriter == null) {
            dryRunWriter = RedisWriter.dryRun(config.redis(), config.fence());
        }
        return dryRunWriter;
    }

    RedisWriter repairWriter() {
        return config.repairs() ? writer() : dryRunWriter();
    }

    RedisWriter pruneWriter() {
        return config.prunes() ? writer() : dryRunWriter();
    }

    /** Writes the snapshot. If the task does not repair, it only checks the fence, and the snapshot is never computed. */
    void repairSnapshot(Entity entity, Supplier<Snapshot> snapshot, Consumer<WriteOutcome> onOutcome) {
        byte[] json = config.repairs() ? snapshot.get().json() : new byte[0];
        repairWriter().write(new RedisWrite.OfSnapshot(entity, json, false), onOutcome);
    }

    /** Takes the outcome of the repair of a key that is not as history says. */
    Consumer<WriteOutcome> onRepairOutcome(AuditFindings.Example example, Runnable ifAtFault) {
        return outcome -> {
            if (outcome == WriteOutcome.SUPERSEDED) {
                countNewer(example.kind(), example.key());
                return;
            }
            findings.add(example);
            ifAtFault.run();
            if (outcome == WriteOutcome.WRITTEN) {
                findings.repairable.merge(example.kind(), 1L, Long::sum);
                if (config.listsKeysToRecheck() && config.repairs()) {
                    findings.listToRecheck(example.kind(), example.key(), RecheckReason.REPAIRED);
                }
            }
        };
    }

    /** For a set that is not as history says. One of another type is at fault however new it is, and is cleared at once. */
    Consumer<WriteOutcome> onSetRepairOutcome(AuditFindings.Example example, RedisReader.SortedSetValue stored) {
        Consumer<WriteOutcome> fault = onRepairOutcome(example, () -> {});
        if (!stored.wrongType()) {
            return fault;
        }
        repairWriter().deleteIfNotSortedSet(example.key());
        findings.wrongType++;
        // Where the fence holds our members back, the stream finds the key gone and publishes it again.
        return outcome -> fault.accept(outcome == WriteOutcome.SUPERSEDED ? WriteOutcome.WRITTEN : outcome);
    }

    void countNewer(RedisKeyKind kind, String key) {
        findings.count(kind, KeyVerdict.NEWER);
        if (config.listsKeysToRecheck()) {
            findings.listToRecheck(kind, key, RecheckReason.NEWER);
        }
    }

    boolean savesExtra() {
        return config.extraFolder() != null;
    }

    void saveExtra(Optional<byte[]> message) {
        if (message.isEmpty()) {
            findings.unsaved++;
            return;
        }
        try {
            if (extraMessages == null) {
                FileLocation file = requireNonNull(config.extraFolder())
                        .resolve(UUID.randomUUID().toString());
                findings.extraFiles.add(file);
                extraMessages = new BufferedOutputStream(file.create());
            }
            extraMessages.write(message.get());
            extraMessages.write('\n');
            findings.saved++;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void flush() {
        Stream.of(writer, dryRunWriter).filter(Objects::nonNull).forEach(RedisWriter::flush);
    }

    AuditFindings finish() {
        flush();
        return findings;
    }

    @Override
    public void close() throws IOException {
        Stream.of(writer, dryRunWriter).filter(Objects::nonNull).forEach(RedisWriter::close);
        reader.close();
        if (extraMessages != null) {
            extraMessages.close();
        }
    }

    private RedisWriter writer() {
        if (writer == null) {
            writer = RedisWriter.fenced(config.redis(), config.fence(), config.writesPerSecond());
        }
        return writer;
    }
}
