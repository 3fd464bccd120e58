package dev.openrec.history.folder;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.StoredJson;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One job's turn in a data folder, and an empty folder to stage its output in. A turn clears what a killed one left. */
public final class JobWorkspace implements Closeable {
    private static final String STREAM = "stream";

    /** Jobs of one kind take turns. Different kinds run side by side, and beside a stream. */
    public enum JobKind {
        IMPORT,
        BATCH,
        TRAINING_SET,
        EXPORT,
        /** Only the writing of a build to the stores. */
        RECALL;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private final DataFolder data;
    private final @Nullable JobLease lease;
    private final FileLocation staging;
    private @Nullable FileLocation scratch;

    private JobWorkspace(DataFolder data, @Nullable JobLease lease, FileLocation staging) {
        this.data = data;
        this.lease = lease;
        this.staging = staging;
    }

    private static JobWorkspace cleared(DataFolder data, JobLease lease, FileLocation folder) throws IOException {
        try {
            folder.deleteRecursively();
        } catch (IOException e) {
            lease.close();
            throw e;
        }
        // The name is new each time, because a process that has lost its lease may still be writing to its old folder.
        return new JobWorkspace(data, lease, folder.resolve(UUID.randomUUID().toString()));
    }

    /** If another process has the turn, {@code whenBusy} is told which. It throws to give up, or returns to wait. */
    public static JobWorkspace open(DataFolder data, JobKind job, Consumer<String> whenBusy, ProgressListener progress)
            throws IOException {
        String name = job.toString();
        JobLease lease = data.root().isLocal()
                ? JobLease.acquireWithFileLock(
                        data.work().resolve(name + ".lock"), leases(data, name), whenBusy, progress)
                : JobLease.acquire(leases(data, name), "", whenBusy, progress);
        return cleared(data, lease, data.work().resolve(name));
    }

    /** Waits for any other job of its kind, and says so. */
    public static JobWorkspace openWhenFree(DataFolder data, JobKind job, ProgressListener progress)
            throws IOException {
        return open(data, job, holder -> progress.note("Waiting for another " + job + " (" + holder + ")."), progress);
    }

    /** What a batch job does when another has the turn. */
    public static Consumer<String> whenBatchJobRuns(DataFolder data, boolean waitForTurn, ProgressListener progress) {
        return holder -> {
            String busy = "Another rebuild, backfill, verify, recall job or compaction is running on " + data.root()
                    + " (" + holder + ").";
            if (!waitForTurn) {
                throw new OpenrecException(busy + " Add --wait to queue behind it.");
            }
            progress.note(busy + " Waiting for it.");
        };
    }

    /** A stream's turn is always a lease. {@code seat} names its state folder, which it must have locked. */
    public static JobWorkspace openForStream(
            DataFolder data, String holderId, Consumer<String> whenBusy, ProgressListener progress) throws IOException {
        JobLease lease = JobLease.acquire(leases(data, STREAM), holderId, whenBusy, progress);
        return cleared(data, lease, data.work().resolve(STREAM));
    }

    /**
     * Where a stream's tasks, in any process, stage files for the holder of its lease to publish. It is no turn, and the next
     * holder clears it. {@code run} tells one stream's tasks from another's.
     */
    public static JobWorkspace ofStreamTasks(DataFolder data, String run) {
        return new JobWorkspace(data, null, data.work().resolve(STREAM).resolve(run));
    }

    public static Optional<JobLease.Claim> streamLeaseIn(DataFolder data) throws IOException {
        return JobLease.claimIn(leases(data, STREAM));
    }

    public static Optional<JobLease.Claim> liveStreamLeaseIn(DataFolder data, Instant now) throws IOException {
        return streamLeaseIn(data).filter(claim -> claim.looksAliveAt(now));
    }

    public DataFolder data() {
        return data;
    }

    /** Fails if another process has taken the turn over. */
    public void checkLeaseHeld() throws IOException {
        if (lease != null) {
            lease.checkHeld();
        }
    }

    /** On the data folder's file system, so that what is staged can be renamed into place. */
    public FileLocation staging() {
        return staging;
    }

    /** On a local disk, for sorts that spill. */
    public FileLocation scratch() throws IOException {
        if (scratch == null) {
            scratch = staging.isLocal()
                    ? staging
                    : FileLocation.of(Files.createTempDirectory("openrec-").toFile());
        }
        return scratch;
    }

    /** Replaces a small document in one rename, and returns once that is durable. */
    public void replaceDocument(FileLocation target, Object document) throws IOException {
        replaceBytes(target, StoredJson.write(document));
    }

    void replaceBytes(FileLocation target, byte[] content) throws IOException {
        FileLocation staged = staging.resolve(target.name());
        staged.write(content);
        staged.sync();
        checkLeaseHeld();
        staged.moveReplacing(target);
        target.parent().sync();
    }

    @Override
    public void close() throws IOException {
        try (lease) {
            if (scratch != null) {
                scratch.deleteRecursively();
            }
            staging.deleteRecursively();
        }
    }

    private static FileLocation leases(DataFolder data, String job) {
        return data.work().resolve(job + ".lease");
    }
}
