package dev.openrec.stream.kafka;

import dev.openrec.core.message.EntityType;
import dev.openrec.ingest.mapping.MappingFile;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A topic that the stream reads.
 *
 * @param mapping null if the topic holds openrec's own messages
 */
public record SourceTopic(
        String name, EntityType type, @Nullable MappingFile mapping) implements Serializable {
    @Override
    public String toString() {
        return mapping == null ? name : name + " (mapped by " + mapping.name() + ")";
    }
}
