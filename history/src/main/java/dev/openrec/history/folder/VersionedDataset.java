package dev.openrec.history.folder;

import dev.openrec.history.files.FileLocation;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The numbered versions of a data set, one folder each. A version is staged in a workspace and committed by one rename,
 * so readers see all of it or none. An id begins with a sequence number, so the order does not depend on a clock.
 *
 * @param suffixPattern a regular expression for what may follow the sequence number and the time in an id
 */
public record VersionedDataset(FileLocation parent, String suffixPattern) {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    public VersionedDataset(FileLocation parent) {
        this(parent, "");
    }

    public FileLocation folderOf(String id) {
        return parent.resolve(id);
    }

    /** Returns the ids of the committed versions. */
    public List<String> newestFirst() throws IOException {
        return parent.allNames().stream()
                .filter(Pattern.compile("[0-9]{6,18}-[0-9]{8}T[0-9]{6}Z" + suffixPattern)
                        .asMatchPredicate())
                .sorted(Comparator.comparingLong(VersionedDataset::sequenceOf).reversed())
                .toList();
    }

    /** The name of the returned folder is the id of the next version. */
    public StagedDataset stage(JobWorkspace workspace, Instant now, String suffix) throws IOException {
        List<String> ids = newestFirst();
        long sequence = ids.isEmpty() ? 1 : sequenceOf(ids.get(0)) + 1;
        String id = String.format(Locale.ROOT, "%06d-%s%s", sequence, STAMP.format(now), suffix);
        return new StagedDataset(workspace.staging().resolve(id));
    }

    /** Makes the staged version durable and then visible. Returns its new folder. */
    public FileLocation commit(JobWorkspace workspace, StagedDataset staged) throws IOException {
        FileLocation committed = folderOf(staged.folder().name());
        staged.commitNew(workspace, committed);
        return committed;
    }

    /** Removes the oldest versions until {@code keep} are left, but no pinned one nor the newest. Returns their ids. */
    public List<String> prune(JobWorkspace workspace, int keep, Set<String> pinned) throws IOException {
        List<String> all = newestFirst();
        Set<String> kept = new HashSet<>(pinned);
        all.stream().findFirst().ifPresent(kept::add);
        List<String> pruned = new ArrayList<>();
        for (String id : all) {
            if (kept.size() < keep) {
                kept.add(id);
            } else if (!kept.contains(id)) {
                // The rename hides the whole version at once. Closing the workspace deletes the files.
                folderOf(id).moveTo(workspace.staging().resolve(id));
                pruned.add(id);
            }
        }
        return pruned;
    }

    private static long sequenceOf(String name) {
        return Long.parseLong(name.substring(0, name.indexOf('-')));
    }
}
