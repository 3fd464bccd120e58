package dev.openrec.ingest.importing;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.EntityType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The conflicts between new rows and earlier imports. The import either fails or replaces those imports. */
record ImportConflicts(List<Conflict> found) {
    private static final int SHOWN = 5;

    /**
     * A conflict with one earlier import.
     *
     * @param cause the rest of a sentence whose subject is the earlier import
     * @param lostByReplacing how many of the earlier import's records have no counterpart among the new rows
     */
    record Conflict(PreviousImport earlier, String cause, long lostByReplacing) {}

    void refuseAny() {
        if (found.isEmpty()) {
            return;
        }
        List<String> details = new ArrayList<>();
        found.stream()
                .limit(SHOWN)
                .forEach(conflict -> details.add("Import " + conflict.earlier() + " " + conflict.cause()));
        if (found.size() > SHOWN) {
            details.add((found.size() - SHOWN) + " more imports conflict too.");
        }
        details.add(
                found.stream().allMatch(conflict -> conflict.lostByReplacing() == 0)
                        ? "Add " + OptionNameInMessage.REPLACE + " to take the earlier import out, or "
                                + OptionNameInMessage.ADD_ANYWAY + " to keep both."
                        : "The earlier import has other records too. Add " + OptionNameInMessage.ADD_ANYWAY
                                + " to keep both, or first take all of it out with 'openrec import "
                                + OptionNameInMessage.UNDO
                                + "'.");
        throw new OpenrecException(ImportJob.NOTHING_IMPORTED + ": history already has these rows.", details);
    }

    /**
     * Returns the earlier imports that conflict or that read the same files. Fails if there are none, or if replacing
     * one would lose records. {@code folders} are the partitions that the new import writes to.
     */
    List<PreviousImport> toReplace(List<PreviousImport> all, List<InputFileSummary> inputs, Set<String> folders) {
        Set<String> sha256s = InputFileSummary.sha256sOf(inputs);
        Map<String, Long> inConflict = found.stream()
                .collect(Collectors.toMap(conflict -> conflict.earlier().id(), Conflict::lostByReplacing));
        List<EntityType> types = EntityType.ALL.stream()
                .filter(type -> folders.stream().anyMatch(folder -> folder.startsWith(type + "/")))
                .toList();
        List<PreviousImport> replaced = all.stream()
                .filter(earlier -> inConflict.containsKey(earlier.id())
                        || (earlier.readAnyOf(sha256s) && types.stream().anyMatch(earlier::wrote)))
                .toList();
        if (replaced.isEmpty()) {
            throw new OpenrecException(
                    ImportJob.NOTHING_IMPORTED + ": no earlier import read these files or conflicts with their rows.",
                    List.of("Leave out " + OptionNameInMessage.REPLACE
                            + ". To take an import of other rows out first, use 'openrec import "
                            + OptionNameInMessage.UNDO
                            + "'."));
        }
        long storedFiles =
                inputs.stream().map(InputFileSummary::file).distinct().count();
        for (PreviousImport earlier : replaced) {
            boolean covered = earlier.readOnlyFilesThat(file -> sha256s.contains(file.sha256()))
                    || (inConflict.getOrDefault(earlier.id(), 0L) == 0
                            && folders.containsAll(earlier.folders())
                            && earlier.records().values().stream()
                                    .anyMatch(record -> record.files().size() <= storedFiles));
            if (!covered) {
                throw new OpenrecException(
                        ImportJob.NOTHING_IMPORTED + ": import " + earlier
                                + " has files, days or records that this one lacks, which "
                                + OptionNameInMessage.REPLACE
                                + " would lose.",
                        List.of("Name all of its files, or first take it out with 'openrec import "
                                + OptionNameInMessage.UNDO + " " + earlier.id() + "'."));
            }
        }
        return replaced;
    }
}
