package dev.openrec.history.folder;

import dev.openrec.history.files.FileLocation;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Folders whose names begin with a sequence number, so that their order does not depend on a clock.
 *
 * @param suffixPattern a pattern for what may follow the number and the time
 */
public record VersionedDataset(FileLocation parent, String suffixPattern) {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    /** Other entries are left out. */
    public List<String> newestFirst() throws IOException {
        return parent.allNames().stream()
                .filter(Pattern.compile("[0-9]{6,18}-[0-9]{8}T[0-9]{6}Z" + suffixPattern)
                        .asMatchPredicate())
                .sorted(Comparator.comparingLong(VersionedDataset::sequenceOf).reversed())
                .toList();
    }

    public String nextName(Instant now) throws IOException {
        long last = newestFirst().stream()
                .mapToLong(VersionedDataset::sequenceOf)
                .max()
                .orElse(0);
        return String.format(Locale.ROOT, "%06d-%s", last + 1, STAMP.format(now));
    }

    private static long sequenceOf(String name) {
        return Long.parseLong(name.substring(0, name.indexOf('-')));
    }
}
