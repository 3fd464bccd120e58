package dev.openrec.rebuild;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Rejection;
import dev.openrec.stores.files.Line;
import dev.openrec.stores.history.Slice;
import dev.openrec.stores.history.SliceReader;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** One task's slices of history, as messages. Junk is counted and passed over. */
final class HistoryParser extends Cursor<Message> {
    record Result(long lines, Map<String, Long> junk, Map<String, String> firstJunk) implements Serializable {}

    private final Iterator<Slice> slices;
    private final TaskResults<Result> results;

    private final Map<String, Long> junk = new TreeMap<>();
    private final Map<String, String> firstJunk = new TreeMap<>();
    private long lines;
    private @Nullable SliceReader reader;
    private EntityType type = EntityType.EVENT;

    HistoryParser(List<Slice> slices, TaskResults<Result> results) {
        this.slices = slices.iterator();
        this.results = results;
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> closeReader());
    }

    @Override
    protected @Nullable Message advance() {
        while (reader != null || slices.hasNext()) {
            if (reader == null) {
                Slice slice = slices.next();
                type = slice.entityType();
                reader = new SliceReader(slice);
            }
            Line line = reader.next();
            if (line == null) {
                closeReader();
                continue;
            }
            lines++;
            try {
                return Message.parse(line.bytes(), type);
            } catch (Rejection rejection) {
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
