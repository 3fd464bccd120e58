package dev.openrec.ingest.importing;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.ImportedFile;
import dev.openrec.ingest.input.InputSource;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Undoes one earlier import.
 *
 * @param names either the import's id, or all of its input files and folders
 */
public record ImportUndoJob(DataFolder data, List<String> names, ProgressListener progress) {
    private static final String NOTHING_UNDONE = "Nothing was undone: ";
    private static final int IMPORTS_SHOWN = 20;

    /** Finds what would be removed, without changing anything. */
    public ImportUndoPlan plan() {
        try {
            List<PreviousImport> all = PreviousImport.allIn(data, progress);
            return ImportUndoPlan.of(List.of(findAmong(all)), all);
        } catch (IOException e) {
            throw OpenrecException.because(NOTHING_UNDONE + "cannot look the import up", e);
        }
    }

    public ImportUndoPlan run() {
        // Plan before taking the lease, which would create a data folder whose name was only mistyped.
        plan();
        try (JobWorkspace workspace = JobWorkspace.openWhenFree(data, JobWorkspace.JobKind.IMPORT, progress)) {
            ImportUndoPlan plan = plan();
            plan.apply(workspace, progress);
            return plan;
        } catch (IOException | UncheckedIOException e) {
            throw OpenrecException.because("Cannot write to " + data.root(), e);
        }
    }

    private PreviousImport findAmong(List<PreviousImport> all) throws IOException {
        for (PreviousImport candidate : all) {
            if (names.equals(List.of(candidate.id()))) {
                return candidate;
            }
        }
        List<Predicate<ImportedFile>> named = new ArrayList<>();
        for (String name : names) {
            named.add(testFor(name));
        }
        List<PreviousImport> matches = all.stream()
                .filter(candidate -> named.stream()
                        .allMatch(test -> candidate.files().stream().anyMatch(test)))
                .toList();
        String given = String.join(", ", names);
        if (all.isEmpty()) {
            throw new OpenrecException(NOTHING_UNDONE + data.root() + " has no imports.");
        }
        if (matches.isEmpty()) {
            throw withCandidates("no import has the id or read the present content of " + given + ".", all);
        }
        if (matches.size() > 1) {
            throw withCandidates(matches.size() + " imports read " + given + ".", matches);
        }
        if (!matches.get(0).readOnlyFilesThat(file -> named.stream().anyMatch(test -> test.test(file)))) {
            throw withCandidates(
                    "the import of " + given + " read other files too, and can only be undone whole.", matches);
        }
        return matches.get(0);
    }

    /**
     * Matches an existing file, or any file of a folder, by content, because files in different folders often share a
     * name. Matches a missing file by name.
     */
    private static Predicate<ImportedFile> testFor(String name) throws IOException {
        FileLocation given = InputSource.named(name).location();
        if (given == null || !given.exists()) {
            return file -> new File(file.name()).getName().equals(new File(name).getName());
        }
        Set<String> sha256s = new HashSet<>();
        for (InputSource source : InputSource.allOf(List.of(name), "Nothing was undone")) {
            sha256s.add(requireNonNull(source.location()).sha256());
        }
        return file -> sha256s.contains(file.sha256());
    }

    private static OpenrecException withCandidates(String cause, List<PreviousImport> candidates) {
        List<PreviousImport> latest =
                candidates.subList(Math.max(0, candidates.size() - IMPORTS_SHOWN), candidates.size());
        return new OpenrecException(
                NOTHING_UNDONE + cause + " Give " + OptionNameInMessage.UNDO + " the id of one"
                        + (latest.size() < candidates.size() ? "; the latest are:" : ":"),
                latest.stream().map(PreviousImport::toString).toList());
    }
}
