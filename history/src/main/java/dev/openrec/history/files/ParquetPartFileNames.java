package dev.openrec.history.files;

import java.util.Locale;

/** Names the numbered Parquet files of a folder, so that sorting by name sorts by number. */
public final class ParquetPartFileNames {
    private ParquetPartFileNames() {}

    public static String parquet(int number) {
        return String.format(Locale.ROOT, "part-%06d.parquet", number);
    }

    public static boolean isParquet(String name) {
        return name.matches("part-[0-9]{6}\\.parquet");
    }
}
