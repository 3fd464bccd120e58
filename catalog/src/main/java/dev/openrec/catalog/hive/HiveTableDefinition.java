package dev.openrec.catalog.hive;

import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.history.files.FileLocation;
import java.util.List;

/**
 * The expected definition of an external Hive table that has one partition for each day.
 *
 * @param columns each column's name, a space and its type, in lower case
 * @param folder where openrec finds the table's files
 * @param location the address of that folder as Hive sees it
 */
public record HiveTableDefinition(
        String database, String name, List<String> columns, Storage storage, FileLocation folder, String location) {
    static final String DAY_COLUMN = "dt";

    /** A file format, with the simple class names of its input format and SerDe. */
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
