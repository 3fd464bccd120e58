package dev.openrec.ingest.importing;

import dev.openrec.history.log.ImportedFile;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Describes one input file after it has been read.
 *
 * @param label the file's name in messages to the user
 * @param unit what the numbers of the file's records count
 * @param file the file as it is stored, which is the same for all members of an archive
 * @param folder the folder that the user named and that holds the file, or null
 * @param hasRows false for a file of messages
 */
record InputFileSummary(
        String label,
        String unit,
        ImportedFile file,
        @Nullable String folder,
        boolean hasRows) {
    static Set<String> sha256sOf(List<InputFileSummary> inputs) {
        return inputs.stream().map(input -> input.file().sha256()).collect(Collectors.toSet());
    }
}
