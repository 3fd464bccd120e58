package dev.openrec.stream.run;

import dev.openrec.stores.hbase.ListRows;
import dev.openrec.stores.hbase.RowStore;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.source.Topics;
import dev.openrec.stream.state.KeyValues;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a stream works on. Each supplier makes a new connection; {@code rows} is null without HBase. */
public record Stores(
        KeyValues state,
        Archive archive,
        Supplier<Topics> topics,
        Supplier<ServingStore> serving,
        @Nullable Supplier<RowStore> rows,
        @Nullable Recall recall) {
    /** What recall needs as well, if it is turned on. */
    public record Recall(Models models, @Nullable Supplier<ListRows> rows) {}

    public Stores with(Recall more) {
        return new Stores(state, archive, topics, serving, rows, more);
    }
}
