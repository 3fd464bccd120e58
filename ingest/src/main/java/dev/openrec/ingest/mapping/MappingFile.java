package dev.openrec.ingest.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Strings;
import dev.openrec.history.yaml.YamlDocument;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The text of a mapping and of its Avro schema. It can be sent to a cluster's workers, which have neither file.
 *
 * @param schema null unless the mapping names a schema file
 */
public record MappingFile(
        String name, byte[] yaml, @Nullable String schema) implements Serializable {
    /** The path of a schema file is relative to the mapping's folder. */
    public static MappingFile read(String name) {
        byte[] yaml = readLimited(Path.of(name), "the mapping");
        String schema = new YamlDocument(describe(name), yaml)
                .json()
                .path(MappingParser.SCHEMA)
                .textValue();
        return new MappingFile(
                name,
                yaml,
                Strings.isBlank(schema)
                        ? null
                        : new String(readLimited(Path.of(name).resolveSibling(schema), "the Avro schema"), UTF_8)
                                .replaceFirst("^\uFEFF", ""));
    }

    /** Stands for a mapping of which only the name is needed. It cannot be compiled. */
    public static MappingFile unread(String name) {
        return new MappingFile(name, new byte[0], null);
    }

    /**
     * Checks the mapping, and reports all its mistakes together.
     *
     * @param type the kind of entity that the caller needs; if null, the mapping's own {@code entity}, or else events
     */
    public Mapping compile(@Nullable EntityType type) {
        return new MappingParser(this, new YamlDocument(describe(name), yaml)).parse(type);
    }

    private static String describe(String name) {
        return "the mapping " + name;
    }

    private static byte[] readLimited(Path file, String what) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(YamlDocument.MAX_BYTES + 1);
            if (bytes.length > YamlDocument.MAX_BYTES) {
                throw new IOException("it is larger than the limit of 1 MiB");
            }
            return bytes;
        } catch (IOException e) {
            throw OpenrecException.because("Cannot read " + what + " " + file, e);
        }
    }
}
