package dev.openrec.integration.retention;

import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.integration.support.WatchedLocalFileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import redis.clients.jedis.Jedis;

/**
 * The data folder and Redis as a kill at one moment of a command would leave them.
 *
 * @param files describes the data folder
 */
record KilledRun(String files, Path copy, Map<String, byte[]> dumps) {
    /** Runs the command, and returns a copy for each change that it makes outside its workspace and its new tables. */
    static List<KilledRun> atEachStepOf(Supplier<CommandResult> command, Sandbox sandbox, Jedis redis) {
        Map<String, KilledRun> kills = new LinkedHashMap<>();
        WatchedLocalFileSystem.watching(
                        sandbox.data,
                        changing -> {
                            String files = sandbox.files("").stream()
                                            .map(file -> sandbox.data.relativize(file) + " "
                                                    + file.toFile().length())
                                            .filter(file ->
                                                    !file.startsWith("_work") && !file.startsWith("feature-tables"))
                                            .collect(Collectors.joining("\n"))
                                    + "\nRedis has " + redis.dbSize() + " keys";
                            if (!kills.containsKey(files)) {
                                Path copy = sandbox.folder.resolve("killed-" + kills.size());
                                FileUtils.copyDirectory(
                                        sandbox.data.toFile(),
                                        copy.toFile(),
                                        file -> !file.getName().matches(".*\\.(lock|lease)"));
                                kills.put(
                                        files,
                                        new KilledRun(
                                                files,
                                                copy,
                                                redis.keys("*").stream()
                                                        .collect(Collectors.toMap(key -> key, redis::dump))));
                            }
                        },
                        command)
                .succeeded();
        return List.copyOf(kills.values());
    }

    void restore(Sandbox sandbox, Jedis redis) throws IOException {
        FileUtils.deleteDirectory(sandbox.data.toFile());
        FileUtils.copyDirectory(copy.toFile(), sandbox.data.toFile());
        redis.flushAll();
        dumps.forEach((key, dump) -> redis.restore(key, 0, dump));
    }
}
