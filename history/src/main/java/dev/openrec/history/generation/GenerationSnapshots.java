package dev.openrec.history.generation;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.IOBiConsumer;

/** The snapshots of one generation, as of the generation's time. They are read without Spark. */
public interface GenerationSnapshots extends Serializable {
    Optional<byte[]> find(EntityRef entity) throws IOException;

    /** Fails before it passes on any snapshot if a file that it needs is damaged. */
    void forEach(List<EntityKind> kindsInOrder, IOBiConsumer<EntityRef, byte[]> sink) throws IOException;
}
