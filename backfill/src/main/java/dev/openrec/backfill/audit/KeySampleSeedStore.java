package dev.openrec.backfill.audit;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

/** The data folder's record of the seed for the next sample of each Redis. */
record KeySampleSeedStore(int format, Map<String, Long> nextByRedis) {
    private static final int FORMAT = 1;

    /** Treats a damaged record as absent, since consecutive samples cover all keys from any first seed. */
    static KeySampleSeedStore in(DataFolder data) throws IOException {
        FileLocation file = fileIn(data);
        return VersionedJsonDocuments.readIfKnown(
                        file.exists() ? file.readAll() : new byte[0], KeySampleSeedStore.class, FORMAT)
                .filter(seeds -> seeds.nextByRedis() != null)
                .orElse(new KeySampleSeedStore(FORMAT, Map.of()));
    }

    long nextFor(RedisAddress redis) {
        return nextByRedis.getOrDefault(redis.toString(), 0L);
    }

    void movePast(RedisKeySample checked, RedisAddress redis, JobWorkspace workspace) throws IOException {
        Map<String, Long> next = new TreeMap<>(nextByRedis);
        next.put(redis.toString(), checked.nextSeed());
        workspace.replaceDocument(fileIn(workspace.data()), new KeySampleSeedStore(FORMAT, next));
    }

    private static FileLocation fileIn(DataFolder data) {
        return data.root().resolve("verify-samples.json");
    }
}
