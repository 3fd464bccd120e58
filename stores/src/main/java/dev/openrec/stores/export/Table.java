package dev.openrec.stores.export;

import dev.openrec.core.snapshot.SnapshotView;
import java.io.IOException;

/** A format with one row for each snapshot. */
interface Table {
    void add(SnapshotView snapshot) throws IOException;

    void finish() throws IOException;
}
