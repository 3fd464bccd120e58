package dev.openrec.runner.standby;

import java.io.Closeable;

/** A complete state for a new catalog, which waits beside the live state. Closing it deletes what is left of it. */
public interface StandbyState extends Closeable {
    /** Makes this the live state. Call it only between two attempts. */
    void promote();
}
