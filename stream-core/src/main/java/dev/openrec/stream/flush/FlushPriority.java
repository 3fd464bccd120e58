package dev.openrec.stream.flush;

/** When what a change touches is to be published. Where several meet at one key, the last of these holds. */
public enum FlushPriority {
    /** With everything else, which is owed anyway. */
    WITH_REPUBLISH,
    /** Once its round is over, so that no count is served half done. */
    DEFERRED,
    LIVE
}
