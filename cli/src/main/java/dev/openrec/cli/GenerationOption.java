package dev.openrec.cli;

import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.generation.Generation;
import dev.openrec.stores.generation.Generations;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Chooses the generation that a command reads. */
final class GenerationOption {
    @Option(
            names = "--generation",
            paramLabel = "ID|latest",
            description =
                    "Read this generation, not the current one. 'latest' is the newest, even if made with --as-of.")
    @Nullable
    String name;

    Generation in(DataFolder data) throws IOException {
        Generations generations = new Generations(data);
        return name == null ? generations.current() : generations.named(name);
    }
}
