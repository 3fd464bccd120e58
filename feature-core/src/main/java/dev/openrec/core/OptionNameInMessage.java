package dev.openrec.core;

import java.util.Locale;
import java.util.ServiceLoader;

/**
 * An option that a message tells the user to set. Only the front end knows how an option is spelled, so a message
 * includes the constant, and {@link #toString} asks the front end. Without one, the option is named in plain words.
 */
public enum OptionNameInMessage {
    ACCEPT_LOSS,
    ADD_ANYWAY,
    ADOPT,
    AGAINST,
    ALLOW_MOST,
    AS_OF,
    CATALOG,
    CHECK,
    COLUMNS,
    CONF,
    CREATE_TABLES,
    DATA,
    DATE_ORDER,
    DECIMAL,
    DRY_RUN,
    ENTITY,
    FEATURES,
    FORMAT,
    FROM,
    FROM_HISTORY,
    FULL,
    GENERATION,
    HIVE,
    ICEBERG,
    ITEMS,
    JARS,
    JVM_OPTIONS,
    LIST,
    MANIFEST,
    MAPPING,
    MAX_AGE,
    MAX_LAG,
    MAX_REJECTED,
    NULL_IDS,
    OLDER_THAN,
    OTHER_JOB_STOPPED,
    OVERLAPPING,
    OVERWRITE_SNAPSHOTS,
    PARTS,
    PRUNE,
    REASON,
    REDIS,
    REGISTER_PARTITIONS,
    REPAIR,
    REPLACE,
    REVISION,
    SAMPLE,
    SAVE_EXTRA,
    SCENE,
    SEED,
    SELECT,
    SEPARATOR,
    SOURCE,
    SPLIT,
    STATE,
    STEP_DAYS,
    TABLE,
    TIME_FORMAT,
    TO,
    TYPE,
    TYPES,
    UNDO,
    USE,
    USERS,
    VERBOSE,
    WAIT,
    YES;

    /** A front end provides this service through {@link ServiceLoader}. */
    public interface Spelling {
        /** Spells the option whose name is given in lower case, with hyphens between its words. */
        String spell(String name);
    }

    private static final Spelling SPELLING = ServiceLoader.load(
                    Spelling.class, OptionNameInMessage.class.getClassLoader())
            .findFirst()
            .orElse(name -> "the " + name + " option");

    @Override
    public String toString() {
        return SPELLING.spell(name().toLowerCase(Locale.ROOT).replace('_', '-'));
    }
}
