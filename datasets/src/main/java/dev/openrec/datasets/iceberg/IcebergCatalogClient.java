package dev.openrec.datasets.iceberg;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.HadoopSettings;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/**
 * Reads and updates table metadata in one namespace of an Iceberg catalog. It uses the settings that Spark would use,
 * but does not start Spark.
 */
final class IcebergCatalogClient implements AutoCloseable {
    private final IcebergDestination destination;
    private final Namespace namespace;
    private final Catalog catalog;

    IcebergCatalogClient(IcebergDestination destination) {
        this.destination = destination;
        this.namespace = Namespace.of(destination.namespaceLevels().toArray(String[]::new));
        Map<String, String> options = destination.catalogOptions();
        options.forEach((key, value) -> {
            if (key.startsWith("hadoop.")) {
                HadoopSettings.set(key.substring("hadoop.".length()), value);
            }
        });
        this.catalog = CatalogUtil.buildIcebergCatalog(destination.catalog(), options, HadoopSettings.configuration());
    }

    void createNamespace() {
        if (catalog instanceof SupportsNamespaces namespaces) {
            for (int depth = 1; depth <= namespace.length(); depth++) {
                Namespace level = Namespace.of(Arrays.copyOf(namespace.levels(), depth));
                if (!namespaces.namespaceExists(level)) {
                    namespaces.createNamespace(level, new HashMap<>());
                }
            }
        }
    }

    List<String> tables() {
        try {
            return catalog.listTables(namespace).stream()
                    .map(TableIdentifier::name)
                    .sorted()
                    .toList();
        } catch (NoSuchNamespaceException none) {
            return List.of();
        }
    }

    /** Returns empty if there is no such table. */
    Optional<IcebergTableProvenance> provenanceOf(String table) {
        try {
            return Optional.of(IcebergTableProvenance.fromTableProperties(
                    catalog.loadTable(TableIdentifier.of(namespace, table)).properties()));
        } catch (NoSuchTableException none) {
            return Optional.empty();
        }
    }

    /** Returns when the table's rows were last changed, or 0 if the table has no Iceberg snapshot. */
    long writtenAtMillis(String table) {
        Snapshot current =
                catalog.loadTable(TableIdentifier.of(namespace, table)).currentSnapshot();
        return current == null ? 0 : current.timestampMillis();
    }

    /** Makes {@link IncompleteIcebergExportCheck} report the table until it has been exported again. */
    void invalidateProvenance(String table) {
        catalog.loadTable(TableIdentifier.of(namespace, table))
                .updateProperties()
                .remove(IcebergTableProvenance.GENERATION)
                .commit();
    }

    @Override
    public void close() {
        try {
            if (catalog instanceof Closeable closeable) {
                closeable.close();
            }
        } catch (IOException e) {
            throw OpenrecException.because("Cannot close " + destination, e);
        }
    }
}
