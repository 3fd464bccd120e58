package dev.openrec.stream.flush;

/** How soon the keys that a change makes dirty must be flushed. */
public enum FlushPriority {
    /** The keys need no flush of their own, because a full republish is still to come. */
    WITH_REPUBLISH,
    /** The keys wait until the history files or the catch-up that changed them are completely read. */
    DEFERRED,
    /** The keys are flushed when their timers are due. */
    LIVE
}
