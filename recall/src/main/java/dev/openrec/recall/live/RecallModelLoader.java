package dev.openrec.recall.live;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.recall.store.RecallBuildStore;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.stream.state.DurableKeyValueStore;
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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Watches the data folder for a new recall build, and loads it in the background while the previous one keeps serving.
 * A build that cannot be read never stops the stream: the loader reports the failure and retries later.
 */
final class RecallModelLoader implements RecallModelSource, AutoCloseable {
    private static final Duration RETRY_INTERVAL = Duration.ofMinutes(1);

    private final RecallBuildStore builds;
    private final Path folder;
    private final Function<Path, DurableKeyValueStore> openStore;
    private final Clock clock;
    private final ProgressListener progress;

    private @Nullable IntervalTimer sinceCheck;
    private String lastAttemptedId = "";
    private @Nullable IntervalTimer sinceFailure;
    private @Nullable Future<LocalRecallBuildCopy> loading;
    private @Nullable LocalRecallBuildCopy current;

    /** Whether to serve the empty model while no build is loaded, because there is none or loading has failed. */
    private boolean useEmptyModel;

    private String lastFailure = "";
    private int loads;
    private volatile boolean closing;

    /** Empties {@code folder}, where the local copies of builds will be kept. */
    RecallModelLoader(
            RecallBuildStore builds,
            Path folder,
            Function<Path, DurableKeyValueStore> openStore,
            Clock clock,
            ProgressListener progress) {
        this.builds = builds;
        this.openStore = openStore;
        this.folder = folder;
        this.clock = clock;
        this.progress = progress;
        deleteLocalFiles(FileLocation.of(folder.toFile())::deleteRecursively);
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
                Future<LocalRecallBuildCopy> done = loading;
                loading = null;
                LocalRecallBuildCopy next = ParallelTasks.resultOf(done);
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
        if (current != null) {
            return Optional.of(current.loaded());
        }
        return useEmptyModel ? Optional.of(Loaded.NONE) : Optional.empty();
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
        } catch (ExecutionException | TimeoutException ignored) {
            // The next call of latest() handles the result or the failure.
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
        } catch (CancellationException | OpenrecException ignored) {
            // A load that fails deletes its own files.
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
            lastAttemptedId = id;
            sinceFailure = null;
            Path copyFolder = folder.resolve(Integer.toString(++loads));
            loading = ParallelTasks.start(() -> load(id, copyFolder));
        }
    }

    private boolean hasJustFailed(String id) {
        return id.equals(lastAttemptedId) && sinceFailure != null && !sinceFailure.hasPassed(RETRY_INTERVAL);
    }

    private LocalRecallBuildCopy load(String id, Path copyFolder) {
        try {
            return LocalRecallBuildCopy.load(builds.open(id), copyFolder, openStore, () -> closing);
        } catch (IOException e) {
            throw LocalStateFolder.failure(folder, e);
        }
    }

    private void replaceWith(@Nullable LocalRecallBuildCopy next) {
        if (current != null) {
            deleteLocalFiles(current::close);
        }
        current = next;
        useEmptyModel = false;
    }

    private void reportFailure(OpenrecException failure) {
        String message = failure.getMessage()
                + (current == null ? " (Lists have no items meanwhile.)" : " (The last build goes on serving.)");
        if (!message.equals(lastFailure)) {
            progress.warn(message);
        }
        lastFailure = message;
        useEmptyModel = true;
        sinceFailure = new IntervalTimer(clock);
    }

    private void deleteLocalFiles(Closeable removal) {
        try {
            removal.close();
        } catch (IOException e) {
            throw LocalStateFolder.failure(folder, e);
        }
    }
}
