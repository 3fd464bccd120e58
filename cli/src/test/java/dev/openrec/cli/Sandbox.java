package dev.openrec.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.testkit.Json;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.RedisServer;
import dev.openrec.testkit.Served;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A data folder, and the command line run on it inside this JVM. */
final class Sandbox {
    static final long NOW = 1_790_000_000;

    final Path folder;
    final Path data;
    final Map<String, String> environment = new HashMap<>();
    byte[] input = {};
    long clock = NOW;
    boolean terminal;

    /** The data folder's name has characters that mean something to globs, URIs and shells. */
    Sandbox(Path folder) {
        this(folder, "my [data] 100%");
    }

    Sandbox(Path folder, String dataName) {
        this.folder = folder;
        this.data = folder.resolve(dataName);
    }

    /** Splits {@code words} at spaces, and adds each of {@code more} as one argument. */
    Result run(String words, Object... more) {
        List<String> args = new ArrayList<>(List.of(words.split(" ")));
        Stream.of(more).forEach(argument -> args.add(argument.toString()));
        Map<String, String> variables = new HashMap<>(Map.of("OPENREC_DATA", data.toString()));
        variables.putAll(environment);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Clock fixed = Clock.fixed(Instant.ofEpochSecond(clock), ZoneOffset.UTC);
        int status = Openrec.run(
                new Surroundings(
                        new ByteArrayInputStream(input),
                        out,
                        err,
                        variables,
                        fixed,
                        terminal,
                        terminal,
                        "openrec",
                        stop -> {}),
                args.toArray(String[]::new));
        return new Result(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    /** Adds a file to the history of each type. */
    void addRandomHistory(int seed, String file) throws IOException {
        RandomMessages random = new RandomMessages(seed, NOW - 60, "");
        addHistory("user/" + file, random.profiles("user", 20));
        addHistory("item/" + file, random.profiles("item", 60));
        addHistory("event/" + file, random.shuffledWithRepeats(random.events(150)));
    }

    /** Holds a Redis to the slow recount of history. */
    void assertIsServedBy(RedisServer redis, int newMaxItems) {
        Served.by(redis).assertIsRecountOf(this::history, clock, newMaxItems, "Redis");
    }

    /** Without the notes that compaction leaves. */
    List<String> history(String type) {
        try {
            List<String> lines = new ArrayList<>();
            for (Path file : files("hive/" + type)) {
                if (!file.getFileName().toString().startsWith("_")) {
                    lines.addAll(Files.readAllLines(file));
                }
            }
            return lines;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Imports text from standard input. */
    Result importing(String text, String options) {
        input = text.getBytes(UTF_8);
        return run(("import - " + options).strip());
    }

    void addHistory(String path, List<String> lines) throws IOException {
        Path file = data.resolve("hive").resolve(path);
        Files.createDirectories(file.getParent());
        Files.write(file, lines);
    }

    List<Path> files(String under) throws IOException {
        if (!Files.exists(data.resolve(under))) {
            return List.of();
        }
        try (Stream<Path> all = Files.walk(data.resolve(under))) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }

    List<String> lines(String under) throws IOException {
        List<String> lines = new ArrayList<>();
        for (Path file : files(under)) {
            lines.addAll(Files.readAllLines(file));
        }
        return lines;
    }

    List<JsonNode> records(String under) throws IOException {
        return lines(under).stream().map(Json::parse).toList();
    }

    List<String> generations() {
        String[] names = data.resolve("features").toFile().list();
        return names == null ? List.of() : Stream.of(names).sorted().toList();
    }
}
