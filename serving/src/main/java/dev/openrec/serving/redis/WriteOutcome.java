package dev.openrec.serving.redis;

/** What a fenced write came to. */
public enum WriteOutcome {
    WRITTEN,
    /** Redis holds a value made from input that this job may lack, so it stays. */
    SUPERSEDED,
    /** An existing event set that another stream job keeps; there is no telling how new it is. */
    LEFT_TO_OTHER_JOB,
    /** The script did a bounded part of its work, and must be called again. */
    UNFINISHED,
    /** The script needs a {@link NewItemsIndex} that is complete, and must be called again once there is one. */
    UNINDEXED,
    /** Redis has a key of another type where the sorted set belongs, so nothing was written. */
    WRONG_TYPE
}
