package dev.openrec.cli;

import dev.openrec.cli.settings.Settings;
import dev.openrec.core.Progress;
import dev.openrec.datasets.iceberg.IcebergPlace;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that name Iceberg's tables. */
final class IcebergOptions {
    @Option(
            names = "--namespace",
            paramLabel = "CATALOG.NAME",
            order = 600,
            description = "Where in Iceberg the tables are. Default: " + IcebergPlace.DEFAULT_NAMESPACE)
    String namespace = IcebergPlace.DEFAULT_NAMESPACE;

    @Option(
            names = "--table",
            paramLabel = "KIND=NAME",
            split = ",",
            order = 601,
            description = "Their names. Default: user=user_features,item=item_features")
    List<String> tables = new ArrayList<>();

    @Mixin
    SparkOptions spark;

    IcebergPlace in(String warehouse, Settings settings, Progress progress) {
        return IcebergPlace.of(warehouse, namespace, Flags.pairs("--table", tables), spark.setup(settings, progress));
    }
}
