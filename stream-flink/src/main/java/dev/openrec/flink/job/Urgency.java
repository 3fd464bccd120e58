package dev.openrec.flink.job;

/** When what a change touches is to be published. Where several meet at one key, the last of these holds. */
public enum Urgency {
    /** With everything else, which is owed anyway. */
    WITH_EVERYTHING,
    /** Once its round is over, so that no count is served half done. */
    AFTER_ROUND,
    LIVE
}
