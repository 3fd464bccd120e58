package dev.openrec.recall.live;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.recall.store.RecallBuildStore;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.stream.state.ParallelTasks;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Watches the data folder for a new build, and loads it on a thread of its own while the last one goes on serving. A build
 * that cannot be read never stops the stream: it is reported, and tried again.
 */
public final class RecallModelLoader implements RecallModelSource, AutoCloseable {
    private static final Duration RETRY_INTERVAL = Duration.ofMinutes(1);

    private final RecallBuildStore builds;
    private final Path folder;
    private final Clock clock;
    private final ProgressListener progress;

    private @Nullable IntervalTimer sinceCheck;
    private String attempted = "";
    private @Nullable IntervalTimer sinceFailure;
    private @Nullable Future<DiskBackedRecallModel> loading;
    private @Nullable DiskBackedRecallModel current;

    /** Whether it is known that the empty model has to stand in. */
    private boolean useEmptyModel;

    private String lastFailure = "";
    private int loads;
    private volatile boolean closing;

    /** Clears {@code folder}, which is for its copies. */
    public RecallModelLoader(DataFolder data, Path folder, Clock clock, ProgressListener progress) {
        this.builds = new RecallBuildStore(data);
        this.folder = folder;
        this.clock = clock;
        this.progress = progress;
        onDisk(FileLocation.of(folder.toFile())::deleteRecursively);
    }

    @Override
    public Optional<Loaded> latest() {
        if (current != null && current.isDamaged()) {
            replaceWith(null);
            sinceCheck = null;
            sinceFailure = null;
        }
        try {
            if (loading != null && loading.isDone()) {
                Future<DiskBackedRecallModel> done = loading;
                loading = null;
                DiskBackedRecallModel next = ParallelTasks.resultOf(done);
                replaceWith(next);
                progress.note(
                        "Recommending from the recall build " + next.loaded().build() + ".");
            }
            if (loading == null && (sinceCheck == null || sinceCheck.hasPassed(StreamOptions.STORE_CHECK_INTERVAL))) {
                checkForNewBuild();
            }
        } catch (IOException e) {
            reportFailure(
                    OpenrecException.because("Cannot list " + builds.data().recall(), e));
        } catch (OpenrecException e) {
            reportFailure(e);
        }
        return current != null
                ? Optional.of(current.loaded())
                : Optional.of(Loaded.NONE).filter(none -> useEmptyModel);
    }

    @Override
    public boolean isLoading() {
        return loading != null;
    }

    @Override
    public void awaitLoading(Duration atMost) {
        try {
            if (loading != null) {
                loading.get(atMost.toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (ExecutionException | TimeoutException toldLater) {
            // The next call of latest takes up whatever has come of it.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        closing = true;
        try {
            if (loading != null) {
                replaceWith(ParallelTasks.resultOf(loading));
            }
        } catch (CancellationException | OpenrecException unwanted) {
            // It has cleared up after itself.
        }
        replaceWith(null);
    }

    private void checkForNewBuild() throws IOException {
        sinceCheck = new IntervalTimer(clock);

        String id = builds.currentId().orElse(null);
        if (id == null && current == null && !useEmptyModel) {
            useEmptyModel = true;
            progress.note("There is no recall build in " + builds.data().root()
                    + " yet. Lists have no items until 'openrec recall build' has run.");
        } else if (id != null && (current == null || !id.equals(current.loaded().build())) && !hasJustFailed(id)) {
            attempted = id;
            sinceFailure = null;
            Path place = folder.resolve(Integer.toString(++loads));
            loading = ParallelTasks.start("recall build", () -> load(id, place));
        }
    }

    private boolean hasJustFailed(String id) {
        return id.equals(attempted) && sinceFailure != null && !sinceFailure.hasPassed(RETRY_INTERVAL);
    }

    private DiskBackedRecallModel load(String id, Path place) {
        try {
            return DiskBackedRecallModel.load(builds.open(id), place, () -> closing);
        } catch (IOException e) {
            throw LocalStateFolder.failure(folder, e);
        }
    }

    private void replaceWith(@Nullable DiskBackedRecallModel next) {
        if (current != null) {
            onDisk(current::close);
        }
        current = next;
        useEmptyModel = false;
    }

    private void reportFailure(OpenrecException failure) {
        String complaint = failure.getMessage()
                + (current == null ? " (Lists have no items meanwhile.)" : " (The last build goes on serving.)");
        if (!complaint.equals(lastFailure)) {
            progress.note(complaint);
        }
        lastFailure = complaint;
        useEmptyModel = true;
        sinceFailure = new IntervalTimer(clock);
    }

    private void onDisk(Closeable removal) {
        try {
            removal.close();
        } catch (IOException e) {
            throw LocalStateFolder.failure(folder, e);
        }
    }
}
