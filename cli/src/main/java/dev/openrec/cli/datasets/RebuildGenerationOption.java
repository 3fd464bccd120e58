package dev.openrec.cli.datasets;

import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.generation.RebuildGenerationStore;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that chooses the generation that a command reads. */
final class RebuildGenerationOption {
    @Option(
            names = "--generation",
            paramLabel = "ID|latest",
            completionCandidates = SharedOptionMixins.LatestCandidate.class,
            description =
                    "Read this generation, not the current one. 'latest' is the newest, even if made with --as-of.")
    @Nullable
    String name;

    RebuildGeneration resolve(DataFolder data) throws IOException {
        RebuildGenerationStore generations = new RebuildGenerationStore(data);
        return name == null ? generations.current() : generations.named(name);
    }
}
