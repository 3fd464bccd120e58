package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.history.files.StoredJson;
import dev.openrec.history.log.CompactionLineage;
import dev.openrec.history.log.HistoryAppender;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryInventory;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Records in Redis the newest history file that has fed Redis and that the stream did not write. Kafka cannot supply such
 * a file's records again. A data folder that was restored from an older backup lacks the file, and nothing in the folder
 * itself shows that loss.
 */
public record HistoryRollbackGuard(RedisAddress redis, HistoryInventory inventory) {
    private static final int FORMAT = 1;
    private static final byte[] KEY = "openrec:newest-import".getBytes(UTF_8);

    /**
     * @param epoch the epoch of history's inventory; in a later epoch, the file may have been removed on purpose
     * @param mergedUpToMillis merged files up to this modification time have already been searched for imported files
     */
    record NewestImport(int format, String history, long epoch, HistoryFile file, long mergedUpToMillis) {}

    /** Fails if history lacks the file. It looks at history as it is now, since another job may have noted a file after the caller's listing. */
    public void checkIsInHistory() {
        try {
            Optional<HistoryFile> noted = stored().map(NewestImport::file);
            // An undo may have removed the file meanwhile, so the epoch is read again.
            if (noted.isPresent() && !HistoryListing.holds(inventory.history(), noted.get()) && stored().isPresent()) {
                throw new OpenrecException(
                        "Redis was fed from " + noted.get().path() + ", which the history at " + inventory.history()
                                + " lacks, as after restoring a backup. Import again what was imported since, or add --accept-loss to go on without it.");
            }
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** Notes the newest of these files, unless Redis has a newer one. */
    public void note(List<HistoryFile> files) {
        if (files.isEmpty()) {
            return;
        }
        long epoch = inventory.epoch();
        Optional<NewestImport> before = stored();
        long lookedInto = before.map(NewestImport::mergedUpToMillis).orElse(Long.MIN_VALUE);
        long mergedUpTo = lookedInto;
        List<HistoryFile> originals = new ArrayList<>();
        try {
            for (HistoryFile file : files) {
                if (!file.isMerged()) {
                    originals.add(file);
                } else if (file.modifiedMillis() > lookedInto) {
                    CompactionLineage.of(inventory.history(), file)
                            .originals()
                            .filter(original -> !HistoryAppender.isFromStream(original))
                            .forEach(originals::add);
                    mergedUpTo = Math.max(mergedUpTo, file.modifiedMillis());
                }
            }
        } catch (IOException e) {
            throw unreadable(e);
        }
        Optional<HistoryFile> newest = Stream.concat(before.map(NewestImport::file).stream(), originals.stream())
                .filter(file -> file.size() > 0 && !HistoryAppender.isFromStream(file))
                .max(Comparator.comparingLong(HistoryFile::modifiedMillis));
        if (newest.isPresent()) {
            NewestImport note =
                    new NewestImport(FORMAT, inventory.history().toString(), epoch, newest.get(), mergedUpTo);
            if (!before.equals(Optional.of(note))) {
                redis.call(jedis -> jedis.set(KEY, StoredJson.write(note)));
            }
        }
    }

    /** For a job that has been told to accept a loss. */
    public void forget() {
        redis.call(jedis -> jedis.del(KEY));
    }

    /** Empty if the note is of another history, or of an earlier epoch. */
    private Optional<NewestImport> stored() {
        return redis.call(jedis -> Optional.ofNullable(jedis.get(KEY)))
                .flatMap(json -> StoredJson.readIfKnown(json, NewestImport.class, FORMAT))
                .filter(note ->
                        note.history().equals(inventory.history().toString()) && note.epoch() >= inventory.epoch());
    }

    private OutageException unreadable(IOException cause) {
        return new OutageException("Cannot read " + inventory.history(), cause);
    }
}
