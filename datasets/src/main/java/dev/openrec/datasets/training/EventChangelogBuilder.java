package dev.openrec.datasets.training;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.xxhash64;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.state.EventChangelogEntry;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.SparkInternalRow;
import java.util.Collections;
import java.util.Iterator;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Turns history into a changelog of added and retracted events, each dated by when it became known. This needs history
 * itself, since a generation drops the mutations that were superseded.
 */
final class EventChangelogBuilder extends PeekingIterator<EventChangelogEntry> {
    private static final String IDENTITY = "identity";
    private static final String KNOWN_AT = "knownAt";
    private static final StructType SCHEMA = new StructType()
            .add(IDENTITY, DataTypes.StringType)
            .add(KNOWN_AT, DataTypes.LongType)
            .add("mutation", DataTypes.BinaryType);

    private final Iterator<SparkInternalRow> rows;
    private String identity = "";
    private EventChangelogEntry.Generator generator = new EventChangelogEntry.Generator();
    private Iterator<EventChangelogEntry> pending = Collections.emptyIterator();

    private EventChangelogBuilder(Iterator<SparkInternalRow> rows) {
        this.rows = rows;
    }

    /** Returns the changes that are visible at or before {@code timeMillis}. The messages must be events. */
    static JavaRDD<EventChangelogEntry> upTo(long timeMillis, BatchSparkSession cluster, JavaRDD<Message> messages) {
        JavaRDD<SparkInternalRow> mutations = messages.map(message -> (Mutation.OfEvent) message.mutation())
                .filter(mutation -> mutation.version().knownAtMillis() <= timeMillis)
                .map(mutation -> SparkInternalRow.of(
                        mutation.identity(),
                        mutation.version().knownAtMillis(),
                        MutationCodec.write(new ByteWriter(128), mutation).toBytes()));
        return cluster.repartitionAndSort(
                        cluster.frameOf(mutations, SCHEMA), xxhash64(col(IDENTITY)), col(IDENTITY), col(KNOWN_AT))
                .mapPartitions(sorted -> new EventChangelogBuilder(sorted))
                .filter(change -> change.fromMillis() <= timeMillis);
    }

    @Override
    protected @Nullable EventChangelogEntry computeNext() {
        while (!pending.hasNext() && rows.hasNext()) {
            SparkInternalRow row = rows.next();
            String next = row.getString(0);
            if (!next.equals(identity)) {
                identity = next;
                generator = new EventChangelogEntry.Generator();
            }
            pending = generator
                    .apply(MutationCodec.readEvent(new ByteReader(row.getBinary(2)), identity))
                    .iterator();
        }
        return pending.hasNext() ? pending.next() : null;
    }
}
