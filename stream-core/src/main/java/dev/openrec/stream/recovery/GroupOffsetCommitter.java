package dev.openrec.stream.recovery;

import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.stream.kafka.PartitionOffset;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** Tells the consumer group how far the stream is. A refusal is noted once, and stops nothing. */
public final class GroupOffsetCommitter {
    private final Consumer<Collection<PartitionOffset>> group;
    private final ProgressListener progress;
    private boolean refused;

    public GroupOffsetCommitter(Consumer<Collection<PartitionOffset>> group, ProgressListener progress) {
        this.group = group;
        this.progress = progress;
    }

    public void commit(List<PartitionOffset> positions) {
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
