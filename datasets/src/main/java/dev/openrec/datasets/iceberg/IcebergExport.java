package dev.openrec.datasets.iceberg;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.rebuild.Cluster;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.generation.Generation;
import dev.openrec.stores.generation.Manifest;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.CreateTableWriter;
import org.apache.spark.sql.Row;

/**
 * Replaces the user and the item table from one generation. Both are checked before either is written. Each is then
 * replaced in one commit, with its provenance, so a kill between the two leaves them unequal for {@link IcebergCheck} to find.
 */
public final class IcebergExport {
    static final String NOTHING_WRITTEN = "Nothing was written";

    private final DataFolder data;
    private final Generation generation;
    private final Manifest manifest;
    private final IcebergPlace place;
    private final List<TablePlan> tables;

    public IcebergExport(DataFolder data, Generation generation, IcebergPlace place, List<String> selects) {
        place.folder().ifPresent(data::checkNotKept);
        this.data = data;
        this.generation = generation;
        this.manifest = generation.manifest();
        this.place = place;
        this.tables = IcebergPlace.KINDS.stream()
                .map(kind -> TablePlan.of(kind, place.table(kind), manifest, selects))
                .toList();
    }

    public Manifest manifest() {
        return manifest;
    }

    public IcebergPlace place() {
        return place;
    }

    public List<TablePlan> tables() {
        return tables;
    }

    public Provenance provenance() {
        return Provenance.of(manifest, tables);
    }

    public void run(Progress progress) {
        place.reach("Cannot write to", () -> {
            try (Lakehouse lakehouse = new Lakehouse(place);
                    Workspace workspace = Workspace.await(data, Workspace.Job.EXPORT, progress);
                    Cluster cluster = Cluster.start(
                            IcebergExport.class, place.sparkWithCatalog(), workspace, List.of(), 0, progress)) {
                List<CheckedRows> checked = tables.stream()
                        .map(table -> cluster.step(
                                "Checking " + table.name(), () -> CheckedRows.of(table, generation, cluster)))
                        .toList();
                lakehouse.createNamespace();
                for (CheckedRows rows : checked) {
                    workspace.check();
                    replace(rows, cluster, lakehouse, progress);
                }
                checkProvenance(lakehouse);
                return tables;
            }
        });
    }

    private void replace(CheckedRows checked, Cluster cluster, Lakehouse lakehouse, Progress progress) {
        String name = place.fullName(checked.table().name());
        String quoted = "`" + name.replace(".", "`.`") + "`";
        cluster.step("Writing " + name, () -> {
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
            if (!cluster.step(
                            "Reading " + name + " back",
                            () -> CheckedRows.RowSum.of(cluster.spark().table(quoted)))
                    .equals(checked.sum())) {
                throw new OpenrecException(name + " does not read back as it was written. Run the export again.");
            }
        } catch (OpenrecException e) {
            lakehouse.disown(checked.table().name());
            throw e;
        }
    }

    private void checkProvenance(Lakehouse lakehouse) {
        for (TablePlan table : tables) {
            if (!lakehouse.provenanceOf(table.name()).equals(Optional.of(provenance()))) {
                throw new OpenrecException(
                        place.fullName(table.name())
                                + " does not have the provenance that was written. Is another export running? Run this one again.");
            }
        }
    }
}
