package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Lua scripts. Users' text reaches them only as keys and arguments. */
enum Script {
    PROFILE("tie.lua", "profile.lua"),
    NEW_ITEM("tie.lua", "new-item.lua"),
    TRIM_NEW("trim-new.lua"),
    EVENT_SET("fence.lua", "event-set.lua"),
    SNAPSHOT("fence.lua", "snapshot.lua");

    private final String source;

    Script(String... files) {
        source = Stream.of(files).map(Script::read).collect(Collectors.joining("\n"));
    }

    String source() {
        return source;
    }

    private static String read(String file) {
        try (InputStream in = requireNonNull(Script.class.getResourceAsStream(file))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
