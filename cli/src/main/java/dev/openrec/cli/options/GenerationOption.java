package dev.openrec.cli.options;

import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.generation.Generation;
import dev.openrec.history.generation.GenerationStore;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Chooses the generation that a command reads. */
public final class GenerationOption {
    @Option(
            names = "--generation",
            paramLabel = "ID|latest",
            description =
                    "Read this generation, not the current one. 'latest' is the newest, even if made with --as-of.")
    public @Nullable String name;

    public Generation in(DataFolder data) throws IOException {
        GenerationStore generations = new GenerationStore(data);
        return name == null ? generations.current() : generations.named(name);
    }
}
