package dev.openrec.history.generation;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.sorted.DamagedFileException;
import dev.openrec.history.tables.EntityStateTable;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.tables.GenerationTables;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots of a generation that stores entity state. Each is built from that state when it is read, with the
 * catalog that the generation was made with.
 */
record StateGenerationSnapshots(GenerationTables tables, SnapshotRecipe recipe) implements GenerationSnapshots {
    /** What building a snapshot needs besides its bucket. {@code root} is the data folder. */
    record SnapshotRecipe(FileLocation root, Catalog catalog, AsOfTime asOf, TilingPolicy tiling)
            implements Serializable {
        byte[] jsonOf(EntityStateTable.StoredEntity stored, GenerationBucketReader bucket) {
            return bucket.state()
                    .featuresOf(stored, catalog)
                    .snapshot(asOf, tiling)
                    .json();
        }
    }

    static StateGenerationSnapshots of(RebuildGeneration generation, RebuildGenerationManifest manifest) {
        GenerationTables tables = requireNonNull(manifest.tables());
        Catalog catalog = catalogOf(generation, manifest.stamp());
        if (!tables.stateLayout().equals(GenerationTables.stateLayoutFor(catalog))) {
            throw new OpenrecException(
                    "Generation " + generation.id() + " was made by another version of openrec, whose"
                            + " state this one cannot read. Make a new generation with 'openrec rebuild'.");
        }
        AsOfTime asOf = generation.hasChosenTime()
                ? new AsOfTime.Fixed(manifest.asOfTime())
                : new AsOfTime.Now(manifest.asOfTime());
        return new StateGenerationSnapshots(
                tables,
                new SnapshotRecipe(
                        generation.data().root(), catalog, asOf, new TilingPolicy.Budget(manifest.maxBuckets())));
    }

    @Override
    public Optional<byte[]> find(EntityRef entity) {
        try (GenerationBucketReader bucket = new GenerationBucketReader(recipe.root, tables.bucketOf(entity))) {
            return bucket.state().find(entity).map(stored -> recipe.jsonOf(stored, bucket));
        } catch (DamagedFileException damage) {
            throw RebuildGeneration.withRemedy(damage);
        }
    }

    @Override
    public List<Part> parts(EntityKind kind) {
        return tables.buckets().stream()
                .<Part>map(bucket -> new BucketPart(recipe, bucket, kind))
                .toList();
    }

    @Override
    public void verify() {
        try {
            tables.buckets().parallelStream()
                    .flatMap(bucket -> bucket.state().files().stream())
                    .forEach(file -> file.verify(recipe.root));
        } catch (DamagedFileException damage) {
            throw RebuildGeneration.withRemedy(damage);
        }
    }

    private static Catalog catalogOf(RebuildGeneration generation, CatalogStamp stamp) {
        FeatureCatalogStore catalogs = new FeatureCatalogStore(generation.data());
        boolean hasFile = catalogs.find(stamp).isPresent();
        if (!hasFile || catalogs.findCustomFeatures(stamp).isEmpty()) {
            throw new OpenrecException("Generation " + generation.id() + " was made with the catalog "
                    + (hasFile ? catalogs.customFeaturesFileOf(stamp) : catalogs.fileOf(stamp))
                    + ", which is gone or has been changed. Put that file back, or make a new"
                    + " generation with 'openrec rebuild'.");
        }
        return catalogs.compiled(stamp);
    }

    private record BucketPart(SnapshotRecipe recipe, GenerationBucket bucket, EntityKind kind) implements Part {
        @Override
        public PartReader open() {
            return new BucketPartReader(this);
        }
    }

    /** Opens the bucket once for each thread that builds snapshots, since a bucket's reader is not thread-safe. */
    private static final class BucketPartReader implements PartReader {
        private final BucketPart part;
        private final Map<Thread, GenerationBucketReader> readers = new ConcurrentHashMap<>();
        private @Nullable Iterator<EntityStateTable.StoredEntity> entities;

        BucketPartReader(BucketPart part) {
            this.part = part;
        }

        @Override
        public @Nullable Supplier<byte[]> next() {
            if (entities == null) {
                entities = readerOfThisThread().state().entities(part.kind);
            }
            if (!entities.hasNext()) {
                return null;
            }
            EntityStateTable.StoredEntity stored = entities.next();
            return () -> part.recipe.jsonOf(stored, readerOfThisThread());
        }

        @Override
        public void close() {
            readers.values().forEach(GenerationBucketReader::close);
        }

        private GenerationBucketReader readerOfThisThread() {
            return readers.computeIfAbsent(
                    Thread.currentThread(), thread -> new GenerationBucketReader(part.recipe.root, part.bucket));
        }
    }
}
