package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.Digests;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The Lua scripts. Users' text reaches them only as keys and arguments. Each touches only the keys that its call
 * declares, and does a bounded amount of work whatever Redis holds.
 */
public enum RedisScript {
    PROFILE("eviction.lua", "tie.lua", "version.lua", "profile.lua"),
    PROFILE_DRY_RUN("eviction.lua", "tie.lua", "version.lua", "judge-profile.lua"),
    NEW_ITEM("tie.lua", "new-item.lua"),
    TRIM_NEW("trim-new.lua"),
    INDEX_NEW("index-new.lua"),
    EVENT_SET("eviction.lua", "fence.lua", "event-set.lua"),
    SNAPSHOT("eviction.lua", "fence.lua", "snapshot.lua"),
    OTHER_JOB("eviction.lua", "fence.lua", "other-job.lua"),
    PRUNE("eviction.lua", "fence.lua", "prune.lua"),
    PRUNE_NEW("eviction.lua", "prune-new.lua"),
    CLEAR_FOR_SET("clear-for-set.lua"),
    RANKING("ranking.lua"),
    OLD_RANKINGS("old-rankings.lua"),
    COMPARE_AND_SET("swap.lua");

    private final String source;
    private final String sha1;

    RedisScript(String... files) {
        source = Stream.of(files).map(RedisScript::read).collect(Collectors.joining("\n"));
        sha1 = HexFormat.of().formatHex(Digests.sha1().digest(source.getBytes(UTF_8)));
    }

    String source() {
        return source;
    }

    String sha1() {
        return sha1;
    }

    private static String read(String file) {
        try (InputStream in = requireNonNull(RedisScript.class.getResourceAsStream(file))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
