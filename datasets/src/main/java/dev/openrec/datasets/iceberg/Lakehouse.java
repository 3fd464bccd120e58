package dev.openrec.datasets.iceberg;

import dev.openrec.core.OpenrecException;
import dev.openrec.stores.files.Location;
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
final class Lakehouse implements AutoCloseable {
    private final IcebergPlace place;
    private final Namespace namespace;
    private final Catalog catalog;

    Lakehouse(IcebergPlace place) {
        this.place = place;
        this.namespace = Namespace.of(place.levels().toArray(String[]::new));
        Map<String, String> options = place.catalogOptions();
        options.forEach((key, value) -> {
            if (key.startsWith("hadoop.")) {
                Location.configureHadoop(key.substring("hadoop.".length()), value);
            }
        });
        this.catalog = CatalogUtil.buildIcebergCatalog(place.catalog(), options, Location.hadoopConfiguration());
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
    Optional<Provenance> provenanceOf(String table) {
        try {
            return Optional.of(Provenance.among(
                    catalog.loadTable(TableIdentifier.of(namespace, table)).properties()));
        } catch (NoSuchTableException none) {
            return Optional.empty();
        }
    }

    /** When its rows were last changed, in epoch milliseconds. */
    long writtenAt(String table) {
        Snapshot current =
                catalog.loadTable(TableIdentifier.of(namespace, table)).currentSnapshot();
        return current == null ? 0 : current.timestampMillis();
    }

    /** So that a check fails until the table has been written again. */
    void disown(String table) {
        catalog.loadTable(TableIdentifier.of(namespace, table))
                .updateProperties()
                .remove(Provenance.GENERATION)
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
