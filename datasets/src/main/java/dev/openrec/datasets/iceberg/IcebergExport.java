package dev.openrec.datasets.iceberg;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.generation.Generation;
import dev.openrec.history.generation.GenerationManifest;
import dev.openrec.rebuild.spark.SparkCluster;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.CreateTableWriter;
import org.apache.spark.sql.Row;

/**
 * Replaces the user and the item table from one generation. Both are checked before either is written. Each is then
 * replaced in one commit, with its provenance, so a kill between the two leaves them unequal for {@link IcebergProvenanceCheck} to find.
 */
public final class IcebergExport {
    static final String NOTHING_WRITTEN = "Nothing was written";

    private final DataFolder data;
    private final Generation generation;
    private final GenerationManifest manifest;
    private final IcebergDestination destination;
    private final List<IcebergTablePlan> tables;

    public IcebergExport(DataFolder data, Generation generation, IcebergDestination place, List<String> selects) {
        place.folder().ifPresent(data::checkOutsideManagedFolders);
        this.data = data;
        this.generation = generation;
        this.manifest = generation.manifest();
        this.destination = place;
        this.tables = IcebergDestination.KINDS.stream()
                .map(kind -> IcebergTablePlan.of(kind, place.table(kind), manifest, selects))
                .toList();
    }

    public GenerationManifest manifest() {
        return manifest;
    }

    public IcebergDestination destination() {
        return destination;
    }

    public List<IcebergTablePlan> tables() {
        return tables;
    }

    public IcebergTableProvenance provenance() {
        return IcebergTableProvenance.of(manifest, tables);
    }

    public void run(ProgressListener progress) {
        destination.callWithMaskedErrors("Cannot write to", () -> {
            try (IcebergCatalogClient iceberg = new IcebergCatalogClient(destination);
                    JobWorkspace workspace = JobWorkspace.openWhenFree(data, JobWorkspace.JobKind.EXPORT, progress);
                    SparkCluster cluster = SparkCluster.start(
                            IcebergExport.class, destination.sparkWithCatalog(), workspace, List.of(), 0, progress)) {
                List<ValidatedIcebergRows> checked = tables.stream()
                        .map(table -> cluster.runStep(
                                "Checking " + table.name(), () -> ValidatedIcebergRows.of(table, generation, cluster)))
                        .toList();
                iceberg.createNamespace();
                for (ValidatedIcebergRows rows : checked) {
                    workspace.checkLeaseHeld();
                    replace(rows, cluster, iceberg, progress);
                }
                checkProvenance(iceberg);
                return tables;
            }
        });
    }

    private void replace(
            ValidatedIcebergRows checked,
            SparkCluster cluster,
            IcebergCatalogClient iceberg,
            ProgressListener progress) {
        String name = destination.fullName(checked.table().name());
        String quoted = "`" + name.replace(".", "`.`") + "`";
        cluster.runStep("Writing " + name, () -> {
            CreateTableWriter<Row> writer = checked.rows().writeTo(quoted).using("iceberg");
            // In the snapshot too, for those who travel back to it.
            provenance()
                    .properties()
                    .forEach(
                            (key, value) -> writer.tableProperty(key, value).option("snapshot-property." + key, value));
            writer.createOrReplace();
            return name;
        });
        progress.note("Replaced " + name + "; reading it back.");
        try {
            if (!cluster.runStep(
                            "Reading " + name + " back",
                            () -> ValidatedIcebergRows.Fingerprint.of(
                                    cluster.session().table(quoted)))
                    .equals(checked.fingerprint())) {
                throw new OpenrecException(name + " does not read back as it was written. Run the export again.");
            }
        } catch (OpenrecException e) {
            iceberg.invalidateProvenance(checked.table().name());
            throw e;
        }
    }

    private void checkProvenance(IcebergCatalogClient iceberg) {
        for (IcebergTablePlan table : tables) {
            if (!iceberg.provenanceOf(table.name()).equals(Optional.of(provenance()))) {
                throw new OpenrecException(
                        destination.fullName(table.name())
                                + " does not have the provenance that was written. Is another export running? Run this one again.");
            }
        }
    }
}
