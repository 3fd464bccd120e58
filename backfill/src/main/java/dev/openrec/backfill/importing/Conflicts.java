package dev.openrec.backfill.importing;

import dev.openrec.core.OpenrecException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Decides what becomes of the earlier imports that the new rows cannot simply be added to. */
record Conflicts(List<Conflict> found) {
    private static final int SHOWN = 5;

    /** {@code cause} completes a sentence about the earlier import. */
    record Conflict(EarlierImport earlier, String cause) {}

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
        details.add("Add --replace to take the earlier import out, or --add-anyway to keep both.");
        throw new OpenrecException(Import.NOTHING_IMPORTED + ": history already has these rows.", details);
    }

    /**
     * Returns the imports in conflict, and those of the same files. It fails if there are none, or if one holds more than the new
     * import, whose records go to {@code folders}.
     */
    List<EarlierImport> toReplace(List<EarlierImport> all, List<InputSummary> inputs, Set<String> folders) {
        Set<String> sha256s = InputSummary.sha256sOf(inputs);
        Set<String> inConflict =
                found.stream().map(conflict -> conflict.earlier().id()).collect(Collectors.toSet());
        List<EarlierImport> replaced = all.stream()
                .filter(earlier -> inConflict.contains(earlier.id()) || earlier.readAnyOf(sha256s))
                .toList();
        if (replaced.isEmpty()) {
            throw new OpenrecException(
                    Import.NOTHING_IMPORTED + ": no earlier import read these files or conflicts with their rows.",
                    List.of(
                            "Leave out --replace. To take an import of other rows out first, use 'openrec import --undo'."));
        }
        for (EarlierImport earlier : replaced) {
            boolean covered = earlier.readOnly(file -> sha256s.contains(file.sha256()))
                    || (folders.containsAll(earlier.folders())
                            && earlier.receipts().values().stream()
                                    .anyMatch(receipt -> receipt.files().size() <= inputs.size()));
            if (!covered) {
                throw new OpenrecException(
                        Import.NOTHING_IMPORTED + ": import " + earlier
                                + " has more files or days than this one, which --replace would lose.",
                        List.of("Name all of its files, or first take it out with 'openrec import --undo "
                                + earlier.id() + "'."));
            }
        }
        return replaced;
    }
}
