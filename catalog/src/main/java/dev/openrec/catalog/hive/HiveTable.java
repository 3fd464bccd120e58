package dev.openrec.catalog.hive;

import dev.openrec.core.catalog.Finding;
import dev.openrec.stores.files.Location;
import java.util.List;

/**
 * An external table of text lines, with a partition for each day.
 *
 * @param columns each as its name and type, in lower case
 * @param folder where openrec finds its files
 * @param location the same folder, as Hive must know it
 */
public record HiveTable(String database, String name, List<String> columns, Location folder, String location) {
    static final String DAY_COLUMN = "dt";

    String inSql() {
        return Sql.name(database, name);
    }

    Finding finding(String kind, String detail, String remedy) {
        return new Finding(kind, toString(), detail, remedy);
    }

    @Override
    public String toString() {
        return database + "." + name;
    }
}
