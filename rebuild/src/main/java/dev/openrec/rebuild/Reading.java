package dev.openrec.rebuild;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.generation.Generation;
import dev.openrec.stores.generation.Generations;
import dev.openrec.stores.generation.Head;
import dev.openrec.stores.generation.Manifest;
import dev.openrec.stores.history.History;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.HistoryInventory;
import dev.openrec.stores.history.Slice;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a batch job reads: the current generation and the lines that it lacks, or else all of history.
 *
 * @param whyAll why there is no head; empty if there is one
 */
public record Reading(History history, @Nullable Head head, String whyAll) {
    /** Lists history now, and fails if it has lost files. It changes nothing. */
    public static Reading of(Source source) {
        return of(source, null, Progress.SILENT);
    }

    /** With a workspace, it also checks the contents of the files to be read, and brings the inventory up to date. */
    static Reading of(Source source, @Nullable Workspace workspace, Progress progress) {
        Function<List<HistoryFile>, Reading> plan = files -> of(source, History.of(source.history(), files));
        try {
            return plan.apply(source.losses()
                    .check(
                            new HistoryInventory(source.data(), source.history()),
                            files -> plan.apply(files).slices().stream()
                                    .map(Slice::file)
                                    .toList(),
                            workspace,
                            progress)
                    .files());
        } catch (IOException e) {
            throw OpenrecException.because("Cannot check the history at " + source.history(), e);
        }
    }

    private static Reading of(Source source, History history) {
        if (source.full()) {
            return all(history, "--full was given");
        }
        try {
            Optional<Generation> current = new Generations(source.data()).findCurrent();
            if (current.isEmpty()) {
                return all(history, "there is no generation yet");
            }
            String name = "generation " + current.get().id();
            Optional<Head> head = Head.of(current.get(), history);
            Manifest manifest = head.map(Head::manifest).orElseGet(current.get()::manifest);
            if (!manifest.history().equals(history.folder().toString())) {
                return all(history, name + " was made from " + manifest.history());
            }
            if (head.isEmpty()) {
                return all(history, "a file that " + name + " was made from has changed or gone");
            }
            return !manifest.hasCurrentRules()
                    ? all(history, name + " was made by another version of openrec")
                    : new Reading(history, head.get(), "");
        } catch (IOException | OpenrecException e) {
            return all(
                    history,
                    OpenrecException.because("the current generation is unusable", e)
                            .getMessage());
        }
    }

    static Reading all(History history, @Nullable String why) {
        return new Reading(history, null, String.valueOf(why));
    }

    public List<Slice> slices() {
        return head != null ? head.lacking() : history.slices();
    }

    public long files() {
        return slices().stream().map(Slice::file).distinct().count();
    }

    public long bytes() {
        return slices().stream().mapToLong(Slice::bytes).sum();
    }
}
