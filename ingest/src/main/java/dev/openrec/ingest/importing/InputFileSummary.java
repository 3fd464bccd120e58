package dev.openrec.ingest.importing;

import dev.openrec.history.log.ImportedFile;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What is known of one file once it has been read.
 *
 * @param label its name in messages
 * @param hasRows whether it is delimited text, rather than messages that go in unchanged
 */
record InputFileSummary(String label, ImportedFile file, boolean hasRows) {
    static Set<String> sha256sOf(List<InputFileSummary> inputs) {
        return inputs.stream().map(input -> input.file().sha256()).collect(Collectors.toSet());
    }
}
