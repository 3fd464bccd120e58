package dev.openrec.history.files;

import java.util.Locale;

/** The files in a folder of Parquet. Their order by name is that of their numbers. */
public final class PartFileNames {
    private PartFileNames() {}

    public static String parquet(int number) {
        return String.format(Locale.ROOT, "part-%06d.parquet", number);
    }

    public static boolean isParquet(String name) {
        return name.matches("part-[0-9]{6}\\.parquet");
    }
}
