package dev.openrec.history.generation;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The snapshots of one generation, as of the generation's time. Reading them needs no Spark. */
public interface GenerationSnapshots {
    /** Some of a generation's snapshots. Parts can be read independently, also on Spark's executors. */
    interface Part extends Serializable {
        PartReader open();
    }

    /** Reads one part, always in the same order. */
    interface PartReader extends AutoCloseable {
        /**
         * Returns a supplier of the next snapshot's JSON, or null at the end. The supplier does most of the work, and
         * any thread may call it until this reader is closed.
         */
        @Nullable
        Supplier<byte[]> next();

        @Override
        void close();
    }

    Optional<byte[]> find(EntityRef entity);

    /** Returns the parts that together hold every snapshot of one kind. */
    List<Part> parts(EntityKind kind);

    /** Fails if a file is damaged. Readers fail on damage too, but may have returned other snapshots by then. */
    void verify();
}
