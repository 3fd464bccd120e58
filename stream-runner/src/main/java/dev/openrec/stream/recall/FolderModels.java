package dev.openrec.stream.recall;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.recall.Builds;
import dev.openrec.stream.run.Models;
import dev.openrec.stream.run.Policy;
import dev.openrec.stream.run.Timer;
import dev.openrec.stream.state.Parallel;
import dev.openrec.stream.state.StateFolder;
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
public final class FolderModels implements Models, AutoCloseable {
    private static final Duration TRY_AGAIN = Duration.ofMinutes(1);

    private final Builds builds;
    private final Path folder;
    private final Clock clock;
    private final Progress progress;

    private @Nullable Timer sinceLook;
    private String attempted = "";
    private @Nullable Timer sinceFailure;
    private @Nullable Future<LocalModel> loading;
    private @Nullable LocalModel current;

    /** Whether it is known that the empty model has to stand in. */
    private boolean doWithout;

    private String lastComplaint = "";
    private int loads;
    private volatile boolean closing;

    /** Clears {@code folder}, which is for its copies. */
    public FolderModels(DataFolder data, Path folder, Clock clock, Progress progress) {
        this.builds = new Builds(data);
        this.folder = folder;
        this.clock = clock;
        this.progress = progress;
        onDisk(Location.of(folder.toFile())::deleteAll);
    }

    @Override
    public Optional<Loaded> latest() {
        if (current != null && current.isDamaged()) {
            replaceWith(null);
            sinceLook = null;
            sinceFailure = null;
        }
        try {
            if (loading != null && loading.isDone()) {
                Future<LocalModel> done = loading;
                loading = null;
                LocalModel next = Parallel.resultOf(done);
                replaceWith(next);
                progress.note(
                        "Recommending from the recall build " + next.loaded().build() + ".");
            }
            if (loading == null && (sinceLook == null || sinceLook.hasPassed(Policy.LOOK_AT_STORES))) {
                look();
            }
        } catch (IOException e) {
            complain(OpenrecException.because("Cannot list " + builds.data().recall(), e));
        } catch (OpenrecException e) {
            complain(e);
        }
        return current != null
                ? Optional.of(current.loaded())
                : Optional.of(Loaded.NONE).filter(none -> doWithout);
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
                replaceWith(Parallel.resultOf(loading));
            }
        } catch (CancellationException | OpenrecException unwanted) {
            // It has cleared up after itself.
        }
        replaceWith(null);
    }

    private void look() throws IOException {
        sinceLook = new Timer(clock);

        String id = builds.currentId().orElse(null);
        if (id == null && current == null && !doWithout) {
            doWithout = true;
            progress.note("There is no recall build in " + builds.data().root()
                    + " yet. Lists have no items until 'openrec recall build' has run.");
        } else if (id != null && (current == null || !id.equals(current.loaded().build())) && !hasJustFailed(id)) {
            attempted = id;
            sinceFailure = null;
            Path place = folder.resolve(Integer.toString(++loads));
            loading = Parallel.begin("recall build", () -> load(id, place));
        }
    }

    private boolean hasJustFailed(String id) {
        return id.equals(attempted) && sinceFailure != null && !sinceFailure.hasPassed(TRY_AGAIN);
    }

    private LocalModel load(String id, Path place) {
        try {
            return LocalModel.load(builds.open(id), place, () -> closing);
        } catch (IOException e) {
            throw StateFolder.failure(folder, e);
        }
    }

    private void replaceWith(@Nullable LocalModel next) {
        if (current != null) {
            onDisk(current::close);
        }
        current = next;
        doWithout = false;
    }

    private void complain(OpenrecException failure) {
        String complaint = failure.getMessage()
                + (current == null ? " (Lists have no items meanwhile.)" : " (The last build goes on serving.)");
        if (!complaint.equals(lastComplaint)) {
            progress.note(complaint);
        }
        lastComplaint = complaint;
        doWithout = true;
        sinceFailure = new Timer(clock);
    }

    private void onDisk(Closeable removal) {
        try {
            removal.close();
        } catch (IOException e) {
            throw StateFolder.failure(folder, e);
        }
    }
}
