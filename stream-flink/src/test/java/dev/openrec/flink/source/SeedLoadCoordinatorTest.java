package dev.openrec.flink.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.flink.job.TestJobSpecs;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.serving.redis.RedisCommitMarker;
import dev.openrec.stream.seed.StateSeed;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SeedLoadCoordinatorTest {
    @Test
    void noCheckpointHoldsPartOfALoad(@TempDir File folder) throws Exception {
        List<Integer> assignedReaders = new ArrayList<>();
        EnumeratorState empty =
                EnumeratorState.initial(TestJobSpecs.of(folder, "redis://127.0.0.1:1", TilingPolicy.DEFAULT));
        SourceReaderRegistry readers =
                new SourceReaderRegistry(2, empty, Runnable::run, (command, reader) -> assignedReaders.add(reader));
        HistoryFile covered = new HistoryFile("event/dt=2026-01-01/a.jsonl", 1, 1);
        StateSeed seed = new StateSeed(FileLocation.of(folder), GenerationTables.empty(3), List.of(covered), () -> {});
        SeedLoadCoordinator load =
                new SeedLoadCoordinator(seed, readers, () -> readers.files().add(covered));
        readers.begin(RedisCommitMarker.ofIncomplete(1, ""));

        for (int finishing : List.of(1, 0, 1)) {
            load.assignBuckets();
            assertThatThrownBy(() -> readers.snapshotState(1, "run")).hasMessageContaining("while it loads its state");
            load.markRead(finishing);
        }

        assertThat(assignedReaders).containsExactly(0, 1, 1);
        EnumeratorState loaded = readers.snapshotState(2, "run");
        assertThat(loaded.isEmpty()).isFalse();
        assertThat(new HashedKnownHistoryFiles(loaded.files()).contains(covered))
                .isTrue();
    }
}
