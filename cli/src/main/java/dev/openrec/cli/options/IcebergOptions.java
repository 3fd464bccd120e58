package dev.openrec.cli.options;

import dev.openrec.cli.settings.Settings;
import dev.openrec.core.ProgressListener;
import dev.openrec.datasets.iceberg.IcebergDestination;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that name Iceberg's tables. */
public final class IcebergOptions {
    @Option(
            names = "--namespace",
            paramLabel = "CATALOG.NAME",
            order = 600,
            description = "Where in Iceberg the tables are. Default: " + IcebergDestination.DEFAULT_NAMESPACE)
    String namespace = IcebergDestination.DEFAULT_NAMESPACE;

    @Option(
            names = "--table",
            paramLabel = "KIND=NAME",
            split = ",",
            order = 601,
            description = "Their names. Default: user=user_features,item=item_features")
    List<String> tables = new ArrayList<>();

    @Mixin
    SparkOptions spark;

    public IcebergDestination in(String warehouse, Settings settings, ProgressListener progress) {
        return IcebergDestination.of(
                warehouse, namespace, FlagChecks.pairs("--table", tables), spark.setup(settings, progress));
    }
}
