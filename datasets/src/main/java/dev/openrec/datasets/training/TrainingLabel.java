package dev.openrec.datasets.training;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Entity;
import dev.openrec.rebuild.spark.EntityShuffleKey;
import java.util.List;

/**
 * What a label row asks for.
 *
 * @param timeMillis epoch milliseconds
 * @param entities those that it names, of the kinds that have features
 */
record TrainingLabel(long timeMillis, List<Entity> entities) {
    /** The field's name in {@code --columns}. Those of the entities are their kinds'. */
    static final String TIME = "time";

    static TrainingLabel read(ByteReader in) {
        return new TrainingLabel(in.number(), in.list(key -> EntityShuffleKey.entityOf(key.text())));
    }

    void write(ByteWriter out) {
        out.number(timeMillis).number(entities.size());
        entities.forEach(entity -> out.text(EntityShuffleKey.of(entity)));
    }
}
