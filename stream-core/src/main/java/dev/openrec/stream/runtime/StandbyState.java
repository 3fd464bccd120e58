package dev.openrec.stream.runtime;

import java.io.IOException;

/** A complete new state, which waits in the standby folder while the live state serves. */
public interface StandbyState {
    /** Makes this the live state. Call it only between two attempts. */
    void promote();

    /** Deletes what is left in the standby folder. */
    void delete() throws IOException;
}
