package dev.openrec.history.folder;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Records what {@code erase} and {@code history expire} have removed. Replacing this document is the one step at which a
 * removal takes effect for every job. The components' names are part of the stored format.
 *
 * @param version see {@link Exclusions#version}
 * @param cutOff see {@link Exclusions#cutOff}
 * @param erasedUsers the name of the file that lists the erased users; null if there are none
 * @param discardedFiles the history files that no longer count, but may not have been deleted yet
 * @param foldersToRewrite the partitions whose other files may still have lines that an expiry has removed
 * @param erasureVersion the version at which users were last erased, or 0
 * @param erasureUnfinished whether that erasure has yet to run to its end
 */
public record RemovalRecord(
        int format,
        long version,
        long cutOff,
        @Nullable String erasedUsers,
        Set<String> discardedFiles,
        Set<String> foldersToRewrite,
        long erasureVersion,
        boolean erasureUnfinished) {
    static final int FORMAT = 1;
    static final RemovalRecord NONE = new RemovalRecord(FORMAT, 0, 0, null, Set.of(), Set.of(), 0, false);

    public RemovalRecord withFilesDeleted() {
        return new RemovalRecord(
                FORMAT, version, cutOff, erasedUsers, Set.of(), foldersToRewrite, erasureVersion, erasureUnfinished);
    }

    public RemovalRecord withFoldersRewritten() {
        return new RemovalRecord(
                FORMAT, version, cutOff, erasedUsers, discardedFiles, Set.of(), erasureVersion, erasureUnfinished);
    }

    public RemovalRecord withErasureFinished() {
        return new RemovalRecord(
                FORMAT, version, cutOff, erasedUsers, discardedFiles, foldersToRewrite, erasureVersion, false);
    }
}
