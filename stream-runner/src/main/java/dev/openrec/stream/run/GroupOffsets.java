package dev.openrec.stream.run;

import dev.openrec.core.OutageException;
import dev.openrec.core.Progress;
import dev.openrec.stream.source.Position;
import dev.openrec.stream.source.Topics;
import java.util.List;

/** Tells the consumer group how far the stream is. A refusal is noted once, and stops nothing. */
public final class GroupOffsets {
    private final Topics topics;
    private final Progress progress;
    private boolean refused;

    public GroupOffsets(Topics topics, Progress progress) {
        this.topics = topics;
        this.progress = progress;
    }

    public void commit(List<Position> positions) {
        try {
            topics.commit(positions);
            refused = false;
        } catch (OutageException e) {
            if (!refused) {
                progress.note(e.getMessage() + ". Only lag tools are affected.");
            }
            refused = true;
        }
    }
}
