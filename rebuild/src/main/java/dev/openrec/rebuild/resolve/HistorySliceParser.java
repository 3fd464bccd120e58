package dev.openrec.rebuild.resolve;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.HistorySliceReader;
import dev.openrec.rebuild.spark.PeekingIterator;
import dev.openrec.rebuild.spark.TaskResultAccumulator;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** One task's slices of history, as messages. Junk is counted and passed over. */
final class HistorySliceParser extends PeekingIterator<Message> {
    record Result(long lines, Map<String, Long> junk, Map<String, String> firstJunk) implements Serializable {}

    private final Iterator<HistoryFileSlice> slices;
    private final TaskResultAccumulator<Result> results;

    private final Map<String, Long> junk = new TreeMap<>();
    private final Map<String, String> firstJunk = new TreeMap<>();
    private long lines;
    private @Nullable HistorySliceReader reader;
    private EntityType type = EntityType.EVENT;

    HistorySliceParser(List<HistoryFileSlice> slices, TaskResultAccumulator<Result> results) {
        this.slices = slices.iterator();
        this.results = results;
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> closeReader());
    }

    @Override
    protected @Nullable Message computeNext() {
        while (reader != null || slices.hasNext()) {
            if (reader == null) {
                HistoryFileSlice slice = slices.next();
                type = slice.entityType();
                reader = new HistorySliceReader(slice);
            }
            TextLine line = reader.nextLine();
            if (line == null) {
                closeReader();
                continue;
            }
            lines++;
            try {
                return Message.parse(line.bytes(), type);
            } catch (RejectionException rejection) {
                if (junk.merge(rejection.reason().toString(), 1L, Long::sum) == 1) {
                    firstJunk.put(rejection.reason().toString(), reader.placeOf(line) + ": " + rejection.detail());
                }
            }
        }
        results.report(new Result(lines, junk, firstJunk));
        return null;
    }

    private void closeReader() {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }
}
