package dev.openrec.catalog.hive;

import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.history.files.FileLocation;
import java.util.List;

/**
 * An external table, with a partition for each day.
 *
 * @param columns each as its name and type, in lower case
 * @param folder where openrec finds its files
 * @param location the same folder, as Hive must know it
 */
public record HiveTable(
        String database, String name, List<String> columns, Storage storage, FileLocation folder, String location) {
    static final String DAY_COLUMN = "dt";

    /** With the simple names of the classes that read it. */
    public enum Storage {
        TEXTFILE("TextInputFormat", "LazySimpleSerDe"),
        PARQUET("MapredParquetInputFormat", "ParquetHiveSerDe");

        final String input;
        final String serde;

        Storage(String input, String serde) {
            this.input = input;
            this.serde = serde;
        }
    }

    String sqlName() {
        return HiveSqlQuoting.name(database, name);
    }

    DriftFinding finding(String kind, String detail, String remedy) {
        return new DriftFinding(kind, toString(), detail, remedy);
    }

    @Override
    public String toString() {
        return database + "." + name;
    }
}
