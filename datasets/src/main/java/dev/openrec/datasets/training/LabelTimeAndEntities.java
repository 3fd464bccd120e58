package dev.openrec.datasets.training;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EntityRef;
import java.util.List;

/**
 * The time and the entities of one label row, which decide the row's features.
 *
 * @param entities the entities that the row names, of the kinds that have selected features
 */
record LabelTimeAndEntities(long timeMillis, List<EntityRef> entities) {
    /** The name of the time field in a column mapping. The id fields are named after the kinds of entity. */
    static final String TIME = "time";

    static LabelTimeAndEntities read(ByteReader in) {
        return new LabelTimeAndEntities(in.number(), in.list(key -> EntityRef.fromPartitionKey(key.text())));
    }

    void write(ByteWriter out) {
        out.number(timeMillis).number(entities.size());
        entities.forEach(entity -> out.text(entity.toPartitionKey()));
    }
}
