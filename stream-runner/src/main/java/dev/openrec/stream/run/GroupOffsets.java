package dev.openrec.stream.run;

import dev.openrec.core.OutageException;
import dev.openrec.core.Progress;
import dev.openrec.stream.source.Position;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** Tells the consumer group how far the stream is. A refusal is noted once, and stops nothing. */
public final class GroupOffsets {
    private final Consumer<Collection<Position>> group;
    private final Progress progress;
    private boolean refused;

    public GroupOffsets(Consumer<Collection<Position>> group, Progress progress) {
        this.group = group;
        this.progress = progress;
    }

    public void commit(List<Position> positions) {
        try {
            group.accept(positions);
            refused = false;
        } catch (OutageException e) {
            if (!refused) {
                progress.note(e.getMessage() + ". Only lag tools are affected.");
            }
            refused = true;
        }
    }
}
