package dev.openrec.history.generation;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.tables.EntityStateTable;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.tables.GenerationTables;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.IOBiConsumer;

/** The snapshots of a generation that stores entity state. Each is built from that state when it is read. */
record StateGenerationSnapshots(
        FileLocation root, GenerationTables tables, Catalog catalog, AsOfTime asOf, TilingPolicy tiling)
        implements GenerationSnapshots {
    static StateGenerationSnapshots of(RebuildGeneration generation, RebuildGenerationManifest manifest) {
        DataFolder data = generation.data();
        return new StateGenerationSnapshots(
                data.root(),
                requireNonNull(manifest.tables()),
                new FeatureCatalogStore(data)
                        .compiled(new CatalogStamp(manifest.catalogVersion(), manifest.catalogSha256())),
                generation.hasChosenTime()
                        ? new AsOfTime.Fixed(manifest.asOfTime())
                        : new AsOfTime.Now(manifest.asOfTime()),
                new TilingPolicy.Budget(manifest.maxBuckets()));
    }

    @Override
    public Optional<byte[]> find(EntityRef entity) {
        try (GenerationBucketReader bucket = new GenerationBucketReader(root, tables.bucketOf(entity))) {
            return bucket.state().find(entity).map(stored -> jsonOf(stored, bucket));
        }
    }

    @Override
    public void forEach(List<EntityKind> kindsInOrder, IOBiConsumer<EntityRef, byte[]> sink) throws IOException {
        tables.buckets().forEach(bucket -> bucket.state().files().forEach(file -> file.verify(root)));
        for (EntityKind kind : kindsInOrder) {
            for (GenerationBucket bucket : tables.buckets()) {
                try (GenerationBucketReader reader = new GenerationBucketReader(root, bucket)) {
                    for (Iterator<EntityStateTable.StoredEntity> entities =
                                    reader.state().entities(kind);
                            entities.hasNext(); ) {
                        EntityStateTable.StoredEntity stored = entities.next();
                        sink.accept(stored.entity(), jsonOf(stored, reader));
                    }
                }
            }
        }
    }

    private byte[] jsonOf(EntityStateTable.StoredEntity stored, GenerationBucketReader bucket) {
        return bucket.state().featuresOf(stored, catalog).snapshot(asOf, tiling).json();
    }
}
