package dev.openrec.datasets.iceberg;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.FileLocation;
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

/** A namespace in an Iceberg catalog, reached without Spark but through the settings that Spark would use. */
final class IcebergCatalogClient implements AutoCloseable {
    private final IcebergDestination place;
    private final Namespace namespace;
    private final Catalog catalog;

    IcebergCatalogClient(IcebergDestination place) {
        this.place = place;
        this.namespace = Namespace.of(place.namespaceLevels().toArray(String[]::new));
        Map<String, String> options = place.catalogOptions();
        options.forEach((key, value) -> {
            if (key.startsWith("hadoop.")) {
                FileLocation.configureHadoop(key.substring("hadoop.".length()), value);
            }
        });
        this.catalog = CatalogUtil.buildIcebergCatalog(place.catalog(), options, FileLocation.hadoopConfiguration());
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

    /** Empty if there is no such table. */
    Optional<IcebergTableProvenance> provenanceOf(String table) {
        try {
            return Optional.of(IcebergTableProvenance.fromTableProperties(
                    catalog.loadTable(TableIdentifier.of(namespace, table)).properties()));
        } catch (NoSuchTableException none) {
            return Optional.empty();
        }
    }

    /** When its rows were last changed, in epoch milliseconds. */
    long writtenAtMillis(String table) {
        Snapshot current =
                catalog.loadTable(TableIdentifier.of(namespace, table)).currentSnapshot();
        return current == null ? 0 : current.timestampMillis();
    }

    /** So that a check fails until the table has been written again. */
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
            throw OpenrecException.because("Cannot close " + place, e);
        }
    }
}
