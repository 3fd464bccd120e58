package dev.openrec.ingest.importing;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Decides what becomes of the earlier imports that the new rows cannot simply be added to. */
record ImportConflicts(List<Conflict> found) {
    private static final int SHOWN = 5;

    /**
     * @param cause completes a sentence about the earlier import
     * @param lostByReplacing how many of its records the new rows have nothing in place of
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
            details.add("So do " + (found.size() - SHOWN) + " more imports.");
        }
        details.add(
                found.stream().allMatch(conflict -> conflict.lostByReplacing() == 0)
                        ? "Add --replace to take the earlier import out, or --add-anyway to keep both."
                        : "The earlier import has other records too. Add --add-anyway to keep both, or first take all of it out with 'openrec import --undo'.");
        throw new OpenrecException(ImportJob.NOTHING_IMPORTED + ": history already has these rows.", details);
    }

    /**
     * Returns the imports in conflict, and those of the same files. It fails if there are none, or if one holds more than the new
     * import, whose records go to {@code folders}.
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
                    List.of(
                            "Leave out --replace. To take an import of other rows out first, use 'openrec import --undo'."));
        }
        for (PreviousImport earlier : replaced) {
            boolean covered = earlier.readOnlyFilesThat(file -> sha256s.contains(file.sha256()))
                    || (inConflict.getOrDefault(earlier.id(), 0L) == 0
                            && folders.containsAll(earlier.folders())
                            && earlier.records().values().stream()
                                    .anyMatch(receipt -> receipt.files().size() <= inputs.size()));
            if (!covered) {
                throw new OpenrecException(
                        ImportJob.NOTHING_IMPORTED + ": import " + earlier
                                + " has files, days or records that this one lacks, which --replace would lose.",
                        List.of("Name all of its files, or first take it out with 'openrec import --undo "
                                + earlier.id() + "'."));
            }
        }
        return replaced;
    }
}
