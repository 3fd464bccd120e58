package dev.openrec.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.history.log.HistoryFile;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HBaseRowBacklogTest {
    private final List<HistoryFile> history = Stream.of("event/dt=3/c", "user/dt=1/u", "event/dt=1/a", "event/dt=2/b")
            .map(path -> new HistoryFile(path, 1, 1))
            .toList();

    @Test
    void aRestoredJobGoesOnAtTheFirstFolderThatAnyReaderHadNotFinished() {
        HBaseRowBacklog backlog = new HBaseRowBacklog(history, HBaseRowBacklog.ALL_FOLDERS);
        List.of(0, 1, 2).forEach(backlog::assignTo);
        backlog.markRead(0);
        backlog.markRead(2);
        EnumeratorState.Serializer serializer = new EnumeratorState.Serializer();
        byte[] stored =
                serializer.serialize(new EnumeratorState("", "", 1, true, true, new byte[0], backlog.firstFolder()));

        HBaseRowBacklog restored = new HBaseRowBacklog(
                history, serializer.deserialize(serializer.getVersion(), stored).rowBacklog());

        assertThat(Stream.of(0, 1, 2).flatMap(reader -> restored.assignTo(reader).stream()))
                .map(HistoryFile::name)
                .containsExactly("b", "c");
        List.of(0, 1).forEach(restored::markRead);
        assertThat(new HBaseRowBacklog(history, restored.firstFolder()).isEmpty())
                .isTrue();
    }
}
