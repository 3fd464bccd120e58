package dev.openrec.cli.datasets;

import dev.openrec.cli.options.SharedOptions;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.generation.Generation;
import dev.openrec.history.generation.GenerationStore;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that chooses the generation that a command reads. */
final class GenerationOption {
    @Option(
            names = "--generation",
            paramLabel = "ID|latest",
            completionCandidates = SharedOptions.LatestCandidate.class,
            description =
                    "Read this generation, not the current one. 'latest' is the newest, even if made with --as-of.")
    @Nullable
    String name;

    Generation resolve(DataFolder data) throws IOException {
        GenerationStore generations = new GenerationStore(data);
        return name == null ? generations.current() : generations.named(name);
    }
}
