package dev.openrec.datasets.iceberg;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.datasets.iceberg.ValidatedIcebergRows.Fingerprint;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.generation.RebuildGenerationManifest;
import dev.openrec.rebuild.spark.BatchSparkSession;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.CreateTableWriter;
import org.apache.spark.sql.Row;

/**
 * Replaces the tables of users, items and custom entities in Iceberg with one generation's features. The rows of all tables are
 * validated before any is written. Each table is then replaced in one commit, together with its provenance. A crash
 * between two commits leaves unequal provenance, which {@link IncompleteIcebergExportCheck} reports.
 */
public record IcebergExport(
        DataFolder data,
        RebuildGeneration generation,
        RebuildGenerationManifest manifest,
        IcebergDestination destination,
        List<IcebergExportTableSchema> tables) {
    static final String NOTHING_WRITTEN = "Nothing was written";

    /** Checks the destination and the selected columns, without writing anything. */
    public static IcebergExport plan(
            DataFolder data, RebuildGeneration generation, IcebergDestination destination, List<String> selects) {
        destination.folder().ifPresent(data::checkOutsideManagedFolders);
        RebuildGenerationManifest manifest = generation.manifest();
        List<EntityKind> kinds = IcebergDestination.kindsIn(manifest);
        destination.checkTables(kinds);
        List<IcebergExportTableSchema> tables = kinds.stream()
                .map(kind -> IcebergExportTableSchema.of(kind, destination.table(kind), manifest, selects))
                .toList();
        return new IcebergExport(data, generation, manifest, destination, tables);
    }

    public IcebergTableProvenance provenance() {
        return IcebergTableProvenance.of(manifest, tables);
    }

    public void run(ProgressListener progress) {
        destination.callWithMaskedErrors("Cannot write to", () -> {
            try (IcebergCatalogClient iceberg = new IcebergCatalogClient(destination);
                    JobWorkspace workspace = JobWorkspace.openWhenFree(data, JobWorkspace.JobKind.EXPORT, progress);
                    BatchSparkSession cluster = BatchSparkSession.start(
                            "icebergexport", destination.sparkWithCatalog(), workspace, List.of(), 0, progress)) {
                List<ValidatedIcebergRows> validated = tables.stream()
                        .map(table -> cluster.runStep(
                                "Checking " + table.name(), () -> ValidatedIcebergRows.of(table, generation, cluster)))
                        .toList();
                iceberg.createNamespace();
                for (ValidatedIcebergRows rows : validated) {
                    workspace.checkLeaseHeld();
                    replace(rows, cluster, iceberg, progress);
                }
                checkProvenance(iceberg);
                return tables;
            }
        });
    }

    private void replace(
            ValidatedIcebergRows validated,
            BatchSparkSession cluster,
            IcebergCatalogClient iceberg,
            ProgressListener progress) {
        String name = destination.fullName(validated.table().name());
        String quoted = "`" + name.replace(".", "`.`") + "`";
        cluster.runStep("Writing " + name, () -> {
            CreateTableWriter<Row> writer = validated.rows().writeTo(quoted).using("iceberg");
            // Record the provenance in the Iceberg snapshot too, for time-travel queries.
            Map<String, String> properties = provenance().properties();
            // Replacing a table keeps its other properties, so an earlier export's hash must be overwritten.
            writer.tableProperty(IcebergTableProvenance.CUSTOM_FEATURES_SHA256, "");
            properties.forEach(
                    (key, value) -> writer.tableProperty(key, value).option("snapshot-property." + key, value));
            writer.createOrReplace();
            return name;
        });
        progress.note("Replaced " + name + "; reading it back.");
        try {
            Fingerprint stored = cluster.runStep(
                    "Reading " + name + " back",
                    () -> Fingerprint.of(cluster.session().table(quoted)));
            if (!stored.equals(validated.fingerprint())) {
                throw new OpenrecException(name + " does not read back as it was written. Run the export again.");
            }
        } catch (OpenrecException e) {
            iceberg.invalidateProvenance(validated.table().name());
            throw e;
        }
    }

    private void checkProvenance(IcebergCatalogClient iceberg) {
        for (IcebergExportTableSchema table : tables) {
            if (!iceberg.provenanceOf(table.name()).equals(Optional.of(provenance()))) {
                throw new OpenrecException(
                        destination.fullName(table.name())
                                + " does not have the provenance that was written. Is another export running? Run this one again.");
            }
        }
    }
}
