package dev.openrec.recall.store;

/** The Redis keys of recall. The braces are literal. */
public final class RecallKeys {
    /** The table of similar items that rec-server's default graph reads. */
    public static final String DEFAULT_I2I_TABLE = "item-cf-i2i";

    private RecallKeys() {}

    static String neighbours(String table, String item, String scene) {
        return table + ":{" + item + "}:" + scene;
    }

    static String hotItems(String scene) {
        return "hot:{" + scene + "}";
    }

    public static String recommendations(String userId, String scene) {
        return "openrec:recs:{" + userId + "}:" + scene;
    }

    /** A Redis list of the keys of a user's {@link #recommendations}. */
    public static String recommendationIndex(String userId) {
        return "openrec:rec-keys:{" + userId + "}";
    }
}
