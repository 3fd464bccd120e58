package dev.openrec.stream.archive;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.Progress;
import dev.openrec.core.feature.Catalog;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.Catalogs;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.generation.Generations;
import dev.openrec.stores.generation.Head;
import dev.openrec.stores.generation.MutationReader;
import dev.openrec.stores.history.History;
import dev.openrec.stores.history.HistoryCheck;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.HistoryInventory;
import dev.openrec.stores.history.Lineage;
import dev.openrec.stores.history.LossPolicy;
import dev.openrec.stores.history.MessageReader;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A data folder on a disk or on HDFS. */
public final class FolderArchive implements Archive, AutoCloseable {

    private final DataFolder data;
    private final Reports reports;
    private final Catalogs catalogs;
    private final String seat;
    private final Progress progress;
    private final Consumer<List<HistoryFile>> onAppend;
    private final HistoryInventory inventory;
    private @Nullable HistoryMonitor monitor;
    private @Nullable Workspace workspace;

    private interface Step<T> {
        T run() throws IOException;
    }

    private interface Writing {
        void to(Workspace workspace) throws IOException;
    }

    /** {@code seat} names the state folder, which this process must have locked. */
    public FolderArchive(DataFolder data, String seat, Consumer<List<HistoryFile>> onAppend, Progress progress) {
        this.onAppend = onAppend;
        this.data = data;
        this.reports = new Reports(data);
        this.catalogs = new Catalogs(data);
        this.seat = seat;
        this.progress = progress;
        this.inventory = HistoryInventory.of(data);
    }

    public static OpenrecException busy(DataFolder data, String holder) {
        return new OpenrecException(
                "Another stream is running on " + data.root() + " (" + holder + "). Stop it first.");
    }

    @Override
    public void holdLease() {
        if (workspace != null) {
            write(held -> {});
            return;
        }
        try {
            workspace = Workspace.openForStream(
                    data,
                    seat,
                    holder -> {
                        throw busy(data, holder);
                    },
                    progress);
        } catch (IOException | IllegalArgumentException e) {
            String failed = "Cannot write to " + data.root();
            throw data.root().mayComeBackAfter(e)
                    ? new OutageException(failed, e)
                    : OpenrecException.because(failed, e);
        }
    }

    @Override
    public Catalog catalog() {
        return catalogs.inUse();
    }

    /** Without the lease, it leaves the inventory as it is. */
    @Override
    public Listing listHistory(OnLoss onLoss, Predicate<HistoryFile> known) {
        HistoryCheck check = inventory.check();
        if (onLoss == OnLoss.FAIL_UNLESS_KNOWN
                && !check.losses().isEmpty()
                && check.lostFiles().stream().allMatch(known)) {
            Stream<HistoryFile> intact = check.files().stream().filter(file -> !check.isLost(file));
            return startMonitoring(
                    check, Stream.concat(intact, check.lostFiles().stream()).toList());
        }
        LossPolicy policy = new LossPolicy(onLoss == OnLoss.ACCEPT, false);
        Function<List<HistoryFile>, Collection<HistoryFile>> unread =
                files -> files.stream().filter(known.negate()).toList();
        HistoryCheck passed =
                attempt("Cannot check " + data.history(), () -> policy.apply(check, unread, workspace, progress));
        return startMonitoring(passed, passed.files());
    }

    private Listing startMonitoring(HistoryCheck check, List<HistoryFile> files) {
        monitor = new HistoryMonitor(inventory, check);
        long sequence = checkpoint().orElse(Checkpoint.NONE).sequence();
        return new Listing(files, new KnownFiles.FolderVersion(check.epoch(), sequence));
    }

    @Override
    public List<HistoryFile> recentChanges() {
        return attempt(
                "Cannot list " + data.history(),
                () -> requireNonNull(monitor).recentChanges(requireNonNull(workspace)));
    }

    @Override
    public List<HistoryFile> allChanges() {
        return attempt(
                "Cannot list " + data.history(), () -> requireNonNull(monitor).allChanges(requireNonNull(workspace)));
    }

    @Override
    public List<String> problems() {
        return requireNonNull(monitor).problems();
    }

    @Override
    public MessageReader.Opener opener(HistoryFile file) {
        Location history = data.history();
        return () -> MessageReader.of(history, file);
    }

    @Override
    public Lineage lineageOf(HistoryFile file) {
        return attempt("Cannot read " + data.history(), () -> Lineage.of(data.history(), file));
    }

    @Override
    public Optional<Seed> seedWithin(List<HistoryFile> files) {
        return attempt("Cannot list " + data.generations(), new Generations(data)::findCurrent)
                .flatMap(generation -> attempt(
                        "Cannot read " + data.history(), () -> Head.of(generation, new History(data.history(), files))))
                .filter(head -> head.manifest().hasCurrentRules())
                .map(head -> new Seed(
                        head.generation().id(),
                        head.manifest().files(),
                        head.generation().verifiedMutationFiles().stream()
                                .<MessageReader.Opener>map(part -> () -> new MutationReader(part))
                                .toList()));
    }

    @Override
    public List<HistoryFile> append(Arrivals arrivals) {
        holdLease();
        Workspace held = requireNonNull(workspace);
        return publish(attempt("Cannot write to " + data.root(), () -> {
            try {
                return Consignment.of(arrivals, held, data);
            } catch (IOException e) {
                // On a full disk, each attempt would otherwise leave more files behind.
                held.staging().deleteAll();
                throw e;
            }
        }));
    }

    /** As {@link #append}, for arrivals that have been staged. */
    public List<HistoryFile> publish(Consignment staged) {
        List<HistoryFile> files = new ArrayList<>();
        write(held -> {
            files.addAll(staged.publish());
            inventory.add(held, files);
        });
        if (monitor != null) {
            monitor.know(files);
        }
        onAppend.accept(files);
        return files;
    }

    @Override
    public Optional<Checkpoint> checkpoint() {
        return reports.checkpoint();
    }

    @Override
    public void record(Checkpoint checkpoint) {
        write(held -> held.replace(reports.checkpointFile(), checkpoint));
    }

    @Override
    public Optional<Instant> mark() {
        return data.streamMark();
    }

    @Override
    public void moveMark(Instant mark) {
        write(held -> data.moveStreamMark(held, mark));
    }

    @Override
    public void report(@Nullable Pause pause) {
        if (workspace != null) {
            write(
                    pause == null
                            ? held -> reports.pauseFile().deleteAll()
                            : held -> held.replace(reports.pauseFile(), pause));
        }
    }

    @Override
    public void close() {
        try {
            if (workspace != null) {
                workspace.close();
            }
        } catch (IOException unreachable) {
            // The lease runs out by itself, and its next holder clears the workspace.
        }
    }

    private void write(Writing writing) {
        Workspace held = requireNonNull(workspace);
        attempt("Cannot write to " + data.root(), () -> {
            held.check();
            writing.to(held);
            return held;
        });
    }

    private static <T> T attempt(String whatFailed, Step<T> step) {
        try {
            return step.run();
        } catch (IOException e) {
            throw new OutageException(whatFailed, e);
        }
    }
}
