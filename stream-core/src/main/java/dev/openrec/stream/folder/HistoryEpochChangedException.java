package dev.openrec.stream.folder;

import dev.openrec.core.OpenrecException;

/** Records have left history, through {@code import --undo} or an accepted loss, and the state still counts them. */
public final class HistoryEpochChangedException extends OpenrecException {
    public HistoryEpochChangedException() {
        super("Records have been taken out of history, so the stream starts again from what is left.");
    }
}
