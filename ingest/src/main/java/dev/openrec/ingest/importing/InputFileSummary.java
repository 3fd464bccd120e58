package dev.openrec.ingest.importing;

import dev.openrec.history.log.ImportedFile;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Describes one input file after it has been read.
 *
 * @param label the file's name in messages to the user
 * @param hasRows true for delimited text, false for JSON messages
 */
record InputFileSummary(String label, ImportedFile file, boolean hasRows) {
    static Set<String> sha256sOf(List<InputFileSummary> inputs) {
        return inputs.stream().map(input -> input.file().sha256()).collect(Collectors.toSet());
    }
}
