package dev.openrec.backfill.audit;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.AsOf;
import dev.openrec.core.serving.KeyKind;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.redis.FencedWriter;
import dev.openrec.stores.redis.Outcome;
import dev.openrec.stores.redis.RedisReader;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One task's connections and findings. A key is always read first and judged afterwards: it is at fault only if the
 * fence would let it be written, so whatever a live job does in between shows as newer, never as a mismatch.
 */
final class Desk implements Closeable {
    final Audit audit;
    final Findings findings = new Findings();
    final RedisReader reader;

    private @Nullable FencedWriter writer;
    private @Nullable FencedWriter rehearser;
    private @Nullable OutputStream extra;

    Desk(Audit audit) {
        this.audit = audit;
        this.reader = new RedisReader(audit.redis());
    }

    AsOf now() {
        return new AsOf.Now(audit.fence().clock());
    }

    /** Changes nothing. */
    FencedWriter judge() {
        if (rehearser == null) {
            rehearser = FencedWriter.rehearsing(audit.redis(), audit.fence());
        }
        return rehearser;
    }

    FencedWriter repairer() {
        return audit.repairs() ? writer() : judge();
    }

    FencedWriter pruner() {
        return audit.prunes() ? writer() : judge();
    }

    /** Takes the outcome of the repair of a key that is not as history says. */
    Consumer<Outcome> fault(Findings.Example example, Runnable ifAtFault) {
        return outcome -> {
            if (outcome == Outcome.SUPERSEDED) {
                countNewer(example.kind(), example.key());
                return;
            }
            findings.add(example);
            ifAtFault.run();
            if (outcome == Outcome.WRITTEN) {
                findings.repairable.merge(example.kind(), 1L, Long::sum);
                if (audit.rechecks() && audit.repairs()) {
                    findings.listToRecheck(example.kind(), example.key(), Recheck.REPAIRED);
                }
            }
        };
    }

    /** For a set that is not as history says. One of another type is at fault however new it is, and is cleared at once. */
    Consumer<Outcome> faultInSet(Findings.Example example, RedisReader.Members stored) {
        Consumer<Outcome> fault = fault(example, () -> {});
        if (!stored.wrongType()) {
            return fault;
        }
        repairer().clearForSet(example.key());
        findings.wrongType++;
        // Where the fence holds our members back, the stream finds the key gone and publishes it again.
        return outcome -> fault.accept(outcome == Outcome.SUPERSEDED ? Outcome.WRITTEN : outcome);
    }

    void countNewer(KeyKind kind, String key) {
        findings.count(kind, Verdict.NEWER);
        if (audit.rechecks()) {
            findings.listToRecheck(kind, key, Recheck.NEWER);
        }
    }

    boolean savesExtra() {
        return audit.extraFolder() != null;
    }

    void saveExtra(Optional<byte[]> message) {
        if (message.isEmpty()) {
            findings.unsaved++;
            return;
        }
        try {
            if (extra == null) {
                Location file = requireNonNull(audit.extraFolder())
                        .resolve(UUID.randomUUID().toString());
                findings.extraFiles.add(file);
                extra = new BufferedOutputStream(file.create());
            }
            extra.write(message.get());
            extra.write('\n');
            findings.saved++;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void flush() {
        Stream.of(writer, rehearser).filter(Objects::nonNull).forEach(FencedWriter::flush);
    }

    Findings finish() {
        flush();
        return findings;
    }

    @Override
    public void close() throws IOException {
        Stream.of(writer, rehearser).filter(Objects::nonNull).forEach(FencedWriter::close);
        reader.close();
        if (extra != null) {
            extra.close();
        }
    }

    private FencedWriter writer() {
        if (writer == null) {
            writer = FencedWriter.writing(audit.redis(), audit.fence(), audit.writesPerSecond());
        }
        return writer;
    }
}
