package dev.openrec.stores.folder;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One job's turn in a data folder, and an empty folder to stage its output in. A turn clears what a killed one left. */
public final class Workspace implements Closeable {
    private static final String STREAM = "stream";

    /** Jobs of one kind take turns. Different kinds run side by side, and beside a stream. */
    public enum Job {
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
    private final Turn turn;
    private final Location staging;
    private @Nullable Location scratch;

    private Workspace(DataFolder data, Location staging) {
        this.data = data;
        this.turn = new Turn() {
            @Override
            public void check() {}

            @Override
            public void close() {}
        };
        this.staging = staging;
    }

    private Workspace(DataFolder data, Turn turn, Location folder) throws IOException {
        this.data = data;
        this.turn = turn;
        // A process that has lost its lease may still be using the last holder's folder.
        this.staging = folder.resolve(UUID.randomUUID().toString());
        try {
            folder.deleteAll();
        } catch (IOException e) {
            turn.close();
            throw e;
        }
    }

    /** If another process has the turn, {@code whenBusy} is told which. It throws to give up, or returns to wait. */
    public static Workspace open(DataFolder data, Job job, Consumer<String> whenBusy, Progress progress)
            throws IOException {
        String name = job.toString();
        Turn turn = data.root().isLocal()
                ? LockTurn.take(data.work().resolve(name + ".lock"), leases(data, name), whenBusy, progress)
                : Lease.take(leases(data, name), "", whenBusy, progress);
        return new Workspace(data, turn, data.work().resolve(name));
    }

    /** Waits for any other job of its kind, and says so. */
    public static Workspace await(DataFolder data, Job job, Progress progress) throws IOException {
        return open(data, job, holder -> progress.note("Waiting for another " + job + " (" + holder + ")."), progress);
    }

    /** What a batch job does when another has the turn. */
    public static Consumer<String> batchQueue(DataFolder data, boolean waitForTurn, Progress progress) {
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
    public static Workspace openForStream(DataFolder data, String seat, Consumer<String> whenBusy, Progress progress)
            throws IOException {
        return new Workspace(
                data,
                Lease.take(leases(data, STREAM), seat, whenBusy, progress),
                data.work().resolve(STREAM));
    }

    /**
     * Where a stream's tasks, in any process, stage files for the holder of its lease to publish. It is no turn, and the next
     * holder clears it. {@code run} tells one stream's tasks from another's.
     */
    public static Workspace ofStreamTasks(DataFolder data, String run) {
        return new Workspace(data, data.work().resolve(STREAM).resolve(run));
    }

    public static Optional<Lease.Claim> streamIn(DataFolder data) throws IOException {
        return Lease.claimIn(leases(data, STREAM));
    }

    public static Optional<Lease.Claim> liveStreamIn(DataFolder data, Instant now) throws IOException {
        return streamIn(data).filter(claim -> claim.looksAliveAt(now));
    }

    public DataFolder data() {
        return data;
    }

    /** Fails if another process has taken the turn over. */
    public void check() throws IOException {
        turn.check();
    }

    /** On the data folder's file system, so that what is staged can be renamed into place. */
    public Location staging() {
        return staging;
    }

    /** On a local disk, for sorts that spill. */
    public Location scratch() throws IOException {
        if (scratch == null) {
            scratch = staging.isLocal()
                    ? staging
                    : Location.of(Files.createTempDirectory("openrec-").toFile());
        }
        return scratch;
    }

    /** Replaces a small document in one rename, and returns once that is durable. */
    public void replace(Location target, Object document) throws IOException {
        replaceBytes(target, StoredJson.write(document));
    }

    void replaceBytes(Location target, byte[] content) throws IOException {
        Location staged = staging.resolve(target.name());
        try (OutputStream out = staged.create()) {
            out.write(content);
        }
        staged.sync();
        check();
        staged.moveOver(target);
        target.parent().sync();
    }

    @Override
    public void close() throws IOException {
        try (turn) {
            if (scratch != null) {
                scratch.deleteAll();
            }
            staging.deleteAll();
        }
    }

    private static Location leases(DataFolder data, String job) {
        return data.work().resolve(job + ".lease");
    }
}
