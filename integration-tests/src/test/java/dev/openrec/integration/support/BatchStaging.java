package dev.openrec.integration.support;

import java.io.File;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Inspects the folder in which a running batch job stages its output. Each run has its own folder. */
public final class BatchStaging {
    private BatchStaging() {}

    public static boolean has(Path data, String path) {
        File[] runs = data.resolve("_work/batch").toFile().listFiles();
        return runs != null && Stream.of(runs).anyMatch(run -> new File(run, path).exists());
    }
}
