package dev.openrec.backfill.audit;

import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.redis.RedisAddress;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

/** The seed of the next sample of each Redis, as the data folder records it. */
record SampleSeeds(int format, Map<String, Long> nextByRedis) {
    private static final int FORMAT = 1;

    /** Samples cover all keys from any first seed, so a damaged record is simply begun again. */
    static SampleSeeds in(DataFolder data) throws IOException {
        Location file = fileIn(data);
        return StoredJson.readIfKnown(file.exists() ? file.readAll() : new byte[0], SampleSeeds.class, FORMAT)
                .filter(seeds -> seeds.nextByRedis() != null)
                .orElse(new SampleSeeds(FORMAT, Map.of()));
    }

    long nextFor(RedisAddress redis) {
        return nextByRedis.getOrDefault(redis.toString(), 0L);
    }

    void movePast(Sample checked, RedisAddress redis, Workspace workspace) throws IOException {
        Map<String, Long> next = new TreeMap<>(nextByRedis);
        next.put(redis.toString(), checked.nextSeed());
        workspace.replace(fileIn(workspace.data()), new SampleSeeds(FORMAT, next));
    }

    private static Location fileIn(DataFolder data) {
        return data.root().resolve("verify-samples.json");
    }
}
